"""The engine's query trees in the servers' query language, clause for clause.

The shape matters: it decides where scores are rounded.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ..errors import UnsupportedError
from ..search.options import CheckedOptions
from ..search.queries import Query, analyzed_texts
from .layout import Layout, joined
from .metadata_fields import NOTHING


class Translation:
    """Translates the tree of one query."""

    def __init__(self, layout: Layout, options: CheckedOptions, query: Query) -> None:
        self._layout, self._options, self._query = layout, options, query

    def whole(self, tree: list[Any]) -> dict[str, Any]:
        """The query, with the filter of the options.

        A shard adds to the pooled statistics only what its own form of the query asks for: nothing
        if it sees that the filter passes none of its documents, and no field's size for a phrase
        whose words it lacks. A term that no document has makes it ask.
        """
        absent = [
            {"term": {self._layout.field(name): " "}} for name in self._layout.settings.fields
        ]
        parts: dict[str, Any] = {"should": absent} if self._options.syntax else {}
        if self._options.filter is not None:
            passing = self._layout.metadata.query(self._options.filter)
            parts["filter"] = {"bool": {"should": [passing, absent[0]]}}
        return {"bool": {"must": self._clause(tree)} | parts} if parts else self._clause(tree)

    def _clause(self, tree: list[Any], boost: float = 1.0) -> dict[str, Any]:
        boosted = {} if boost == 1 else {"boost": boost}
        match tree:
            case ["term", field, term] | ["phrase", field, [term], _, _] if (
                tree[0] == "term" or field not in self._layout.pretokenized
            ):
                return {
                    "term": {
                        self._layout.field(field): {"value": self._term(field, term)} | boosted
                    }
                }
            case ["boost", inner, factor] if boost == 1:
                return self._clause(inner, factor)
            case ["boost", _, _]:
                return {"bool": {"must": self._clause(tree)} | boosted}
            case ["bool", [], _]:
                return NOTHING
            case ["bool", clauses, least]:
                parts: dict[str, Any] = {}
                for occurrence, inner in clauses:
                    parts.setdefault(occurrence, []).append(self._clause(inner))
                return {
                    "bool": parts | ({"minimum_should_match": least} if least else {}) | boosted
                }
            case ["best", queries, tie_breaker]:
                best = {"queries": list(map(self._clause, queries)), "tie_breaker": tie_breaker}
                return {"dis_max": best | boosted}
            case ["required", inner]:
                # An opaque wrapper, lest the server merge these terms with the scoring ones.
                return {"function_score": {"query": self._clause(inner)}}
            case ["combined", field, term]:
                return {"combined_fields": self._combined(field, term) | boosted}
            case ["phrase", field, terms, positions, slop]:
                phrase = {"query": self._phrase_text(field, terms, positions), "slop": slop}
                return {"match_phrase": {self._layout.field(field): phrase | boosted}}
            case ["prefix", field, start]:
                return {
                    "prefix": {
                        self._layout.field(field): {"value": self._term(field, start)} | boosted
                    }
                }
            case _:
                return {"match_all": boosted}

    def _term(self, field: str, term: str) -> str:
        return joined([term]) if field in self._layout.pretokenized else term

    def _combined(self, field: str, term: str) -> dict[str, Any]:
        weights = self._options.weights.items()
        fields = [f"{self._layout.field(name)}^{weight}" for name, weight in weights]
        if field in self._layout.pretokenized:
            return {"query": joined([term]), "fields": fields}
        # This query takes only text, and a stem may be stemmed further.
        analyzer = self._layout.settings.fields[field]
        for word in self._words(field, term):
            if analyzer.analyze(word) == [term]:
                return {"query": word, "fields": fields}
        raise UnsupportedError(
            f"a server combines fields only for text, and none gives the token {term!r}; export"
            " with pretokenize=True"
        )

    def _words(self, field: str, term: str) -> Iterator[str]:
        yield term
        for text in self._texts:
            for token in self._layout.settings.fields[field].tokens(text):
                if token.term == term:
                    yield text[token.start : token.end]

    def _phrase_text(self, field: str, terms: list[str], positions: list[int]) -> str:
        if field in self._layout.pretokenized:
            raise UnsupportedError(
                f"the server holds the tokens of {field!r} without their positions, so it cannot"
                " answer a phrase as the local index does"
            )
        for text in self._texts:
            tokens = self._layout.settings.fields[field].tokens(text)
            found = [(token.term, token.position - tokens[0].position) for token in tokens]
            if found == list(zip(terms, positions, strict=True)):
                return text
        raise UnsupportedError(f"the server cannot be asked for the phrase {' '.join(terms)!r}")

    @cached_property
    def _texts(self) -> list[str]:
        """The stretches of the query that were analyzed."""
        if not isinstance(self._query, str):
            return []
        return analyzed_texts(self._query, self._options.syntax)
