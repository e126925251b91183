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
    tolerance: float = 0.0,
) -> Report:
    """Compare the best `k` hits of each of our queries. The report names no causes yet.

    Where a tie is cut at `k` the two sides may keep different members of it. Theirs count as
    identical only if `rescore` confirms that we give them the same score.
    """
    report = Report(k, len(ours), 0, 0, 0, [], tolerance=tolerance)
    overlaps = []
    for query_id, hits in ours.items():
        left, right = _as_float32(hits[:k]), _as_float32(theirs.get(query_id, ())[:k])
        is_cut = len(left) == len(right) == k
        if is_cut:
            _match_cut_tie(left, right, query_id, rescore)
        compared, shared = max(len(left), len(right)), left.keys() & right.keys()
        gaps = [_gap(left[id], right[id]) for id in shared]
        report.identical_queries += left == right
        report.empty_queries += not compared
        report.scores += compared
        report.identical_scores += gaps.count(0)
        report.largest_difference = max([report.largest_difference, *gaps])
        overlaps += [len(shared) / compared] if compared else []
        if mismatches := _mismatches(left, right, tolerance, is_cut):
            report.differences.append(Difference(query_id, mismatches))
    report.overlap = sum(overlaps) / len(overlaps) if overlaps else 0.0
    return report


def _gap(ours: float, theirs: float) -> float:
    return abs(ours - theirs) / max(abs(ours), abs(theirs)) if ours != theirs else 0.0


def _mismatches(
    left: dict[str, float], right: dict[str, float], tolerance: float, is_cut: bool
) -> list[Mismatch]:
    """Within a tolerance, a hit may be missing on one side if it is that close to the last."""

    def is_close(id: str) -> bool:
        if id in left and id in right:
            return _gap(left[id], right[id]) <= tolerance
        own, last = (left[id], last_right) if id in left else (right[id], last_left)
        return is_cut and tolerance > 0 and _gap(own, last) <= tolerance

    last_left, last_right = (min(side.values(), default=0.0) for side in (left, right))
    return [Mismatch(id, left.get(id), right.get(id)) for id in left | right if not is_close(id)]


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
