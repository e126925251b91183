"""Every error that the library raises on purpose."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import ModuleType


class Error(Exception):
    """The base of all errors of this library."""


class InputError(Error, ValueError):
    """A document, query, file or option is not valid, or is past a stated limit."""


class IndexNotFoundError(Error, FileNotFoundError):
    """The path holds no index."""


class IndexExistsError(Error, FileExistsError):
    """The target exists, and will not be replaced."""


class DamagedIndexError(Error):
    """An index file is missing, cut short or fails its checksum."""


class LockedError(Error):
    """Another writer is changing the index."""


class UnsupportedError(Error):
    """The request is valid, but this index, server or installation cannot serve it."""


class EngineError(Error):
    """The JVM or the disk failed: out of memory, out of space, or without permission."""


class ServerError(Error):
    """A search server refused a request, or answered it only in part."""


@contextmanager
def _explained(verb: str, path: object) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except OSError as error:
        raise EngineError(f"cannot {verb} {path}: {error.strerror}") from None


# Blocks that turn the system's errors into ours.
reading = partial(_explained, "read")
writing = partial(_explained, "write to")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UnsupportedError(
            f"this needs {error.name}: install lucene-bm25 with its '{extra}' extra"
        ) from None
