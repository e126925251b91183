"""Counts of a query's matches, by value and by range."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from .. import engine, limits
from ..engine.operations import querying
from ..errors import InputError
from ..results.rankings import checked_count
from ..storage import metadata
from ..storage.metadata import Schema
from . import values
from .commit import Commit
from .filters import Node, parse_where
from .retrieval import require_passages

Ranges: TypeAlias = Mapping[str, Sequence[Any] | Mapping[str, Any]]
Counts: TypeAlias = dict[str, dict[Any, int]]


class Facets(NamedTuple):
    """The arguments of `Index.facets`, checked."""

    keys: list[str]  # to count by value
    ranges: dict[str, dict[str, Node]]  # for each key, a filter by label
    k: int | None


def check_facets(
    schema: Schema, keys: Iterable[str] | str, ranges: Ranges | None, k: int | None
) -> Facets:
    """A key with ranges is counted by those, and not by value."""
    if isinstance(keys, Mapping | bytes) or not isinstance(keys, Iterable):
        raise InputError(f"facets takes a list of keys, and ranges apart, not {keys!r:.80}")
    ranges = {} if ranges is None else ranges
    if not isinstance(ranges, Mapping):
        raise InputError(f'ranges is a dict such as {{"price": [10, 50]}}, not {ranges!r:.80}')
    names = [
        values.checked_key("facets", key, schema)
        for key in ([keys] if isinstance(keys, str) else keys)
    ]
    if not names and not ranges:
        raise InputError("facets needs a key to count by, or ranges")
    return Facets(
        [key for key in dict.fromkeys(names) if key not in ranges],
        {key: _filters(key, given, schema) for key, given in ranges.items()},
        None if k is None else min(checked_count("k", k), limits.HITS),
    )


def _filters(key: str, given: Any, schema: Schema) -> dict[str, Node]:
    values.checked_key("ranges", key, schema)
    conditions = given if isinstance(given, Mapping) else _between(key, given)
    limits.check(f"the number of ranges of {key!r}", len(conditions), limits.FACET_RANGES)
    if any(str(label).startswith("$") for label in conditions):
        raise InputError(f'ranges: give each range a name, as in {{{key!r}: {{"low": {given}}}}}')
    return {label: parse_where({key: test}, schema) for label, test in conditions.items()}


def _between(key: str, edges: Any) -> dict[str, dict[str, Any]]:
    """For [10, 50]: "*..10", "10..50" and "50..*". Each holds its start, and not its end."""
    is_list = isinstance(edges, list | tuple | range) or getattr(edges, "ndim", 0) == 1
    places = list(map(_place, edges)) if is_list else []
    is_one_kind = len({kind for kind, _ in places}) == 1 and places[0][0] is not None
    if not is_one_kind or not all(low < high for low, high in pairwise(places)):
        raise InputError(
            f"ranges: {key!r} takes a rising list of numbers or of dates, or a dict of conditions"
            f" by name, not {edges!r:.80}"
        )
    ends = [None, *map(metadata.plain, edges), None]
    return {
        "..".join("*" if end is None else str(end) for end in pair): {
            name: end for name, end in zip(("$gte", "$lt"), pair, strict=True) if end is not None
        }
        for pair in pairwise(ends)
    }


def _place(edge: Any) -> tuple[str | None, float]:
    if moment := metadata.as_moment(edge):
        return "date", metadata.microseconds(moment)
    number = edge.item() if hasattr(edge, "item") else edge
    return ("number", number) if type(number) in (int, float) else (None, 0)


def count_facets(
    commit: Commit, request: Mapping[str, object], facets: Facets, best_passage: bool
) -> Counts:
    """Counts on one commit. With `best_passage`, a split document counts once."""
    if best_passage:
        require_passages(commit)
    schema = commit.settings.metadata
    by_value, by_filter = querying.facets(
        commit,
        request,
        columns=[values.as_given(key, schema) for key in facets.keys],
        filters=[engine.pack(node) for nodes in facets.ranges.values() for node in nodes.values()],
        once_per=values.PARENT if best_passage else None,
        k=facets.k or limits.HITS,
    )
    counts: Counts = {}
    for key, found in zip(facets.keys, by_value, strict=True):
        by_key = counts.setdefault(key, {})
        bits = {given for given, _ in found if type(given) is int and given in (0, 1)}
        for given, number in found:
            value = values.from_engine(given, schema[key])
            if isinstance(value, bool) and value in bits:  # True and 1 are one key of a dict
                value = str(value).lower()
            by_key[value] = by_key.get(value, 0) + number
    rest = iter(by_filter)
    return counts | {key: {label: next(rest) for label in by} for key, by in facets.ranges.items()}
