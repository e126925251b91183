"""A transaction on an index: changes that reach the disk together or not at all."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import Any, NamedTuple, Self

import msgspec

from .. import engine
from ..documents import Batch
from ..errors import InputError
from ..progress import progress
from ..search.commit import Source
from ..search.filters import Node
from ..storage import passages
from ..storage.settings import COMMIT_KEY, Settings
from .columns import preparing


class IdleWriter(NamedTuple):
    """The engine's writer, unlocked, and the file of its commit. It speeds up the next change."""

    handle: engine.Handle
    commit_file: str


class Transaction:
    """A `with` block that holds the index's write lock, and commits if it ends without an error."""

    settings: Settings

    def __init__(
        self, path: Path, threads: int, start: Settings | Source, idle: IdleWriter | None = None
    ) -> None:
        """Starts a new index with these settings, or goes on from the latest commit of one."""
        self._path, self._threads, self._start = path, threads, start
        self._is_new = isinstance(start, Settings)
        self._can_resume = idle is not None
        self._writer = idle.handle if idle else engine.Handle(engine.CURRENT)
        self.left_idle: IdleWriter | None = None
        self.fields_with_text: set[str] = set()
        self._unflushed: set[str | None] = set()
        self._merge_fully = False
        self._is_broken = False

    def __enter__(self) -> Self:
        try:
            self._lock()
            if isinstance(self._start, Settings):
                self.settings = self._start
            else:
                # Read under the lock: another process may have committed since the caller looked.
                stored = self._call("commit_data")[COMMIT_KEY]
                self.settings = Settings.from_json(stored, self._start.tokenizer)
        except BaseException:
            self._writer.release()
            raise
        return self

    def _lock(self) -> None:
        if self._can_resume:
            if self._call("resume"):
                return
            self._writer.release()
            self._writer = engine.Handle(engine.CURRENT)
        self._call("writer", path=str(self._path), create=self._is_new, threads=self._threads)

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        try:
            if kind is None:
                if self._is_broken:
                    raise InputError("a change in this batch failed, so none of it was committed")
                if self._call("start_merges") or self._merge_fully:
                    self._call_long("finish_merges", fully=self._merge_fully)
                if file := self._call("commit", data={COMMIT_KEY: self.settings.to_json()}):
                    self.left_idle = IdleWriter(self._writer, file)
        finally:
            if self.left_idle is None:
                self._writer.release()

    def _call(self, op: str, **request: object) -> Any:
        return engine.call(op, writer=self._writer.number, **request)

    def _call_long(self, op: str, **request: object) -> Any:
        return engine.CURRENT.call_interruptibly(op, writer=self._writer.number, **request)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Part of a transaction cannot be undone, so an error here dooms all of it."""
        try:
            yield
        except BaseException:
            self._is_broken = True
            raise

    def add(self, batches: Iterable[Batch]) -> int:
        """Adds documents, replacing those with the same ids, and counts them."""
        count = 0
        with (
            self.all_or_nothing(),
            preparing(self.settings, self._threads) as columns,
            progress("documents") as report,
        ):
            for batch in batches:
                if not self._is_new:
                    self._flush_if_replacing(batch)
                self._call(
                    "add",
                    positions=self.settings.positions,
                    words=self.settings.words,
                    **columns.pack(batch),
                )
                count += len(batch.documents)
                report(count)
            largest_number = self._call("drain")
        next_id = max(self.settings.next_id, int(largest_number or -1) + 1)
        self.settings = replace(self.settings, metadata=columns.metadata.schema, next_id=next_id)
        self.fields_with_text |= columns.fields_with_text
        return count

    def _flush_if_replacing(self, batch: Batch) -> None:
        """The engine can replace a document of this transaction only once it is flushed."""
        ids = [document.id for document in batch.documents]
        if not self._unflushed.isdisjoint(ids):
            self._call("flush")
            self._unflushed.clear()
        self._unflushed.update(ids)

    def duplicate_id(self) -> str | None:
        """An id that a new index holds twice."""
        id: str | None = self._call_long("duplicate_id")
        return passages.parent_of(id) if id and self.settings.passages else id

    def delete(self, filter: Node) -> int:
        """Deletes what passes a filter, and counts it."""
        count: int = self._call("delete", filter=engine.pack(filter))
        return count

    def compact(self) -> None:
        """Has the commit merge everything into one segment."""
        self._merge_fully = True


def numbered(batches: Iterable[Batch], first: int) -> Iterator[Batch]:
    """Gives ids to documents without one. Of one input, either all have an id or none."""
    ids = map(str, itertools.count(first))
    for batch in batches:
        if batch.documents[0].id is None:
            documents = [msgspec.structs.replace(one, id=next(ids)) for one in batch.documents]
            yield batch._replace(documents=documents)
        else:
            yield batch


def without_duplicates(batches: Iterable[Batch], seen: dict[str, None]) -> Iterator[Batch]:
    """Passes batches on, noting their ids in `seen`, and refuses an id that is there already."""
    for batch in batches:
        for place, document in enumerate(batch.documents):
            if document.id in seen:
                raise duplicate_error(document.id, batch.locate(place))
            seen[str(document.id)] = None
        yield batch


def duplicate_error(id: str, place: str) -> InputError:
    """The error for an id that one input holds twice."""
    return InputError(f"{place}: the id {id!r} is given more than once")
