"""Finding a table's delimiter and header, and reading its rows by name."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..errors import InputError
from .columns import Options, Roles, assign, lacks
from .delimited import Row, head_rows, split_rows
from .text_files import TextFile, extension

DELIMITERS = "\t,;|"
_DIGIT = re.compile(r"\d")


class Table(NamedTuple):
    """How a file is laid out."""

    delimiter: str
    names: Sequence[str]
    start: int  # the first line after the header

    def rows(self, file: TextFile) -> Iterator[Row]:
        """The data rows, each with one cell for each name."""
        names = list(self.names)
        width = len(names)
        lines = islice(file.lines(), self.start - 1, None)
        for row in split_rows(file, lines, self.delimiter, self.start):
            line, cells = row
            if len(cells) != width:
                if len(cells) < width or any(cells[width:]):
                    raise file.error(line, self._ragged(cells))
                del cells[width:]
            if cells != names:  # files that were joined repeat their header
                yield row

    def records(self, file: TextFile) -> Iterator[tuple[int, dict[str, str]]]:
        """The data rows as dicts. A column without a name, such as a frame's index, is numbered."""
        names = [name or f"column {place}" for place, name in enumerate(self.names, 1)]
        for name in names:
            if names.count(name) > 1:
                raise file.error(max(self.start - 1, 1), f"two columns are named {name!r}")
        return ((line, dict(zip(names, cells, strict=True))) for line, cells in self.rows(file))

    def _ragged(self, cells: list[str]) -> str:
        return (
            f"expected {len(self.names)} cells {list(self.names)!r:.200} but found {len(cells)}: "
            f"{cells!r:.120}; a cell that holds {self.delimiter!r} or a line break needs quotes"
        )


def trimmed(cells: list[str]) -> list[str]:
    """A row without the empty cells at its end."""
    return cells[: max(place for place, cell in enumerate(cells) if cell) + 1]


def find_header(
    file: TextFile, delimiters: str, is_header: Callable[[list[str], list[Row]], bool]
) -> Table | None:
    """The table under the first row that names its columns, given the rows above that row."""
    found = []
    for delimiter in delimiters:
        rows = head_rows(file, delimiter)
        for place, (line, cells) in enumerate(rows):
            if is_header(trimmed(cells), rows[:place]):
                found.append(Table(delimiter, trimmed(cells), line + 1))
                break
    return max(found, key=lambda table: len(table.names), default=None)


def _delimiters(file: TextFile, options: Options) -> str:
    if options.format == "tsv":
        return "\t"
    # The first serves when a table has a single column.
    return ",\t;|" if extension(file.path) == ".csv" or options.format == "csv" else DELIMITERS


def headed_text_table(file: TextFile, roles: Roles, options: Options) -> Table | None:
    """A table of texts whose header has a name that we know, or were given, for the text."""

    def is_header(cells: list[str], above: list[Row]) -> bool:
        found = assign(cells, roles, options)
        if "text" not in found:
            return False
        if "id" in found or options.named.get("text"):
            return True
        if found["text"] != cells[0] and _DIGIT.search(cells[0]):
            return False  # an id, then a text that happens to be "contents"
        return all(len(trimmed(row)) < len(cells) for _, row in above)

    return find_header(file, _delimiters(file, options), is_header)


def text_table(file: TextFile, roles: Roles, options: Options) -> Table:
    """The layout of a table of documents or queries."""
    if not options.columns and (table := headed_text_table(file, roles, options)):
        return table
    delimiter = _delimiter_after_id(file, _delimiters(file, options))
    if options.columns:
        return Table(delimiter, options.columns, 1)
    rows = head_rows(file, delimiter)
    if not rows:
        return Table(delimiter, ["id", "text"], 1)
    width = max(len(trimmed(cells)) for _, cells in rows)
    usual_width = _median(len(trimmed(cells)) for _, cells in rows)
    if width > 1:  # titles above the table have one cell
        rows = rows[next(n for n, (_, cells) in enumerate(rows) if len(trimmed(cells)) > 1) :]
    line, first = rows[0]
    if any(options.named.values()) or _looks_like_header(rows, roles, options):
        raise file.error(
            line,
            f"{lacks('text', first, roles, options)}; "
            "if this row is not a header, name the columns with columns=",
        )
    if usual_width > 2:
        raise InputError(
            f"{file.place(line)}: found {width} columns and no header with a name such as 'text'; "
            "name the columns with columns=, or the header's text column with text_column="
        )
    return Table(delimiter, ["id", "text"] if width > 1 else ["text"], 1)


def _delimiter_after_id(file: TextFile, delimiters: str) -> str:
    """Tabs if most lines have one; otherwise whatever most often ends the first cell."""
    lines = [line for line in file.head if line.strip()]
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    first_cell = re.compile(rf'\s*(?:"[^"]*"|[^\s{delimiters}]*) *([{delimiters}])')
    ends = [match[1] for line in lines if (match := first_cell.match(line))]
    return max(delimiters, key=ends.count)


def _looks_like_header(rows: list[Row], roles: Roles, options: Options) -> bool:
    first, *others = (trimmed(cells) for _, cells in rows)
    if "id" in assign(first[:1], roles, options):
        return True
    if not others or _DIGIT.search(first[0]) or any(len(cell.split()) > 3 for cell in first):
        return False
    numbered = len(first) > 1 and all(_DIGIT.search(cells[0]) for cells in others)
    return numbered or _median(len(cells[-1]) for cells in others) > 3 * len(first[-1])


def _median(values: Iterable[int]) -> int:
    """Importing `statistics` for this would slow every start."""
    ordered = sorted(values)
    return ordered[len(ordered) // 2]
