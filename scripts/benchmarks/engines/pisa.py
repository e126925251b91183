"""PISA, through pyterrier-pisa, with Porter2 stems and Lucene's stop words.

It drops stop words from queries only. Each class uses the query algorithm that was quickest on a
large corpus, among maxscore, block_max_maxscore and block_max_wand (the default).
"""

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

Results = tuple[int, pd.DataFrame]
INTERMEDIATE_FILES = ["fwd", "fwd.documents", "fwd.terms", "fwd.urls", "inv.*"]


class Pisa(Engine):
    """Scores computed in floating point."""

    algorithm = "block_max_maxscore"
    quantized = False

    def build(self, corpus: Corpus) -> None:
        self.open()
        self.index.index({"docno": name, "text": text} for name, text in corpus.texts())
        # The first retriever compresses the postings and writes their score bounds. Searching
        # needs no more than those, so the rest does not count toward its size.
        self.retriever(10, self.threads)
        for path in [path for name in INTERMEDIATE_FILES for path in self.folder.glob(name)]:
            path.unlink()

    def open(self) -> None:
        self.index = PisaIndex(
            str(self.folder), "text", stemmer="porter2", stops="lucene", threads=self.threads
        )
        self.retriever = cache(self._retriever)

    def _retriever(self, k: int, threads: int) -> Any:
        return self.index.bm25(
            K1,
            B,
            num_results=k,
            threads=threads,
            query_algorithm=self.algorithm,
            precompute_impact=self.quantized,
        )

    def search(self, query: str, k: int) -> Results:
        return self._transform([query], k, threads=1)

    def search_many(self, queries: list[str], k: int) -> Results:
        return self._transform(queries, k, self.threads)

    def _transform(self, queries: list[str], k: int, threads: int) -> Results:
        frame = pd.DataFrame({"qid": np.arange(len(queries)), "query": queries})
        return len(queries), self.retriever(k, threads).transform(frame)

    def rankings(self, results: Results) -> Iterator[dict[str, float]]:
        count, frame = results
        numbers, ids, scores = (frame[name].to_numpy() for name in ("qid", "docno", "score"))
        # Its threads return queries in the order that they finish.
        order = np.argsort(numbers, kind="stable")
        for start, end in pairwise(np.searchsorted(numbers[order], np.arange(count + 1))):
            rows = order[start:end]
            yield dict(zip(ids[rows].tolist(), scores[rows].tolist(), strict=True))


class Quantized(Pisa):
    """`precompute_impact`: faster, but the scores are rounded to small integers."""

    algorithm = "maxscore"
    quantized = True
