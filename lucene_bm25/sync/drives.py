"""Drives that are mounted below a folder. When one is gone, its files only seem deleted."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path


def drives_holding(root: Path, names: Iterable[str]) -> set[str]:
    """The mount points above these files, as paths below the root that end in a slash."""
    folders = {name.rpartition("/")[0] for name in names}
    above = {path[: end.end()] for path in folders for end in re.finditer(".(?=/|$)", path)}
    return {f"{folder}/" for folder in _mounted(root, above)}


def missing_drives(root: Path, drives: Collection[str]) -> set[str]:
    """Those that are no longer mounted, or show nothing, as a dropped network share may."""
    present = (drive for drive in _mounted(root, drives) if _has_entries(root / drive))
    return {*drives} - {*present}


def _mounted(root: Path, folders: Iterable[str]) -> set[str]:
    real, listed = root.resolve(), _mount_table()
    return {name for name in folders if real / name in listed or os.path.ismount(real / name)}


def _mount_table() -> set[Path]:
    """Linux lists its bind mounts too, which `ismount` cannot tell from other folders."""
    try:
        lines = Path("/proc/self/mounts").read_bytes().splitlines()
    except OSError:
        return set()
    points = (line.split(b" ")[1].decode("unicode_escape").encode("latin-1") for line in lines)
    return {Path(os.fsdecode(point)) for point in points}


def _has_entries(folder: Path) -> bool:
    with suppress(OSError), os.scandir(folder) as entries:
        return any(entries)
    return False
