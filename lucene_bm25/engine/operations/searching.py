"""The best hits of one query or of many, and the cache that speeds them up."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from .. import call
from .reading import OpenCommit


class Batch(NamedTuple):
    """The hits of consecutive queries: `rows` are places in `ids`, and `ends` part the queries."""

    ids: list[str]
    rows: "array[int]"
    scores: "array[float]"
    ends: "array[int]"


class CacheUsage(msgspec.Struct):
    """Bytes in use and the most that may be, and how many queries the cache has served."""

    used: int
    budget: int
    served: int


def search(
    commit: OpenCommit, request: Mapping[str, object], k: int, offset: int, load: bool
) -> tuple[list[str], list[Any], "array[float]"]:
    """The ids, stored texts (if loaded) and scores of the hits from `offset` to `k`."""
    (ids, stored), scores = commit.call("search", k=k, offset=offset, load=load, **request)
    return ids, stored, array("f", scores)


def search_many(
    commit: OpenCommit, queries: Sequence[object], options: msgspec.Raw, k: int, threads: int
) -> Batch:
    """The hits of the first queries, as many as the engine sees fit."""
    ids, rows, scores, ends = commit.call(
        "search_many", queries=queries, options=options, k=k, threads=threads
    )
    return Batch(ids, array("i", rows), array("f", scores), array("i", ends))


def cache_usage() -> CacheUsage:
    """Of the engine on the current Lucene."""
    return msgspec.convert(call("cache"), CacheUsage)
