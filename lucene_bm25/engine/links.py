"""This process's link to Java: a JVM inside it where that can be, and else one in a helper."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

from ..errors import EngineError
from . import jvm, launch

ROUTE_VARIABLE = "LUCENE_BM25_JVM"
# In place of an engine's number. Bridge.java has the same two.
_LOAD, _TRIM = -1, -2
# With fewer megabytes of addresses to spare, Python and a JVM would starve each other, and a JVM
# that is refused memory ends its process. A helper has a whole allowance to itself.
_ROOM_TO_SHARE = 16 << 10


class Route(Protocol):
    """A way to the Java class `Bridge`."""

    is_open: bool

    def send(self, engine: int, request: bytes) -> bytes | None:
        """An engine's answer, or None if the heap is full."""

    def abandon(self) -> None:
        """Lets go, in a forked child, of what belongs to the parent."""


class Link:
    """One JVM and the engines in it, as one process reaches them."""

    def __init__(self, route: Route) -> None:
        self.route = route
        self.unreleased: list[Callable[[], None]] = []
        self._process = os.getpid()
        self._engines: dict[str, int] = {}
        self._loading = threading.RLock()

    def is_live(self) -> bool:
        """It asks for the process id because uWSGI, for one, forks without telling Python."""
        return self.route.is_open and self._process == os.getpid()

    def send(self, lucene: str, request: bytes) -> bytes | None:
        """The answer of the engine on this Lucene, or None if the heap is full."""
        if lucene not in self._engines and not self._load(lucene):
            return None
        return self.route.send(self._engines[lucene], request)

    def _load(self, lucene: str) -> bool:
        with self._loading:
            if lucene not in self._engines:
                jars = [launch.JARS / "engine.jar", *sorted((launch.JARS / lucene).glob("*.jar"))]
                outcome = self.route.send(_LOAD, "\0".join(map(str, jars)).encode())
                if outcome is None or b"OutOfMemoryError" in outcome:
                    return False
                if not outcome.isdigit():
                    raise EngineError(
                        f"the engine in {launch.JARS} does not load ({outcome.decode()});"
                        " install lucene-bm25 again"
                    )
                self._engines[lucene] = int(outcome)
        return True


_link: Link | None = None
_connecting = threading.RLock()


def current() -> Link:
    """The live link. The first use makes it, and so does the first after a fork."""
    global _link
    link = _link
    if link is None or not link.is_live():
        with _connecting:
            if _link is None or not _link.is_live():
                _link = Link(_choose_route())
            link = _link
    return link


def _choose_route() -> Route:
    wanted = os.environ.get(ROUTE_VARIABLE, "")
    if wanted not in ("", "helper"):
        raise EngineError(f"{ROUTE_VARIABLE} must be 'helper' or empty, not {wanted!r}")
    room = jvm.room()
    if not wanted and (room is None or room >= _ROOM_TO_SHARE + (launch.heap_megabytes() or 0)):
        try:
            return jvm.InProcess()
        except jvm.UnavailableError:
            pass
    from .helper import Helper

    return Helper()


def trim() -> None:
    """Asks the JVM, if there is one, to shrink its heap."""
    if _link and _link.is_live() and not sys.is_finalizing():
        with suppress(EngineError):  # a helper that has died holds no memory
            _link.route.send(_TRIM, b"")


def _after_fork() -> None:
    global _connecting
    _connecting = threading.RLock()  # a thread that the child lacks may hold the old one
    if _link:
        _link.route.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
