"""Which folders may become an index, and what a failed build leaves behind: nothing."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..atomic import expanded
from ..errors import (
    DamagedIndexError,
    Error,
    IndexExistsError,
    IndexNotFoundError,
    InputError,
    LockedError,
    reading,
    writing,
)
from . import attachments

# Marks a folder whose files are those of a first build, so that the next one may clear them.
_UNFINISHED = "unfinished-build"
_COMMIT = re.compile(r"segments_[0-9a-z]+")


def as_followed_path(path: str | os.PathLike[str]) -> Path:
    """Absolute, but with its symbolic links, which may later point elsewhere."""
    try:
        parts = expanded(path).absolute().parts
        after_dots = max((at + 1 for at, part in enumerate(parts) if part == ".."), default=1)
        followed = Path(*parts[:after_dots]).resolve().joinpath(*parts[after_dots:])
        followed.resolve()
    except (TypeError, ValueError, RuntimeError, OSError) as error:
        raise InputError(f"{path!r:.300} is not a usable path: {error}") from None
    return followed


def as_path(path: str | os.PathLike[str]) -> Path:
    """Absolute and without links, so that a later change of directory changes nothing."""
    return as_followed_path(path).resolve()


def latest_commit(path: str | os.PathLike[str]) -> str | None:
    """The file of the folder's newest commit. Older ones may lie beside it."""
    with reading(path):
        try:
            names = os.listdir(path)  # noqa: PTH208  (faster)
        except (FileNotFoundError, NotADirectoryError):
            return None
    # The generation is in base 36, so a longer name is a later one.
    return max(filter(_COMMIT.fullmatch, names), key=lambda name: (len(name), name), default=None)


def has_commit(path: Path) -> bool:
    """Whether Lucene has committed an index to this folder."""
    return latest_commit(path) is not None


def missing_index(path: Path) -> Error:
    """Why there is no index to open at a path."""
    if (path / _UNFINISHED).exists():
        return IndexNotFoundError(f"{path} holds no index yet: its build is running or was cut off")
    if any(path.glob("_*.si")):
        return DamagedIndexError(f"the index in {path} is damaged: its segments file is missing")
    return IndexNotFoundError(f"{path} is not an index" if path.exists() else f"no index at {path}")


@contextmanager
def first_build(path: Path) -> Iterator[None]:
    """Claims a missing or empty folder, and takes back what it made if no commit follows."""
    marker = path / _UNFINISHED
    if path.exists() and not marker.exists() and (not path.is_dir() or any(path.iterdir())):
        raise IndexExistsError(f"{path} exists and is not an index, so it is never overwritten")
    created = [folder for folder in (path, *path.parents) if not folder.exists()]
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        marker.touch()
    is_ours = True
    try:
        yield
    except LockedError:
        is_ours = False
        raise
    finally:
        # The writer has removed its own files by now, or else a later build will.
        if has_commit(path):
            marker.unlink(missing_ok=True)
        elif is_ours and not any(path.glob("_*")):
            attachments.keep_only(path, ())
            with suppress(OSError):
                (path / "write.lock").unlink(missing_ok=True)
                marker.unlink()
                for folder in created:
                    folder.rmdir()
