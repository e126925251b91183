"""Queries by id, from any kind of file or data set."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import InputError
from .json_values import is_json, json_values
from .records import wrapped_records
from .roles import (
    QUERY,
    Paths,
    ReadOptions,
    assign,
    cell_id,
    cell_text,
    lacks,
    make_options,
    role_value,
)
from .sources import JSON, beir_member, check_not_packed, library_rows
from .tables import is_text_table, text_table, without_totals
from .text_files import TextFile, extension
from .topics import is_topics, topic_records

FORMATS = ("json", "jsonl", "csv", "tsv", "parquet", "trec", "lines")
_STARTS_WITH_FIGURE = re.compile(r"\d{1,3}(,\d{3}|:\d\d)\b")  # "10,000 steps", "10:30 train"
_MAYBE_ID = re.compile(r'"?[\w.-]*\d"?[,:]|[A-Za-z_-]*\d+([.)]?\s|[、：])')
_Numbered = Iterable[tuple[int, Any]]


def read_queries(
    source: object,
    *,
    encoding: str = "utf-8",
    format: str | None = None,
    columns: Sequence[str] | None = None,
    id_column: str | None = None,
    text_column: str | Sequence[str] | None = None,
) -> dict[str, Any]:
    """Query texts by id, from a file, a BEIR folder, a frame or an ir_datasets data set.

    `format` is "json", "jsonl", "csv", "tsv", "parquet", "trec" or "lines". For TREC topics,
    `text_column` is "title" (the default), "description" or "narrative"; "title+description"
    joins two. Queries without ids are numbered from "0". A record with a `vector` of weights by
    term gives that dict in place of a text.
    """
    options = make_options(FORMATS, encoding, format, columns, id=id_column, text=text_column)
    source = beir_member(source, "queries")
    if rows := library_rows(source, "queries", format):
        return _collect(*rows, options)
    if isinstance(source, Mapping):
        if not all(isinstance(query, Mapping) for query in source.values()) and (
            len(assign(islice(source, limits.METADATA_KEYS), QUERY, options)) == 2
        ):
            return _collect([(1, source)], "query {}".format, options)  # one record, not ids
        return _collect(enumerate(_keyed(source), 1), "query {}".format, options)
    if not isinstance(source, str | PathLike):
        if isinstance(source, Sequence) and not isinstance(source, bytes):
            return _collect(enumerate(source, 1), "query {}".format, options)
        raise InputError(f"queries come from a path, a frame or a data set, not {source!r:.80}")
    with TextFile(Path(source), encoding) as file:
        queries = _collect(_file_items(file, options), file.place, options)
    if not queries:
        raise InputError(f"{file.path} holds no queries")
    return queries


def _file_items(file: TextFile, options: ReadOptions) -> _Numbered:
    format = options.format or _detect(file, options)
    if format in ("json", "jsonl"):
        return _json_items(file, options)
    if format in ("csv", "tsv"):
        table = text_table(file, QUERY, options)
        text_key = assign(table.keys, QUERY, options).get("text")
        return without_totals(table.records(file), text_key, file)
    if format == "trec":
        return topic_records(file)
    lines = ((line, text) for line, text in enumerate(map(str.strip, file.lines()), 1) if text)
    if format == "colon":
        return ((line, _colon_record(file, line, text)) for line, text in lines)
    return lines


def _detect(file: TextFile, options: ReadOptions) -> str:
    check_not_packed(file)
    suffix = extension(file.path)
    if suffix in JSON or is_json(file):
        return "json"
    if is_topics(file):
        return "trec"
    if suffix in (".csv", ".tsv") or is_text_table(file, QUERY, options):
        return "csv"
    lines = [line.strip() for line in file.head if line.strip()]
    if any("\t" in line for line in lines):
        return "csv"
    if len(lines) > 1 and not all(map(_STARTS_WITH_FIGURE.match, lines)):
        numbered = [re.match(r"\d+:(.?)", line) for line in lines]
        if all(numbered) and 2 * sum(bool(it and it[1].isalpha()) for it in numbered) > len(lines):
            return "colon"  # as in TREC's efficiency and million-query tracks
        if all(re.match(r'"?[\w.-]*\d"?[;|]', line) for line in lines):
            return "csv"
        if all(map(_MAYBE_ID.match, lines)):
            raise InputError(
                f"every line of {file.path} starts with what may be an id; give format='lines' if "
                "each whole line is a query, or else put a tab after each id or, if commas "
                "follow the ids, give format='csv'"
            )
    return "lines"


def _colon_record(file: TextFile, line: int, text: str) -> dict[str, str]:
    id, colon, query = text.partition(":")
    if not colon:
        raise file.error(line, "expected an id, a colon and a query, as on the first lines")
    return {"id": id, "text": query.strip()}


def _json_items(file: TextFile, options: ReadOptions) -> _Numbered:
    values = json_values(file)
    first = list(islice(values, 2))
    if len(first) == 1 and file.opening.startswith("{"):
        line, value = first[0]
        if not assign(value, QUERY, options):
            return ((line, record) for record in wrapped_records(value) or _keyed(value))
    return chain(first, values)


def _keyed(queries: Mapping[Any, Any]) -> Iterator[dict[str, Any]]:
    for id, query in queries.items():
        yield {**query, "qid": id} if isinstance(query, Mapping) else {"qid": id, "text": query}


def _collect(items: _Numbered, place: Callable[[int], str], options: ReadOptions) -> dict[str, Any]:
    keys_for = lru_cache(maxsize=64)(lambda names: _keys(names, options))
    queries: dict[str, Any] = {}
    has_ids = None
    for number, item in items:
        try:
            record = {"text": item} if isinstance(item, str) else item
            if not isinstance(record, Mapping):
                raise InputError(f"a query must be a text or a record, not {item!r:.80}")
            id_key, text_key = keys_for(tuple(record))
            vector = None if options.named["text"] else record.get("vector")
            if isinstance(vector, Mapping):
                text_key = "vector"
            elif text_key is None:
                raise lacks("text", record, QUERY, options, [record])
            if has_ids not in (None, id_key is not None):
                raise InputError("some queries have an id and some have none")
            if has_ids is None and id_key is None and options.named["id"] is None:
                _warn_of_unread_ids(record, text_key, place(number))
            has_ids = id_key is not None
            id = cell_id(role_value(record, id_key)) if has_ids else str(len(queries))
            text = role_value(record, text_key, " ")
            if isinstance(vector, Mapping):
                text = {term: weight for term, weight in vector.items() if weight is not None}
            else:
                text = cell_text(text, text_key)
            if queries.setdefault(id, text) != text:
                raise InputError(f"the id {id!r} was already given to another query")
        except InputError as error:
            error.args = (f"{place(number)}: {error}",)
            raise
    return queries


def _warn_of_unread_ids(first: Mapping[Any, Any], text_key: Any, place: str) -> None:
    """Topics 1, 2, 3 that became 0, 1, 2 would meet their neighbours' judgments."""
    key, value = next(iter(first.items()))
    is_text = key == text_key or (type(text_key) is Paths and (key,) in text_key)
    if not is_text and str(value) != "0":
        warnings.warn(
            f"{place}: the queries are numbered from 0; if {key!r} holds their ids, "
            f"give id_column={key!r}",
            stacklevel=1,
        )


def _keys(names: tuple[Any, ...], options: ReadOptions) -> tuple[Any, Any]:
    """The keys of the id and the text; None for one that is not there."""
    found = assign(names, QUERY, options)
    if options.named["id"] and "id" not in found:
        raise lacks("id", names, QUERY, options)
    return found.get("id"), found.get("text")
