"""lucene_bm25 on the tokens that the Chinese peers get."""

from typing import Any

import lucene_bm25 as lb

from . import Corpus
from .ours import Defaults
from .words import cut


class OursOnWords(Defaults):
    """lucene_bm25 on the same words, with nothing stored but ids."""

    def build(self, corpus: Corpus) -> None:
        documents = (lb.Document(id=id, tokens=cut(text)) for id, text in corpus.texts())
        lean: dict[str, Any] = {"analyzer": "whitespace", "store": False, "positions": False}
        lb.Index.build(documents, self.folder, threads=self.threads, **lean).close()

    def search(self, query: str, k: int) -> Any:
        return self.index.search(" ".join(cut(query)), k)

    def search_many(self, queries: list[str], k: int) -> Any:
        spaced = [" ".join(cut(query)) for query in queries]
        return self.index.search_many(spaced, k, threads=self.threads)
