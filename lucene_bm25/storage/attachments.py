"""Files beside Lucene's own, for what is too large to be rewritten with every commit.

A file is named for its content, so it never changes. It is on disk before the commit that names
it, and is removed once a commit no longer does.
"""

import hashlib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ..errors import DamagedIndexError, reading, writing

COMMIT_PREFIX = "lucene_bm25.attachment."  # of the keys in a commit's data that name such a file
_NAME = re.compile(r"attached-[0-9a-f]{32}\.json(\.draft)?")


def _name(content: bytes) -> str:
    return f"attached-{hashlib.sha256(content).hexdigest()[:32]}.json"


def write(folder: Path, content: bytes) -> str:
    """Puts JSON on disk, and gives the file's name. The caller holds the index's lock."""
    draft = folder / f"{_name(content)}.draft"
    with writing(folder):
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(folder / draft.stem)  # Lucene's commit syncs the folder
    return draft.stem


def read(folder: Path, name: str) -> bytes:
    """A file's content, checked against its name."""
    with reading(folder), suppress(FileNotFoundError):
        if _NAME.fullmatch(name) and _name(content := (folder / name).read_bytes()) == name:
            return content
    raise DamagedIndexError(
        f"the index is damaged; restore or rebuild it: {folder / name} is missing or altered"
    )


def files(folder: Path) -> list[Path]:
    """All the attachments in a folder, with any that a killed writer left."""
    return [file for file in folder.glob("attached-*") if _NAME.fullmatch(file.name)]


def keep_only(folder: Path, names: Collection[str | None]) -> None:
    """Removes all other attachments. The caller holds the index's lock."""
    with suppress(OSError):  # a later change tries again
        for file in files(folder):
            if file.name not in names:
                file.unlink()
