"""A transaction on an index: changes that reach the disk together or not at all."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self

import msgspec

from ..documents import Batch
from ..engine.operations.writing import Writer
from ..errors import InputError, LockedError, UnsupportedError
from ..progress import progress
from ..search.commit import Commit, Source
from ..search.filters import Node
from ..storage import attachments, passages
from ..storage.settings import COMMIT_KEY, Settings
from .block import Block
from .columns import StoredBatch, preparing
from .lock import FolderLock, when_unlocked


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
        self._source = Source(path) if isinstance(start, Settings) else start.source
        self._lock = FolderLock(self._path)
        self._writer = (
            idle if idle and idle.path == self._path and not idle.handle.is_lost else None
        )
        self._keep = keep
        self._data: dict[str, str] = {}
        self._attached: dict[str, bytes] = {}
        self._unflushed: set[str | None] = set()
        self._uncommitted: Commit | None = None
        self._changed_since: set[str | None] | None = None  # since that was opened; None for any
        self._merge_fully = False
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
            self._data = self._open_writer().commit_data()
            if COMMIT_KEY not in self._data:
                raise read_only_error()
            stored = self._data[COMMIT_KEY]
            self.settings = Settings.from_json(
                stored, self._source.tokenizer, self._path, self.settings
            )
        return self

    def _try_to_lock(self) -> bool:
        try:
            self._lock.acquire()
            if self._writer and self._writer.commit_file and self._writer.resume():
                return True
            self._close_writer()
            self._writer = Writer(self._path)
            self._writer.open(self._is_new, self._threads)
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
        writer = self._open_writer()
        self._close_uncommitted()
        with self._explaining_a_lost_lock():
            writer.merge(self._merge_fully)
            self.settings, self._data[COMMIT_KEY] = self.settings.save(self._path)
            for name, content in self._attached.items():
                self._data[attachments.COMMIT_PREFIX + name] = attachments.write(
                    self._path, content
                )
            writer.commit(self._data)
        self.is_committed = True
        if self._is_new or self._attached:
            attachments.keep_only(self._path, [self.settings.attachment, *self._data.values()])
        if writer.commit_file and self._keep:
            self._writer = None
            self._keep(writer)

    @contextmanager
    def _explaining_a_lost_lock(self) -> Iterator[None]:
        try:
            yield
        except LockedError:
            raise LockedError(
                f"{self._path} was replaced or written to during this change, in spite of its lock;"
                " the change was not committed"
            ) from None

    def release(self) -> None:
        """Drops whatever was not committed, and then the lock."""
        self._keep = None  # it refers to the index, which must not outlive its last user
        try:
            self._close_writer()
        except Exception:  # but after Ctrl-C the writer may still be open, and this runs again
            self._lock.release()
            raise
        self._lock.release()

    def _close_writer(self) -> None:
        self._close_uncommitted()
        if writer := self._writer:
            writer.handle.release()
            self._writer = None

    def _close_uncommitted(self) -> None:
        if self._uncommitted:
            self._uncommitted.handle.release()
            self._uncommitted = self._changed_since = None

    def _open_writer(self) -> Writer:
        if (writer := self._writer) is None:
            raise InputError("this batch has ended, so it takes no more changes")
        return writer

    def idle_seconds(self) -> float:
        """For how long the engine has had nothing to do for it."""
        since = writer.idle_since if (writer := self._writer) else None
        return 0.0 if since is None else time.monotonic() - since

    def uncommitted(self, only_id: str | None = None) -> Commit:
        """The index with this transaction's changes, to read documents from until the next call.

        Opening it writes a segment. So for `only_id` an earlier one serves if it can.
        """
        changed = self._changed_since
        is_stale = changed is None or (bool(changed) if only_id is None else only_id in changed)
        if is_stale or not self._uncommitted:
            self._close_uncommitted()
            self._uncommitted = Commit.unopened(self._source, self.settings)
            self._open_writer().open_uncommitted(self._uncommitted.handle)
            self._changed_since = set()
        return self._uncommitted

    def attachment(self, name: str) -> bytes | None:
        """What was last attached under this name."""
        if name in self._attached:
            return self._attached[name]
        file = self._data.get(attachments.COMMIT_PREFIX + name)
        return None if file is None else attachments.read(self._path, file)

    def attach(self, name: str, content: bytes) -> None:
        """Commits some JSON with the documents. Later commits keep it without writing it again."""
        self._attached[name] = content

    def add(self, batches: Iterable[Batch | StoredBatch]) -> int:
        """Adds documents, replacing those with the same ids, and counts them."""
        count, writer = 0, self._open_writer()
        self.unfinished += 1
        with preparing(self.settings, self._threads) as columns, progress("documents") as report:
            for batch in batches:
                if not self._is_new:
                    self._note_ids([document.id for document in batch.documents])
                flags = {"positions": self.settings.positions, "words": self.settings.words}
                self._open_writer().add(flags | columns.pack(batch))
                count += len(batch.documents)
                report(count)
            next_id = max(self.settings.next_id, writer.drain() + 1)
        schema, number = columns.metadata.schema, columns.batches
        self.settings = replace(self.settings, metadata=schema, next_id=next_id, batches=number)
        self.fields_with_text |= columns.fields_with_text
        self.unfinished -= 1
        return count

    def _note_ids(self, ids: list[str | None]) -> None:
        # The engine can replace a document of this transaction only once it is flushed.
        if not self._unflushed.isdisjoint(ids):
            self._open_writer().flush()
            self._unflushed.clear()
        self._unflushed.update(ids)
        if self._changed_since is not None:
            self._changed_since.update(ids)

    def duplicate_id(self) -> str | None:
        """An id that a new index holds twice."""
        id = self._open_writer().duplicate_id()
        return passages.parent_of(id) if id and self.settings.passages else id

    def delete(self, filter: Node) -> int:
        """Deletes what passes a filter, and counts it."""
        self._changed_since = None
        return self._open_writer().delete(filter)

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
