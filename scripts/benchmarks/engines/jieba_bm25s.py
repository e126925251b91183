"""The usual recipe for Chinese: jieba's precise mode, without punctuation, fed to bm25s."""

import multiprocessing

import jieba

from .bm25s import Bm25s


def cut(text: str) -> list[str]:
    """The text's words."""
    return [word for word in jieba.cut(text.lower()) if word[0].isalnum()]


class JiebaBm25s(Bm25s):
    """bm25s on jieba's words."""

    def tokenize_corpus(self, texts: list[str]) -> list[list[str]]:
        return self.tokenize(texts)

    def tokenize(self, queries: list[str]) -> list[list[str]]:
        return list(map(cut, queries))


class Pooled(JiebaBm25s):
    """The corpus is cut by one process a thread. Peak memory counts only the largest process."""

    def tokenize_corpus(self, texts: list[str]) -> list[list[str]]:
        jieba.initialize()
        with multiprocessing.get_context("fork").Pool(self.threads) as pool:
            return pool.map(cut, texts, chunksize=500)
