"""The layout of a qrels or run file."""

import re
from collections import Counter

from .columns import JUDGMENT, Options, Roles, assign
from .delimited import WHITE_SPACE, Row, head_rows
from .tables import DELIMITERS, Table, find_header, trimmed
from .text_files import TextFile

RANK_OR_SCORE = "rank or score"
_DELIMITERS = DELIMITERS + WHITE_SPACE
_NUMBER = re.compile(r"[-+]?[\d.,]*\d[\d.]*([eE][-+]?\d+)?")
_QRELS = {
    3: ["query_id", "doc_id", "relevance"],
    4: ["query_id", "iteration", "doc_id", "relevance"],
}
_RUNS = {
    3: ["query_id", "doc_id", RANK_OR_SCORE],
    4: ["query_id", "doc_id", "rank", "score"],
    5: ["query_id", "Q0", "doc_id", "rank", "score"],
    6: ["query_id", "Q0", "doc_id", "rank", "score", "tag"],
}


def pair_table(file: TextFile, roles: Roles, options: Options) -> Table:
    """The columns as the header or the caller names them, or else as their count implies."""

    def is_header(cells: list[str], above: list[Row]) -> bool:
        # A title that only mentions the names has no row of the same width below it.
        return {"query_id", "doc_id"} <= assign(cells, roles, options).keys() and not any(
            _is_data(trimmed(row)) and len(trimmed(row)) == len(cells) for _, row in above
        )

    table = find_header(file, DELIMITERS, is_header) or find_header(file, WHITE_SPACE, is_header)
    if table and not options.columns:
        return table
    delimiter, rows = max(
        ((delimiter, _data_rows(file, delimiter)) for delimiter in _DELIMITERS),
        key=lambda candidate: len(candidate[1]),
    )
    layouts = _QRELS if roles is JUDGMENT else _RUNS
    if not rows:
        if options.columns or not file.opening:
            return Table(_plainest_delimiter(file), options.columns or layouts[3], 1)
        line = next(number for number, text in enumerate(file.head, 1) if text.strip())
        raise file.error(
            line,
            f"expected the columns {' '.join(layouts[max(layouts)])}, not "
            f"{file.head[line - 1]!r:.120}; name other columns with columns=",
        )
    start = _start(file, delimiter, rows)
    if options.columns:
        return Table(delimiter, options.columns, start)
    width = len(rows[0][1])
    constant = {cells[1] for _, cells in rows} <= {"0", "Q0"}
    if width not in layouts or (layouts is _RUNS and width == 4 and constant):
        other = "a run" if layouts is _QRELS else "qrels"
        hint = f"this looks like {other}; " if width in {*_QRELS, *_RUNS} else ""
        raise file.error(
            rows[0][0],
            f"{hint}expected the columns {' '.join(layouts[max(layouts)])} but found {width}; "
            "name other columns with columns=",
        )
    return Table(delimiter, layouts[width], start)


def _is_data(cells: list[str]) -> bool:
    return len(cells) > 2 and any(map(_NUMBER.fullmatch, cells[2:]))


def _data_rows(file: TextFile, delimiter: str) -> list[Row]:
    """The first rows that have a number after two ids, and the usual width."""
    rows = [(line, trimmed(cells)) for line, cells in head_rows(file, delimiter)]
    rows = [row for row in rows if _is_data(row[1]) and not row[1][0].startswith("#")]
    widths = Counter(len(cells) for _, cells in reversed(rows))
    usual = max(widths, key=widths.__getitem__, default=0)
    return [row for row in rows if len(row[1]) == usual]


def _start(file: TextFile, delimiter: str, rows: list[Row]) -> int:
    """The first line below any comments, titles and header. A faulty row is not one of those."""
    first_line, first = rows[0]
    for line, cells in head_rows(file, delimiter):
        like_data = cells[0] == first[0] or (len(cells) > 1 and re.search(r"\d", cells[0]))
        if line >= first_line or like_data:
            return line
    return first_line


def _plainest_delimiter(file: TextFile) -> str:
    return next((delimiter for delimiter in DELIMITERS if delimiter in file.opening), WHITE_SPACE)
