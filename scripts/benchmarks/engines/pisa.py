"""PISA, through pyterrier-pisa."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from pyterrier_pisa import PisaIndex

from . import K1, B, Corpus, Engine

# Otherwise pandas copies every id from a Python string into Arrow.
pd.options.future.infer_string = False


class Pisa(Engine):
    """Its default encoding, with Porter2 stems and Lucene's stop words."""

    def build(self, corpus: Corpus) -> None:
        self.open()
        self.index.index({"docno": name, "text": text} for name, text in corpus.texts())
        # The first retriever compresses the postings and writes their score bounds.
        self.retriever(10)

    def open(self) -> None:
        self.index = PisaIndex(
            str(self.folder), "text", stemmer="porter2", stops="lucene", threads=self.threads
        )
        self.retriever = cache(self._retriever)

    def _retriever(self, k: int) -> Any:
        return self.index.bm25(K1, B, num_results=k, query_algorithm="maxscore")

    def search(self, query: str, k: int) -> Any:
        return self.search_many([query], k)

    def search_many(self, queries: list[str], k: int) -> tuple[int, pd.DataFrame]:
        frame = pd.DataFrame({"qid": np.arange(len(queries)), "query": queries})
        return len(queries), self.retriever(k).transform(frame)

    def rankings(self, results: tuple[int, pd.DataFrame]) -> Iterator[dict[str, float]]:
        count, frame = results
        numbers, ids, scores = (frame[name].to_numpy() for name in ("qid", "docno", "score"))
        order = np.argsort(numbers, kind="stable")
        for start, end in pairwise(np.searchsorted(numbers[order], np.arange(count + 1))):
            rows = order[start:end]
            yield dict(zip(ids[rows].tolist(), scores[rows].tolist(), strict=True))
