"""Uses of a query other than the top k by score. `request` holds a query and its options."""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from .. import call

Request = Mapping[str, object]


class Searchable(Protocol):
    """An open commit."""

    def call(self, op: str, **request: object) -> Any: ...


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


def count(commit: Searchable, request: Request) -> int:
    """How many documents match."""
    return int(commit.call("count", **request))


def score(commit: Searchable, request: Request, ids: list[str]) -> list[float | None]:
    """None for a document that does not match."""
    scores: list[float | None] = commit.call("score", ids=ids, **request)
    return scores


def explain(commit: Searchable, request: Request, id: str) -> Explained:
    """One document's score, taken apart."""
    return Explained(*commit.call("explain", id=id, **request))


def syntax_pieces(text: str) -> list[str]:
    """The stretches of a query in Lucene's syntax that are analyzed, in the parser's order."""
    pieces: list[str] = call("syntax_pieces", text=text)
    return pieces


def page(
    commit: Searchable,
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
    commit: Searchable,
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
    commit: Searchable, options: object, written: str, edits: int, unfinished: bool, k: int
) -> list[str]:
    """See Suggestions.java."""
    words: list[str] = commit.call(
        "suggest", options=options, written=written, edits=edits, unfinished=unfinished, k=k
    )
    return words
