"""The lock that keeps other processes from writing, and the wait for it.

Lucene locks the file write.lock. On POSIX a process loses such a lock when it closes that file
anywhere, as a backup does. So we first lock the folder itself with `flock`, which only closing our
own descriptor releases. On Windows, Lucene's lock has no such flaw.
"""

import os
import random
import sys
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from numbers import Real
from pathlib import Path

from ..errors import EngineError, InputError, LockedError, writing

DEFAULT_TIMEOUT = 10.0
_jitter = random.SystemRandom()  # leaves the program's own random numbers alone


class FolderLock:
    """`release` may be called at any time, and more than once."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None
        self._thread: threading.Thread | None = None
        _LOCKS.add(weakref.ref(self, _LOCKS.discard))

    def acquire(self) -> None:
        """Takes the lock, or raises `LockedError` at once."""
        if self._path.is_dir() and not os.access(self._path, os.W_OK):
            raise EngineError(f"cannot write to {self._path}: the folder is read-only")
        if sys.platform != "win32":
            self._flock()
        self._thread = threading.current_thread()

    def _flock(self) -> None:
        assert sys.platform != "win32"
        import fcntl

        with writing(self._path):
            self._descriptor = os.open(self._path, os.O_RDONLY)
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LockedError("another writer is changing this index") from None
        except OSError:  # some network file systems have only Lucene's kind of lock
            self._close()

    def release(self) -> None:
        """Lets other writers in."""
        self._thread = None
        if sys.platform != "win32" and self._descriptor is not None:
            import fcntl

            with suppress(OSError):  # closing is not enough while a child has a copy
                fcntl.flock(self._descriptor, fcntl.LOCK_UN)
            self._close()

    def _close(self) -> None:
        descriptor, self._descriptor = self._descriptor, None
        if descriptor is not None:
            os.close(descriptor)


def when_unlocked(path: Path, seconds: float, attempt: Callable[[], bool]) -> None:
    """Repeats an attempt until it says that it got the lock, for at most this long."""
    end, thread = time.monotonic() + seconds, threading.current_thread()
    while not attempt():
        if any(lock._thread is thread and lock._path == path for lock in _locks()):
            raise LockedError(
                f"another writer in this same thread is changing {path}, so waiting is of no use"
            )
        if time.monotonic() >= end:
            raise LockedError(
                f"another writer is changing {path}, and has not finished in {seconds:g} s; try"
                " again, or wait longer with lock_timeout= (--lock-timeout)"
            )
        time.sleep(_jitter.uniform(0.0005, 0.005))


def checked_timeout(seconds: object) -> float:
    """The `lock_timeout` option."""
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) >= 0:
        raise InputError(f"lock_timeout must be a number of seconds from 0 up, not {seconds!r:.80}")
    return float(seconds)


def _locks() -> list[FolderLock]:
    return [lock for reference in _LOCKS.copy() if (lock := reference())]


def _forget_in_child() -> None:
    for lock in _locks():
        lock._thread = None
        lock._close()


# Unlike a WeakSet, a set can be copied while other threads add to it.
_LOCKS: set[weakref.ref[FolderLock]] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_in_child)
