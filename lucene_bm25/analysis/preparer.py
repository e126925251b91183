"""What Python does for an analyzer before the engine sees a text."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from .. import engine
from ..errors import InputError, UnsupportedError
from . import chinese, names
from .located import as_tokens, locate
from .vocabulary import with_jieba_words

if TYPE_CHECKING:
    from .analyzer import Analyzer

_SEGMENTERS = {"mixed": "rjieba", "jieba": "jieba"}
_PROBE = "The Running dogs' café, 3.14 e-mails: 我们在北京学习。"


class Preparer:
    """Puts texts in the forms that Analysis.java takes, and makes the engine's analyzer."""

    def __init__(self, analyzer: "Analyzer") -> None:
        self._analyzer = analyzer

    def documents(self, texts: list[str]) -> Sequence[object]:
        """Texts to index or to highlight."""
        analyzer = self._analyzer
        if analyzer.name == "mixed":
            return chinese.prepare(texts, self._check_segmenter)
        if analyzer.name == "jieba":
            with self.on_cores(1) as prepare:
                return prepare(texts)
        if analyzer.function is not None:
            return [locate(as_tokens(analyzer.function(text)), text) for text in texts]
        if analyzer.name == "tokens" and any(texts):
            raise InputError(
                "this index holds ready tokens and has no analyzer: pass a list of tokens, or"
                " build it with an analyzer for text"
            )
        return texts

    def queries(self, texts: list[str]) -> Sequence[object]:
        """Texts to search for, or any others whose Chinese words must be known."""
        return self.documents(texts)

    @contextmanager
    def on_cores(self, cores: int) -> Iterator[Callable[[list[str]], Sequence[object]]]:
        """`documents` for a long stream of texts."""
        analyzer = self._analyzer
        if analyzer.name != "jieba":
            yield self.documents
            return
        from . import jieba_tokens

        self._check_segmenter()
        recipe = jieba_tokens.Recipe(analyzer.user_words, analyzer.mode == "search", analyzer.hmm)
        with jieba_tokens.on_all_cores(recipe, cores) as prepare:
            yield prepare

    def handle(self, on: engine.Engine = engine.CURRENT) -> engine.Handle:
        """The engine's side of the analyzer; keep the handle for as long as its number is used."""
        if _engine_analyzer(self._analyzer, on).is_lost:  # as all are in a forked child
            _engine_analyzer.cache_clear()
        return _engine_analyzer(self._analyzer, on)

    def segmenter(self) -> str | None:
        """What must stay the same for a query to be cut as the documents were."""
        analyzer = self._analyzer
        if analyzer.function is not None:
            tokens = as_tokens(analyzer.function(_PROBE))
            return f"function {zlib.crc32(ascii(tokens).encode()):08x}"
        return _installed(_SEGMENTERS[analyzer.name]) if analyzer.name in _SEGMENTERS else None

    def _check_segmenter(self) -> None:
        if self._analyzer.built_with not in (None, self.segmenter()):
            raise UnsupportedError(
                f"this index was cut with {self._analyzer.built_with}, and {self.segmenter()} may"
                " cut text differently: install that version, or rebuild the index"
            )


@cache
def _installed(package: str) -> str:
    from importlib.metadata import version

    return f"{package} {version(package)}"


@lru_cache(maxsize=16)
def _engine_analyzer(analyzer: "Analyzer", on: engine.Engine) -> engine.Handle:
    def folded(words: Iterable[str]) -> list[str]:
        return list(map(chinese.fold if analyzer.name == "mixed" else str, words))

    handle = on.call(
        "analyzer",
        lucene=names.ENGINE[analyzer.name],
        user_words=folded(
            with_jieba_words(() if analyzer.name == "jieba" else analyzer.user_words)
        ),
        stopwords=None if analyzer.stopwords is None else folded(analyzer.stopwords),
        synonyms=[
            {"alias": f"={number}:{group[0]}", "members": Preparer(analyzer).documents(list(group))}
            for number, group in enumerate(analyzer.synonyms, 1)
        ],
        codes=analyzer.codes,
        ngrams=analyzer.ngrams,
    )
    return engine.Handle(on, handle)
