"""lucene_bm25, through its public API."""

from collections.abc import Iterator
from typing import Any, ClassVar

import lucene_bm25 as lb

from . import Corpus, Engine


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
        return ({hit.id: hit.score for hit in hits} for hits in results.values())


class Lean(Defaults):
    """The same work as the peers do: English stems and stop words, and nothing stored but ids."""

    options: ClassVar[dict[str, Any]] = {"analyzer": "english", "store": False, "positions": False}
