"""Splitting lines into cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from .. import limits
from ..errors import InputError
from .text_files import TextFile

WHITE_SPACE = " "
Row = tuple[int, list[str]]  # the line on which it starts, and its cells


def split_rows(
    file: TextFile, lines: Iterable[str], delimiter: str, line: int = 1
) -> Iterator[Row]:
    """The rows that hold anything, with their cells stripped."""
    if delimiter == WHITE_SPACE:
        return _spaced_rows(file, lines, line)
    # The limit belongs to the process, so only ever raise it.
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_BYTES))
    if delimiter == "\t" and any("\t" in text for text in file.head):
        rows = _tab_rows(file, lines, line)
    else:
        rows = _quoted_rows(file, lines, delimiter, line)
    return ((start, cells) for start, raw in rows if any(cells := list(map(str.strip, raw))))


def head_rows(file: TextFile, delimiter: str) -> list[Row]:
    """The first rows under a delimiter, as far as they make sense with it."""
    rows = []
    try:
        for row in split_rows(file, file.head, delimiter):
            rows.append(row)
    except InputError:
        pass
    return rows


def _parse(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)


def _too_wide(file: TextFile, line: int) -> InputError:
    return file.error(line, f"the row has more than the limit of {limits.ROW_CELLS:,} cells")


def _spaced_rows(file: TextFile, lines: Iterable[str], line: int) -> Iterator[Row]:
    for number, text in enumerate(lines, line):
        if cells := text.split(None, limits.ROW_CELLS):
            if len(cells) > limits.ROW_CELLS:
                raise _too_wide(file, number)
            yield number, cells


def _quoted_rows(file: TextFile, lines: Iterable[str], delimiter: str, line: int) -> Iterator[Row]:
    cell = rf' *+(?:"(?:[^"]++|"")*+"?)?+[^{delimiter}]*+[{delimiter}]'
    too_many_cells = re.compile(f"(?:{cell}){{{limits.ROW_CELLS}}}+").match
    row: list[str] = []
    delimiters = checked = 0

    def checked_lines() -> Iterator[str]:
        """Counts a row's cells before the parser makes them, if it has delimiters enough."""
        nonlocal delimiters, checked
        for text in lines:
            row.append(text)
            delimiters += text.count(delimiter)
            if delimiters >= limits.ROW_CELLS + checked + checked // 4:
                checked = delimiters
                if too_many_cells("\n".join(row)):
                    raise _too_wide(file, line)
            yield text

    try:
        for cells in _parse(checked_lines(), delimiter):
            if len(cells) > limits.ROW_CELLS:
                raise _too_wide(file, line)
            yield line, cells
            line += len(row)
            row.clear()
            delimiters = checked = 0
    except csv.Error as error:
        if "limit" in str(error):
            file.check_size(line, "a quoted cell", limits.DOCUMENT_BYTES + 1)
        cause = "a quoted cell is not closed properly; write a quote inside a cell as two quotes"
        raise file.error(line, cause) from None


def _tab_rows(file: TextFile, lines: Iterable[str], line: int) -> Iterator[Row]:
    """Spreadsheets quote cells in TSV, while in MS MARCO's and most others a quote is text.

    So quotes count only in a row that a CSV writer could have written.
    """
    quotes_ids = any(re.match('"[^"\t]*"\t"', text) for text in file.head[:3])
    quotes_texts = quotes_ids or all(
        '\t"' in text for text in file.head[1:] or file.head if text.strip()
    )
    remaining = iter(lines)
    ahead: deque[str] = deque()
    row_tabs = next(text.count("\t") for text in file.head if "\t" in text)

    def continuation(taken: list[str]) -> Iterator[str]:
        """The lines over which an open quote may run: not from one whole row into the next."""
        is_whole = not quotes_ids and taken[0].count("\t") >= row_tabs
        size = tabs = 0
        while (text := ahead.popleft() if ahead else next(remaining, None)) is not None:
            taken.append(text)
            tabs += text.count("\t")
            if tabs >= limits.ROW_CELLS:
                return
            size += len(text) + 1
            if size > limits.DOCUMENT_BYTES or (is_whole and text.count("\t") >= row_tabs):
                return
            yield text

    while (text := ahead.popleft() if ahead else next(remaining, None)) is not None:
        cells, taken = text.split("\t", limits.ROW_CELLS), [text]
        if len(cells) > limits.ROW_CELLS:
            raise _too_wide(file, line)
        if '"' in text and any(cell.lstrip(" ").startswith('"') for cell in cells):
            try:
                parsed = next(_parse(chain([text], continuation(taken)), "\t"))
            except csv.Error:
                ahead.extendleft(reversed(taken[1:]))
                del taken[1:]
            else:
                if quotes_texts or any(re.search('["\t\n,;]', cell) for cell in parsed):
                    cells = parsed
        yield line, cells
        line += len(taken)
