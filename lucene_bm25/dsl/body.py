"""A query as users hold it: the JSON that they would send to a server."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import msgspec

from .. import limits
from ..errors import InputError, UnsupportedError
from ..storage.metadata import plain

# Parts of a request that change neither which documents match nor their scores.
_PRESENTATION = {
    *("size", "from", "_source", "fields", "stored_fields", "docvalue_fields", "script_fields"),
    *("highlight", "aggs", "aggregations", "suggest", "explain", "profile", "stats", "timeout"),
    *("track_total_hits", "track_scores", "version", "seq_no_primary_term"),
}
# The template of queries that are each a whole body.
WHOLE_QUERY = "{{query}}"
_PLACEHOLDER = re.compile(r"\{\{\s*(.*?)\s*\}\}")
_START_OF_A_BODY = re.compile(r'\s*\{\s*"[^"]*"\s*:')


class Dsl:
    """A query in the language of Elasticsearch and OpenSearch, for wherever a query is taken.

    `body` is a clause such as {"match": {"title": "heat"}}, or a request that holds one under
    "query", as a dict or as JSON. With `query`, it is a template, and that text stands for each
    {{query}} in it. A clause or parameter that is not supported is refused by the search.
    """

    __slots__ = ("_json",)

    def __init__(self, body: "Template", query: str | None = None) -> None:
        if query is not None and isinstance(body, str) and body == WHOLE_QUERY:
            body, query = query, None
        clause = body.clause if isinstance(body, Dsl) else _clause(_parsed(body))
        if query is not None:
            if not isinstance(query, str):
                raise InputError(f"a template takes queries that are text, not {query!r:.80}")
            names = set(_PLACEHOLDER.findall(msgspec.json.encode(clause).decode()))
            if names != {"query"}:
                other = f", and not {{{{{min(names - {'query'})}}}}}" if names else ""
                raise InputError(f"a template must hold {{{{query}}}}{other}")
            clause = _filled(clause, query)
        self._json = msgspec.json.encode(clause)

    @property
    def clause(self) -> dict[str, Any]:
        """What a request holds under "query"."""
        clause: dict[str, Any] = msgspec.json.decode(self._json)
        return clause

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dsl) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __repr__(self) -> str:
        return f"Dsl({self.clause!r})"


Template: TypeAlias = Dsl | Mapping[str, Any] | str


def is_body(query: object) -> bool:
    """Whether a query is a server's request: JSON, or a dict that is not one of weights."""
    if isinstance(query, Mapping):
        return any(isinstance(value, Mapping) for value in query.values())
    return isinstance(query, str) and bool(_START_OF_A_BODY.match(query))


def _parsed(body: object) -> Any:
    try:
        text = body if isinstance(body, str | bytes) else msgspec.json.encode(body, enc_hook=plain)
        limits.check("the length of the query", len(text), limits.QUERY_CHARACTERS)
        parsed = msgspec.json.decode(text)
    except (msgspec.DecodeError, TypeError, UnicodeEncodeError, RecursionError) as error:
        raise InputError(f"a server's query must be JSON: {error}") from None
    if not isinstance(parsed, dict):
        raise InputError(f'a server\'s query is like {{"match": {{...}}}}, not {parsed!r:.80}')
    _check_depth(parsed, 1)
    return parsed


def _check_depth(value: Any, depth: int) -> None:
    if isinstance(value, dict | list):
        limits.check("the nesting of the query", depth, limits.DSL_DEPTH)
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, depth + 1)


def _clause(body: dict[str, Any]) -> Any:
    if "query" not in body and _PRESENTATION.isdisjoint(body):
        return body
    for name, value in body.items():
        is_by_score = name == "sort" and value in ("_score", ["_score"], [{"_score": "desc"}])
        if name != "query" and name not in _PRESENTATION and not is_by_score:
            raise UnsupportedError(f"the part {name!r} of a request is not supported")
    clause = body.get("query", {"match_all": {}})
    if not isinstance(clause, dict):
        raise InputError(f'"query" holds a clause like {{"match": {{...}}}}, not {clause!r:.80}')
    return clause


def _filled(value: Any, query: str) -> Any:
    """The text goes into the parsed strings, so it can never change the query's structure."""
    if isinstance(value, dict):
        return {key: _filled(inner, query) for key, inner in value.items()}
    if isinstance(value, list):
        return [_filled(inner, query) for inner in value]
    return _PLACEHOLDER.sub(lambda _: query, value) if isinstance(value, str) else value
