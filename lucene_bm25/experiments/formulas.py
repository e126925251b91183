"""Effectiveness measures of one query's ranking.

Each equals its reference program's figure to the bit, so the order of the arithmetic matters.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from itertools import count
from math import log2
from operator import add
from typing import NamedTuple

LARGEST_WEB_GRADE = 4
_SMOOTHING = 0.00001  # Yilmaz and Aslam's epsilon


class Ranking(NamedTuple):
    """What the measures need of a ranking. A negative grade marks a pooled, unjudged document."""

    judged: list[tuple[int, int]]  # the rank, from 1, and the grade of each hit in the qrels
    length: int
    grades: list[int]  # all of the query's, found or not

    def found(self, rel: int, cutoff: int | None = None) -> list[int]:
        """The ranks of the relevant hits."""
        last = self.length if cutoff is None else cutoff
        return [rank for rank, grade in self.judged if grade >= rel and rank <= last]

    def relevant(self, rel: int) -> int:
        """How many documents are relevant."""
        return sum(grade >= rel for grade in self.grades)

    def with_gains(self, gains: Mapping[int, int]) -> "Ranking":
        """The ranking with some grades replaced."""
        judged = [(rank, gains.get(grade, grade)) for rank, grade in self.judged]
        return Ranking(judged, self.length, [gains.get(grade, grade) for grade in self.grades])

    def judged_only(self) -> "Ranking":
        """The ranking without its unjudged hits."""
        judged = list(enumerate((grade for _, grade in self.judged if grade >= 0), 1))
        return Ranking(judged, len(judged), self.grades)


def total(values: Iterable[float]) -> float:
    """Adds from left to right, as C does. From Python 3.12 `sum` rounds otherwise."""
    return reduce(add, values, 0.0)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def precision(ranking: Ranking, cutoff: int, rel: int = 1) -> float:
    return len(ranking.found(rel, cutoff)) / cutoff


def recall(ranking: Ranking, cutoff: int | None, rel: int = 1) -> float:
    return _share(len(ranking.found(rel, cutoff)), ranking.relevant(rel))


def success(ranking: Ranking, cutoff: int, rel: int = 1) -> float:
    return float(bool(ranking.found(rel, cutoff)))


def reciprocal_rank(ranking: Ranking, cutoff: int | None = None, rel: int = 1) -> float:
    return _share(1, min(ranking.found(rel, cutoff), default=0))


def r_precision(ranking: Ranking, rel: int = 1) -> float:
    return recall(ranking, ranking.relevant(rel), rel)


def average_precision(ranking: Ranking, cutoff: int | None = None, rel: int = 1) -> float:
    precisions = (number / rank for number, rank in enumerate(ranking.found(rel, cutoff), 1))
    return _share(total(precisions), ranking.relevant(rel))


def interpolated_precision(ranking: Ranking, recall: float, rel: int = 1) -> float:
    needed = int(round(recall, 2) * ranking.relevant(rel) + 0.9)
    found = enumerate(ranking.found(rel), 1)
    return max((number / rank for number, rank in found if number >= needed), default=0.0)


def ndcg(ranking: Ranking, cutoff: int | None = None) -> float:
    """Järvelin and Kekäläinen (2002), with the grade as the gain."""

    def dcg(hits: Iterable[tuple[int, int]]) -> float:
        counted = (hit for hit in hits if hit[1] > 0 and (cutoff is None or hit[0] <= cutoff))
        return total(gain / log2(rank + 1) for rank, gain in counted)

    return _share(dcg(ranking.judged), dcg(zip(count(1), sorted(ranking.grades, reverse=True))))


def exponential_ndcg(ranking: Ranking, cutoff: int) -> float:
    """As the TREC Web track's gdeval prints it, to five places."""
    gains = {grade: 2**grade - 1 for grade in ranking.grades if grade > 0}
    return round(ndcg(ranking.with_gains(gains), cutoff), 5)


def expected_reciprocal_rank(ranking: Ranking, cutoff: int) -> float:
    """Chapelle et al. (2009), as gdeval prints it."""
    value, still_reading = 0.0, 1.0
    for rank, grade in ranking.judged:
        if grade > 0 and rank <= cutoff:
            satisfied = (2**grade - 1) / 2**LARGEST_WEB_GRADE
            value += satisfied * still_reading / rank
            still_reading *= 1 - satisfied
    return round(value, 5)


def bpref(ranking: Ranking, rel: int = 1) -> float:
    """Buckley and Voorhees (2004)."""
    relevant = ranking.relevant(rel)
    most_wrong = min(relevant, ranking.relevant(0) - relevant)
    value, wrong = 0.0, 0
    for _, grade in ranking.judged:
        if grade >= rel:
            value += 1 - _share(min(wrong, relevant), most_wrong)
        elif grade >= 0:
            wrong += 1
    return _share(value, relevant)


def inferred_average_precision(ranking: Ranking, rel: int = 1) -> float:
    """Yilmaz and Aslam (2006)."""
    value, right, wrong = 0.0, 0, 0
    for pooled, (rank, grade) in enumerate(ranking.judged):
        if grade >= rel:
            share_right = (right + _SMOOTHING) / (right + wrong + 2 * _SMOOTHING)
            value += 1 / rank + (rank - 1) / rank * _share(pooled, rank - 1) * share_right
            right += 1
        elif grade >= 0:
            wrong += 1
    return _share(value, ranking.relevant(rel))


def judged(ranking: Ranking, cutoff: int | None = None) -> float:
    read = min(cutoff or ranking.length, ranking.length)
    return _share(sum(rank <= read for rank, _ in ranking.judged), read)


def set_precision(ranking: Ranking, rel: int = 1, relative: bool = False) -> float:
    most = min(ranking.length, ranking.relevant(rel)) if relative else ranking.length
    return _share(len(ranking.found(rel)), most)


def set_recall(ranking: Ranking, rel: int = 1) -> float:
    return recall(ranking, None, rel)


def set_f(ranking: Ranking, rel: int = 1, beta: float = 1.0) -> float:
    """As in trec_eval, `beta` is not squared."""
    p, r = set_precision(ranking, rel), set_recall(ranking, rel)
    return _share((beta + 1) * p * r, beta * p + r)


def set_average_precision(ranking: Ranking, rel: int = 1) -> float:
    return _share(len(ranking.found(rel)) ** 2, ranking.length * ranking.relevant(rel))


def query_count(ranking: Ranking) -> float:
    return 1.0


def relevant_count(ranking: Ranking, rel: int = 1) -> float:
    return float(ranking.relevant(rel))


def hit_count(ranking: Ranking, rel: int | None = None) -> float:
    return float(ranking.length if rel is None else len(ranking.found(rel)))
