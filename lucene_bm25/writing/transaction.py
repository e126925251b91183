"""A transaction on an index: changes that reach the disk together or not at all."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import msgspec

from .. import engine
from ..documents import Batch
from ..errors import InputError, LockedError, UnsupportedError
from ..progress import progress
from ..search.commit import Commit
from ..search.filters import Node
from ..storage import attachments, passages
from ..storage.settings import COMMIT_KEY, Settings
from .block import Block
from .columns import preparing
from .lock import FolderLock, when_unlocked


class Writer:
    """The engine's writer. Kept between transactions, unlocked, it speeds up the next one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.handle = engine.Handle(engine.CURRENT)
        self.commit_file: str | None = None  # of its last commit, if it can go on from there


class Transaction(Block["Transaction"]):
    """A `with` block that holds the index's write lock, and commits if it ends without an error."""

    settings: Settings

    def __init__(
        self,
        path: Path,
        threads: int,
        start: Settings | Commit,
        lock_timeout: float = 0,
        idle: Writer | None = None,
        keep: Callable[[Writer], None] | None = None,
    ) -> None:
        """Starts a new index with these settings, or goes on with the index of this commit.

        It resumes the `idle` writer if it can, and gives `keep` the writer that the next one can.
        """
        self._path, self._threads, self._lock_timeout = path.resolve(), threads, lock_timeout
        self._is_new = isinstance(start, Settings)
        self.settings = start if isinstance(start, Settings) else start.settings
        self._tokenizer = None if isinstance(start, Settings) else start.source.tokenizer
        self._lock = FolderLock(self._path)
        self._writer = (
            idle if idle and idle.path == self._path and not idle.handle.is_lost else None
        )
        self._keep = keep
        self._data: dict[str, str] = {}
        self._attached: dict[str, bytes] = {}
        self._unflushed: set[str | None] = set()
        self._merge_fully = False
        self._last_call: float | None = None  # when it returned; None during one
        self.fields_with_text: set[str] = set()
        # Part of a transaction cannot be undone, so a step that did not end dooms all of it.
        self.unfinished = 0
        self.has_begun = self.is_committed = False

    def begin(self) -> Self:
        """Takes the lock."""
        when_unlocked(self._path, self._lock_timeout, self._try_to_lock)
        self.has_begun = True
        if not self._is_new:
            # Read under the lock: another process may have committed since the caller looked.
            self._data = self._call("commit_data")
            if COMMIT_KEY not in self._data:
                raise read_only_error()
            stored = self._data[COMMIT_KEY]
            self.settings = Settings.from_json(stored, self._tokenizer, self._path, self.settings)
        return self

    def _try_to_lock(self) -> bool:
        try:
            self._lock.acquire()
            if self._writer and self._writer.commit_file and self._call("resume"):
                return True
            self._close_writer()
            self._writer = Writer(self._path)
            self._call("writer", path=self._path, create=self._is_new, threads=self._threads)
        except LockedError:
            self._lock.release()
            return False
        return True

    def finish(self) -> None:
        """Commits."""
        if self.unfinished:
            raise InputError(
                "a change in this batch failed or has not ended, so none of it was committed"
            )
        if self._call("start_merges") or self._merge_fully:
            self._call_long("finish_merges", fully=self._merge_fully)
        self.settings, self._data[COMMIT_KEY] = self.settings.save(self._path)
        for name, content in self._attached.items():
            self._data[attachments.COMMIT_PREFIX + name] = attachments.write(self._path, content)
        file = self._call("commit", data=self._data)
        self.is_committed = True
        if self._is_new or self._attached:
            attachments.keep_only(self._path, [self.settings.attachment, *self._data.values()])
        if file and self._keep:
            writer, self._writer = self._writer, None
            assert writer
            writer.commit_file = file
            self._keep(writer)

    def release(self) -> None:
        """Drops whatever was not committed, and then the lock."""
        try:
            self._close_writer()
        except Exception:  # but after Ctrl-C the writer may still be open, and this runs again
            self._lock.release()
            raise
        self._lock.release()

    def _close_writer(self) -> None:
        if writer := self._writer:
            writer.handle.release()
            self._writer = None

    def idle_seconds(self) -> float:
        """For how long the engine has had nothing to do for it."""
        last = self._last_call
        return 0.0 if last is None else time.monotonic() - last

    def _call(self, op: str, **request: object) -> Any:
        return self._run(engine.call, op, request)

    def _call_long(self, op: str, **request: object) -> Any:
        return self._run(engine.CURRENT.call_interruptibly, op, request)

    def _run(self, call: Callable[..., Any], op: str, request: dict[str, object]) -> Any:
        if (writer := self._writer) is None:
            raise InputError("this batch has ended, so it takes no more changes")
        try:
            self._last_call = None
            return call(op, writer=writer.handle.number, **request)
        finally:
            self._last_call = time.monotonic()

    def attachment(self, name: str) -> bytes | None:
        """What was last attached under this name."""
        if name in self._attached:
            return self._attached[name]
        file = self._data.get(attachments.COMMIT_PREFIX + name)
        return None if file is None else attachments.read(self._path, file)

    def attach(self, name: str, content: bytes) -> None:
        """Commits some JSON with the documents. Later commits keep it without writing it again."""
        self._attached[name] = content

    def add(self, batches: Iterable[Batch]) -> int:
        """Adds documents, replacing those with the same ids, and counts them."""
        count = 0
        self.unfinished += 1
        with preparing(self.settings, self._threads) as columns, progress("documents") as report:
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
        schema, added = columns.metadata.schema, columns.added
        self.settings = replace(self.settings, metadata=schema, next_id=next_id, added=added)
        self.fields_with_text |= columns.fields_with_text
        self.unfinished -= 1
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


def read_only_error() -> UnsupportedError:
    """The error for a change to an index that is not ours."""
    return UnsupportedError("Pyserini or another program wrote this index, so it is read-only here")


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
