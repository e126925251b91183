"""lucene_bm25, through its public API."""

from collections.abc import Iterator
from typing import Any, ClassVar

import lucene_bm25 as lb

from . import SNIPPET_WIDTH, Corpus, Engine, FullEngine


class Defaults(Engine):
    """No options: the `mixed` analyzer, with text and positions stored. `search` loads the text."""

    options: ClassVar[dict[str, Any]] = {}

    def build(self, corpus: Corpus) -> None:
        lb.Index.build(corpus.file, self.folder, threads=self.threads, **self.options).close()

    def open(self) -> None:
        self.index = lb.Index.open(self.folder)

    def search(self, query: str, k: int) -> list[lb.Hit]:
        return self.index.search(query, k)

    def search_many(self, queries: list[str], k: int) -> lb.Run:
        return self.index.search_many(queries, k, threads=self.threads)

    def rankings(self, results: lb.Run) -> Iterator[dict[str, float]]:
        return iter(results.to_dict().values())


class Lean(Defaults):
    """The same work as the peers do: English stems and stop words, and nothing stored but ids."""

    options: ClassVar[dict[str, Any]] = {"analyzer": "english", "store": False, "positions": False}


class Full(Defaults, FullEngine):
    """English stems and stop words, and everything stored."""

    options: ClassVar[dict[str, Any]] = {"analyzer": "english"}

    def _search_options(self) -> dict[str, Any]:
        where = self.where
        if where and "year" in where:
            where = where | {"year": {"$gte": where["year"]}}
        return {"where": where, "syntax": self.phrases}

    def _quoted(self, query: str) -> str:
        return f'"{query}"' if self.phrases else query

    def search(self, query: str, k: int) -> list[lb.Hit]:
        return self.index.search(self._quoted(query), k, load=False, **self._search_options())

    def search_many(self, queries: list[str], k: int) -> lb.Run:
        quoted = list(map(self._quoted, queries))
        return self.index.search_many(quoted, k, threads=self.threads, **self._search_options())

    def snippets(self, query: str, k: int) -> dict[str, str]:
        return {
            hit.id: "".join(part.snippet(SNIPPET_WIDTH).html() for part in hit.highlights.values())
            for hit in self.index.search(query, k, highlight=True)
        }

    def replace(self, records: list[dict[str, Any]]) -> None:
        self.index.add(records)
