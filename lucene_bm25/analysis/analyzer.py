"""An analyzer with its options, as users name it and as an index remembers it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from .. import engine
from ..errors import InputError
from . import names
from .preparer import Preparer
from .vocabulary import Synonyms, WordList, synonym_groups, words

Tokenizer: TypeAlias = Callable[[str], Iterable[str]]

_MOST_NGRAMS = 5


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
    function: Tokenizer | None = field(repr=False)
    # The segmenter that an index was built with; None for an analyzer that is not from an index.
    built_with: str | None = field(repr=False, compare=False)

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
            function=name if callable(name) else None,
            built_with=None,
        )
        self._check()

    def _check(self) -> None:
        if not isinstance(self.name, str) or self.name not in names.ENGINE:
            known = ", ".join(name for name in names.ENGINE if name != "custom")
            raise InputError(f"unknown analyzer {self.name!r}; choose from {known}")
        if self.name == "custom" and self.function is None:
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

    def analyze(self, text: str, *, query: bool = False) -> list[str]:
        """The terms of a text as it is indexed, or with `query` as it is searched for."""
        return self.analyze_many([text], query=query)[0]

    def analyze_many(self, texts: Iterable[str], *, query: bool = False) -> list[list[str]]:
        """The terms of each text, in one call to the engine."""
        handle, prepared = self._prepared(texts, query)
        terms: list[list[str]] = engine.call("terms", analyzer=handle.number, texts=prepared)
        return terms

    def tokens(self, text: str, *, query: bool = False) -> list[Token]:
        """The terms of a text with their positions and offsets."""
        handle, (prepared,) = self._prepared([text], query)
        terms, *packed = engine.call("analyze", analyzer=handle.number, text=prepared)
        positions, offsets = (memoryview(numbers).cast("i") for numbers in packed)
        return list(map(Token, terms, positions, offsets[::2], offsets[1::2]))

    def _prepared(
        self, texts: Iterable[str], query: bool
    ) -> tuple[engine.Handle, Sequence[object]]:
        preparer = Preparer(self)
        prepare = preparer.queries if query else preparer.documents
        return preparer.handle(), prepare(_strings(texts))

    # Until every caller uses Preparer, to_stored and from_stored.
    def _prepare(self, texts: list[str]) -> Sequence[object]:
        return Preparer(self).queries(texts)

    def _preparing(self, cores: int) -> Any:
        return Preparer(self).on_cores(cores)

    def _handle(self, on: engine.Engine = engine.CURRENT) -> engine.Handle:
        return Preparer(self).handle(on)

    def _stored(self) -> dict[str, Any]:
        from .stored import to_stored

        return to_stored(self)

    @staticmethod
    def _restore(stored: Mapping[str, Any], function: Tokenizer | None = None) -> "Analyzer":
        from .stored import from_stored

        return from_stored(stored, function)

    @property
    def tokenizer(self) -> Tokenizer | None:
        """The same as `function`."""
        return self.function

    def __hash__(self) -> int:
        return hash((self.name, len(self.user_words), len(self.synonyms)))


AnalyzerLike: TypeAlias = Analyzer | str | Tokenizer


def as_analyzer(value: AnalyzerLike) -> Analyzer:
    """An analyzer from itself, its name or a tokenizer function."""
    return value if isinstance(value, Analyzer) else Analyzer(value)


def _strings(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable):
        raise InputError(f"analyze_many takes a list of texts, not {texts!r:.80}")
    strings = list(texts)
    if not all(isinstance(text, str) for text in strings):
        raise InputError("only text can be analyzed")
    return list(map(str, strings))
