"""Judgments and runs: both give a number to each pair of a query and a document."""

import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..results.run import Run
from .delimited import Row
from .json_values import is_json, json_values
from .pair_tables import RANK_OR_SCORE, pair_table
from .roles import JUDGMENT, RANKING, ReadOptions, Roles, assign, cell_id, lacks, make_options
from .sources import JSON, beir_member, check_not_packed, library_rows
from .text_files import TextFile, extension

# The names of the columns, the numbered rows, and the words for a row's number.
_Rows = tuple[Sequence[Any], Iterable[tuple[int, Sequence[Any]]], Callable[[int], str]]
_TREC_LINE = re.compile(rb"\S+[ \t]Q?0[ \t]")


def read_qrels(
    source: object, *, encoding: str = "utf-8", columns: Sequence[str] | None = None
) -> dict[str, dict[str, int]]:
    """Relevance grades by query id and document id.

    Reads TREC qrels, TSV, CSV, JSON and Parquet files, a BEIR folder's test judgments, frames and
    ir_datasets data sets. `columns` names the columns of a table with no header, in order:
    "query_id", "doc_id" and "relevance", and any other name for a column to pass over.
    """
    source = beir_member(source, "qrels/test")
    options = make_options((), encoding, None, columns)
    qrels: dict[str, dict[str, int]] = {}
    with _opened(source, JUDGMENT, options) as (names, rows, place):
        if len(names) == 2:  # a list of the relevant pairs
            names, rows = [*names, "relevance"], ((n, [*cells, 1]) for n, cells in rows)
        query, document, grade = _positions(names, JUDGMENT, "relevance", place)
        for number, cells in rows:
            try:
                value = _number(cells[grade], "relevance")
                if not value.is_integer():
                    raise InputError(f"relevance must be a whole number, not {cells[grade]!r}")
                judged = qrels.setdefault(cell_id(cells[query]), {})
                if judged.setdefault(cell_id(cells[document]), int(value)) != value:
                    raise InputError(
                        f"query {cells[query]!r} already has another grade for {cells[document]!r}"
                    )
            except InputError as error:
                raise InputError(f"{place(number)}: {error}") from None
    if not qrels:
        raise InputError(f"{source!s:.300} holds no judgments")
    return qrels


def read_run(
    path: str | PathLike[str], *, encoding: str = "utf-8", columns: Sequence[str] | None = None
) -> Run:
    """A run from a TREC, MS MARCO, TSV, CSV, JSON or Parquet file.

    Hits go by score, and by the file's order among equal scores. A file with ranks and no scores
    gets 1/rank as scores. `columns` names the columns of a table with no header, in order:
    "query_id", "doc_id", "score" or "rank", and any other name for a column to pass over.
    """
    options = make_options((), encoding, None, columns)
    if (regular := _regular_run(path, options)) is not None:
        return regular
    run: dict[str, dict[str, float]] = {}
    with _opened(path, RANKING, options) as (names, rows, place):
        found = assign(names, RANKING, options)
        role = "rank" if "rank" in found and "score" not in found else "score"
        undecided = RANK_OR_SCORE in names
        query, document, score = _positions(
            [role if name == RANK_OR_SCORE else name for name in names], RANKING, role, place
        )
        ids: dict[str, str] = {}  # one string for each document, however many queries find it
        last = hits = None
        for number, cells in rows:
            try:
                if hits is None or cells[query] != last:
                    last = cells[query]
                    hits = run.setdefault(cell_id(last), {})
                id = cells[document]
                if type(id) is not str or not id:
                    id = cell_id(id)
                if id in hits:
                    raise InputError(f"query {last!r} lists the document {id!r} twice")
                hits[ids.setdefault(id, id)] = _number(cells[score], role)
            except InputError as error:
                raise InputError(f"{place(number)}: {error}") from None
    if role == "rank" or (undecided and _are_ranks(run, path)):
        shift = 1 - min([1.0, *(min(ranks.values()) for ranks in run.values())])
        run = {q: {d: 1 / (rank + shift) for d, rank in ranks.items()} for q, ranks in run.items()}
    return Run({query_id: list(run.pop(query_id).items()) for query_id in list(run)})


