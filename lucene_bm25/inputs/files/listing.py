"""The files below a folder, less those that are hidden, ignored or excluded."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...errors import InputError
from ..text_files import unreadable

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_HIDDEN = (".", "~$")  # the second starts Office's lock files
_CLUTTER = frozenset({"__MACOSX", "Thumbs.db", "desktop.ini", "_SUCCESS"})
_DEPENDENCIES = frozenset(
    {"node_modules", "bower_components", "site-packages", "__pycache__", "venv", "Pods"}
)
_GENERATED = (".min.js", ".min.css", "package-lock.json", "pnpm-lock.yaml")
# What shows a folder of any name to be a Python environment or a build tool's cache.
_DEPENDENCY_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_VENDORING = ("go.mod", "composer.json", "Gemfile", "Cargo.toml")
_LUCENE_FILE = re.compile(r"segments_[0-9a-z]+|write\.lock")


class File(NamedTuple):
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


class _Ignore(NamedTuple):
    """A .gitignore, and how to turn a path below our folder into one below its own."""

    patterns: "GitIgnoreSpec"
    add: str = ""
    drop: int = 0


def list_files(
    root: Path, include: Sequence[str] | None, exclude: Sequence[str] | None, gitignore: bool = True
) -> Listing:
    """Patterns are written as in .gitignore, and `exclude` has the last word: "!x" keeps x."""
    walk = _Walk(root, include, exclude, gitignore)
    pending = [("", _ignores_above(root) if gitignore else [])]
    while pending:
        pending += walk.visit(*pending.pop())
    walk.follow_links()
    walk.listing.files.sort()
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
        self._include = _patterns("include", include) if include else None
        self._exclude = [_Ignore(_patterns("exclude", exclude))] if exclude else []
        self._links: list[str] = []

    def visit(self, prefix: str, ignores: list[_Ignore]) -> list[tuple[str, list[_Ignore]]]:
        """Lists one folder's files, and returns its subfolders with the rules that they inherit."""
        folder = self._root / prefix
        try:
            with os.scandir(folder) as found:
                entries = {entry.name: entry for entry in found}
            if self._gitignore and ".gitignore" in entries:
                ignores = [*_read_ignore(folder, drop=len(prefix)), *ignores]
        except OSError as error:
            if not prefix:
                raise unreadable(folder, error) from None
            self.listing.unreadable[prefix] = str(unreadable(folder, error))
            return []
        rules = self._exclude + ignores
        if prefix and "write.lock" in entries and any(map(_LUCENE_FILE.fullmatch, entries)):
            return []
        is_marked = any(mark in entries for mark in _DEPENDENCY_MARKS)
        if prefix and is_marked and _is_left_out(prefix, self._exclude, True):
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
                if include is not None and not include.match_file(name):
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

    def _leaves_out(self, name: str, rules: list[_Ignore], by_default: bool) -> bool:
        return _is_left_out(name, self._exclude if by_default else rules, by_default)

    def follow_links(self) -> None:
        """Only to files that are listed anyway, so that no link brings in what was kept out."""
        listed = {file.name: file for file in self.listing.files} if self._links else {}
        real = self._root.resolve()
        for name in self._links:
            target = Path(os.path.realpath(real / name))
            if not target.is_relative_to(real):
                cause = "is a link that leads outside the folder"
            elif file := listed.get(target.relative_to(real).as_posix()):
                self.listing.files.append(file._replace(name=name))
                continue
            elif os.path.isdir(target):  # noqa: PTH112  (Path's raises for want of permission)
                continue
            else:
                cause = "is neither a file nor a link to one that is read"
            self.listing.passed_over[name] = f"{self._root / name} {cause}"


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Windows has this second kind of link to a folder."""
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


def _is_left_out(name: str, rules: list[_Ignore], by_default: bool) -> bool:
    for patterns, add, drop in rules:
        if (verdict := patterns.check_file(add + name[drop:]).include) is not None:
            return verdict
    return by_default


def _patterns(option: str, lines: Iterable[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(line.removeprefix("./") for line in lines)
    except (ValueError, re.error) as error:
        raise InputError(f"{option} has a pattern that is not valid: {error}") from None


def _read_ignore(folder: Path, add: str = "", drop: int = 0) -> list[_Ignore]:
    path = folder / ".gitignore"
    if not path.is_file():
        return []
    lines = filter(_is_pattern, path.read_text("utf-8-sig", "replace").splitlines())
    return [_Ignore(_patterns(str(path), lines), add, drop)]


def _is_pattern(line: str) -> bool:
    """Git passes over a line that is not."""
    try:
        _patterns("", [line])
    except InputError:
        return False
    return True


def _ignores_above(root: Path) -> list[_Ignore]:
    """Those from a folder up to the top of its repository, unless they ignore the folder."""
    real = root.resolve()
    chain = [real, *real.parents]
    top = next((at for at, folder in enumerate(chain) if os.path.lexists(folder / ".git")), 0)
    ignores = [
        ignore
        for folder in chain[1 : top + 1]
        for ignore in _read_ignore(folder, add=f"{real.relative_to(folder).as_posix()}/")
    ]
    return [] if _is_left_out("", ignores, False) else ignores
