"""bm25x, in Rust, with its own English stems and stop words. It numbers the documents itself."""

import os
from collections.abc import Iterator
from typing import Any

import bm25x

from . import K1, B, Corpus, Engine


class Bm25x(Engine):
    """An index that is read into memory."""

    def build(self, corpus: Corpus) -> None:
        os.environ["RAYON_NUM_THREADS"] = str(self.threads)
        ids, texts = zip(*corpus.texts(), strict=True)
        index = bm25x.BM25(k1=K1, b=B)
        index.add(list(texts))
        index.save(str(self.folder))
        (self.folder / "ids.txt").write_text("\n".join(ids), encoding="utf-8")

    def open(self) -> None:
        self.open_for(2)

    def open_for(self, queries: int) -> None:
        os.environ["RAYON_NUM_THREADS"] = str(self.threads)
        self.ids = (self.folder / "ids.txt").read_text(encoding="utf-8").split("\n")
        self.index = bm25x.BM25.load(str(self.folder), mmap=queries == 1)

    def search(self, query: str, k: int) -> Any:
        ids = self.ids
        return [(ids[number], score) for number, score in self.index.search(query, k)]

    def search_many(self, queries: list[str], k: int) -> Any:
        ids, found = self.ids, self.index.search(queries, k)
        return [[(ids[number], score) for number, score in hits] for hits in found]

    def rankings(self, results: Any) -> Iterator[dict[str, float]]:
        return map(dict, results)
