"""Queries and search options in the forms that Plan.java takes."""

from collections.abc import ItemsView, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from .. import engine, limits
from ..analysis.located import as_tokens
from ..documents import as_id
from ..errors import InputError
from ..scoring import checked_number
from ..storage.settings import Settings
from .options import Options

Query: TypeAlias = str | Sequence[str] | Mapping[str, float]
Queries: TypeAlias = Mapping[Any, Query] | Iterable[Query]

_FORMULAS = {"pyserini": "LUCENE", "bm25+": "BM25PLUS"}


def queries_by_id(queries: Queries) -> dict[str, Query]:
    """A dict of queries with its ids as strings, or a list's numbered from "0"."""
    if isinstance(queries, str | bytes) or not isinstance(queries, Iterable):
        raise InputError("queries are a dict by id or a list; read a file with read_queries")
    if isinstance(queries, ItemsView) or hasattr(queries, "iloc") or hasattr(queries, "columns"):
        raise InputError("queries with ids are a dict; make one with dict() or read_queries")
    if not isinstance(queries, Mapping):
        queries = list(queries)
        if any(type(query) is tuple and len(query) == 2 for query in queries):
            raise InputError("a pair could be an id and a text, or two tokens: use a dict or lists")
        return {str(number): query for number, query in enumerate(queries)}
    if set(map(type, queries)) == {str} and "" not in queries:
        return dict(queries)
    by_id = {as_id(id): query for id, query in queries.items()}
    if len(by_id) < len(queries):
        raise InputError("a query id is given twice, as an integer and as a string")
    return by_id


def prepare_queries(queries: list[Any], settings: Settings, syntax: bool) -> Sequence[object]:
    """Each query, checked, and cut as far as Python has to cut it."""
    if syntax or set(map(type, queries)) != {str}:
        return [_prepare_one(query, settings, syntax) for query in queries]
    limits.check("the length of the query", max(map(len, queries)), limits.QUERY_CHARACTERS)
    first, *others = settings.fields.values()
    if all(other == first for other in others):
        return first._prepare(queries)
    columns = [analyzer._prepare(queries) for analyzer in settings.fields.values()]
    return [{"texts": texts} for texts in zip(*columns, strict=True)]


def _prepare_one(query: object, settings: Settings, syntax: bool) -> object:
    if isinstance(query, str):
        text = str(query)
        if not syntax:
            return prepare_queries([text], settings, False)[0]
        limits.check("the length of the query", len(text), limits.QUERY_CHARACTERS)
        # Text that Python leaves as it is spares the engine's first pass.
        is_plain = prepare_queries([text], settings, False)[0] is text
        pieces = [] if is_plain else engine.call("syntax_pieces", text=text)
        return {"syntax": text, "pieces": prepare_queries(pieces, settings, False)}
    if not isinstance(query, Iterable) or isinstance(query, bytes):
        raise InputError(
            f"a query is text, a list of tokens or a dict of weights, not {query!r:.80}"
        )
    terms = as_tokens(query)
    limits.check(
        "the length of the query", sum(map(len, terms)) + len(terms), limits.QUERY_CHARACTERS
    )
    if not isinstance(query, Mapping):
        return terms
    weights = {term: checked_number(f"the weight of {term!r}", query[term]) for term in terms}
    return {
        "terms": [term for term in terms if weights[term]],
        "weights": [*filter(None, weights.values())],
    }


def engine_options(
    options: Options, settings: Settings, analyzers: Mapping[str, engine.Handle], cache: bool
) -> dict[str, object]:
    """The options for the engine, whose analyzers have these handles."""
    scoring = options.scoring
    field_b = dict(scoring.field_b)
    given = {
        "formula": _FORMULAS.get(scoring.name, scoring.name.upper()),
        "k1": scoring.k1,
        "b": scoring.b,
        "delta": scoring.delta or 0,
        "k3": scoring.k3,
        "fields": [
            {
                "name": name,
                "analyzer": handle.number,
                "weight": options.weights.get(name, 0),
                "b": field_b.get(name, scoring.b),
            }
            for name, handle in analyzers.items()
        ],
        "combined": options.combine == "combined" or None,
        "tie_breaker": options.tie_breaker,
        "required": options.required,
        "filter": options.filter and engine.pack(options.filter),
        "positions": settings.positions or None,
        "cache": cache,
    }
    return {name: value for name, value in given.items() if value is not None}
