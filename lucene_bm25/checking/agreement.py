"""Whether two systems ranked alike: scores as float32, tied hits as sets."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from ..results.hits import Hit
from .report import Difference, Mismatch, Report

# Given a query's id and document ids, our scores of those that we hold.
Rescore: TypeAlias = Callable[[str, list[str]], Mapping[str, float]]


def compare_runs(
    ours: Mapping[str, Sequence[Hit]],
    theirs: Mapping[str, Sequence[Hit]],
    k: int,
    rescore: Rescore,
) -> Report:
    """Compare the best `k` hits of each of our queries. The report names no causes yet.

    Where a tie is cut at `k` the two sides may keep different members of it. Theirs count as
    identical only if `rescore` confirms that we give them the same score.
    """
    differences, scores, identical = [], 0, 0
    for query_id, hits in ours.items():
        left, right = _as_float32(hits[:k]), _as_float32(theirs.get(query_id, ())[:k])
        compared = max(len(left), len(right))
        if len(left) == len(right) == k:
            _match_cut_tie(left, right, query_id, rescore)
        mismatches = [
            Mismatch(id, left.get(id), right.get(id))
            for id in left | right
            if left.get(id) != right.get(id)
        ]
        scores += compared
        identical += sum(right.get(id) == score for id, score in left.items())
        if mismatches:
            differences.append(Difference(query_id, mismatches))
    return Report(k, len(ours), len(ours) - len(differences), scores, identical, differences)


def _as_float32(hits: Sequence[Hit]) -> dict[str, float]:
    scores = array("f", [hit.score for hit in hits])
    return dict(zip([hit.id for hit in hits], scores, strict=True))


def _match_cut_tie(
    left: dict[str, float], right: dict[str, float], query_id: str, rescore: Rescore
) -> None:
    """Swap our members of the last tie for theirs, where theirs belong to it too."""
    last = min(left.values())
    only_theirs = [id for id, score in right.items() if score == last and id not in left]
    only_ours = [id for id, score in left.items() if score == last and id not in right]
    if only_theirs and only_ours:
        known = rescore(query_id, only_theirs)
        tied = [id for id, score in known.items() if array("f", [score])[0] == last]
        for dropped, kept in zip(only_ours, tied, strict=False):
            left[kept] = left.pop(dropped)