def _regular_run(path: object, options: ReadOptions) -> Run | None:
    """The quick way, for a TREC run as programs write it. A pipe could not be read again."""
    from ..results.trec_reading import read_regular_run

    if options.columns or not isinstance(path, str | PathLike) or not os.path.isfile(path):  # noqa: PTH113
        return None
    with TextFile(Path(path), options.encoding) as file:
        if not file.is_utf8 or not _TREC_LINE.match(file.first_block):
            return None
        table = pair_table(file, RANKING, options)
        return read_regular_run(file.blocks(), table.delimiter) if table.start == 1 else None


def _are_ranks(run: dict[str, dict[str, float]], path: object) -> bool:
    """Whether the last of three columns holds ranks, as MS MARCO's does, or scores."""
    columns = [list(hits.values()) for hits in run.values()]
    if not all(value.is_integer() and value >= 0 for value in chain(*columns)):
        return False
    steps = [after - before for values in columns for before, after in pairwise(values)]
    distinct = all(len(set(values)) == len(values) for values in columns)
    if distinct and (not steps or max(steps) > 0) and min(chain(*columns), default=1) <= 1:
        return True
    raise InputError(
        f"the whole numbers in the third column of {path} could be ranks or scores; "
        "give columns= as query_id,doc_id,rank or as query_id,doc_id,score"
    )


def _number(value: Any, role: str) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        hint = "; write decimals with a point" if "," in str(value) else ""
        raise InputError(f"{role} must be a finite number, not {value!r:.80}{hint}")
    return number


def _positions(
    names: Sequence[Any], roles: Roles, number_role: str, place: Callable[[int], str]
) -> list[int]:
    found = assign(names, roles, ReadOptions())
    needed = ("query_id", "doc_id", number_role)
    for role in needed:
        if role not in found:
            raise InputError(f"{place(1)}: {lacks(role, names, roles, ReadOptions())}")
    return [names.index(found[role]) for role in needed]


@contextmanager
def _opened(source: Any, roles: Roles, options: ReadOptions) -> Iterator[_Rows]:
    if found := library_rows(source, "qrels" if roles is JUDGMENT else "scoreddocs"):
        records, place = found
        yield _record_rows(records, roles, place)
    elif isinstance(source, Mapping):
        yield _record_rows([(1, source)], roles, lambda _: "the dict")
    elif not isinstance(source, str | PathLike):
        raise InputError(f"expected a path, a dict, a frame or a data set, not {source!r:.80}")
    else:
        with TextFile(Path(source), options.encoding) as file:
            check_not_packed(file)
            if extension(file.path) in JSON or is_json(file):
                yield _record_rows(json_values(file), roles, file.place)
            else:
                table = pair_table(file, roles, options)
                rows = table.rows(file)
                score = assign(table.names, RANKING, options).get("score", RANK_OR_SCORE)
                if table.delimiter == ";" and score in table.names:
                    rows = _with_decimal_points(rows, table.names.index(score))
                yield table.names, rows, file.place


def _with_decimal_points(rows: Iterable[Row], column: int) -> Iterator[Row]:
    """Spreadsheets separate cells with semicolons where the comma is the decimal mark."""
    for row in rows:
        row[1][column] = row[1][column].replace(",", ".")
        yield row


def _record_rows(
    records: Iterable[tuple[int, Any]], roles: Roles, place: Callable[[int], str]
) -> _Rows:
    """Rows from flat records, or from dicts nested by query id and document id."""
    remaining = iter(records)
    first: tuple[int, Any] = next(remaining, (1, {}))
    records = chain([first], remaining)
    if isinstance(first[1], Mapping) and not any(isinstance(v, Mapping) for v in first[1].values()):
        names = list(first[1])
        if names:
            return names, _flat_rows(records, names, place), place
    return list(roles)[:3], _nested_rows(records, place), place


def _flat_rows(
    records: Iterable[tuple[int, Any]], names: list[Any], place: Callable[[int], str]
) -> Iterator[tuple[int, list[Any]]]:
    for number, record in records:
        if not isinstance(record, Mapping):
            raise InputError(f"{place(number)}: expected a record, not {record!r:.80}")
        yield number, list(map(record.get, names))


def _nested_rows(
    values: Iterable[tuple[int, Any]], place: Callable[[int], str]
) -> Iterator[tuple[int, list[Any]]]:
    for number, value in values:
        if not isinstance(value, Mapping) or not all(
            isinstance(numbers, Mapping) for numbers in value.values()
        ):
            raise InputError(
                f"{place(number)}: expected records, or numbers by query id and document id, "
                f"not {value!r:.80}"
            )
        for query, numbers in value.items():
            yield from ((number, [query, *pair]) for pair in numbers.items())
