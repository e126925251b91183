"""The usual recipe for Chinese, at its fastest: rjieba's words without punctuation."""

from .bm25q import Bm25q
from .bm25s import Bm25s
from .words import cut


class OnWords(Bm25s):
    """bm25s on those words."""

    def tokenize_corpus(self, texts: list[str]) -> list[list[str]]:
        return self.tokenize(texts)

    def tokenize(self, queries: list[str]) -> list[list[str]]:
        return list(map(cut, queries))


class QuantizedOnWords(OnWords, Bm25q):
    """bm25q on those words."""
