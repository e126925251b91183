"""Pyserini's searcher on an index, set up to rank as we do."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..analysis import Analyzer
from ..errors import UnsupportedError
from ..progress import progress
from ..results.hits import Hit
from ..scoring import Scoring
from ..search.commit import Commit
from ..search.options import CheckedOptions
from ..search.queries import Query
from ..storage.settings import CONTENTS
from .analyzers import is_lucenes, java_analyzer
from .runtime import calling, java, load

LONGEST_TOKEN = 255  # Lucene's WhitespaceAnalyzer splits longer ones


def lucene_searcher(commit: Commit, pretokenized: bool) -> Any:
    """A `LuceneSearcher`; see `Index.to_pyserini`."""
    settings = commit.settings
    _check_scoring(settings.scoring)
    if CONTENTS not in settings.fields:
        raise UnsupportedError(
            f"Pyserini searches the field {CONTENTS!r}, and would find nothing in this index of"
            f" {', '.join(settings.fields)}; build it without fields="
        )
    analyzer = Analyzer("whitespace") if pretokenized else settings.fields[CONTENTS]
    if not is_lucenes(analyzer):
        raise UnsupportedError(
            f"Pyserini cannot cut text as this index's analyzer, {analyzer.name!r}, does. Build the"
            " index with one of Lucene's, such as 'english' or 'cjk'; or pass pretokenized=True and"
            " search for ' '.join(index.analyze(query))"
        )
    module = load("search.lucene")
    with calling(_opening(commit), UnsupportedError):
        searcher = module.LuceneSearcher(str(commit.source.path))
        _configure(searcher, analyzer, settings.scoring)
    return searcher


def pyserini_rankings(
    commit: Commit, queries: Mapping[str, Query], k: int, options: CheckedOptions
) -> dict[str, list[Hit]]:
    """What Pyserini finds, with its rounded scores. We cut the queries that it cannot."""
    options.allow_only("Pyserini's searcher", "scoring", "fields")
    _check_scoring(options.scoring)
    analyzer, *others = {commit.settings.fields[name] for name in options.weights}
    if others:
        raise UnsupportedError("Pyserini has one analyzer for all fields, and this index does not")
    texts = {id: query for id, query in queries.items() if isinstance(query, str)}
    if len(texts) < len(queries) or not is_lucenes(analyzer):
        texts = {id: _as_spaced(query, analyzer) for id, query in queries.items()}
        analyzer = Analyzer("whitespace")
    # The class behind LuceneSearcher, whose module would import torch.
    with calling(_opening(commit), UnsupportedError):
        searcher = java("io.anserini.search.SimpleSearcher")(str(commit.source.path))
    rankings = {}
    with calling("search", UnsupportedError), progress("queries", len(texts)) as report:
        try:
            _configure(searcher, analyzer, options.scoring)
            weights = java("java.util.HashMap")()
            for name, weight in options.weights.items():
                weights.put(name, java("java.lang.Float")(weight))
            for id, text in texts.items():
                is_plain = options.weights == {CONTENTS: 1}
                found = (
                    searcher.search(text, k)
                    if is_plain
                    else searcher.search_fields(text, weights, k)
                )
                rankings[id] = [Hit(one.docid, one.score, n) for n, one in enumerate(found, 1)]
                report(len(rankings))
        finally:
            searcher.close()
    return rankings


def spaced(tokens: Iterable[str]) -> str:
    """Text that Lucene's WhitespaceAnalyzer cuts into exactly these tokens."""
    tokens = list(tokens)
    text = " ".join(tokens)
    if text.split() != tokens or max(map(len, tokens), default=0) > LONGEST_TOKEN:
        odd = next(one for one in tokens if one.split() != [one] or len(one) > LONGEST_TOKEN)
        raise UnsupportedError(
            f"Pyserini cannot be given the token {odd!r:.80}: it takes tokens of 1 to"
            f" {LONGEST_TOKEN} characters, with spaces between them"
        )
    return text


def _as_spaced(query: Query, analyzer: Analyzer) -> str:
    if isinstance(query, Mapping):
        raise UnsupportedError("Pyserini's searcher takes text or tokens, not weights")
    return spaced(analyzer.analyze(query, query=True) if isinstance(query, str) else query)


def _opening(commit: Commit) -> str:
    return f"open {commit.source.path} (`info` says which of its versions can)"


def _configure(searcher: Any, analyzer: Analyzer, scoring: Scoring) -> None:
    if analyzer != Analyzer("english"):  # which is its own default
        searcher.set_analyzer(java_analyzer(analyzer))
    searcher.set_bm25(scoring.k1, scoring.b)


def _check_scoring(scoring: Scoring) -> None:
    if scoring.name not in ("lucene", "pyserini") or scoring.k3 is not None:
        raise UnsupportedError(
            "Pyserini computes the scorings 'lucene' and 'pyserini', with any k1 and b but without"
            f" k3; this is {scoring.name!r}"
        )
