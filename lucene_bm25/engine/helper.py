"""A JVM in a helper process, which ends with this one. Helper.java describes the protocol."""

import atexit
import itertools
import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from ..errors import EngineError
from . import class_archive, launch

_REQUEST, _ANSWER = struct.Struct(">ii"), struct.Struct(">i")
_ENDED = "the Java process ended. What was committed is safe, and the next call starts another"
_PIECE = 1 << 16
_LONGEST_FOLDER = 70  # a socket file's whole path may have about 100 bytes


class Helper:
    """Calls the Java class `Bridge` over sockets, one for each call that is under way."""

    def __init__(self) -> None:
        self._limit = launch.address_limit()
        options = [*launch.options(self._limit, []), "-XX:+ErrorFileToStderr"]
        options += [] if self._limit else class_archive.options()
        try:
            self._process = subprocess.Popen(
                launch.command(options, "-cp", "engine.jar", "lucenebm25.Helper"),
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=launch.JARS,
                env=launch.environment(),
                # Ctrl-C goes to a whole group of processes, and is for Python to answer.
                start_new_session=True,
                creationflags=launch.NO_WINDOW,
            )
        except OSError as error:
            raise EngineError(f"Java could not start: {error}") from None
        assert self._process.stdin and self._process.stdout
        self._orders, self._replies = self._process.stdin, self._process.stdout
        self.is_open = True
        self._owner = os.getpid()
        self._idle: list[socket.socket] = []
        self._connecting = threading.RLock()
        self._numbers = itertools.count()
        self._ports: dict[int, int] = {}
        atexit.register(self._close)

    def send(self, engine: int, request: bytes) -> bytes | None:
        """An engine's answer, or None if the heap is full."""
        line = None
        with suppress(IndexError):
            line = self._idle.pop()
        line = line or self._connect()
        if line is None:
            return None
        try:
            answer = _exchange(line, engine, request)
        except (ConnectionError, EOFError):
            line.close()
            raise self._ended(_ENDED) from None
        except BaseException:
            _wait_out(line)
            raise
        self._idle.append(line)
        return answer

    def _connect(self) -> socket.socket | None:
        """Listens, where only we can be reached, for just as long as the helper takes to call."""
        with self._connecting, ExitStack() as stack:
            if sys.platform == "win32":
                listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                address = str(listener.getsockname()[1])
            else:
                fits = len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_FOLDER
                folder = tempfile.TemporaryDirectory(dir=None if fits else "/tmp")
                path = Path(stack.enter_context(folder), "socket")
                listener = stack.enter_context(socket.socket(socket.AF_UNIX))
                listener.bind(str(path))
                listener.listen()
                address = path.as_uri()
            port = self._order(address)
            while port >= 0:
                line, peer = listener.accept()
                line.settimeout(None)  # whatever default the program has set
                if sys.platform != "win32":
                    return line
                if peer[1] == port:
                    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    return line
                line.close()
            return None

    def _order(self, address: str) -> int:
        """Has the helper connect, and gives the port that it came from, or -1 if it could not."""
        # Numbered, because Ctrl-C or a finalizer can come between an order and its reply.
        number = next(self._numbers)
        with suppress(OSError, ValueError):  # if it has ended, its last words say why
            self._orders.write(f"{number} {address}\n".encode())
        while number not in self._ports:
            if not self.is_open:
                raise self._ended(_ENDED)
            line = self._replies.readline()
            if reply := re.fullmatch(rb"(\d+) (-?\d+)\s+", line):
                self._ports[int(reply[1])] = int(reply[2])
            else:
                said = " ".join((line + self._replies.read()).decode(errors="replace").split())
                limit = f" in the {self._limit} MB that ulimit allows" if self._limit else ""
                raise self._ended(f"Java could not run{limit}: {said or 'it ended':.500}")
        return self._ports.pop(number)

    def _ended(self, message: str) -> EngineError:
        self._close()
        return EngineError(message)

    def _close(self) -> None:
        """Waits, so that the helper has let go of its files."""
        if self._owner == os.getpid():
            self._let_go()
            self._process.kill()
            self._process.wait()

    def abandon(self) -> None:
        """In a forked child, whose copy of the pipe would keep the parent's helper alive."""
        self._let_go()
        self._process.returncode = 0  # not this process's to wait for

    def _let_go(self) -> None:
        self.is_open = False
        self._orders.close()
        self._replies.close()
        for line in self._idle:
            line.close()


def _exchange(line: socket.socket, engine: int, request: bytes) -> bytes | None:
    line.sendall(_REQUEST.pack(engine, len(request)) + request)
    received = _receive(line)
    while len(received) < _ANSWER.size:
        received += _receive(line)
    (length,) = _ANSWER.unpack_from(received)
    pieces = [received[_ANSWER.size :]]
    missing = length - len(pieces[0])
    while missing > 0:
        pieces.append(_receive(line))
        missing -= len(pieces[-1])
    return None if length < 0 else b"".join(pieces)


def _receive(line: socket.socket) -> bytes:
    if piece := line.recv(_PIECE):
        return piece
    raise EOFError


def _wait_out(line: socket.socket) -> None:
    """After Ctrl-C. As in-process, the call ends first, so that no clean-up can overtake it."""
    with line, suppress(OSError):
        line.shutdown(socket.SHUT_WR)
        while line.recv(_PIECE):
            pass
