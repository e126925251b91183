"""Writing an export into a folder: all or nothing, and never over someone else's files."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import IndexExistsError

# Lists what an export wrote. Only what it lists is ever deleted.
MANIFEST = "lucene-bm25-export.txt"
_STAGE = ".partial-"


@contextmanager
def staged(target: Path, overwrite: bool) -> Iterator[Path]:
    """A folder to fill, whose contents become those of `target` if nothing is raised."""
    check_replaceable(target, overwrite)
    created = not target.exists()
    target.mkdir(parents=True, exist_ok=True)
    old = list(target.iterdir())
    # Inside the target, which may be a mount that cannot be renamed over.
    stage = Path(tempfile.mkdtemp(prefix=_STAGE, dir=target))
    try:
        yield stage
        (stage / MANIFEST).write_text("\n".join(sorted(_files(stage))) + "\n", encoding="utf-8")
        _exchange(old, list(stage.iterdir()), stage / "old", target)
    finally:
        shutil.rmtree(stage)
        if created:
            with suppress(OSError):  # it goes only if it is still empty
                target.rmdir()


def _exchange(old: list[Path], new: list[Path], aside: Path, target: Path) -> None:
    """Move the old entries aside and the new ones in, or else put all back.

    What a reader starts from (`index-0`, `index.json`) goes first and comes last.
    """

    def is_entry(path: Path) -> bool:
        return path.name.startswith(("index-", "index."))

    aside.mkdir()
    moves = [(path, aside / path.name) for path in sorted(old, key=is_entry, reverse=True)]
    moves += [(path, target / path.name) for path in sorted(new, key=is_entry)]
    with ExitStack() as undo:
        for source, destination in moves:
            source.rename(destination)
            undo.callback(destination.rename, source)
        undo.pop_all()


def check_replaceable(target: Path, overwrite: bool) -> None:
    """Refuse a target that `staged` would refuse, so that it can be done before long work."""
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    if not target.is_dir():
        raise IndexExistsError(f"{target} is a file, and an export needs a folder")
    if stage := next(target.glob(f"{_STAGE}*"), None):
        raise IndexExistsError(f"an export is writing to {stage}; if it was cut off, remove that")
    manifest = target / MANIFEST
    listed = manifest.read_text(encoding="utf-8").splitlines() if manifest.is_file() else None
    if listed is None or _files(target) - {MANIFEST, *listed}:
        raise IndexExistsError(f"{target} holds files that are not an export's; it is left alone")
    if not overwrite:
        raise IndexExistsError(
            f"{target} already holds an export; pass overwrite=True to replace it"
        )


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
