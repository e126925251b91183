"""The layout of a qrels or run file."""

import re
from collections import Counter

from .delimited import WHITE_SPACE, Row, head_rows
from .roles import JUDGMENT, ReadOptions, Roles, assign
from .tables import DELIMITERS, Table, below_titles, find_header, is_comment, trimmed
from .text_files import TextFile

RANK_OR_SCORE = "rank or score"
_DELIMITERS = DELIMITERS + WHITE_SPACE
_NUMBER = re.compile(r"[-+]?(\d+[.,]?|[.,]\d+|\d+[.,]\d+)([eE][-+]?\d+)?")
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


def pair_table(file: TextFile, roles: Roles, options: ReadOptions) -> Table:
    """The columns as the header or the caller names them, or else as their count implies."""

    def is_header(cells: list[str], above: list[Row]) -> bool:
        return {"query_id", "doc_id"} <= assign(cells, roles, options).keys() and not any(
            _is_data(row) and len(trimmed(row)) == len(cells) for _, row in above
        )

    table = find_header(file, DELIMITERS, is_header) or find_header(file, WHITE_SPACE, is_header)
    if options.columns or not table:
        table = _headless_table(file, roles, options)
    found = assign(table.names, roles, options)
    for role in ("query_id", "doc_id"):
        table.warn_of_float_ids(file, found.get(role))
    return table


def _headless_table(file: TextFile, roles: Roles, options: ReadOptions) -> Table:
    delimiter = max(
        _DELIMITERS, key=lambda it: (len(_data_rows(file, it)), it in file.opening.strip())
    )
    layouts = _QRELS if roles is JUDGMENT else _RUNS
    data = _data_rows(file, delimiter)
    rows = head_rows(file, delimiter)
    if data and delimiter == WHITE_SPACE:  # under which a title has many cells too
        rows = [row for row in rows if row[0] >= data[0][0] or not _is_prose(row[1], data[0][1])]
    rows = below_titles(file, delimiter, rows)
    if not rows:
        return Table(delimiter, options.columns or layouts[3], len(file.head) + 1)
    line, first = rows[0]
    is_header = not _has_digit(first)
    if options.columns:
        # Bare pairs need have no digit anywhere, and then the first is no different from the rest.
        is_header = is_header and (len(first) > 2 or all(_has_digit(row) for _, row in rows[1:]))
        return Table(delimiter, options.columns, line + is_header)
    width = len(data[0][1]) if data else 0
    swapped = width == 6 if layouts is _QRELS else width == 4 and data[0][1][1] in ("0", "Q0")
    if swapped:
        other = "a run, not qrels" if layouts is _QRELS else "qrels, not a run"
        raise file.error(line, f"this looks like {other}; the run comes first, then the qrels")
    if is_header or width not in layouts:
        raise file.error(
            line,
            f"expected the columns {' '.join(layouts[max(layouts)])}, not {first!r:.120}; "
            "name other columns, in order, with columns=",
        )
    return Table(delimiter, layouts[width], line)


def _has_digit(cells: list[str]) -> bool:
    return any(re.search(r"\d", cell) for cell in cells if cell != "Q0")


def _is_prose(cells: list[str], data: list[str]) -> bool:
    return len(cells) != len(data) and cells[0] != data[0] and not re.search(r"\d", cells[0])


def _is_data(cells: list[str]) -> bool:
    return len(cells) > 2 and any(map(_NUMBER.fullmatch, cells[2:]))


def _data_rows(file: TextFile, delimiter: str) -> list[Row]:
    """The first rows that have a number after two ids, and the usual width."""
    rows = [(line, trimmed(cells)) for line, cells in head_rows(file, delimiter)]
    rows = [row for row in rows if _is_data(row[1]) and not is_comment(row[1])]
    widths = Counter(len(cells) for _, cells in reversed(rows))
    usual = max(widths, key=widths.__getitem__, default=0)
    return [row for row in rows if len(row[1]) == usual]
