"""Reaches Pyserini and Anserini without their log lines and Java exceptions reaching the user."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.util import find_spec
from typing import Any

from ..engine import jvm
from ..errors import EngineError, Error, LockedError, UnsupportedError, import_extra

_lock = threading.Lock()
_quiet_callers = 0
_restore = ExitStack()


def start() -> None:
    """Start the bundled Java, so that importing Pyserini afterwards needs no Java installed."""
    spec = find_spec("pyserini")
    if spec is None or spec.origin is None:  # a folder that happens to have the name
        raise UnsupportedError(
            "this needs Pyserini: install lucene-bm25 with its 'pyserini' extra, on Python 3.12+"
        )
    jvm.start()  # with Pyserini's jar on its class path


def load(module: str) -> Any:
    """A module of Pyserini's."""
    start()
    # Pyserini gives a root logger without handlers one of its own, and then warns through it.
    handler = logging.NullHandler()
    logging.root.addHandler(handler)
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
            return import_extra(f"pyserini.{module}", "pyserini")
    except jvm.java_exception() as error:
        raise UnsupportedError(
            "Pyserini cannot load its Java classes; if another library started the JVM, import"
            f" pyserini or call lucene_bm25.pyserini.start() before it ({_cause_of(error)})"
        ) from None
    finally:
        logging.root.removeHandler(handler)


def java(name: str) -> Any:
    """A Java class on Pyserini's class path, which has its own Lucene."""
    return _pyclass().autoclass(name)


@cache
def _pyclass() -> Any:
    return load("pyclass")


def as_dict(java_map: Any) -> dict[str, Any]:
    """A Java map from strings, in the order of its keys."""
    return {key: java_map.get(key) for key in sorted(java_map.keySet().toArray())}


def _cause_of(error: Exception) -> str:
    """The message of a Java exception, without its stack trace."""
    name = str(getattr(error, "classname", "")).rpartition(".")[2]
    return str(getattr(error, "innermessage", None) or name or error).partition("\n")[0]


@contextmanager
def calling(task: str, kind: type[Error] = EngineError) -> Iterator[None]:
    """Around calls to Anserini: it stays silent, and its exceptions become errors of this kind."""
    start()
    with _quiet():
        try:
            yield
        except jvm.java_exception() as error:
            name = str(getattr(error, "classname", ""))
            if name.endswith(("LockObtainFailedException", "OverlappingFileLockException")):
                raise LockedError("another writer is changing this index") from None
            if name.endswith("OutOfMemoryError"):
                raise EngineError(f"Java ran out of memory; raise {jvm.HEAP_VARIABLE}") from None
            raise kind(f"Pyserini could not {task}: {_cause_of(error)}") from None


@contextmanager
def _quiet() -> Iterator[None]:
    """Java's output is the whole process's, so the last thread to leave gives it back."""
    global _quiet_callers
    with _lock:
        if not _quiet_callers:
            _silence()
        _quiet_callers += 1
    try:
        yield
    finally:
        with _lock:
            _quiet_callers -= 1
            if not _quiet_callers:
                _restore.close()


def _silence() -> None:
    configurator = java("org.apache.logging.log4j.core.config.Configurator")
    # First, because log4j keeps the System.out that it finds when it starts.
    level = java("org.apache.logging.log4j.LogManager").getRootLogger().getLevel()
    _restore.callback(configurator.setRootLevel, level)
    configurator.setRootLevel(java("org.apache.logging.log4j.Level").OFF)
    system = _pyclass().autoclass("java.lang.System", include_private=False)
    nowhere = java("java.io.PrintStream")(java("java.io.OutputStream").nullOutputStream())
    for stream, put in ((system.out, system.setOut), (system.err, system.setErr)):
        _restore.callback(put, stream)
        put(nowhere)
