"""What an open index keeps between its changes."""

import os
import threading
import weakref
from pathlib import Path
from typing import Self

from .. import engine
from ..engine.operations.writing import Writer
from ..search.commit import Commit, Source
from ..search.searcher import Searcher
from ..storage.temporary import TemporaryFolder
from .transaction import Transaction, read_only_error
from .turns import Change, Turn


class Writable(Searcher):
    """The part of `Index` that holds its turn to write, its idle writer and a temporary folder."""

    # What `batch` gives is a second object with the same __dict__, and only this of its own.
    __slots__ = ("_handed",)

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._handed: tuple[Writable, Change] | None = None
        self._turn = Turn(source.lock_timeout)
        self._idle_writer: Writer | None = None
        self._temporary: TemporaryFolder | None = None
        _OPEN.add(self)

    def _own(self, temporary: TemporaryFolder) -> None:
        self._temporary = temporary
        weakref.finalize(self, temporary.remove)
        self._on_new_commit(self._latest())

    @property
    def path(self) -> Path:
        """The index's folder."""
        return self._source.path

    @property
    def _transaction(self) -> Transaction | None:
        """The one that is under way, whoever's it is."""
        holder = self._turn.holder
        return holder.transaction if holder else None

    def _changing(self, is_batch: bool = False) -> Change:
        """A block that gives the transaction of the caller's batch, or else one of its own."""
        return Change(self._turn, self._new_transaction, self._handed and self._handed[1], is_batch)

    def _new_transaction(self) -> Transaction:
        commit = self._latest()
        if not commit.is_ours:
            raise read_only_error()
        idle, self._idle_writer = self._idle_writer, None
        threads = engine.thread_count(None)
        return Transaction(self.path, threads, commit, self._turn.timeout, idle, self._keep_writer)

    def _keep_writer(self, writer: Writer) -> None:
        self._idle_writer = writer if self._commit else None
        if self._temporary:
            self._temporary.is_used_by(writer, writer.handle)

    def _on_new_commit(self, commit: Commit) -> None:
        if self._temporary:
            self._temporary.is_used_by(commit, commit.handle)
        # After another writer's commit ours is of no use, and would hold on to deleted files.
        idle = self._idle_writer
        if idle and idle.commit_file != commit.file:
            self._idle_writer = None

    def _handle_on(self, batch: Change) -> Self:
        handle = object.__new__(type(self))
        handle.__dict__, handle._handed = self.__dict__, (self, batch)
        return handle

    def close(self) -> None:
        """Release the index's files and memory, and remove it if it is temporary."""
        super().close()
        self._idle_writer = None
        if self._temporary:
            self._temporary.remove()
        engine.trim_memory()


def _start_afresh_in_child() -> None:
    """At a fork, other threads may hold an index's locks, and a change may be under way."""
    for index in _OPEN:
        index._refreshing, index._turn = threading.Lock(), Turn(index._turn.timeout)
        index._idle_writer = None


_OPEN: weakref.WeakSet[Writable] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh_in_child)
