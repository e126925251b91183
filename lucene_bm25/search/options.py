"""The options that every kind of search takes, checked against an index's settings."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypedDict

from ..errors import InputError, UnsupportedError
from ..results.rankings import checked_count
from ..scoring import Scoring, as_scoring, checked_number
from ..storage.settings import Settings
from .filters import Node, Where, parse_where


class SearchOptions(TypedDict, total=False):
    """See `Index.search`."""

    scoring: Scoring | str | None
    where: Where | None
    fields: Mapping[str, float] | Iterable[str] | None
    combine: Literal["sum", "best", "combined"]
    tie_breaker: float | None
    operator: Literal["or", "and"]
    minimum_should_match: int | str | None
    syntax: bool


class Options(NamedTuple):
    """Search options with the defaults filled in."""

    scoring: Scoring
    filter: Node | None
    weights: dict[str, float]  # of the searched fields; all above zero
    combine: str
    tie_breaker: float  # what counts of the fields other than the best; 1 for a sum
    required: int | float | None  # a number of the query's distinct words, or a share of them
    syntax: bool


def check_options(
    settings: Settings,
    *,
    scoring: Scoring | str | None = None,
    where: Where | None = None,
    fields: Mapping[str, float] | Iterable[str] | None = None,
    combine: str = "sum",
    tie_breaker: float | None = None,
    operator: str = "or",
    minimum_should_match: int | str | None = None,
    syntax: bool = False,
    **unknown: object,
) -> Options:
    """Refuses whatever the index cannot answer exactly as asked."""
    if unknown:
        known = ", ".join(SearchOptions.__annotations__)
        raise InputError(f"unknown option {min(unknown)!r}; a search takes {known}")
    scoring = settings.scoring if scoring is None else as_scoring(scoring)
    weights = _weights(fields, settings)
    for name, _ in scoring.field_b:
        settings.field_named(name)
    if combine not in ("sum", "best", "combined"):
        raise InputError(f"combine must be 'sum', 'best' or 'combined', not {combine!r}")
    if tie_breaker is not None and combine != "best":
        raise InputError("tie_breaker belongs to combine='best'")
    if scoring.name == "bm25f" and combine == "best":
        raise InputError("bm25f combines the fields itself; leave out combine='best'")
    if scoring.name == "bm25f" or combine == "combined":
        combine = "combined"
        _check_combined(settings, scoring, weights)
    if syntax and (minimum_should_match is not None or scoring.k3 is not None):
        raise InputError("minimum_should_match and k3 are for plain queries, not for syntax=True")
    return Options(
        scoring,
        None if where is None or where == {} else parse_where(where, settings.metadata),
        weights,
        combine,
        checked_number("tie_breaker", tie_breaker or 0, 1) if combine == "best" else 1.0,
        _required(operator, minimum_should_match),
        bool(syntax),
    )


def _weights(
    fields: Mapping[str, float] | Iterable[str] | None, settings: Settings
) -> dict[str, float]:
    if fields is None:
        return dict.fromkeys(settings.fields, 1.0)
    if not isinstance(fields, Mapping):
        fields = dict.fromkeys([fields] if isinstance(fields, str) else fields, 1.0)
    weights = {
        settings.field_named(name): checked_number(f"the weight of {name}", weight)
        for name, weight in fields.items()
    }
    if not any(weights.values()):
        raise InputError("at least one field needs a weight above zero")
    return {name: weight for name, weight in weights.items() if weight}


def _check_combined(settings: Settings, scoring: Scoring, weights: dict[str, float]) -> None:
    if len({settings.fields[name] for name in weights}) > 1:
        raise UnsupportedError("fields can be scored as one only if they share an analyzer")
    if scoring.is_lucene and min(weights.values()) < 1:
        raise InputError("with combine='combined', Lucene needs field weights of at least 1")
    if not scoring.is_lucene and scoring.name != "bm25f":
        raise UnsupportedError(f"{scoring.name} has no combined form; use scoring='bm25f'")


def _required(operator: str, minimum: int | str | None) -> int | float | None:
    if operator not in ("or", "and"):
        raise InputError(f"operator must be 'or' or 'and', not {operator!r}")
    if minimum is None:
        return 1.0 if operator == "and" else None
    if operator == "and":
        raise InputError("give operator='and' or minimum_should_match, not both")
    if not isinstance(minimum, str):
        return min(checked_count("minimum_should_match", minimum), 2**31)
    match = re.fullmatch(r"(\d{1,9})(%?)", minimum.strip())
    if not match or (match[2] and int(match[1]) > 100):
        raise InputError(f"minimum_should_match is a number or a share like '75%', not {minimum!r}")
    return int(match[1]) / 100 if match[2] else int(match[1])
