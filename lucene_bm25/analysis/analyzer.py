"""An analyzer with its options, as users name it and as an index remembers it."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from .. import engine
from ..errors import InputError, UnsupportedError
from . import chinese, names
from .located import as_tokens, locate
from .word_lists import Synonyms, WordList, synonym_groups, with_jieba_words, words

Tokenizer: TypeAlias = Callable[[str], Iterable[str]]

_SEGMENTERS = {"mixed": "rjieba", "jieba": "jieba"}
_MOST_NGRAMS = 5
_PROBE = "The Running dogs' café, 3.14 e-mails: 我们在北京学习。"


class Token(NamedTuple):
    """A term, its position, and the offsets of `text[start:end]` that it comes from."""

    term: str
    position: int
    start: int
    end: int


@dataclass(frozen=True, init=False)
class Analyzer:
    """How text becomes tokens. It is stored in the index, word lists included.

    `name` is `mixed`, `english`, `standard`, `whitespace`, `cjk`, `jieba` or a language such as
    `german`; or pass a function from text to tokens. `user_words`, `stopwords` and `synonyms` are
    lists or files; a line of synonyms is like "tv, television, 电视". `stopwords` replaces the
    analyzer's own. `codes` adds codes such as GPT-4o whole and in parts. `ngrams=2` adds pairs of
    words. `mode` and `hmm` are jieba's.
    """

    name: str
    user_words: tuple[str, ...]
    stopwords: tuple[str, ...] | None
    synonyms: tuple[tuple[str, ...], ...]
    codes: bool
    ngrams: int
    mode: str
    hmm: bool
    tokenizer: Tokenizer | None = field(repr=False)
    # The segmenter that an index was built with; None for an analyzer that is not from an index.
    _built_with: str | None = field(repr=False, compare=False)

    def __init__(
        self,
        name: str | Tokenizer = "mixed",
        *,
        user_words: WordList = (),
        stopwords: WordList | None = None,
        synonyms: Synonyms = (),
        codes: bool = False,
        ngrams: int = 1,
        mode: Literal["precise", "search"] = "precise",
        hmm: bool = True,
    ) -> None:
        vars(self).update(
            name="custom" if callable(name) else name,
            user_words=words(user_words),
            stopwords=None if stopwords is None else words(stopwords),
            synonyms=synonym_groups(synonyms),
            codes=bool(codes),
            ngrams=ngrams,
            mode=mode,
            hmm=bool(hmm),
            tokenizer=name if callable(name) else None,
            _built_with=None,
        )
        self._check()

    def _check(self) -> None:
        if not isinstance(self.name, str) or self.name not in names.ENGINE:
            known = ", ".join(name for name in names.ENGINE if name != "custom")
            raise InputError(f"unknown analyzer {self.name!r}; choose from {known}")
        if self.name == "custom" and self.tokenizer is None:
            raise InputError("for a custom analyzer, pass the tokenizer function itself")
        if type(self.ngrams) is not int or not 1 <= self.ngrams <= _MOST_NGRAMS:
            raise InputError(f"ngrams must be from 1 to {_MOST_NGRAMS}, not {self.ngrams!r}")
        if self.mode not in ("precise", "search"):
            raise InputError(f"mode must be 'precise' or 'search', not {self.mode!r}")
        in_python = self.name in ("custom", "tokens")
        changes_tokens = self.stopwords or self.synonyms or self.ngrams > 1
        misplaced = {
            "mode or hmm": self.name != "jieba" and (self.mode != "precise" or not self.hmm),
            "codes": self.codes and (in_python or self.name == "jieba"),
            "user_words": self.user_words and in_python,
            "options": self.name == "tokens" and changes_tokens,
        }
        for option, is_misplaced in misplaced.items():
            if is_misplaced:
                raise InputError(f"the {self.name} analyzer takes no {option}")

    @property
    def server_name(self) -> str | None:
        """The analyzer of Elasticsearch and OpenSearch that gives the same tokens, if any."""
        return self.name if self.name in names.STOCK and self == Analyzer(self.name) else None

    def analyze(self, text: str) -> list[str]:
        """The terms of a text, as they are indexed and searched."""
        return self.analyze_many([text])[0]

    def analyze_many(self, texts: Iterable[str]) -> list[list[str]]:
        """The terms of each text, in one call to the engine."""
        handle, prepared = self._handle(), self._prepare(_strings(texts))
        terms: list[list[str]] = engine.call("terms", analyzer=handle.number, texts=prepared)
        return terms

    def tokens(self, text: str) -> list[Token]:
        """The terms of a text with their positions and offsets."""
        handle, prepared = self._handle(), self._prepare(_strings([text]))[0]
        terms, *packed = engine.call("analyze", analyzer=handle.number, text=prepared)
        positions, offsets = (memoryview(numbers).cast("i") for numbers in packed)
        return list(map(Token, terms, positions, offsets[::2], offsets[1::2]))

    # The rest is for the index.

    def _prepare(self, texts: list[str]) -> Sequence[object]:
        """Texts in the forms that Analysis.java takes."""
        if self.name == "mixed":
            return chinese.prepare(texts, self._check_segmenter)
        if self.name == "jieba":
            with self._preparing(cores=1) as prepare:
                return prepare(texts)
        if self.tokenizer is not None:
            return [locate(as_tokens(self.tokenizer(text)), text) for text in texts]
        if self.name == "tokens" and any(texts):
            raise InputError(
                "this index holds ready tokens and has no analyzer: pass a list of tokens, or"
                " build it with an analyzer for text"
            )
        return texts

    @contextmanager
    def _preparing(self, cores: int) -> Iterator[Callable[[list[str]], Sequence[object]]]:
        """`_prepare` for a long stream of texts."""
        if self.name != "jieba":
            yield self._prepare
            return
        from . import jieba_tokens

        self._check_segmenter()
        recipe = jieba_tokens.Recipe(self.user_words, self.mode == "search", self.hmm)
        with jieba_tokens.on_all_cores(recipe, cores) as prepare:
            yield prepare

    def _handle(self, on: engine.Engine = engine.CURRENT) -> engine.Handle:
        """The engine's side of this analyzer; keep the handle for as long as its number is used."""
        return _engine_analyzer(self, on)

    def _segmenter(self) -> str | None:
        """What must stay the same for a query to be cut as the documents were."""
        if self.tokenizer is not None:
            tokens = as_tokens(self.tokenizer(_PROBE))
            return f"function {zlib.crc32(ascii(tokens).encode()):08x}"
        return _installed(_SEGMENTERS[self.name]) if self.name in _SEGMENTERS else None

    def _check_segmenter(self) -> None:
        if self._built_with not in (None, self._segmenter()):
            raise UnsupportedError(
                f"this index was cut with {self._built_with}, and {self._segmenter()} may cut text"
                " differently: install that version, or rebuild the index"
            )

    def _stored(self) -> dict[str, Any]:
        """As JSON values, for `_restore`."""
        stored = {option.name: getattr(self, option.name) for option in fields(self) if option.repr}
        return stored | {"segmenter": self._built_with or self._segmenter()}

    @staticmethod
    def _restore(stored: Mapping[str, Any], tokenizer: Tokenizer | None = None) -> "Analyzer":
        options = dict(stored)
        name, built_with = options.pop("name"), options.pop("segmenter")
        if name == "custom" and tokenizer is None:
            raise InputError(
                "this index was built with a Python tokenizer: pass the same function again, as"
                " Index.open(path, tokenizer=...)"
            )
        analyzer = Analyzer(tokenizer if name == "custom" and tokenizer else name, **options)
        if name == "custom" and analyzer._segmenter() != built_with:
            raise InputError("this tokenizer cuts text differently from the index's own")
        vars(analyzer)["_built_with"] = built_with
        return analyzer

    def __hash__(self) -> int:
        return hash((self.name, len(self.user_words), len(self.synonyms)))


AnalyzerLike: TypeAlias = Analyzer | str | Tokenizer


def as_analyzer(value: AnalyzerLike) -> Analyzer:
    """An analyzer from itself, its name or a tokenizer function."""
    return value if isinstance(value, Analyzer) else Analyzer(value)


def _strings(texts: Iterable[str]) -> list[str]:
    strings = list(texts)
    if not all(isinstance(text, str) for text in strings):
        raise InputError("only text can be analyzed")
    return list(map(str, strings))


@cache
def _installed(package: str) -> str:
    from importlib.metadata import version

    return f"{package} {version(package)}"


@lru_cache(maxsize=16)
def _engine_analyzer(analyzer: Analyzer, on: engine.Engine) -> engine.Handle:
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
            {"alias": f"={number}:{group[0]}", "members": analyzer._prepare(list(group))}
            for number, group in enumerate(analyzer.synonyms, 1)
        ],
        codes=analyzer.codes,
        ngrams=analyzer.ngrams,
    )
    return engine.Handle(on, handle)
