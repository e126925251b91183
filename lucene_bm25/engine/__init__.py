"""Calls to the Java engine: one MessagePack request, one answer."""

import _thread
import itertools
import os
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from .. import errors, limits
from . import links
from .launch import HEAP_VARIABLE

DEBUG_VARIABLE = "LUCENE_BM25_DEBUG"
_LARGEST_REQUEST = 1 << 30
_reserved = itertools.count(-1, -1)
_decode = msgspec.msgpack.Decoder().decode


class IndexTooNewError(errors.UnsupportedError):
    """A newer Lucene than this engine's wrote the index."""


class HeapFullError(errors.EngineError):
    """Java ran out of memory."""


_FAILURES: dict[str, tuple[type[errors.Error], str]] = {
    "INPUT": (errors.InputError, "{}"),
    "UNSUPPORTED": (errors.UnsupportedError, "{}"),
    "NOT_FOUND": (errors.IndexNotFoundError, "the folder holds no index"),
    "LOCKED": (errors.LockedError, "another writer is changing this index; try again later"),
    "DAMAGED": (errors.DamagedIndexError, "the index is damaged; restore or rebuild it: {}"),
    "TOO_NEW": (IndexTooNewError, "the index is too new for this lucene-bm25; upgrade it: {}"),
    "TOO_OLD": (
        errors.UnsupportedError,
        "Lucene 8 or older wrote this index, and Lucene 10 reads only 9 and 10; rebuild it",
    ),
    "MEMORY": (
        HeapFullError,
        f"Java ran out of memory; raise {HEAP_VARIABLE}, say to 8g. The index is as it was",
    ),
    "DISK": (
        errors.EngineError,
        "the disk failed or refused ({}); check free space and permissions. The index is as it was",
    ),
    "INTERNAL": (
        errors.EngineError,
        "the engine failed ({}). This is a bug in lucene-bm25: please report it, with the Java"
        f" stack trace that {DEBUG_VARIABLE}=1 prints",
    ),
}


class Engine:
    """The engine on one version of Lucene, loaded by its first call."""

    def __init__(self, lucene: str) -> None:
        self._lucene = lucene

    def call(self, op: str, **request: object) -> Any:
        """Run an operation of Engine.java. Python's other threads keep running meanwhile."""
        request["op"] = op
        message = pack(request)
        if len(message) > _LARGEST_REQUEST:
            limits.check("the size of a request in bytes", len(message), _LARGEST_REQUEST)
        link = links.current()
        if link.unreleased:
            _release_again(link)
        answer = link.send(self._lucene, message)
        failure, value = ("MEMORY", "") if answer is None else _decode(answer)
        if failure is not None:
            kind, template = _FAILURES[failure]
            raise kind(template.format(value))
        return value

    def call_interruptibly(self, op: str, **request: object) -> Any:
        """Like `call`, but on another thread, so that Ctrl-C ends the wait."""
        answer: Future[Any] = Future()

        def work() -> None:
            try:
                answer.set_result(self.call(op, **request))
            except BaseException as error:
                answer.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        return answer.result()


CURRENT = Engine("current")
NEWEST = Engine("newest")
call = CURRENT.call


class Handle:
    """An object in an engine. `release` closes it, and so does dropping the last reference."""

    def __init__(self, engine: Engine, number: int | None = None) -> None:
        """Without a number it reserves one, so that Ctrl-C cannot orphan the object to be made."""
        self._number = next(_reserved) if number is None else number
        self._link = links.current()
        self._release = partial(_release, engine, self._link, self._number)
        self._finalizer = weakref.finalize(self, _release_dropped, self._release)
        self._finalizer.atexit = False

    @property
    def is_lost(self) -> bool:
        """Whether the object is out of reach: this is a forked child, or its helper has died."""
        return not self._link.is_live()

    @property
    def number(self) -> int:
        """What the engine knows the object by."""
        if not self._link.is_live():
            raise errors.EngineError(
                "this began before a fork, or before the Java process ended; start it again"
            )
        return self._number

    def release(self) -> None:
        """Closes the object, unless that has been done."""
        self._release()
        self._finalizer.detach()


def _release(engine: Engine, link: links.Link, number: int) -> None:
    if link.is_live() and not sys.is_finalizing():
        try:
            engine.call("release", handle=number)
        except HeapFullError:  # a writer that stayed open would keep its index locked
            link.unreleased.append(partial(_release, engine, link, number))
        except errors.EngineError:
            if link.is_live():
                raise


def _release_again(link: links.Link) -> None:
    releases, link.unreleased = link.unreleased, []
    for release in releases:
        release()


def _release_dropped(release: Callable[[], None]) -> None:
    try:
        release()
    except KeyboardInterrupt:  # Python ignores what a finalizer raises, so it must come again
        threading.Timer(0.01, _thread.interrupt_main).start()


def trim_memory() -> None:
    """Has Java give the system back, in a moment, the heap that it no longer uses."""
    links.trim()


def _as_uri(value: object) -> str:
    """A URI holds a path's very bytes, so Java names the same file under any locale."""
    if isinstance(value, Path):
        return value.absolute().as_uri()
    raise TypeError(f"cannot send a {type(value).__name__} to the engine")


_encode = msgspec.msgpack.Encoder(enc_hook=_as_uri).encode


def pack(value: object) -> bytes:
    """MessagePack."""
    try:
        return _encode(value)
    except UnicodeEncodeError as error:
        raise surrogate_error(error) from None


def surrogate_error(error: UnicodeEncodeError) -> errors.InputError:
    """Half of a surrogate pair is the only thing in a `str` that UTF-8 cannot hold."""
    near = error.object[max(0, error.start - 20) : error.end + 20]
    return errors.InputError(f"the text has a lone surrogate, which is not Unicode: {near!a}")


def thread_count(threads: int | None) -> int:
    """The number asked for, or that of the cores that this process may use."""
    if threads is None:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return len(usable) or os.cpu_count() or 1
    if isinstance(threads, bool) or not isinstance(threads, int) or not 1 <= threads <= 1024:
        raise errors.InputError(f"threads must be a whole number from 1 to 1024, not {threads!r}")
    return threads
