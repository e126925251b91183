"""Our analyzers in Anserini's terms."""

from typing import Any

from ..analysis import Analyzer, names
from .runtime import java

# Those of Anserini's languages that it gives the same Lucene class as we do.
_LANGUAGES = {"ar", "bn", "da", "de", "es", "fa", "fi", "fr", "hi", "hu", "id", "it", "nl", "no"}
_LANGUAGES |= {"pt", "ru", "sv", "tr"}
_ENGLISH_WITH_STOP_WORDS = Analyzer("english", stopwords=())


def indexer_arguments(analyzer: Analyzer) -> list[str] | None:
    """What makes Anserini's indexer cut text as the analyzer does; None if nothing does."""
    if analyzer == _ENGLISH_WITH_STOP_WORDS:
        return ["-keepStopwords"]
    name = analyzer.server_name or ""
    language = names.STOCK.get(name, "").partition(".")[0]
    if language in _LANGUAGES:
        return ["-language", language]
    return {"english": [], "whitespace": ["-pretokenized"], "cjk": ["-language", "zh"]}.get(name)


def is_lucenes(analyzer: Analyzer) -> bool:
    """Whether one of Lucene's classes does all of its work."""
    if analyzer.name == "whitespace" or analyzer.name not in names.STOCK:
        return analyzer == Analyzer("whitespace")
    return analyzer == Analyzer(analyzer.name, stopwords=analyzer.stopwords)


def java_analyzer(analyzer: Analyzer) -> Any:
    """For an analyzer that `is_lucenes`, that class from Pyserini's own Lucene."""
    if analyzer.name == "whitespace":
        return java("org.apache.lucene.analysis.core.WhitespaceAnalyzer")()
    kind = java(f"org.apache.lucene.analysis.{names.STOCK[analyzer.name]}Analyzer")
    if analyzer.stopwords is None:
        return kind()
    words = java("java.util.ArrayList")()
    for word in analyzer.stopwords:
        words.add(word)
    return kind(java("org.apache.lucene.analysis.CharArraySet")(words, True))
