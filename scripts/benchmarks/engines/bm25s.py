"""bm25s with its numba back end, SciPy's sparse matrix builder and PyStemmer's Porter stemmer.

Its English stop words are Lucene's. Ids are kept in a NumPy array, which it indexes without a
Python loop. It builds on one core, having no option for more.
"""

import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import Stemmer

from . import K1, B, Corpus, Engine

STEMMER = Stemmer.Stemmer("porter")
# numba compiles for seconds in every process. Under this many queries times documents, a process
# ends sooner with the NumPy back end.
WORTH_COMPILING = 10**9


class Bm25s(Engine):
    """A matrix of ready scores, held in memory."""

    library: Any = None
    options: ClassVar[dict[str, Any]] = {}

    def __init__(self, folder: Path, threads: int) -> None:
        super().__init__(folder, threads)
        self.library = self.library or importlib.import_module("bm25s")

    def tokenize_corpus(self, texts: list[str]) -> Any:
        """The documents' tokens, in a form that `BM25.index` takes."""
        return self.library.tokenize(texts, stopwords="en", stemmer=STEMMER, show_progress=False)

    def tokenize(self, queries: list[str]) -> list[list[str]]:
        """Each query's tokens."""
        return self.library.tokenize(
            queries, stopwords="en", stemmer=STEMMER, return_ids=False, show_progress=False
        )

    def build(self, corpus: Corpus) -> None:
        ids, texts = zip(*corpus.texts(), strict=True)
        retriever = self.library.BM25(
            k1=K1, b=B, method="lucene", csc_backend="scipy", **self.options
        )
        retriever.index(self.tokenize_corpus(list(texts)), show_progress=False)
        retriever.save(self.folder)
        (self.folder / "ids.txt").write_text("\n".join(ids), encoding="utf-8")

    def open(self) -> None:
        self.open_for(WORTH_COMPILING)

    def open_for(self, queries: int) -> None:
        ids = (self.folder / "ids.txt").read_text(encoding="utf-8").split("\n")
        self.ids = np.array(ids, dtype=object)
        backend = "numba" if queries * len(ids) >= WORTH_COMPILING else "numpy"
        self.retriever = self.library.BM25.load(self.folder, mmap=queries == 1, backend=backend)

    def search(self, query: str, k: int) -> Any:
        return self._retrieve([query], k, threads=0)

    def search_many(self, queries: list[str], k: int) -> Any:
        # Threads only slow the NumPy back end down on the short jobs that it is given.
        return self._retrieve(queries, k, self.threads if self.retriever.backend == "numba" else 0)

    def _retrieve(self, queries: list[str], k: int, threads: int) -> Any:
        # It refuses a batch that begins with a query without tokens; "" is its token for those.
        tokens = [query or [""] for query in self.tokenize(queries)]
        return self.retriever.retrieve(
            tokens, self.ids, min(k, len(self.ids)), show_progress=False, n_threads=threads
        )

    def rankings(self, results: Any) -> Iterator[dict[str, float]]:
        # It fills up to k with documents that do not match.
        matches = np.count_nonzero(results.scores, axis=1)
        for ids, scores, end in zip(results.documents, results.scores, matches, strict=True):
            yield dict(zip(ids[:end].tolist(), scores[:end].tolist(), strict=True))
