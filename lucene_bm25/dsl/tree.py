"""The query tree: Lucene's queries as plain values.

The DSL is compiled into it, and the engine makes Lucene's query of it (dsl/Nodes.java). The other
way, the engine describes the query of our own options with it (query/QueryTree.java), so that a
server can be asked for the same (servers/dsl.py). Its shape decides where scores are rounded.
"""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import msgspec

from .. import engine

Occur: TypeAlias = Literal["must", "should", "filter", "must_not"]


class _Node(msgspec.Struct, array_like=True, tag=str.lower):
    """On the wire, a node is its class's name in lower case, and then its attributes."""


class Nothing(_Node):
    """Matches no document."""


class Everything(_Node):
    """Matches every document, with a score of 1."""


class Filter(_Node):
    """A filter's matches, with a score of 1."""

    packed: bytes


class Term(_Node):
    """One indexed term."""

    field: str
    term: str


class Synonyms(_Node):
    """Terms that are scored as if they were one."""

    field: str
    terms: list[str]


class Phrase(_Node):
    """At each position, any of its terms.

    With `expansions` above zero the last terms are prefixes, which stand for that many terms.
    """

    field: str
    terms: list[list[str]]
    positions: list[int]
    slop: int
    expansions: int = 0


class Pattern(_Node):
    """The terms that fit a pattern, with a score of 1."""

    field: str
    kind: Literal["prefix", "wildcard", "regexp"]
    pattern: str
    ignore_case: bool = False


class Between(_Node):
    """The terms in a range, with a score of 1."""

    field: str
    least: str | None
    most: str | None
    with_least: bool
    with_most: bool


class Fuzzy(_Node):
    """The terms within some edits of one."""

    field: str
    term: str
    edits: int
    prefix_length: int
    expansions: int
    transpositions: bool


class Blended(_Node):
    """The best of some terms, each with a boost, scored as if all were equally common."""

    terms: list[tuple[str, str, float]]
    tie_breaker: float


class Combined(_Node):
    """A term in several weighted fields that are scored as one."""

    term: str
    weights: list[tuple[str, float]]


class Bool(_Node):
    """The sum of the clauses that score."""

    clauses: list[tuple[Occur, Node]]
    least: int = 0


class Minimum(msgspec.Struct, array_like=True):
    """With more than `above` optional clauses, `amount` of them must match, or may fail to."""

    above: int
    amount: int
    is_percent: bool


class AtLeast(_Node):
    """If the query turns out to be a `Bool`, it has this minimum should match."""

    query: Node
    rules: list[Minimum]


class Best(_Node):
    """The best score, and `tie_breaker` times the others."""

    queries: list[Node]
    tie_breaker: float


class Boost(_Node):
    """A factor, which enters the arithmetic of each term."""

    query: Node
    factor: float


class Constant(_Node):
    """The query's matches, with a score of 1."""

    query: Node


class Demoted(_Node):
    """The query's scores, times a factor where `negative` matches too."""

    query: Node
    negative: Node
    factor: float


class Function(msgspec.Struct, array_like=True):
    """`weight` times a value, which is 1 if it is None, for the documents that pass a filter."""

    filter: Node | None
    value: Any
    weight: float


class Functions(_Node):
    """A query's scores, joined with those of functions."""

    query: Node
    functions: list[Function]
    score_mode: str
    boost_mode: str
    max_boost: float
    min_score: float | None


class Near(_Node):
    """Spans in order. `gaps` gives the positions that are skipped before each."""

    field: str
    spans: list[Node]
    gaps: list[int]
    slop: int


class AnySpan(_Node):
    """Any of some spans. As a span, a `Term` or a one-term `Phrase` with expansions serves too."""

    field: str
    spans: list[Node]


class Parsed(_Node):
    """Query syntax, with the queries of its leaves in order; None where a leaf has no terms.

    `flags` are those of Lucene's simple parser, or None for its classic one.
    """

    text: str
    flags: int | None
    requires_all: bool
    leaves: list[Node | None]
    rules: list[Minimum]


Node: TypeAlias = (
    Nothing
    | Everything
    | Filter
    | Term
    | Synonyms
    | Phrase
    | Pattern
    | Between
    | Fuzzy
    | Blended
    | Combined
    | Bool
    | AtLeast
    | Best
    | Boost
    | Constant
    | Demoted
    | Functions
    | Near
    | AnySpan
    | Parsed
)

NOTHING, EVERYTHING = Nothing(), Everything()


def filtered(filter: Any) -> Node:
    """The query of a tree of search/filters.py."""
    return Filter(engine.pack(filter))


def boosted(query: Node, factor: float) -> Node:
    """Leaves out a boost that changes nothing."""
    return query if factor == 1 or query == NOTHING else Boost(query, factor)


def best(queries: list[Node], tie_breaker: float) -> Node:
    """A lone query stands for itself."""
    return queries[0] if len(queries) == 1 else Best(queries, tie_breaker)


def at_least(query: Node, rules: list[Minimum]) -> Node:
    """Only a `Bool` has optional clauses."""
    return AtLeast(query, rules) if rules and isinstance(query, Bool) else query
