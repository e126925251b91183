"""Finding a table's delimiter and header, and reading its rows by name."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ..errors import InputError
from .delimited import WHITE_SPACE, Row, head_rows, split_rows
from .roles import ReadOptions, Roles, assign, lacks, role_value, simplified
from .text_files import TextFile, extension

DELIMITERS = "\t,;|"
_COMMENT = re.compile(r"#+(\s|$)|sep=")
_HASH_ID = re.compile(r"#+\s+\S*\d\S*")
_DIGIT = re.compile(r"\d")
_LONGEST_NAME = 20
_NUMBERED_ID = re.compile(r"[\w.-]*\d", re.ASCII)
_ID_AND_WIDE_COMMA = re.compile(rf"{_NUMBERED_ID.pattern} *\uff0c", re.ASCII)
_TOTAL = re.compile(r"((grand |sub)?total|[合总總小][计計])[:：]?", re.IGNORECASE)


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

    @property
    def keys(self) -> tuple[str, ...]:
        """The names, with a number for a column that has none, such as a frame's index."""
        return tuple(name or f"column {place}" for place, name in enumerate(self.names, 1))

    def records(self, file: TextFile) -> Iterator[tuple[int, dict[str, str]]]:
        """The data rows as dicts."""
        keys = self.keys
        name, count = Counter(keys).most_common(1)[0]
        if count > 1:
            raise file.error(max(self.start - 1, 1), f"two columns are named {name!r}")
        return ((line, dict(zip(keys, cells, strict=True))) for line, cells in self.rows(file))

    def warn_of_float_ids(self, file: TextFile, name: str | None) -> None:
        """Ids stay as typed, but 12.0 and 1.23E+11 were probably something else before."""
        if name not in self.names:
            return
        place = self.names.index(name)
        rows = head_rows(file, self.delimiter)
        ids = [cells[place] for line, cells in rows if line >= self.start and place < len(cells)]
        odd = [id for id in ids if re.fullmatch(r"\d+\.0+|\d(\.\d+)?[eE]\+\d+", id)]
        if odd and (len(odd) == len(ids) or "+" in odd[0]):
            warnings.warn(
                f"{file.path}: ids such as {odd[0]!r} are kept as typed, and will not match "
                "whole numbers; save that column as text",
                stacklevel=1,
            )

    def _ragged(self, cells: list[str]) -> str:
        found = (
            f"expected {len(self.names)} cells {list(self.names)!r:.200} but found {len(cells)}: "
            f"{cells!r:.120}"
        )
        if cells[0].startswith("```"):
            return "remove the code fence around the table"
        if self.delimiter == WHITE_SPACE:
            return f"{found}; if ids hold spaces, separate the columns with tabs"
        return f"{found}; a cell that holds {self.delimiter!r} or a line break needs quotes"


