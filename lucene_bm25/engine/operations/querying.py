"""Uses of a query other than the top k by score. `request` holds a query and its options."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .. import call
from .reading import OpenCommit

Request = Mapping[str, object]


class Explained(NamedTuple):
    """The score, or None for no match; each term's figures; and each boost's factor."""

    score: float | None
    terms: list[dict[str, Any]]
    factors: list[float]


class Page(NamedTuple):
    """Hits in columns. `values` has each one's value for each key of the sort."""

    ids: list[str]
    stored: list[Any]
    scores: Sequence[float]
    values: list[list[Any]]


class Counted(NamedTuple):
    """For each column its values with their counts, and for each filter a count."""

    by_value: list[list[tuple[Any, int]]]
    by_filter: list[int]


def count(commit: OpenCommit, request: Request) -> int:
    """How many documents match."""
    return int(commit.call("count", **request))


def score(commit: OpenCommit, request: Request, ids: list[str]) -> list[float | None]:
    """None for a document that does not match."""
    scores: list[float | None] = commit.call("score", ids=ids, **request)
    return scores


def explain(commit: OpenCommit, request: Request, id: str) -> Explained:
    """One document's score, taken apart."""
    return Explained(*commit.call("explain", id=id, **request))


def highlight(commit: OpenCommit, request: Request, texts: list[Any]) -> list[memoryview]:
    """For each field number and text, the start and end of its matches in turn."""
    return [memoryview(own).cast("i") for own in commit.call("highlight", texts=texts, **request)]


def syntax_pieces(text: str) -> list[str]:
    """The stretches of a query in Lucene's syntax that are analyzed, in the parser's order."""
    pieces: list[str] = call("syntax_pieces", text=text)
    return pieces


def page(
    commit: OpenCommit,
    request: Request,
    *,
    keys: Sequence[Mapping[str, object]],
    collapse: Mapping[str, object] | None,
    after: list[object] | None,
    k: int,
    offset: int,
    load: bool,
) -> Page:
    """See Page.java."""
    (ids, stored), scores, values = commit.call(
        "page", keys=keys, collapse=collapse, after=after, k=k, offset=offset, load=load, **request
    )
    return Page(ids, stored, array("f", scores), values)


def facets(
    commit: OpenCommit,
    request: Request,
    *,
    columns: Sequence[Mapping[str, object]],
    filters: list[bytes],
    once_per: Mapping[str, object] | None,
    k: int,
) -> Counted:
    """See Facets.java."""
    by_value, by_filter = commit.call(
        "facets", columns=columns, filters=filters, once_per=once_per, k=k, **request
    )
    return Counted([list(zip(*column, strict=True)) for column in by_value], by_filter)


def suggest(
    commit: OpenCommit, options: object, written: str, edits: int, unfinished: bool, k: int
) -> list[str]:
    """See Suggestions.java."""
    words: list[str] = commit.call(
        "suggest", options=options, written=written, edits=edits, unfinished=unfinished, k=k
    )
    return words
