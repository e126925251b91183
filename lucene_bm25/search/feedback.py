"""RM3: adds terms from a query's best documents to the query."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from .. import engine, limits
from ..analysis import Analyzer, Preparer
from ..errors import InputError, UnsupportedError
from ..results.rankings import checked_count
from ..results.run import Block
from ..scoring import checked_number
from ..storage.settings import field_text
from . import retrieval
from .commit import Commit
from .options import CheckedOptions, SearchOptions
from .queries import Query, prepare_queries

_DOCUMENTS_PER_CALL = 1_024
_MOST_DOCS = _MOST_TERMS = 10_000


@dataclass(frozen=True)
class RM3:
    """Pseudo-relevance feedback, with Pyserini's defaults.

    The best `docs` documents give `terms` terms. The query's own terms keep `original_weight` of
    the total weight.
    """

    docs: int = 10
    terms: int = 10
    original_weight: float = 0.5

    def __post_init__(self) -> None:
        vars(self).update(
            docs=checked_count("docs", self.docs),
            terms=checked_count("terms", self.terms),
            original_weight=checked_number("original_weight", self.original_weight, 1),
        )
        limits.check("the number of feedback documents", self.docs, _MOST_DOCS)
        limits.check("the number of feedback terms", self.terms, _MOST_TERMS)


def expand(
    commit: Commit, queries: list[Query], feedback: RM3, given: SearchOptions, threads: int | None
) -> list[dict[str, float]]:
    """Each query's expansion: weights by term, largest first, that add up to one."""
    if not isinstance(feedback, RM3):
        raise InputError(f"feedback must be an RM3, such as RM3(), not {feedback!r:.80}")
    options, packed = commit.options(given)
    analyzer, cores = _analyzer(commit, options), engine.thread_count(threads)
    queries = [list(query) if isinstance(query, Iterator) else query for query in queries]
    prepared = prepare_queries(queries, commit.settings, False)
    rankings = [
        ranking
        for block in retrieval.blocks(commit, prepared, packed, feedback.docs, cores)
        for ranking in _rankings(block)
    ]
    ids = list(dict.fromkeys(id for ranking in rankings for id in ranking))
    request = {
        "fields": list(options.weights),
        "terms": feedback.terms,
        "most_documents": _most_documents(commit.size),
        "english": analyzer.name == "english",
        "threads": cores,
    }
    vectors: dict[str, dict[str, int]] = {}
    for start in range(0, len(ids), _DOCUMENTS_PER_CALL):
        vectors |= _vectors(commit, ids[start : start + _DOCUMENTS_PER_CALL], analyzer, request)
    return [
        _mixed(own, _relevance_model(ranking, vectors, feedback.terms), feedback.original_weight)
        for own, ranking in zip(_own_weights(queries, analyzer), rankings, strict=True)
    ]


def _analyzer(commit: Commit, options: CheckedOptions) -> Analyzer:
    """The analyzer of the searched fields, if the options leave a plain bag of terms."""
    options.allow_only("feedback", "scoring", "where", "fields", "combine", "tie_breaker")
    if options.scoring.k3 is not None:
        raise UnsupportedError("feedback weights the query's terms, so it cannot be used with k3")
    analyzers = {commit.settings.fields[name] for name in options.weights}
    if len(analyzers) > 1:
        raise UnsupportedError("feedback needs the searched fields to share an analyzer")
    return analyzers.pop()


def _rankings(block: Block) -> list[dict[str, float]]:
    return [
        {block.ids[block.rows[hit]]: block.scores[hit] for hit in range(start, end)}
        for start, end in pairwise([0, *block.ends])
    ]


def _most_documents(size: int) -> int:
    """Anserini drops terms that a tenth of the documents hold: in a tiny corpus, all of them."""
    return max(size // 10, min(10, size // 2), 2)


def _vectors(
    commit: Commit, ids: list[str], analyzer: Analyzer, request: Mapping[str, Any]
) -> dict[str, dict[str, int]]:
    """The counts of each document's feedback terms."""
    handle = Preparer(analyzer).handle(commit.engine)
    if not commit.is_ours:
        stored = commit.call("feedback", ids=ids, analyzer=handle.number, **request)
        if any(vector is not None for vector in stored):
            return {id: vector or {} for id, vector in zip(ids, stored, strict=True)}
    commit.require_text("feedback")
    documents = commit.documents(*commit.call("get", ids=ids, load=True))
    columns = []
    for name in request["fields"]:
        is_main = name == commit.settings.field_named(None)
        ready = [document.tokens if is_main else None for document in documents]
        pairs = zip(documents, ready, strict=True)
        cut = iter(
            Preparer(analyzer).queries([field_text(one, name) for one, own in pairs if own is None])
        )
        columns.append([next(cut) if own is None else own for own in ready])
    texts = list(zip(*columns, strict=True))
    found = commit.call("feedback", texts=texts, analyzer=handle.number, **request)
    return dict(zip(ids, found, strict=True))


def _own_weights(queries: Sequence[Query], analyzer: Analyzer) -> list[Mapping[str, float]]:
    cut = iter(analyzer.analyze_many((one for one in queries if isinstance(one, str)), query=True))
    return [Counter(next(cut) if isinstance(query, str) else query) for query in queries]


def _relevance_model(
    ranking: Mapping[str, float], vectors: Mapping[str, Mapping[str, int]], size: int
) -> dict[str, float]:
    weights: dict[str, float] = {}
    for id, score in ranking.items():
        length = sum(vectors[id].values())
        for term, count in vectors[id].items():
            weights[term] = weights.get(term, 0) + count / length * score
    return dict(_largest_first(weights)[:size])


def _mixed(own: Mapping[str, float], model: Mapping[str, float], share: float) -> dict[str, float]:
    if not any(model.values()):
        share = 1
    weights: dict[str, float] = {}
    for part, part_share in ((own, share), (model, 1 - share)):
        total = math.fsum(part.values())
        for term, weight in part.items():
            if weight and part_share:
                weights[term] = weights.get(term, 0) + part_share * float(weight) / total
    return dict(_largest_first(weights))


def _largest_first(weights: Mapping[str, float]) -> list[tuple[str, float]]:
    return sorted(weights.items(), key=lambda item: (-item[1], item[0]))
