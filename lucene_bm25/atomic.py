"""Output files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import IndexExistsError


def check_target(path: str | os.PathLike[str], overwrite: bool) -> None:
    """Refuse a path that `new_file` would refuse, so that it can be done before long work."""
    target = Path(path).expanduser()
    if target.exists() and not target.is_file():
        raise IndexExistsError(f"{path} exists and is not a regular file")
    if target.exists() and not overwrite:
        raise IndexExistsError(f"{path} exists; pass overwrite=True (--overwrite) to replace it")


@contextmanager
def new_file(path: str | os.PathLike[str], overwrite: bool) -> Iterator[Path]:
    """A path to write to, with the same extension, that becomes `path` if all goes well."""
    check_target(path, overwrite)
    target = Path(path).expanduser().resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".draft-{os.urandom(8).hex()}{Path(path).suffix}")
    try:
        draft.touch()
        if target.exists():
            draft.chmod(target.stat().st_mode)
        yield draft
        check_target(path, overwrite)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
