"""The files below a folder, less those that are hidden, ignored or excluded."""

import os
import stat
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ..text_files import unreadable
from .patterns import Patterns, as_typed, gitignores_above, is_left_out, read_gitignore

_HIDDEN = (".", "~$")  # the second starts Office's lock files
_CLUTTER = frozenset({"__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS"})
_DEPENDENCIES = frozenset(
    {"node_modules", "bower_components", "site-packages", "__pycache__", "venv", "Pods"}
)
_GENERATED = (".min.js", ".min.css", "package-lock.json", "pnpm-lock.yaml")
# What shows a folder of any name to be a Python environment or a build tool's cache.
_DEPENDENCY_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_VENDORING = ("go.mod", "composer.json", "Gemfile", "Cargo.toml")


class File(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A file, by its path below the folder, as it was when it was listed."""

    name: str
    size: int
    modified: int  # in nanoseconds
    changed: int  # also moves when a program puts the old time of modification back


class Listing(NamedTuple):
    """What a folder holds, in order of name."""

    files: list[File]
    passed_over: dict[str, str]  # links that are not followed, and the like, with the cause
    unreadable: dict[str, str]  # files and folders that may hold text, with the cause


def list_files(
    root: Path, include: Sequence[str] | None, exclude: Sequence[str] | None, gitignore: bool = True
) -> Listing:
    """Patterns are written as in .gitignore, and `exclude` has the last word: "!x" keeps x."""
    walk = _Walk(root, include, exclude, gitignore)
    pending = [("", gitignores_above(root) if gitignore else [])]
    while pending:
        pending += walk.visit(*pending.pop())
    walk.follow_links()
    walk.listing.files.sort(key=attrgetter("name"))
    return walk.listing


class _Walk:
    def __init__(
        self,
        root: Path,
        include: Sequence[str] | None,
        exclude: Sequence[str] | None,
        gitignore: bool,
    ) -> None:
        self.listing = Listing([], {}, {})
        self._root, self._gitignore = root, gitignore
        self._include = as_typed(include, root) if include else None
        self._exclude = [as_typed(exclude, root)] if exclude else []
        self._links: list[str] = []

    def visit(self, prefix: str, ignores: list[Patterns]) -> list[tuple[str, list[Patterns]]]:
        """Lists one folder's files, and returns its subfolders with the rules that they inherit."""
        folder = self._root / prefix
        try:
            with _entries(folder) as entries:
                if self._gitignore and ".gitignore" in entries:
                    ignores = [*read_gitignore(folder, drop=len(prefix)), *ignores]
                return self._take(prefix, entries, ignores)
        except OSError as error:
            if not prefix:
                raise unreadable(folder, error) from None
            self.listing.unreadable[prefix] = str(unreadable(folder, error))
            return []

    def _take(
        self, prefix: str, entries: dict[str, os.DirEntry[str]], ignores: list[Patterns]
    ) -> list[tuple[str, list[Patterns]]]:
        rules = self._exclude + ignores
        if prefix and _is_index(entries):
            return []
        is_marked = any(mark in entries for mark in _DEPENDENCY_MARKS)
        if prefix and is_marked and is_left_out(prefix, self._exclude, True):
            return []
        subfolders, files, include = [], self.listing.files, self._include
        for own, entry in entries.items():
            if own.startswith(_HIDDEN) or own in _CLUTTER:
                continue
            name = prefix + own
            try:
                if entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
                    is_vendored = own == "vendor" and any(mark in entries for mark in _VENDORING)
                    if not self._leaves_out(f"{name}/", rules, own in _DEPENDENCIES or is_vendored):
                        subfolders.append((f"{name}/", ignores))
                    continue
                is_generated = own.endswith(_GENERATED)
                if (rules or is_generated) and self._leaves_out(name, rules, is_generated):
                    continue
                if include is not None and not include.verdict(name):
                    continue
                if entry.is_file(follow_symlinks=False):
                    facts = entry.stat()
                    files.append(File(name, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns))
                else:
                    self._links.append(name)
            except FileNotFoundError:  # removed since the folder was listed
                pass
            except OSError as error:
                self.listing.unreadable[name] = str(unreadable(self._root / name, error))
        return subfolders

    def _leaves_out(self, name: str, rules: list[Patterns], by_default: bool) -> bool:
        return is_left_out(name, self._exclude if by_default else rules, by_default)

    def follow_links(self) -> None:
        """Only to files that are listed anyway, so that no link brings in what was kept out."""
        listed = {file.name: file for file in self.listing.files} if self._links else {}
        real = self._root.resolve()
        for name in self._links:
            target = Path(os.path.realpath(real / name))
            if not target.is_relative_to(real):
                cause = "is a link that leads outside the folder"
            elif file := listed.get(target.relative_to(real).as_posix()):
                self.listing.files.append(msgspec.structs.replace(file, name=name))
                continue
            elif os.path.isdir(target):  # noqa: PTH112  (Path's raises for want of permission)
                continue
            else:
                cause = "is neither a file nor a link to one that is read"
            self.listing.passed_over[name] = f"{self._root / name} {cause}"


@contextmanager
def _entries(folder: Path) -> Iterator[dict[str, os.DirEntry[str]]]:
    """Through a descriptor where there are such, so that no `stat` walks the whole path again."""
    with ExitStack() as stack:
        opened: Any = folder
        if os.scandir in os.supports_fd:
            opened = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, opened)
        yield {entry.name: entry for entry in stack.enter_context(os.scandir(opened))}


def _is_index(names: Collection[str]) -> bool:
    """A copy of an index may lack the lock's file."""
    joined = f"/{'/'.join(names)}/"
    return "/write.lock/" in joined or ("/segments_" in joined and ".si/" in joined)


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Windows has this second kind of link to a folder."""
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False
