"""A server's index as one side of a cross-check. It is only read."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .. import engine
from ..engine.operations.dsl import Statistics
from ..results.hits import Hit
from ..servers.client import RefusalError
from ..servers.importing import exported_document
from .local_side import content, terms_of
from .pairing import Pairing
from .sides import Content, Traits, Values

_TEXTS_PER_REQUEST = 200
_IDS_PER_REQUEST = 1000
_ONLY_TERMS = {"offsets": False, "positions": False, "payloads": False}


class Shard(NamedTuple):
    """One shard of one of the indexes that a name stands for."""

    part: str
    number: int


class ServerSide:
    """See `Side`. `requests` holds the clause that is sent for each query."""

    is_local = False

    def __init__(self, label: str, pairing: Pairing, requests: Mapping[str, Any]) -> None:
        self.label, self.pairing, self.requests = label, pairing, requests
        self.server = server = pairing.server
        self.shards, self.is_filtered = server.shards, server.is_filtered
        self.has_text = server.mapping.get("_source", {}).keys().isdisjoint(
            ("enabled", "includes", "excludes")
        ) or not any(field.obstacle for field in server.definition.text_fields.values())

    def _preference(self, shard: Shard | None) -> str:
        """Replicas differ in their deleted documents, so all requests must reach the same ones."""
        # OpenSearch takes no text of one's own after a shard's number.
        same = "lucene-bm25" if self.server.definition.is_elasticsearch else "_primary_first"
        return f"_shards:{shard.number}|{same}" if shard else same

    def _search(self, bodies: list[Any], pooled: bool, shard: Shard | None = None) -> Any:
        threads = engine.thread_count(None)
        lean = [body | {"_source": False} for body in bodies]
        return self.server.search(
            lean, dfs=pooled, lean=True, threads=threads, preference=self._preference(shard)
        )

    def rankings(self, query_ids: Sequence[str], k: int, pooled: bool) -> dict[str, list[Hit]]:
        answers = self._search(
            [{"query": self.requests[id], "size": k} for id in query_ids], pooled
        )
        return {
            id: [Hit(hit["_id"], hit["_score"], rank) for rank, hit in enumerate(hits, 1)]
            for id, hits in zip(query_ids, answers, strict=True)
        }

    def rescore(self, query_id: str, ids: list[str], pooled: bool) -> dict[str, float]:
        body = {"query": self.requests[query_id], "post_filter": _having(ids), "size": len(ids)}
        (hits,) = self._search([body], pooled)
        return {hit["_id"]: hit["_score"] for hit in hits}

    def size(self) -> int:
        return self.server.count({"match_all": {}})

    def deleted(self) -> int | None:
        try:
            statistics = self.server.client.request("GET", self.server.name, "_stats", "docs")
        except RefusalError:  # the user may read, but not monitor
            return None
        return int(statistics["_all"]["total"]["docs"]["deleted"])

    def hidden(self, ids: Sequence[str]) -> list[str]:
        if not (self.is_filtered and ids):
            return []
        body = {"query": _having(ids), "size": len(ids), "_source": False}
        try:
            answers = [
                self.server.client.request("POST", part.name, "_search", body=body)
                for part in self.server.parts
            ]
        except RefusalError:  # the user may read only the alias
            return []
        return [hit["_id"] for answer in answers for hit in answer["hits"]["hits"]]

    def traits(self, field: str) -> Traits:
        return Traits.of(self.server.definition, self.pairing.field(field))

    def contents(
        self, fields: Sequence[str], ids: Sequence[str] | None = None
    ) -> Iterator[tuple[str, Content]]:
        definition, layout = self.server.definition, self.server.layout
        for id, source in self.server.sources_of(ids):
            if layout:
                yield id, content(layout.settings, exported_document(id, source), fields)
            else:
                yield (
                    id,
                    {
                        own: [
                            text
                            for text in definition.texts(source, self.pairing.field(own))
                            if text
                        ]
                        for own in fields
                    },
                )

    def terms(
        self, field: str, texts: Sequence[Values], as_queries: bool
    ) -> Iterable[Counter[str]]:
        if analyzer := self.pairing.cut_by(field):
            return terms_of(analyzer, texts, as_queries)
        return self._analyzed(field, texts, as_queries)

    def _analyzed(
        self, name: str, texts: Sequence[Values], as_queries: bool
    ) -> Iterator[Counter[str]]:
        """By term vectors, which, unlike `_analyze`, any reader may ask for."""
        field, client = self.pairing.field(name), self.server.client
        asked: dict[str, Any] = _ONLY_TERMS | {"fields": [field.name], "field_statistics": False}
        if as_queries and field.search_analyzer != field.analyzer:
            asked["per_field_analyzer"] = {field.name: field.search_analyzer}
        part = next(one for one in self.server.parts if field.name in one.definition.fields)
        for start in range(0, len(texts), _TEXTS_PER_REQUEST):
            some = texts[start : start + _TEXTS_PER_REQUEST]
            body = {"docs": [asked | {"doc": {field.sources[0]: values}} for values in some]}
            answer = client.request("POST", self._address(part.name), "_mtermvectors", body=body)
            for found in answer["docs"]:
                if "error" in found:
                    raise client.refusal(500, found)
                terms = found["term_vectors"].get(field.name, {}).get("terms", {})
                yield Counter({term: figures["term_freq"] for term, figures in terms.items()})

    def _address(self, part: str) -> str:
        """A user may have access to an alias alone."""
        return self.server.name if len(self.server.parts) == 1 else part

    def all_shards(self) -> list[Shard]:
        """Each shard of each index."""
        return [Shard(part.name, n) for part in self.server.parts for n in range(part.shards)]

    def held_by(self, shard: Shard, ids: Sequence[str]) -> set[str]:
        """Which of these documents a shard holds."""
        in_part = {"term": {"_index": shard.part}}
        bodies = [
            {"query": {"bool": {"filter": [_having(some), in_part]}}, "size": len(some)}
            for some in (
                ids[at : at + _IDS_PER_REQUEST] for at in range(0, len(ids), _IDS_PER_REQUEST)
            )
        ]
        return {hit["_id"] for hits in self._search(bodies, False, shard) for hit in hits}

    def statistics(
        self, field: str, terms: Sequence[str], shard: Shard | None = None
    ) -> Statistics:
        """Over all shards, or of one."""
        parts = [
            self._in_shard(field, terms, own) for own in ([shard] if shard else self.all_shards())
        ]
        return Statistics(
            sum(part.documents for part in parts),
            sum(part.tokens for part in parts),
            {
                term: (sum(p.terms[term][0] for p in parts), sum(p.terms[term][1] for p in parts))
                for term in terms
            },
        )

    def _in_shard(self, name: str, terms: Sequence[str], shard: Shard) -> Statistics:
        """From the term vector of a made-up document that holds just these terms."""
        field = self.pairing.field(name)
        part = next(one for one in self.server.parts if one.name == shard.part)
        if field.name not in part.definition.fields:
            return Statistics(0, 0, dict.fromkeys(terms, (0, 0)))
        if field.kind == "boolean":
            return self._of_booleans(field.name, shard)
        spelled = {term: self.pairing.spelled(name, term) for term in terms}
        body = _ONLY_TERMS | {
            "doc": {field.sources[0]: [*spelled.values()] or ["a"]},
            "fields": [field.name],
            "per_field_analyzer": {field.name: "keyword"},
            "term_statistics": True,
        }
        path = self._address(shard.part), "_termvectors"
        answer = self.server.client.request(
            "POST", *path, body=body, preference=self._preference(shard)
        )
        vector = answer["term_vectors"].get(field.name, {})
        whole, each = vector.get("field_statistics", {}), vector.get("terms", {})
        counts = {term: each.get(own, {}) for term, own in spelled.items()}
        return Statistics(
            max(0, whole.get("doc_count", 0)),
            max(0, whole.get("sum_ttf", 0)),
            {term: (own.get("doc_freq", 0), own.get("ttf", 0)) for term, own in counts.items()},
        )

    def _of_booleans(self, field: str, shard: Shard) -> Statistics:
        """Booleans have no term vectors, so their figures are read from explanations."""
        in_part = {"term": {"_index": shard.part}}
        bodies = [
            {"query": {"term": {field: value}}, "post_filter": in_part, "size": 1, "explain": True}
            for value in (True, False)
        ]
        true, false = (
            _figures(hits[0]["_explanation"]) if hits else {}
            for hits in self.server.search(bodies, dfs=False, preference=self._preference(shard))
        )
        counts = {term: int(own.get("n", 0)) for term, own in (("T", true), ("F", false))}
        whole = true or false
        tokens = round(whole.get("N", 0) * whole.get("avgdl", 0))
        return Statistics(int(whole.get("N", 0)), tokens, {t: (n, n) for t, n in counts.items()})


def _having(ids: Sequence[str]) -> dict[str, Any]:
    return {"ids": {"values": ids}}


def _figures(node: Any) -> dict[str, float]:
    """Lucene describes a figure as "n, number of documents containing term"."""
    figures = {node["description"].partition(",")[0]: node["value"]}
    for detail in node.get("details", ()):
        figures |= _figures(detail)
    return figures
