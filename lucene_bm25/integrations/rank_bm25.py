"""The classes of the rank_bm25 package, with its arguments and its scores to the last bit.

They keep postings in NumPy arrays and start no JVM. rank_bm25's formulas are its own, in double
precision, and its users pickle these objects and take any hashable value for a token.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import count, pairwise
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

__all__ = ["BM25", "BM25L", "BM25Okapi", "BM25Plus"]

Tokens: TypeAlias = Iterable[Hashable]
Tokenizer: TypeAlias = Callable[[Any], Tokens]
Floats: TypeAlias = NDArray[np.float64]
_T = TypeVar("_T")

# For a term in more than one document in so many, adding a whole array beats scattering.
_DENSE = 8


class _Scores(NamedTuple):
    """What one term adds to each document."""

    made_with: tuple[float, ...]  # the parameters, which users may change at any time
    documents: NDArray[np.intp] | None  # None if `values` has one for every document
    values: Floats
    otherwise: float  # for the documents that lack it


class BM25:
    """What the three formulas share. `corpus` holds lists of tokens, or texts for a `tokenizer`."""

    k1: float
    b: float

    def __init__(self, corpus: Iterable[Any], tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer
        numbers: dict[Any, int] = defaultdict(count().__next__)
        tokens, ends = array("q"), [0]
        for document in map(tokenizer, corpus) if tokenizer else corpus:
            tokens.extend(map(numbers.__getitem__, document))
            ends.append(len(tokens))
        self._lengths = np.diff(ends)
        self.doc_len: list[int] = self._lengths.tolist()
        self.corpus_size = size = len(self.doc_len)
        if not size:
            raise InputError("the corpus has no documents")
        self.avgdl = len(tokens) / size
        pairs, counts = np.unique(
            np.asarray(tokens) * size + np.repeat(np.arange(size), self._lengths),
            return_counts=True,
        )
        self._numbers = dict(numbers)
        self._documents, self._counts = (pairs % size).astype(np.int32), counts.astype(np.int32)
        self._starts = np.searchsorted(pairs, np.arange(len(numbers) + 1) * size)
        self._scores: dict[Any, _Scores] = {}
        self.idf: dict[Any, float] = {}
        self._calc_idf(dict(zip(numbers, np.diff(self._starts).tolist(), strict=True)))

    @cached_property
    def doc_freqs(self) -> list[dict[Any, int]]:
        """Each document's counts by token."""
        found: list[dict[Any, int]] = [{} for _ in self.doc_len]
        documents, counts = self._documents.tolist(), self._counts.tolist()
        for term, (start, end) in zip(self._numbers, pairwise(self._starts), strict=True):
            for place in range(start, end):
                found[documents[place]][term] = counts[place]
        return found

    def get_scores(self, query: Tokens) -> Floats:
        """Every document's score, in the order of the corpus."""
        total = np.zeros(self.corpus_size)
        for term in query:
            if term not in self._numbers:
                continue
            _, documents, values, otherwise = self._term_scores(term)
            if documents is None:
                total += values
                continue
            sums = total[documents] + values
            if otherwise:
                total += otherwise
            total[documents] = sums
        return total

    def get_batch_scores(self, query: Tokens, doc_ids: Iterable[int]) -> list[float]:
        """The scores of the documents at these places in the corpus."""
        places = list(doc_ids)
        if any(place >= self.corpus_size for place in places):
            raise AssertionError(f"the corpus has only {self.corpus_size:,} documents")
        scores: list[float] = self.get_scores(query)[places].tolist()
        return scores

    def get_top_n(self, query: Tokens, documents: Sequence[_T], n: int = 5) -> list[_T]:
        """The `n` of `documents`, which has one for each of the corpus, that score highest."""
        if len(documents) != self.corpus_size:
            raise AssertionError(
                f"{len(documents):,} documents are given for a corpus of {self.corpus_size:,}"
            )
        return [documents[place] for place in _best(self.get_scores(query), n)]

    def _term_scores(self, term: Hashable) -> _Scores:
        idf = self.idf.get(term) or 0
        made_with = idf, self.k1, self.b, self.avgdl, getattr(self, "delta", 0)
        scores = self._scores.get(term)
        if scores is None or scores.made_with != made_with:
            number = self._numbers[term]
            own = slice(self._starts[number], self._starts[number + 1])
            documents = self._documents[own].astype(np.intp)
            correction = 1 - self.b + self.b * self._lengths[documents] / self.avgdl
            values = self._score(idf, self._counts[own].astype(np.float64), correction)
            scores = _Scores(made_with, documents, values, self._score_if_absent(idf))
            if len(documents) * _DENSE > self.corpus_size:
                scores = _Scores(made_with, None, np.full(self.corpus_size, scores.otherwise), 0)
                scores.values[documents] = values
            self._scores[term] = scores
        return scores

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_scores": {}}

    # Subclasses of rank_bm25's classes override this to bring another IDF, so it keeps its name.
    def _calc_idf(self, nd: dict[Any, int]) -> None:
        raise NotImplementedError

    def _score(self, idf: float, tf: Floats, correction: Floats) -> Floats:
        raise NotImplementedError

    def _score_if_absent(self, idf: float) -> float:
        return 0.0


