"""Pyserini's searcher on an index, set up to rank as we do."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from ..analysis import Analyzer
from ..dsl import Dsl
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
    """A `LuceneSearcher` or `LuceneImpactSearcher`; see `Index.to_pyserini`."""
    settings = commit.settings
    _check_scoring(settings.scoring, "lucene", "pyserini", "qld", "impact")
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
        if settings.scoring.name == "impact":
            if analyzer != Analyzer("whitespace"):
                raise UnsupportedError("Pyserini's impact searcher takes only pretokenized=True")
            return module.LuceneImpactSearcher(str(commit.source.path), None)
        searcher = module.LuceneSearcher(str(commit.source.path))
        _configure(searcher, analyzer, settings.scoring)
    return searcher


def pyserini_rankings(
    commit: Commit, queries: Mapping[str, Query], k: int, options: CheckedOptions
) -> dict[str, list[Hit]]:
    """What Pyserini finds, with its rounded scores. We cut the queries that it cannot."""
    options.allow_only("Pyserini's searcher", "scoring", "fields")
    _check_scoring(options.scoring, "lucene", "pyserini", "qld", "bm25qs", "impact")
    analyzer, *others = {commit.settings.fields[name] for name in options.weights}
    if others:
        raise UnsupportedError("Pyserini has one analyzer for all fields, and this index does not")
    if options.scoring.name in ("bm25qs", "impact") and options.weights != {CONTENTS: 1}:
        raise UnsupportedError(
            f"Pyserini has {options.scoring.name} only for the field {CONTENTS!r}"
        )
    asked: Mapping[str, Any] = queries
    is_impact = options.scoring.name == "impact"
    if is_impact:
        asked = {id: _as_impacts(query, analyzer) for id, query in queries.items()}
    elif not all(isinstance(query, str) for query in queries.values()) or not is_lucenes(analyzer):
        asked = {id: _as_spaced(query, analyzer) for id, query in queries.items()}
        analyzer = Analyzer("whitespace")
    # The classes behind Pyserini's searchers, whose module would import torch.
    kind = "SimpleImpactSearcher" if is_impact else "SimpleSearcher"
    with calling(_opening(commit), UnsupportedError):
        searcher = java(f"io.anserini.search.{kind}")(str(commit.source.path))
    rankings = {}
    with calling("search", UnsupportedError), progress("queries", len(asked)) as report:
        try:
            search = searcher.search if is_impact else _text_search(searcher, analyzer, options)
            for id, query in asked.items():
                found = search(query, k)
                rankings[id] = [Hit(one.docid, one.score, n) for n, one in enumerate(found, 1)]
                report(len(rankings))
        finally:
            searcher.close()
    return rankings


def _text_search(
    searcher: Any, analyzer: Analyzer, options: CheckedOptions
) -> Callable[[str, int], Any]:
    scoring = options.scoring
    _configure(searcher, analyzer, scoring)
    if scoring.name == "bm25qs":
        generator = java("io.anserini.search.query.QuerySideBm25QueryGenerator")
        return partial(searcher.search, generator(scoring.k1, scoring.b, searcher.reader))
    if options.weights == {CONTENTS: 1}:
        return partial(searcher.search)
    weights = _java_map(options.weights, "Float")
    return lambda text, k: searcher.search_fields(text, weights, k)


def _as_impacts(query: Query, analyzer: Analyzer) -> Any:
    weights = Counter(_tokens(query, analyzer))
    if any(weight % 1 for weight in weights.values()):
        raise UnsupportedError("Pyserini's impact searcher takes only whole numbers as weights")
    return _java_map({term: int(weight) for term, weight in weights.items() if weight}, "Integer")


def _java_map(numbers: Mapping[str, float], kind: str) -> Any:
    made = java("java.util.HashMap")()
    for key, number in numbers.items():
        made.put(key, java(f"java.lang.{kind}")(number))
    return made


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
    return spaced(_tokens(query, analyzer))


def _tokens(query: Query, analyzer: Analyzer) -> Iterable[str]:
    if isinstance(query, Dsl):
        raise UnsupportedError("Pyserini does not take the servers' query DSL")
    return analyzer.analyze(query, query=True) if isinstance(query, str) else query


def _opening(commit: Commit) -> str:
    return f"open {commit.source.path} (`info` says which of its versions can)"


def _configure(searcher: Any, analyzer: Analyzer, scoring: Scoring) -> None:
    if analyzer != Analyzer("english"):  # which is its own default
        searcher.set_analyzer(java_analyzer(analyzer))
    if scoring.mu is None:
        searcher.set_bm25(scoring.k1, scoring.b)
    else:
        searcher.set_qld(scoring.mu)


def _check_scoring(scoring: Scoring, *known: str) -> None:
    if scoring.name not in known or scoring.k3 is not None:
        raise UnsupportedError(
            f"here Pyserini computes the scorings {', '.join(known)}, without k3; this is {scoring}"
        )
