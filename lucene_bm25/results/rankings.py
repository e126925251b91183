"""One query's ranking as two columns, from any of the shapes that users hold."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral
from operator import ge, gt
from typing import Any, NamedTuple, TypeAlias

from ..documents import as_id
from ..errors import InputError
from .hits import Hit

Ranked: TypeAlias = Mapping[Any, float] | Iterable[Hit | tuple[Any, float]]


class Ranking(NamedTuple):
    """Ids and their scores, best first."""

    ids: list[str]
    scores: Sequence[float]


def as_ranking(hits: Ranked) -> Ranking:
    """Check and sort hits. Ties go by id in a mapping, and keep their order in a list."""
    ids, given = _columns(hits)
    if not set(map(type, ids)) <= {str} or not all(ids):
        ids = list(map(as_id, ids))
    if len(set(ids)) < len(ids):
        raise InputError(f"document {Counter(ids).most_common(1)[0][0]!r} is ranked twice")
    scores = _finite(ids, given)
    by_id = isinstance(hits, Mapping)
    if all(map(gt if by_id else ge, scores, islice(scores, 1, None))):
        return Ranking(ids, array("d", scores))
    # Python orders strings by code point, which is UTF-8 byte order.
    return best_first(sorted(ids) if by_id else ids, dict(zip(ids, scores, strict=True)))


def best_first(ids: list[str], scores: dict[str, float], k: int | None = None) -> Ranking:
    """The `k` ids with the highest scores; ties keep their order in `ids`."""
    best = sorted(ids, key=scores.__getitem__, reverse=True)[:k]
    return Ranking(best, array("d", list(map(scores.__getitem__, best))))


def checked_count(name: str, value: object, least: int = 1) -> int:
    """An option that counts something, as an int."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r:.80}")
    return int(value)


def _columns(hits: Ranked) -> tuple[list[Any], list[Any]]:
    if isinstance(hits, Mapping):
        return list(hits), list(hits.values())
    if isinstance(hits, str | bytes) or not isinstance(hits, Iterable):
        raise InputError(f"a ranking is a list of hits or a dict of scores by id, not {hits!r:.80}")
    pairs: list[Any] = list(hits)
    if not set(map(type, pairs)) <= {tuple} or not set(map(len, pairs)) <= {2}:
        pairs = list(map(_pair, pairs))
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _pair(hit: object) -> Sequence[Any]:
    if isinstance(hit, Hit):
        return hit.id, hit.score
    if isinstance(hit, tuple | list) and len(hit) == 2:
        return hit
    raise InputError(f"a hit is a Hit or an (id, score) pair, not {hit!r:.80}")


def _finite(ids: list[str], scores: list[Any]) -> list[float]:
    if set(map(type, scores)) <= {float} and math.isfinite(sum(scores)):
        return scores
    for id, score in zip(ids, scores, strict=True):
        try:
            finite = math.isfinite(score)
        except (TypeError, OverflowError):
            finite = False
        if not finite:
            raise InputError(f"the score of {id!r} must be a finite number, not {score!r:.80}")
    return list(map(float, scores))