class BM25Okapi(BM25):
    """Robertson's IDF. Where that is negative, it is `epsilon` times the mean IDF."""

    def __init__(
        self,
        corpus: Iterable[Any],
        tokenizer: Tokenizer | None = None,
        k1: float = 1.5,
        b: float = 0.75,
        epsilon: float = 0.25,
    ) -> None:
        self.k1, self.b, self.epsilon = k1, b, epsilon
        super().__init__(corpus, tokenizer)

    def _calc_idf(self, nd: dict[Any, int]) -> None:
        raw = [math.log(self.corpus_size - n + 0.5) - math.log(n + 0.5) for n in nd.values()]
        # A running sum: `sum` makes up for rounding, which would change the last bit.
        self.average_idf = float(np.cumsum(raw)[-1]) / len(raw) if raw else 0.0
        floor = self.epsilon * self.average_idf
        self.idf = {term: floor if idf < 0 else idf for term, idf in zip(nd, raw, strict=True)}

    def _score(self, idf: float, tf: Floats, correction: Floats) -> Floats:
        return idf * (tf * (self.k1 + 1) / (tf + self.k1 * correction))


class BM25L(BM25):
    """As in rank_bm25 0.2.2, which has one more factor of the term's frequency than the paper."""

    def __init__(
        self,
        corpus: Iterable[Any],
        tokenizer: Tokenizer | None = None,
        k1: float = 1.5,
        b: float = 0.75,
        delta: float = 0.5,
    ) -> None:
        self.k1, self.b, self.delta = k1, b, delta
        super().__init__(corpus, tokenizer)

    def _calc_idf(self, nd: dict[Any, int]) -> None:
        most = math.log(self.corpus_size + 1)
        self.idf = {term: most - math.log(n + 0.5) for term, n in nd.items()}

    def _score(self, idf: float, tf: Floats, correction: Floats) -> Floats:
        c = tf / correction
        return idf * tf * (self.k1 + 1) * (c + self.delta) / (self.k1 + c + self.delta)


class BM25Plus(BM25):
    """As in rank_bm25, which also credits `delta` to documents that lack the term."""

    def __init__(
        self,
        corpus: Iterable[Any],
        tokenizer: Tokenizer | None = None,
        k1: float = 1.5,
        b: float = 0.75,
        delta: float = 1,
    ) -> None:
        self.k1, self.b, self.delta = k1, b, delta
        super().__init__(corpus, tokenizer)

    def _calc_idf(self, nd: dict[Any, int]) -> None:
        self.idf = {term: math.log((self.corpus_size + 1) / n) for term, n in nd.items()}

    def _score(self, idf: float, tf: Floats, correction: Floats) -> Floats:
        return idf * (self.delta + tf * (self.k1 + 1) / (self.k1 * correction + tf))

    def _score_if_absent(self, idf: float) -> float:
        return float(idf * self.delta)


def _best(scores: Floats, n: int) -> NDArray[np.intp]:
    """The places of the `n` highest scores. Ties fall as in a full sort, which only they need."""
    if n is not None and 0 < n < len(scores) // 64:
        # The lowest of n + 1 parts' maxima is reached by at least n + 1 scores.
        floor = scores[: len(scores) // (n + 1) * (n + 1)].reshape(n + 1, -1).max(axis=1).min()
        high = np.flatnonzero(scores >= floor)
        best = high[np.argsort(scores[high])[::-1][: n + 1]]
        if np.diff(scores[best]).all():
            return best[:n]
    return np.argsort(scores)[::-1][:n]
