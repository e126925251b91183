"""The steps of a change."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .. import CURRENT, Handle, pack


class Writer:
    """The engine's writer on a folder. Releasing its handle drops what was not committed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.handle = Handle(CURRENT)
        self.commit_file: str | None = None  # of its last commit, if it can go on from there
        self.idle_since: float | None = None  # None during a call

    def open(self, create: bool, threads: int) -> None:
        """Takes Lucene's lock, or raises `LockedError`."""
        self._call("writer", path=self.path, create=create, threads=threads)

    def resume(self) -> bool:
        """Takes the lock again after a commit. False if the folder has changed since."""
        return bool(self._call("resume"))

    def commit_data(self) -> dict[str, str]:
        """What the latest commit holds beside its segments."""
        return dict(self._call("commit_data"))

    def add(self, columns: Mapping[str, object]) -> None:
        """Starts to index a batch, which replaces flushed documents of the same ids."""
        self._call("add", **columns)

    def drain(self) -> int:
        """Waits until all batches are analyzed. Gives the largest id that is a number, or -1."""
        return int(self._call("drain") or -1)

    def flush(self) -> None:
        """Writes all batches as segments."""
        self._call("flush")

    def delete(self, filter: object) -> int:
        """Deletes what passes a filter, and counts it."""
        return int(self._call("delete", filter=pack(filter)))

    def open_uncommitted(self, handle: Handle) -> None:
        """Opens under this handle what a commit would now hold. Release it before the commit."""
        self._call("uncommitted", index=handle.number)

    def duplicate_id(self) -> str | None:
        """An id that the index holds twice."""
        id: str | None = self._call("duplicate_id", CURRENT.call_interruptibly)
        return id

    def merge(self, fully: bool) -> None:
        """Flushes, and waits for the merges that are due, or for one that leaves one segment."""
        if self._call("start_merges") or fully:
            self._call("finish_merges", CURRENT.call_interruptibly, fully=fully)

    def commit(self, data: Mapping[str, str]) -> None:
        """If the writer can be resumed, it is unlocked afterwards and has a `commit_file`."""
        self.commit_file = self._call("commit", data=data)

    def _call(self, op: str, call: Callable[..., Any] | None = None, /, **request: object) -> Any:
        try:
            self.idle_since = None
            return (call or CURRENT.call)(op, writer=self.handle.number, **request)
        finally:
            self.idle_since = time.monotonic()
