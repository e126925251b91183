"""Calls to the Java engine: one MessagePack request, one answer."""

import _thread
import itertools
import os
import threading
import weakref
from concurrent.futures import Future
from typing import Any

import msgspec

from .. import errors, limits
from . import jvm

_LARGE_REQUEST = 1 << 18
_reserved = itertools.count(-1, -1)
_encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder().decode


class IndexTooNewError(errors.UnsupportedError):
    """A newer Lucene than this engine's wrote the index."""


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
        errors.EngineError,
        f"Java ran out of memory; raise {jvm.HEAP_VARIABLE}, say to 8g. The index is as it was",
    ),
    "DISK": (
        errors.EngineError,
        "the disk failed or refused ({}); check free space and permissions. The index is as it was",
    ),
    "INTERNAL": (errors.EngineError, "the engine failed ({}); `verify` finds a damaged index"),
}


class Engine:
    """The engine on one version of Lucene, loaded by its first call."""

    def __init__(self, lucene: str) -> None:
        self._lucene = lucene
        self._number: int | None = None
        self._lock = threading.Lock()

    def call(self, op: str, **request: object) -> Any:
        """Run an operation of Engine.java. Python's other threads keep running meanwhile."""
        request["op"] = op
        message, bridge = pack(request), jvm.bridge()
        number = self._load(bridge) if self._number is None else self._number
        try:
            if len(message) > _LARGE_REQUEST:
                limits.check("the size of a request in bytes", len(message), 1 << 30)
                bridge.probe(len(message) + _LARGE_REQUEST)
            answer = bridge.call(number, message, pass_by_reference=False).tostring()
        except (MemoryError, jvm.java_exception()):
            failure, value = "MEMORY", ""  # the engine answers for all that happens inside it
        else:
            failure, value = _decode(answer)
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

    def _load(self, bridge: Any) -> int:
        with self._lock:
            if self._number is None:
                jars = [jvm.JARS / "engine.jar", *(jvm.JARS / self._lucene).glob("*.jar")]
                self._number = bridge.load(b"\0".join(map(os.fsencode, jars)))
        return self._number


CURRENT = Engine("current")
NEWEST = Engine("newest")
call = CURRENT.call


class Handle:
    """An object in an engine. `release` closes it, and so does dropping the last reference."""

    def __init__(self, engine: Engine, number: int | None = None) -> None:
        """Without a number it reserves one, so that Ctrl-C cannot orphan the object to be made."""
        self.number = next(_reserved) if number is None else number
        self._engine = engine
        self._finalizer = weakref.finalize(self, _release_dropped, engine, self.number)
        self._finalizer.atexit = False

    def release(self) -> None:
        """Closes the object, unless that has been done."""
        _release(self._engine, self.number)
        self._finalizer.detach()


def _release(engine: Engine, number: int) -> None:
    if jvm.is_usable():
        engine.call("release", handle=number)


def _release_dropped(engine: Engine, number: int) -> None:
    try:
        _release(engine, number)
    except KeyboardInterrupt:  # Python ignores what a finalizer raises, so it must come again
        threading.Timer(0.01, _thread.interrupt_main).start()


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
