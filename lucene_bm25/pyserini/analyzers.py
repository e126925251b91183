"""Pyserini's analyzer settings in our terms, and our analyzers in Anserini's."""

from functools import cache
from typing import Any

from ..analysis import Analyzer, names
from ..analysis.vocabulary import WordList, words
from ..errors import InputError, UnsupportedError
from .runtime import java

# Those of Anserini's languages that it gives the same Lucene class as we do.
_LANGUAGES = {"zh": "cjk"} | {
    code: names.BY_LANGUAGE_CODE[code]
    for code in "ar bn da de es fa fi fr hi hu id it nl no pt ru sv tr".split()  # noqa: SIM905
}
_SPLIT_AT_SPACES = ("ha", "so", "sw", "yo")
_LACKING = ("ja", "ko", "pl", "te", "th", "uk")
_STEM_FILTERS = {"porter": ["porter_stem"], "krovetz": ["kstem"], "none": []}


def analyzer(
    language: str = "en",
    *,
    stemmer: str = "porter",
    stopwords: WordList | None = None,
    keep_stopwords: bool = False,
) -> Analyzer:
    """The analyzer that cuts text as Pyserini does with these options. It needs no Pyserini.

    For English, `stemmer` is `porter`, `krovetz` or `none`, and `stopwords` a list or a file.
    """
    if stemmer not in _STEM_FILTERS:
        raise InputError(f"unknown stemmer {stemmer!r}; choose from {', '.join(_STEM_FILTERS)}")
    if keep_stopwords and stopwords is not None:
        raise InputError("give stopwords or keep_stopwords, not both")
    if language == "en":
        return _english(stemmer, () if keep_stopwords else stopwords)
    if stemmer != "porter" or keep_stopwords or stopwords is not None:
        raise InputError("in Pyserini, the stemmer and the stop words can be set only for English")
    if language in _LACKING:
        raise UnsupportedError(
            f"the analyzer that Pyserini has for {language!r} is not bundled; index and search the"
            " tokens that pyserini.analysis.Analyzer gives"
        )
    if language not in (*_LANGUAGES, *_SPLIT_AT_SPACES):
        known = ", ".join(sorted(["en", *_LANGUAGES, *_SPLIT_AT_SPACES]))
        raise InputError(f"unknown language {language!r}; choose from {known}")
    return Analyzer(_LANGUAGES.get(language, "whitespace"))


def _english(stemmer: str, stopwords: WordList | None) -> Analyzer:
    if stemmer == "porter":
        return Analyzer("english", stopwords=stopwords)
    listed = "_english_" if stopwords is None else list(words(stopwords))
    stop: list[Any] = [{"type": "stop", "stopwords": listed}] if listed else []
    possessive = {"type": "stemmer", "language": "possessive_english"}
    return Analyzer(filters=[possessive, "lowercase", *stop, *_STEM_FILTERS[stemmer]])


@cache
def _english_settings() -> dict[Analyzer, tuple[str, bool]]:
    """The stemmer of each of Anserini's English analyzers, and whether it keeps stop words."""
    settings = [(stemmer, keep) for stemmer in _STEM_FILTERS for keep in (False, True)]
    return {analyzer(stemmer=each[0], keep_stopwords=each[1]): each for each in settings}


def indexer_arguments(ours: Analyzer) -> list[str] | None:
    """What makes Anserini's indexer cut text as the analyzer does; None if nothing does."""
    if ours in _english_settings():
        stemmer, keeps_stopwords = _english_settings()[ours]
        return ["-stemmer", stemmer] + ["-keepStopwords"] * keeps_stopwords
    if ours.server_name == "whitespace":
        return ["-pretokenized"]
    codes = [code for code, name in _LANGUAGES.items() if name == ours.server_name]
    return ["-language", *codes] if codes else None


def is_lucenes(ours: Analyzer) -> bool:
    """Whether one class in Pyserini's jar does all of its work."""
    if ours.name == "whitespace" or ours.name not in names.STOCK:
        return ours == Analyzer("whitespace") or ours in _english_settings()
    return ours == Analyzer(ours.name, stopwords=ours.stopwords)


def java_analyzer(ours: Analyzer) -> Any:
    """For an analyzer that `is_lucenes`, that class."""
    if ours in _english_settings():
        english = java("io.anserini.analysis.DefaultEnglishAnalyzer")
        return english.fromArguments(*_english_settings()[ours], None)
    if ours.name == "whitespace":
        return java("org.apache.lucene.analysis.core.WhitespaceAnalyzer")()
    kind = java(f"org.apache.lucene.analysis.{names.STOCK[ours.name]}Analyzer")
    if ours.stopwords is None:
        return kind()
    listed = java("java.util.ArrayList")()
    for word in ours.stopwords:
        listed.add(word)
    return kind(java("org.apache.lucene.analysis.CharArraySet")(listed, True))
