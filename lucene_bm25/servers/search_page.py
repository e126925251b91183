"""Sorting, collapsing, facets and boosts on a server, where it answers as the local index does."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..errors import UnsupportedError
from ..search import values
from ..search.facets import Counts, Facets
from ..search.paging import ID, SCORE, Cursor, Order
from .description import Described
from .layout import Layout

_BUCKETS_PER_REQUEST = 10_000
# What a lack of value sorts as: ascending, then descending. Servers differ on booleans.
_NO_BOOLEAN = (2, -1)
_SORTS_AS_MISSING = (2**63 - 1, -(2**63), "Infinity", "-Infinity")


def typed_field(layout: Layout, key: str, purpose: str) -> tuple[str, str]:
    """The name and type of the one field that holds all of a key's values."""
    if key not in layout.plain_metadata:
        raise UnsupportedError(
            f"a server cannot {purpose} {key!r}: no one type of its own fits all the values"
        )
    return f"metadata.{key}", layout.plain_metadata[key]


def _as_given(layout: Layout, key: str, purpose: str) -> tuple[str, str]:
    name, kind = typed_field(layout, key, purpose)
    return (f"{name}.keyword", "keyword") if kind == "date" else (name, kind)


def order_body(
    index: Described, layout: Layout, order: Order, query: dict[str, Any]
) -> dict[str, Any]:
    """The part of a search request that sorts, collapses and continues."""
    sort: list[Any] = []
    for name, descending in order.keys:
        direction = {"order": "desc" if descending else "asc"}
        if name in (SCORE, ID):
            sort.append({SCORE if name == SCORE else "id": direction})
        else:
            field, kind = typed_field(layout, name, "sort by")
            missing = _NO_BOOLEAN[descending] if kind == "boolean" else "_last"
            sort.append({field: {**direction, "missing": missing}})
    has_id = any(key.name == ID for key in order.keys)
    body: dict[str, Any] = {"sort": sort if has_id else [*sort, "id"], "track_scores": True}
    if order.after:
        body["search_after"] = _search_after(layout, order, order.after)[: len(body["sort"])]
    if order.collapse:
        field, _ = _as_given(layout, order.collapse, "collapse by")
        lacking = {"bool": {"filter": query, "must_not": {"exists": {"field": field}}}}
        if order.after or index.count(lacking):
            raise UnsupportedError(
                "a server collapses only without after, and only if every match has the key"
            )
        body["collapse"] = {"field": field}
    return body


def _search_after(layout: Layout, order: Order, after: Cursor) -> list[Any]:
    found: list[Any] = []
    for (name, descending), value in zip(order.keys, after.values, strict=True):
        kind = "keyword" if name in (SCORE, ID) else layout.plain_metadata[name]
        if kind != "keyword" and value is None:
            value = _SORTS_AS_MISSING[2 * (kind == "double") + descending]
            value = _NO_BOOLEAN[descending] if kind == "boolean" else value
        elif kind == "date" and isinstance(moment := values.to_engine(value), list):
            value = moment[0] // 1000
        found.append(int(value) if isinstance(value, bool) else value)
    return [*found, after.id]


def sort_values(
    layout: Layout, order: Order | None, hit: Mapping[str, Any], score: float
) -> list[Any] | None:
    """A server's hit's values for `Hit.sort`."""
    if order is None or not order.is_sorted:
        return None
    found: list[Any] = []
    for (name, _), value in zip(order.keys, hit["sort"], strict=False):
        kind = "keyword" if name in (SCORE, ID) else layout.plain_metadata[name]
        if kind == "boolean":
            value = bool(value) if value in (0, 1) else None
        elif kind != "keyword" and value in _SORTS_AS_MISSING:
            value = None
        elif kind == "date":
            value = values.from_engine([1000 * value], [])
        found.append(score if name == SCORE else value)
    return found


def boosted(
    number: Callable[[str], tuple[str, str]], query: dict[str, Any], boosts: list[dict[str, Any]]
) -> dict[str, Any]:
    """The query inside a `function_score`, if there are boosts.

    `number` gives a key's field on the server, and its type.
    """
    functions = [_function(boost, *number(boost["key"])) for boost in boosts]
    return {"function_score": {"query": query, "functions": functions}} if boosts else query


def _function(boost: dict[str, Any], field: str, kind: str) -> dict[str, Any]:
    if "shape" in boost:
        curve = {name: boost[name] for name in ("origin", "scale", "offset", "decay")}
        if kind == "date":
            curve |= {name: f"{int(boost[name])}ms" for name in ("scale", "offset")}
            origin = boost["origin"]
            curve["origin"] = (
                "now" if origin is None else values.from_engine([1000 * int(origin)], [])
            )
        return {boost["shape"]: {field: curve}}
    factor = {"field": field, "factor": boost["factor"], "modifier": boost["modifier"]}
    if boost["missing"] is None:
        return {"filter": {"exists": {"field": field}}, "field_value_factor": factor}
    return {"field_value_factor": factor | {"missing": boost["missing"]}}


def count_facets(index: Described, layout: Layout, query: dict[str, Any], facets: Facets) -> Counts:
    """Exact on any number of shards, which a `terms` aggregation is not."""
    counts: Counts = {}
    for key in facets.keys:
        buckets = _buckets(index, query, _as_given(layout, key, "count by")[0])
        counts[key] = dict(sorted(buckets, key=lambda pair: (-pair[1], pair[0]))[: facets.k])
    for key, nodes in facets.ranges.items():
        filters = list(map(layout.metadata.query, nodes.values()))
        found = (
            _aggregate(index, query, {"filters": {"filters": filters}})["buckets"] if nodes else []
        )
        counts[key] = {label: one["doc_count"] for label, one in zip(nodes, found, strict=True)}
    return counts


def _buckets(index: Described, query: dict[str, Any], field: str) -> Iterator[tuple[Any, int]]:
    asked = {"size": _BUCKETS_PER_REQUEST, "sources": [{"value": {"terms": {"field": field}}}]}
    while True:
        answer = _aggregate(index, query, {"composite": asked})
        yield from ((bucket["key"]["value"], bucket["doc_count"]) for bucket in answer["buckets"])
        if len(answer["buckets"]) < _BUCKETS_PER_REQUEST:
            return
        asked = asked | {"after": answer["after_key"]}


def _aggregate(index: Described, query: dict[str, Any], aggregation: dict[str, Any]) -> Any:
    body = {"query": query, "size": 0, "aggs": {"facet": aggregation}}
    answer = index.client.request("POST", index.name, "_search", body=body)
    return index.client.whole(answer)["aggregations"]["facet"]
