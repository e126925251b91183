"""A local index and a server's, field by field, and the query that its users would send."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..errors import InputError, UnsupportedError
from ..search.options import SearchOptions, check_options
from ..search.queries import Query
from ..search.searcher import Searcher
from ..servers.description import Described
from ..servers.importing import local_name
from ..servers.layout import joined
from ..storage.settings import CONTENTS

_TEXTS_PER_REQUEST = 200


class Pairing:
    """`fields` gives the server's name for each searched field."""

    def __init__(
        self, index: Searcher, server: Described, named: Mapping[str, str], options: SearchOptions
    ) -> None:
        self.index, self.server, self.settings = index, server, index.settings
        self.options = check_options(self.settings, **options)
        if not self.options.scoring.is_lucene or self.options.scoring.k3 is not None:
            raise UnsupportedError(
                "servers have only Lucene's BM25, without k3; cross-check with scoring 'lucene' or"
                " 'elasticsearch'"
            )
        for name in named:
            self.settings.field_named(name)
        self.fields = {
            name: named.get(name) or self._counterpart(name) for name in self.options.weights
        }
        for name, field in self.fields.items():
            if field not in server.text_fields:
                raise InputError(
                    f"{server.name!r} has no text field {field!r}, only {list(server.text_fields)};"
                    f" say which one is {name!r} with server_fields (--server-fields {name}=NAME),"
                    " or build the local index with the server's fields (--fields)"
                )
        self.is_combined = self.options.combine == "combined" and len(self.fields) > 1
        layout = server.layout
        # For each field that the server holds as our tokens, its name at the time of export.
        cut = {layout.field(name): name for name in layout.pretokenized} if layout else {}
        self.pretokenized = {
            name: cut[field] for name, field in self.fields.items() if field in cut
        }
        # A server requires words field by field, and would take each of our tokens for a word.
        is_simple = len(self.fields) == 1 and not self.pretokenized
        self._operator = options.get("operator", "or")
        is_alike = self.options.required is None or (self._operator == "and" and is_simple)
        if self.options.filter or self.options.syntax or not is_alike:
            raise UnsupportedError(
                "a server is cross-checked without filters, syntax or minimum_should_match, and"
                " with the 'and' operator only on one field that it analyzes itself"
            )

    def _counterpart(self, name: str) -> str:
        layout, fields = self.server.layout, self.server.text_fields
        if layout and name in layout.settings.fields:
            return layout.field(name)
        if name in fields:
            return name
        if name == CONTENTS:
            filled = self.server.filled_text_fields() or list(fields)
            return filled[0] if len(filled) == 1 else name
        return next((field for field in fields if local_name(field) == name), name)

    def query_text(self, name: str, query: Query) -> str:
        """What the server is sent for a field."""
        if self.server.layout and name in self.pretokenized and not isinstance(query, Mapping):
            analyzer = self.server.layout.settings.fields[self.pretokenized[name]]
            return joined(analyzer.analyze(query, query=True) if isinstance(query, str) else query)
        if not isinstance(query, str):
            raise InputError(f"the server analyzes {name!r} itself, so a query must be text")
        return query

    def match(self, name: str, query: Query, **parameters: object) -> dict[str, Any]:
        """The server's query on one field."""
        return {"match": {self.fields[name]: {"query": self.query_text(name, query)} | parameters}}

    def query(self, query: Query) -> dict[str, Any]:
        """The server's query on all searched fields; it builds `multi_match` just so."""
        weights = self.options.weights
        if self.is_combined:
            fields = [f"{self.fields[name]}^{weight}" for name, weight in weights.items()]
            text = self.query_text(next(iter(weights)), query)
            return {"combined_fields": {"query": text, "fields": fields}}
        matches = [
            self.match(name, query, boost=weight, operator=self._operator)
            for name, weight in weights.items()
        ]
        if len(matches) == 1:
            return matches[0]
        return {"dis_max": {"queries": matches, "tie_breaker": self.options.tie_breaker}}

    def spelled(self, name: str, token: str) -> str:
        """One of our tokens as the server would hold it."""
        return joined([token]) if name in self.pretokenized else token

    def our_terms(self, name: str, text: Query) -> Counter[str]:
        """Our tokens of a text or query, as the server would hold them."""
        tokens = self.settings.fields[name].analyze(text) if isinstance(text, str) else text
        return Counter(self.spelled(name, token) for token in tokens)

    def their_terms(
        self, name: str, texts: Sequence[str | list[str]], *, as_queries: bool = False
    ) -> Iterable[Counter[str]]:
        """The server's tokens of each text. Unlike `_analyze`, any reader may ask this."""
        field, server = self.fields[name], self.server
        described = server.text_fields[field]
        asked = {"fields": [field], "offsets": False, "positions": False, "field_statistics": False}
        if as_queries:
            asked["per_field_analyzer"] = {field: described.search_analyzer}
        for start in range(0, len(texts), _TEXTS_PER_REQUEST):
            some = texts[start : start + _TEXTS_PER_REQUEST]
            body = {"docs": [asked | {"doc": {described.sources[0]: text}} for text in some]}
            for found in server.client.request("POST", server.name, "_mtermvectors", body=body)[
                "docs"
            ]:
                if "error" in found:
                    raise server.client.refusal(500, found)
                terms = found["term_vectors"].get(field, {}).get("terms", {})
                yield Counter({term: figures["term_freq"] for term, figures in terms.items()})
