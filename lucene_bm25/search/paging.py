"""Searches that are sorted, collapsed, or continued after a hit."""

import math
from array import array
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from .. import limits
from ..engine.operations import querying
from ..errors import InputError, UnsupportedError
from ..results.hits import Hit, Hits
from ..storage.metadata import Schema
from . import values
from .commit import Commit
from .retrieval import require_passages

Sort: TypeAlias = str | Sequence[str]
SCORE, ID, TITLE = "_score", "_id", "_title"


class SortKey(NamedTuple):
    """A metadata key, `_score`, `_id` or `_title`."""

    name: str
    descending: bool


class Cursor(NamedTuple):
    """The last hit of the page before: its value for each sort key, its id and its rank."""

    values: list[Any]
    id: str
    rank: int


class Order(NamedTuple):
    """`sort`, `collapse` and `after`, checked."""

    keys: list[SortKey]
    is_sorted: bool  # otherwise the one key is the score, and hits need no `sort`
    collapse: str | None
    after: Cursor | None


def check_order(schema: Schema, sort: Sort | None, collapse: str | None, after: object) -> Order:
    """Refuses a key that the index lacks, and a hit that comes from another order."""
    names = [] if sort is None else [sort] if isinstance(sort, str) else sort
    if not isinstance(names, list | tuple):
        raise InputError(f'sort takes a key such as "-price", or a list of them, not {sort!r:.80}')
    limits.check("the number of sort keys", len(names), limits.SORT_KEYS)
    keys = [_sort_key(name, schema) for name in names]
    return Order(
        keys or [SortKey(SCORE, True)],
        bool(keys),
        None if collapse is None else values.checked_key("collapse", collapse, schema),
        None if after is None else _cursor(after, keys),
    )


def _sort_key(name: object, schema: Schema) -> SortKey:
    descending = isinstance(name, str) and name.startswith("-") and name not in schema
    key = str(name)[1:] if descending else name
    if key == SCORE:
        return SortKey(SCORE, True)
    if key in (ID, "$id") or (key == "id" and key not in schema):
        return SortKey(ID, descending)
    if key == TITLE or (key == "title" and key not in schema):
        return SortKey(TITLE, descending)
    return SortKey(values.checked_key("sort", key, schema), descending)


def _cursor(hit: object, keys: list[SortKey]) -> Cursor:
    if not isinstance(hit, Mapping) or not isinstance(hit.get("id"), str):
        raise InputError(f"after takes a page's last hit, or its to_dict(), not {hit!r:.80}")
    given, rank = hit.get("sort"), hit.get("rank", 0)
    if not keys and given is None:
        keys, given = [SortKey(SCORE, True)], [hit.get("score")]
    is_alike = isinstance(given, list | tuple) and len(given) == len(keys)
    if not is_alike or type(rank) is not int or not all(map(_fits, keys, given or ())):
        raise InputError("after takes a hit from a search with the same sort")
    return Cursor(list(given or ()), hit["id"], rank)


def _fits(key: SortKey, value: object) -> bool:
    is_number = (type(value) is int and abs(value) < 1e308) or (
        isinstance(value, float) and math.isfinite(value)
    )
    if key.name in (SCORE, ID):
        return is_number if key.name == SCORE else isinstance(value, str)
    return is_number or isinstance(value, str | bool | None)


def page(
    commit: Commit,
    request: Mapping[str, object],
    order: Order,
    depth: int,
    offset: int,
    load: bool,
    best_passage: bool,
    scores_tie: bool,
) -> Hits:
    """The hits from `offset` to `depth`, counted from the order's cursor.

    Where all `scores_tie`, a column without values stands for them, so that none is computed.
    """
    schema = commit.settings.metadata
    if best_passage:
        require_passages(commit)
    if best_passage and order.collapse:
        raise InputError("best_passage collapses by document, so it cannot be used with collapse")
    if any(key.name == TITLE for key in order.keys):
        commit.require_text("sorting by title")
        if not commit.is_ours:
            raise UnsupportedError("only an index that lucene-bm25 wrote can be sorted by title")
    identity = values.PARENT if best_passage else values.ID
    columns = {SCORE: values.NOTHING if scores_tie else None, ID: identity, TITLE: values.TITLE}
    keys = [
        {
            "column": columns[name] if name in columns else values.ordered(name, schema),
            "descending": descending,
        }
        for name, descending in [*order.keys, (ID, False)]
    ]
    if best_passage:
        keys += [{"column": columns[SCORE], "descending": True}, {"column": values.ID}]
    group = None if order.collapse is None else values.as_given(order.collapse, schema)
    ids, stored, scores, rows = querying.page(
        commit,
        request,
        keys=keys,
        collapse=values.PARENT if best_passage else group,
        after=order.after and _engine_cursor(order.keys, order.after, scores_tie),
        k=depth,
        offset=offset,
        load=load,
    )
    first = offset + 1 + (order.after.rank if order.after else 0)
    hits = Hits(
        Hit(row[len(order.keys)], score, rank)
        for rank, (row, score) in enumerate(zip(rows, scores, strict=True), first)
    )
    for hit, document in zip(hits, commit.documents(ids, stored) if load else (), strict=False):
        hit.document = document
    for hit, row in zip(hits, rows if order.is_sorted else (), strict=False):
        hit.sort = [
            hit.score if name == SCORE else values.from_engine(value, schema.get(name, []))
            for (name, _), value in zip(order.keys, row, strict=False)
        ]
    return hits


def _engine_cursor(keys: list[SortKey], after: Cursor, scores_tie: bool) -> list[object]:
    found: list[object] = []
    for key, value in zip(keys, after.values, strict=True):
        if key.name == SCORE:  # JSON may have shortened it
            found += [None] if scores_tie else array("f", [value])
        else:
            found.append(value if key.name in (ID, TITLE) else values.to_engine(value))
    return [*found, after.id]