def without_totals(
    records: Iterable[tuple[int, dict[str, str]]],
    text_key: Any,
    file: TextFile | None = None,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Leaves out a spreadsheet's row of sums, with a warning if the file is given."""
    for line, record in records:
        if (
            text_key is None
            or role_value(record, text_key)
            or not _TOTAL.fullmatch(next(iter(record.values())))
        ):
            yield line, record
        elif file:
            warnings.warn(f"{file.place(line)}: skipped a row of totals", stacklevel=1)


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
            if is_header(trimmed(cells), rows[:place]) and "\t" not in "".join(cells):
                start = line + 1 + sum(cell.count("\n") for cell in cells)
                found.append(Table(delimiter, trimmed(cells), start))
                # A lone "Contents" on top may be a title, if a wider header follows at once.
                if place or len(trimmed(cells)) > 1 or not _is_above_header(rows, is_header):
                    break
    return max(found, key=lambda table: len(table.names), default=None)


def _is_above_header(rows: list[Row], is_header: Callable[[list[str], list[Row]], bool]) -> bool:
    return any(_is_wide(cells) and is_header(trimmed(cells), rows[:1]) for _, cells in rows[1:2])


def below_titles(file: TextFile, delimiter: str, rows: list[Row]) -> list[Row]:
    """The rows of a table with no header, from the first that is not a comment or a title.

    A lone cell is a title only if it cannot be a row that lost its delimiter or its text.
    """
    numbered = all(_DIGIT.search(cells[0]) for _, cells in rows if _is_wide(cells))
    for place, (line, cells) in enumerate(rows):
        if delimiter != WHITE_SPACE and is_comment(cells) and _has_usual_width(cells, rows):
            raise file.error(
                line,
                "this could be a comment or a row; remove the line, or put a header row above it",
            )
        following = rows[place + 1 : place + 2]
        set_apart = bool(following) and following[0][0] > line + 1
        first_word = cells[0].partition(" ")[0]
        is_title = (
            len(trimmed(cells)) == 1
            and not _DIGIT.search(first_word)
            and (numbered or set_apart)
            and any(_is_wide(cells) for _, cells in rows[place:])
        )
        if not is_title and not is_comment(cells):
            return rows[place:]
    return []


def is_comment(cells: list[str]) -> bool:
    """Whether a row starts as a comment does, unless with an id such as "# 12"."""
    has_id = len(trimmed(cells)) > 1 and _HASH_ID.fullmatch(cells[0])
    return bool(_COMMENT.match(cells[0])) and not has_id


def _has_usual_width(cells: list[str], rows: list[Row]) -> bool:
    return len(trimmed(cells)) == len(trimmed(rows[-1][1])) > 1


def _is_wide(cells: list[str]) -> bool:
    return len(trimmed(cells)) > 1 and not is_comment(cells)


def _delimiters(file: TextFile, options: ReadOptions) -> str:
    if options.format == "tsv":
        return "\t"
    # The first serves when a table has a single column.
    return ",\t;|" if extension(file.path) == ".csv" or options.format == "csv" else DELIMITERS


def _headed_text_table(file: TextFile, roles: Roles, options: ReadOptions) -> Table | None:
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


def is_text_table(file: TextFile, roles: Roles, options: ReadOptions) -> bool:
    """Whether a file whose extension says nothing is a table rather than running text."""
    lines = [line.lstrip() for line in file.head if line.strip()]
    if options.columns or 2 * sum("\t" in line for line in lines) > len(lines):
        return True
    table = _headed_text_table(file, roles, options)
    return bool(table and (options.named["text"] or "id" in assign(table.names, roles, options)))


def text_table(file: TextFile, roles: Roles, options: ReadOptions) -> Table:
    """The layout of a table of documents or queries."""
    table = None if options.columns else _headed_text_table(file, roles, options)
    if table:
        _check_nothing_above(file, table)
        _check_header_is_no_row(file, table, assign(table.names, roles, options), options)
    table = table or _headless_text_table(file, roles, options)
    table.warn_of_float_ids(file, assign(table.names, roles, options).get("id"))
    return table


def _check_nothing_above(file: TextFile, table: Table) -> None:
    """Sorting or joining files can put rows above the header, where they would pass as titles."""
    *above, (header, _) = (row for row in head_rows(file, table.delimiter) if row[0] < table.start)
    for line, cells in above:
        is_label = is_comment(cells) or cells[0].endswith((":", "："))
        if len(trimmed(cells)) == len(table.names) > 1 and not is_label:
            raise file.error(
                line,
                f"this row stands above the header; move line {header} to the top or, if that is "
                "no header, name the columns with columns=",
            )


def _check_header_is_no_row(
    file: TextFile, table: Table, found: Mapping[str, Any], options: ReadOptions
) -> None:
    """In a glossary with no header, the first word may be one that names a text column."""
    first, *others = table.names
    if "id" in found or options.named.get("text") or found["text"] != first or not others:
        return
    rows = [cells for line, cells in head_rows(file, table.delimiter) if line >= table.start]
    has_words_first = len({cells[0] for cells in rows if " " not in cells[0]}) == len(rows)
    is_prose = len(others[-1].split()) > 2 or len(others[-1].encode()) > _LONGEST_NAME
    explained = sum(
        cells[0].isascii() and len(cells[-1]) > len(cells[0]) and cells[-1][:1].isalpha()
        for cells in rows
    )
    if has_words_first and (is_prose or 2 * explained > len(rows)):
        raise file.error(
            table.start - 1,
            f"{list(table.names)!r:.120} could be a header or a row; give text_column={first!r} "
            "if it is a header, or else columns= as id,text",
        )


def _headless_text_table(file: TextFile, roles: Roles, options: ReadOptions) -> Table:
    delimiter = _delimiter_after_id(file, _delimiters(file, options))
    rows = below_titles(file, delimiter, head_rows(file, delimiter))
    line, first = rows[0] if rows else (1, [])
    if options.columns or not rows:
        names = options.columns or ["id", "text"]
        is_header = list(map(simplified, first)) == list(map(simplified, names))
        return Table(delimiter, names, line + is_header)
    width = _median(len(trimmed(cells)) for _, cells in rows)
    if width == 1 and all(_ID_AND_WIDE_COMMA.match(cells[0]) for _, cells in rows[1:] or rows):
        raise file.error(
            line,
            "full-width commas seem to separate the columns; use ASCII commas or, if each line is "
            "one text, give columns= as text",
        )
    if width == 2 and _has_ids_last(rows):
        raise file.error(
            line, "the ids seem to follow the texts; give columns= as text,id or as id,text"
        )
    if any(options.named.values()) or _looks_like_header(rows, roles, options):
        samples = [dict(zip(first, cells, strict=False)) for _, cells in rows[1:]]
        error = lacks("text", first, roles, options, samples)
        error.args = (
            f"{file.place(line)}: {error}; if this row is not a header, name the columns with "
            "columns=",
        )
        raise error
    if width > 2:
        raise InputError(
            f"{file.place(line)}: found {width} columns and no header with a name such as 'text'; "
            "name the columns with columns= or the header's text column with text_column="
        )
    has_ids = width > 1 or all(len(cells) > 1 and " " not in cells[0] for _, cells in rows)
    return Table(delimiter, ["id", "text"] if has_ids else ["text"], line)


def _has_ids_last(rows: list[Row]) -> bool:
    firsts, lasts = ([cells[place] for _, cells in rows] for place in (0, -1))
    has_words = any(" " in cell or not cell.isascii() for cell in firsts)
    return has_words and all(map(_NUMBERED_ID.fullmatch, lasts))


def _delimiter_after_id(file: TextFile, delimiters: str) -> str:
    """Tabs if most lines have one; otherwise whatever most often ends the first cell."""
    lines = [line for line in file.head if line.strip()]
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"
    first_cell = re.compile(rf'\s*+(?:"[^"]*"|[^\s{delimiters}]*+) *([{delimiters}])')
    ends = [match[1] for line in lines if (match := first_cell.match(line))]
    return max(delimiters, key=lambda delimiter: (ends.count(delimiter), delimiter in lines[-1]))


def _looks_like_header(rows: list[Row], roles: Roles, options: ReadOptions) -> bool:
    first, *others = (trimmed(cells) for _, cells in rows)
    if "id" in assign(first[:1], roles, options):
        return True
    if len(first) > 2 and not _NUMBERED_ID.fullmatch(first[0]):
        return bool(others)  # so many columns need names in any case
    if not others or _DIGIT.search(first[0]) or any(len(cell.split()) > 3 for cell in first):
        return False
    if len(first) == 1:
        return _median(len(cells[-1]) for cells in others) > 3 * len(first[-1])
    numbered = all(_DIGIT.search(cells[0]) for cells in others)
    return numbered or len(first[-1]) <= _LONGEST_NAME


def _median(values: Iterable[int]) -> int:
    """Importing `statistics` for this would slow every start."""
    ordered = sorted(values)
    return ordered[len(ordered) // 2]
