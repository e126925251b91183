"""Analyzers, and the tokens that they make."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from .. import CURRENT, Engine, Handle


class SynonymLine(TypedDict):
    """Every member gets the alias in a document, and the first `finders` do in a query."""

    alias: str
    members: Sequence[object]
    finders: int


class Recipe(TypedDict):
    """See Analysis.Create."""

    kind: Literal["chain", "mixed", "format_1_mixed", "cut_in_python"]
    index: Mapping[str, Any]
    search: Mapping[str, Any] | None
    quote: Mapping[str, Any] | None
    stacked_search: Mapping[str, Any] | None
    strict: bool
    discounts_overlaps: bool
    chain_has_stopwords: bool
    stopwords: list[str]
    user_words: list[str]
    synonyms: list[SynonymLine]
    codes: bool
    ngrams: int
    jieba_words: bool


class TokenColumns(NamedTuple):
    """A text's tokens, as parallel columns."""

    terms: list[str]
    positions: Sequence[int]
    starts: Sequence[int]
    ends: Sequence[int]


def create(on: Engine, recipe: Recipe) -> Handle:
    """Builds an analyzer, or refuses its definition."""
    return Handle(on, on.call("analyzer", **recipe))


def tokens(analyzer: Handle, text: object, query: bool) -> TokenColumns:
    """The tokens of a prepared text, as a document or as a query."""
    found, *packed = CURRENT.call("analyze", analyzer=analyzer.number, text=text, query=query)
    positions, offsets = (memoryview(numbers).cast("i") for numbers in packed)
    return TokenColumns(found, positions, offsets[::2], offsets[1::2])


def terms(analyzer: Handle, texts: Sequence[object], query: bool) -> list[list[str]]:
    """Only the terms, of each of many prepared texts."""
    found: list[list[str]] = CURRENT.call(
        "terms", analyzer=analyzer.number, texts=texts, query=query
    )
    return found
