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
        return (row for row in enumerate(map(str.split, lines), line) if row[1])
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


def _quoted_rows(file: TextFile, lines: Iterable[str], delimiter: str, line: int) -> Iterator[Row]:
    start = following = line

    def counted() -> Iterator[str]:
        nonlocal following
        for text in lines:
            following += 1
            yield text

    try:
        for cells in _parse(counted(), delimiter):
            yield start, cells
            start = following
    except csv.Error as error:
        if "limit" in str(error):
            file.check_size(start, "a quoted cell", limits.DOCUMENT_BYTES + 1)
        cause = "a quoted cell is not closed properly; write a quote inside a cell as two quotes"
        raise file.error(start, cause) from None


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
        size = 0
        while (text := ahead.popleft() if ahead else next(remaining, None)) is not None:
            taken.append(text)
            size += len(text) + 1
            if size > limits.DOCUMENT_BYTES or (is_whole and text.count("\t") >= row_tabs):
                return
            yield text

    while (text := ahead.popleft() if ahead else next(remaining, None)) is not None:
        cells, taken = text.split("\t"), [text]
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
