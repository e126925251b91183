"""Patterns as in .gitignore, through pathspec."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ... import limits
from ...errors import InputError

_MOST_CHOICES = 1_000
_CHOICES = re.compile(r"(?<!\\)\{([^{}]*,[^{}]*)\}")
_NOT_LITERAL = re.compile(r"\\.|\[.*\]|[*?/!\s]")


class Patterns:
    """One list of patterns. `add` and `drop` turn a path below our folder into one below theirs."""

    def __init__(self, lines: Iterable[str], add: str = "", drop: int = 0) -> None:
        from pathspec import GitIgnoreSpec

        lines = [line.removeprefix("./") for line in lines if line.strip() and line[0] != "#"]
        try:
            self._spec = GitIgnoreSpec.from_lines(lines)
        except (ValueError, re.error) as error:
            raise InputError(f"a pattern is not valid: {error}") from None
        # Trying a hundred patterns takes ten times as long as listing a file, so first look for
        # the longest piece of plain text in each.
        pieces = {max(_NOT_LITERAL.split(line), key=len) for line in lines}
        self._may_match = re.compile("|".join(map(re.escape, pieces))).search
        self._add, self._drop = add, drop

    def verdict(self, name: str) -> bool | None:
        """True if a pattern matches a path, False if a negated one does, and None if none does."""
        path = self._add + name[self._drop :]
        return self._spec.check_file(path).include if self._may_match(path) else None


def as_typed(lines: Iterable[str], root: Path) -> Patterns:
    """The patterns of `include` or `exclude`, which people also write as a shell takes them."""
    return Patterns(_below(root, each) for line in lines for each in _without_braces(line))


def _without_braces(line: str) -> list[str]:
    """*.{md,txt} is two patterns."""
    lines = [line]
    while any(found := [_CHOICES.search(each) for each in lines]):
        lines = [
            each[: braces.start()] + choice + each[braces.end() :] if braces else each
            for each, braces in zip(lines, found, strict=True)
            for choice in (braces[1].split(",") if braces else [""])
        ]
        limits.check(f"the number of patterns in {line!r:.80}", len(lines), _MOST_CHOICES)
    return lines


def _below(root: Path, line: str) -> str:
    """In the folder docs, "docs/drafts" means "/drafts", unless it has a docs of its own."""
    sign, path = ("!", line[1:]) if line.startswith("!") else ("", line)
    path = re.sub(r"^(\.\.?/)+", "", path.replace(os.sep, "/"))
    for folder in (root.absolute(), root.resolve()):
        whole = f"{folder.as_posix()}/"
        for start in (whole, *(whole[slash.end() :] for slash in re.finditer("/(?=.)", whole))):
            first = start.strip("/").partition("/")[0]
            is_own = start != whole and os.path.lexists(root / first)
            if path.startswith(start) and path != start and not is_own:
                return f"{sign}/{path[len(start) :]}"
    return line


def is_left_out(name: str, rules: Sequence[Patterns], by_default: bool = False) -> bool:
    """The verdict of the first list that has one. A folder's name ends with a slash."""
    for patterns in rules:
        if (verdict := patterns.verdict(name)) is not None:
            return verdict
    return by_default


def read_gitignore(folder: Path, add: str = "", drop: int = 0) -> list[Patterns]:
    """A folder's .gitignore, if it has one."""
    path = folder / ".gitignore"
    if not path.is_file():
        return []
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    try:
        return [Patterns(lines, add, drop)]
    except InputError:  # Git passes over a line that is not valid
        return [Patterns(filter(_is_valid, lines), add, drop)]


def _is_valid(line: str) -> bool:
    try:
        Patterns([line])
    except InputError:
        return False
    return True


def gitignores_above(root: Path) -> list[Patterns]:
    """Those from a folder up to the top of its repository, unless they ignore the folder."""
    real = root.resolve()
    chain = [real, *real.parents]
    top = next((at for at, folder in enumerate(chain) if os.path.lexists(folder / ".git")), 0)
    found = [
        patterns
        for folder in chain[1 : top + 1]
        for patterns in read_gitignore(folder, add=f"{real.relative_to(folder).as_posix()}/")
    ]
    return [] if is_left_out("", found) else found
