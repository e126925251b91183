"""One ranking from several: reciprocal rank fusion, and weighted sums of scaled scores."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, overload

import msgspec

from ..documents import as_id
from ..errors import InputError
from ..results.hits import Hit
from ..results.rankings import Ranked, Ranking, as_ranking, best_first, checked_count
from ..results.run import Rankings, Run, as_run
from ..scoring import checked_number

METHODS = ("rrf", "minmax", "zscore")


class Part(msgspec.Struct, frozen=True, gc=False):
    """A document's rank and score in one of the fused lists, and what that added to its score."""

    rank: int
    score: float
    contribution: float


class FusedHit(Hit, gc=False):
    """A fused hit. `parts` has an entry for each list, None where the list lacks the document."""

    parts: tuple[Part | None, ...] = ()


@overload
def fuse(
    rankings: Iterable[Rankings],
    method: str = ...,
    *,
    rank_constant: float = ...,
    weights: Iterable[float] | None = ...,
    k: int | None = ...,
) -> Run: ...
@overload
def fuse(
    rankings: Iterable[Ranked],
    method: str = ...,
    *,
    rank_constant: float = ...,
    weights: Iterable[float] | None = ...,
    k: int | None = ...,
) -> list[FusedHit]: ...
def fuse(
    rankings: Iterable[Any],
    method: str = "rrf",
    *,
    rank_constant: float = 60,
    weights: Iterable[float] | None = None,
    k: int | None = None,
) -> Run | list[FusedHit]:
    """Fuse hit lists into one list, or runs into one run, of at most `k` hits a query.

    A list holds hits or (id, score) pairs, or is a dict of scores by id; higher scores are better.
    Each list gives each of its documents its weight times:

    - `rrf`: 1 / (rank_constant + rank), with ranks from 1;
    - `minmax`: the score, scaled so that the list runs from 0 to 1;
    - `zscore`: the score's distance from the list's mean, in standard deviations.

    A list whose scores are all equal scales to 1. A list adds nothing to a document that it lacks,
    and a list of weight 0 brings in no documents. Ties go by id.
    """
    if isinstance(rankings, str | Mapping) or not isinstance(rankings, Iterable):
        raise InputError("fuse takes a list of hit lists, or a list of runs")
    if not isinstance(method, str):
        raise InputError("fuse takes all the rankings in one list: fuse([first, second])")
    inputs = list(rankings)
    fusion = _Fusion(
        method,
        checked_number("rank_constant", rank_constant),
        _checked_weights(weights, len(inputs)),
        None if k is None else checked_count("k", k, least=0),
    )
    if not any(map(_is_run, inputs)):
        return _fuse_lists(fusion, inputs)
    if not all(_is_run(each) or each == {} for each in inputs):
        raise InputError("fuse takes either runs or single hit lists, not some of each")
    return _FusedRun(fusion, list(map(as_run, inputs)))


@dataclass(frozen=True)
class _Fusion:
    method: str
    rank_constant: float
    weights: list[float]
    k: int | None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"unknown method {self.method!r}; choose from {', '.join(METHODS)}")

    def contributions(self, scores: Sequence[float], weight: float) -> list[float]:
        if self.method == "rrf":
            constant = self.rank_constant
            return [weight / (constant + rank) for rank in range(1, len(scores) + 1)]
        if not scores or scores[0] == scores[-1]:
            return [weight] * len(scores)
        lowest, spread = scores[-1], scores[0] - scores[-1]
        if spread == math.inf:
            raise InputError(f"scores from {lowest} to {scores[0]} are too far apart to scale")
        if self.method == "minmax":
            return [(score - lowest) / spread * weight for score in scores]
        # Z-scores are the same after min-max scaling, where squares cannot overflow or vanish.
        scaled = [(score - lowest) / spread for score in scores]
        mean = math.fsum(scaled) / len(scaled)
        factor = weight * math.sqrt(len(scaled)) / math.dist(scaled, [mean] * len(scaled))
        return [(value - mean) * factor for value in scaled]

    def ranking(self, rankings: list[Ranking]) -> Ranking:
        totals: dict[str, float] = {}
        for (ids, scores), weight in zip(rankings, self.weights, strict=True):
            if weight:
                given = dict(zip(ids, self.contributions(scores, weight), strict=True))
                for id in totals.keys() & given.keys():
                    given[id] += totals[id]
                totals |= given
        return best_first(sorted(totals), totals, self.k)

    def hits(self, fused: Ranking, rankings: list[Ranking]) -> list[FusedHit]:
        columns = []
        for (ids, scores), weight in zip(rankings, self.weights, strict=True):
            parts = map(Part, count(1), scores, self.contributions(scores, weight))
            columns.append(map(dict(zip(ids, parts, strict=True)).get, fused.ids))
        return [
            FusedHit(id, score, rank, parts=parts)
            for rank, id, score, parts in zip(count(1), *fused, zip(*columns, strict=True))
        ]


class _FusedRun(Run):
    """A packed run that keeps its inputs, to work out the parts of the hits that are asked for."""

    def __init__(self, fusion: _Fusion, runs: list[Run]) -> None:
        super().__init__({})
        self._fusion, self._runs = fusion, runs
        for query_id in dict.fromkeys(query_id for run in runs for query_id in run):
            self._put(query_id, fusion.ranking(self._inputs(query_id)))

    def __getitem__(self, query_id: str | int) -> list[Hit]:
        query_id = as_id(query_id)
        return [*self._fusion.hits(_ranking(self, query_id), self._inputs(query_id))]

    def _inputs(self, query_id: str) -> list[Ranking]:
        return [
            _ranking(run, query_id) if query_id in run else Ranking([], []) for run in self._runs
        ]

    def _tag(self) -> str:
        return f"fused_{self._fusion.method}"


def _ranking(run: Run, query_id: str) -> Ranking:
    return Ranking(list(run._ids(query_id)), run._scores(query_id))


def _fuse_lists(fusion: _Fusion, inputs: list[Any]) -> list[FusedHit]:
    lists = [list(each) if hasattr(each, "__next__") else each for each in inputs]
    rankings = []
    for number, hits in enumerate(lists, 1):
        try:
            rankings.append(as_ranking(hits))
        except InputError as error:
            raise InputError(f"list {number}: {error}") from None
    fused = fusion.hits(fusion.ranking(rankings), rankings)
    by_id = {hit.id: hit for hit in fused}
    for hit in (hit for hits in lists for hit in hits if isinstance(hit, Hit)):
        if kept := by_id.get(hit.id):
            kept.document = kept.document or hit.document
            kept.highlights = kept.highlights or hit.highlights
    return fused


def _is_run(value: object) -> bool:
    if isinstance(value, Run):
        return True
    first = next(iter(value.values()), None) if isinstance(value, Mapping) else None
    return isinstance(first, Iterable) and not hasattr(first, "__float__")


def _checked_weights(weights: Iterable[float] | None, lists: int) -> list[float]:
    if not lists:
        raise InputError("there is nothing to fuse")
    if weights is None:
        return [1.0] * lists
    given = weights if isinstance(weights, Iterable) else [weights]
    checked = [checked_number("a weight", weight) for weight in given]
    if len(checked) != lists:
        raise InputError(f"{lists} rankings need {lists} weights, not {len(checked)}")
    if not any(checked):
        raise InputError("at least one weight must be above 0")
    return checked
