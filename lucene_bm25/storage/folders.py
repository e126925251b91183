"""Which folders may become an index, and what a failed build leaves behind: nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import (
    DamagedIndexError,
    EngineError,
    Error,
    IndexExistsError,
    IndexNotFoundError,
    LockedError,
)

# Marks a folder whose files are those of a first build, so that the next one may clear them.
_UNFINISHED = "unfinished-build"


def as_path(path: str | os.PathLike[str]) -> Path:
    """Absolute, so that a later change of directory changes nothing."""
    return Path(path).expanduser().resolve()


def has_commit(path: Path) -> bool:
    """Whether Lucene has committed an index to this folder."""
    return path.is_dir() and any(file.suffix == "" for file in path.glob("segments_*"))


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
    try:
        path.mkdir(parents=True, exist_ok=True)
        marker.touch()
    except OSError as error:
        raise EngineError(f"cannot write to {path}: {error.strerror}") from None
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
            with suppress(OSError):
                (path / "write.lock").unlink(missing_ok=True)
                marker.unlink()
                for folder in created:
                    folder.rmdir()
