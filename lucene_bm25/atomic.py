"""Output files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import IndexExistsError, writing


def expanded(path: str | os.PathLike[str]) -> Path:
    """With ~ as the home folder. As in a shell, ~name stays as it is if there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_target(path: str | os.PathLike[str], overwrite: bool) -> None:
    """Refuse a path that `new_file` would refuse, so that it can be done before long work."""
    target = expanded(path)
    with writing(path):
        exists = target.exists()
    if exists and not target.is_file():
        raise IndexExistsError(f"{path} exists and is not a regular file")
    if exists and not overwrite:
        raise IndexExistsError(f"{path} exists; pass overwrite=True (--overwrite) to replace it")


@contextmanager
def new_file(path: str | os.PathLike[str], overwrite: bool) -> Iterator[Path]:
    """A path to write to, with the same extension, that becomes `path` if all goes well."""
    check_target(path, overwrite)
    target = Path(os.path.realpath(expanded(path)))
    draft = target.with_name(f".draft-{os.urandom(8).hex()}{Path(path).suffix}")
    try:
        with writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.touch()
            if target.exists():
                draft.chmod(target.stat().st_mode)
        yield draft
        check_target(path, overwrite)
        with writing(path):
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
