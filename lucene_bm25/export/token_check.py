"""Sees that a server cuts text as we do. The same analyzer's name is no proof of that.

Lucene changes its stemmers and stop words between versions. So a sample of the documents is
compared token by token, and all of them by their total length.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

from ..documents import Document
from ..search.commit import Commit
from ..servers.client import Client
from ..storage.settings import Settings
from .bulk import Form
from .options import cannot_analyze
from .pages import stored_documents

# How many documents of the first page are compared, and how many of each later one.
_FIRST, _LATER = 200, 8
_REQUEST_CHARACTERS = 100_000
_QUERIES, _QUERY_CHARACTERS = 5, 200
_PAGES_SEARCHED = 5  # for a document to show, once the totals are known to differ
_BARE = {"offsets": False, "positions": False, "payloads": False}


class TokenCheck:
    """Compares our tokens with those of a new index on a server."""

    def __init__(self, client: Client, index: str, settings: Settings, form: Form) -> None:
        self._client, self._index, self._settings, self._form = client, index, settings, form
        self._fields = form.compared
        self._with_tokens: dict[str, msgspec.Raw] = {}  # for each field, a source that has some

    def sampling(self, pages: Iterable[list[Document]]) -> Iterator[list[Document]]:
        """Passes pages on, comparing some documents of each."""
        for number, page in enumerate(pages):
            self._compare(page[:: -(-len(page) // (_LATER if number else _FIRST))])
            if not number:
                self._compare_queries(page[:_QUERIES])
            yield page

    def _text(self, document: Document, name: str) -> str:
        return "\n".join(self._settings.indexed_texts(document, name))

    def _compare(self, documents: list[Document]) -> None:
        start = size = 0
        for end, document in enumerate(documents if self._fields else (), 1):
            size += sum(len(self._text(document, name)) for name in self._fields)
            if size > _REQUEST_CHARACTERS or end == len(documents):
                self._compare_at_once(documents[start:end])
                start, size = end, 0

    def _compare_at_once(self, documents: list[Document]) -> None:
        names = self._form.fields
        sources = list(map(msgspec.Raw, self._form.sources(documents)))
        asked = _BARE | {"fields": [names[n] for n in self._fields], "field_statistics": False}
        body = {"docs": [asked | {"doc": source} for source in sources]}
        answers = self._client.request("POST", self._index, "_mtermvectors", body=body)["docs"]
        for document, source, answer in zip(documents, sources, answers, strict=True):
            if "error" in answer:
                continue  # sending it will fail too, and name it
            for name in self._fields:
                terms = answer["term_vectors"].get(names[name], {}).get("terms", {})
                theirs = Counter({term: found["term_freq"] for term, found in terms.items()})
                ours = Counter(self._settings.tokens(document, name))
                require_equal(
                    self._client.label, f"the {name} of document {document.id!r}", ours, theirs
                )
                if ours:
                    self._with_tokens[name] = source

    def _compare_queries(self, documents: list[Document]) -> None:
        for name in self._fields:
            analyzer, field = self._settings.fields[name], self._form.fields[name]
            if "search_analyzer" not in analyzer.to_mapping():
                continue
            (found,) = self._client.request("GET", self._index, "_mapping", "field", field).values()
            (mapping,) = found["mappings"][field]["mapping"].values()
            for document in documents:
                text = self._text(document, name)[:_QUERY_CHARACTERS]
                body = {
                    "analyzer": mapping.get("search_analyzer")
                    or mapping.get("analyzer", "default_search"),
                    "text": text,
                }
                tokens = self._client.request("POST", self._index, "_analyze", body=body)["tokens"]
                theirs = Counter(token["token"] for token in tokens)
                ours = Counter(analyzer.analyze(text, query=True))
                require_equal(self._client.label, f"the query {text!r:.80}", ours, theirs)

    def compare_totals(self, commit: Commit, tokens: dict[str, int], shards: int) -> None:
        """Once all documents are in, compare the number of `tokens` in each field."""
        for name in tokens.keys() & self._with_tokens.keys():
            source = self._with_tokens[name]
            theirs = sum(self._total(name, source, shard) for shard in range(shards))
            for page in islice(
                stored_documents(commit), _PAGES_SEARCHED * (theirs != tokens[name])
            ):
                self._compare(page)
            require_total(self._client.label, name, tokens[name], theirs)

    def _total(self, name: str, source: msgspec.Raw, shard: int) -> int:
        field = self._form.fields[name]
        body: dict[str, Any] = _BARE | {"doc": source, "fields": [field]}
        answer = self._client.request(
            "POST", self._index, "_termvectors", body=body, preference=f"_shards:{shard}"
        )
        return max(0, int(answer["term_vectors"][field]["field_statistics"]["sum_ttf"]))


def require_equal(server: str, what: str, ours: Counter[str], theirs: Counter[str]) -> None:
    """Refuse a server that makes other tokens of one text."""
    if ours != theirs:
        here, there = (list(islice(only, 6)) for only in (ours - theirs, theirs - ours))
        raise cannot_analyze(
            f"{server} cuts text differently: from {what}, only we make {here} and only it makes"
            f" {there}"
        )


def require_total(server: str, field: str, ours: int, theirs: int) -> None:
    """Refuse a server that makes another number of tokens of a whole field."""
    if ours != theirs:
        raise cannot_analyze(
            f"{server} cuts text differently: it makes {theirs:,} tokens of {field!r}, and we make"
            f" {ours:,}"
        )
