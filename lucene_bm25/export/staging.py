"""Writing an export into a folder: all or nothing, and never over someone else's files."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
        new = list(stage.iterdir())
        (stage / "old").mkdir()
        for path in old:
            path.rename(stage / "old" / path.name)
        for path in new:
            path.rename(target / path.name)
    finally:
        shutil.rmtree(stage)
        if created:
            with suppress(OSError):  # it goes only if it is still empty
                target.rmdir()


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
