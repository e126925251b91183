"""The options that every kind of search takes: declared, checked, and packed for the engine.

A new option gets a line in `SearchOptions`, and its checked value a place in `CheckedOptions` and
`engine_options`. Every route but the index's own search then refuses it, until that route names it
in its call of `allow_only`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from .. import engine
from ..dsl import Template
from ..errors import InputError, UnsupportedError
from ..results.rankings import checked_count
from ..scoring import Scoring, as_scoring, checked_number
from ..storage.settings import Settings
from .boosts import Boost, check_boosts
from .filters import Node, Where, parse_where
from .typed import Syntax

# Giving one of these, or None, is the same as leaving the option out.
_DEFAULTS = {
    "where": {},
    "combine": "sum",
    "operator": "or",
    "syntax": False,
    "prefix": False,
    "fuzzy": False,
    "boost": [],
}


class SearchOptions(TypedDict, total=False):
    """See `Index.search`."""

    scoring: Scoring | str | None
    where: Where | None
    fields: Mapping[str, float] | Iterable[str] | None
    combine: Literal["sum", "best", "combined"]
    tie_breaker: float | None
    operator: Literal["or", "and"]
    minimum_should_match: int | str | None
    syntax: Syntax
    prefix: bool
    fuzzy: bool
    boost: Boost | Sequence[Boost] | None
    template: Template | None


class CheckedOptions(NamedTuple):
    """Search options that the index can answer, with the defaults filled in."""

    asked: tuple[str, ...]  # the names of those that were not left at their defaults
    scoring: Scoring
    filter: Node | None
    weights: dict[str, float]  # of the searched fields; all above zero
    combine: str
    tie_breaker: float  # what counts of the fields other than the best; 1 for a sum
    required: int | float | None  # a number of the query's distinct words, or a share of them
    syntax: Syntax
    prefix: bool
    fuzzy: bool
    boosts: list[dict[str, Any]]  # as the engine takes them
    template: Template | None

    def allow_only(self, route: str, *honoured: str) -> None:
        """Refuse every option that `route`, such as "feedback", does not say it honours."""
        if others := [name for name in self.asked if name not in honoured]:
            raise UnsupportedError(
                f"{route} cannot be used with {' or '.join(others)}; it takes {', '.join(honoured)}"
            )


def check_options(settings: Settings, **given: Any) -> CheckedOptions:
    """Refuses whatever the index cannot answer exactly as asked."""
    if unknown := given.keys() - SearchOptions.__annotations__:
        known = ", ".join(SearchOptions.__annotations__)
        raise InputError(f"unknown option {min(unknown)!r}; a search takes {known}")
    asked = {name: value for name, value in given.items() if not _is_default(name, value)}
    scoring = as_scoring(asked.get("scoring", settings.scoring))
    weights = _weights(asked.get("fields"), settings)
    for name, _ in scoring.field_b:
        settings.field_named(name)
    combine = _combine(asked, settings, scoring, weights)
    tie_breaker = checked_number("tie_breaker", asked.get("tie_breaker", 0), 1)
    return CheckedOptions(
        asked=tuple(asked),
        scoring=scoring,
        filter=parse_where(asked["where"], settings.metadata) if "where" in asked else None,
        weights=weights,
        combine=combine,
        tie_breaker=tie_breaker if combine == "best" else 1.0,
        required=_required(asked.get("operator", "or"), asked.get("minimum_should_match")),
        syntax=_syntax(asked, scoring),
        prefix=_expands("prefix", asked, settings, scoring),
        fuzzy=_expands("fuzzy", asked, settings, scoring),
        boosts=check_boosts(asked["boost"], settings.metadata) if "boost" in asked else [],
        template=asked.get("template"),
    )


def engine_options(
    options: CheckedOptions, settings: Settings, analyzers: Mapping[str, engine.Handle], cache: bool
) -> dict[str, object]:
    """The options for the engine, whose analyzers have these handles."""
    scoring = options.scoring
    field_b = dict(scoring.field_b)
    given = {
        "formula": {"kind": scoring._model.formula, "parameters": scoring.parameters},
        "fields": [
            {
                "name": name,
                "analyzer": handle.number,
                "weight": options.weights.get(name, 0),
                "b": field_b.get(name, scoring.b),
            }
            for name, handle in analyzers.items()
        ],
        "combined": options.combine == "combined" or None,
        "tie_breaker": options.tie_breaker,
        "required": options.required,
        "filter": options.filter and engine.pack(options.filter),
        "positions": settings.positions or None,
        "words": settings.words or None,
        "boosts": options.boosts or None,
        "cache": cache,
    }
    return {name: value for name, value in given.items() if value is not None}


def _is_default(name: str, value: object) -> bool:
    default = _DEFAULTS.get(name)
    return value is None or (isinstance(value, type(default)) and value == default)


def _weights(
    fields: Mapping[str, float] | Iterable[str] | None, settings: Settings
) -> dict[str, float]:
    if fields is None:
        return dict.fromkeys(settings.fields, 1.0)
    if not isinstance(fields, Mapping):
        is_one = isinstance(fields, str | bytes) or not isinstance(fields, Iterable)
        names: list[Any] = [fields] if is_one else list(fields)
        if not all(isinstance(name, str) for name in names):
            raise InputError(f"fields takes names, or a dict of weights, not {fields!r:.80}")
        fields = dict.fromkeys(names, 1.0)
    weights = {
        settings.field_named(name): checked_number(f"the weight of {name}", weight)
        for name, weight in fields.items()
    }
    if not any(weights.values()):
        raise InputError("at least one field needs a weight above zero")
    return {name: weight for name, weight in weights.items() if weight}


def _combine(
    asked: Mapping[str, Any], settings: Settings, scoring: Scoring, weights: dict[str, float]
) -> str:
    combine: str = asked.get("combine", "sum")
    if combine not in ("sum", "best", "combined"):
        raise InputError(f"combine must be 'sum', 'best' or 'combined', not {combine!r}")
    if "tie_breaker" in asked and combine != "best":
        raise InputError("tie_breaker belongs to combine='best'")
    if scoring.name == "bm25f" and combine == "best":
        raise InputError("bm25f combines the fields itself; leave out combine='best'")
    if scoring.name != "bm25f" and combine != "combined":
        return combine
    if len({settings.fields[name] for name in weights}) > 1:
        raise UnsupportedError("fields can be scored as one only if they share an analyzer")
    if scoring.is_lucene and min(weights.values()) < 1:
        raise InputError("with combine='combined', Lucene needs field weights of at least 1")
    if not scoring.is_lucene and scoring.name != "bm25f":
        raise UnsupportedError(f"{scoring.name} has no combined form; use scoring='bm25f'")
    return "combined"


def _syntax(asked: Mapping[str, Any], scoring: Scoring) -> Syntax:
    syntax = asked.get("syntax", False)
    if syntax not in (True, False, "lenient"):
        raise InputError(f"syntax must be True, False or 'lenient', not {syntax!r:.80}")
    if syntax == "lenient":
        return "lenient"
    plain = [name for name in ("minimum_should_match", "prefix", "fuzzy") if name in asked]
    if syntax and (plain or scoring._weighs_query):
        raise InputError(
            f"{[*plain, 'k3 or bm25qs'][0]} is for plain and lenient queries, not for syntax=True"
        )
    return bool(syntax)


def _expands(name: str, asked: Mapping[str, Any], settings: Settings, scoring: Scoring) -> bool:
    if asked.get(name, False) not in (True, False):
        raise InputError(f"{name} must be True or False, not {asked[name]!r:.80}")
    if asked.get(name):
        require_words(settings, name)
        if not scoring.is_lucene:
            raise UnsupportedError(f"{name} needs lucene, elasticsearch or pyserini scoring")
    return bool(asked.get(name))


def require_words(settings: Settings, purpose: str) -> None:
    """Refuse an index that does not keep its words as they were written."""
    if settings.words:
        return
    remedy = (
        "run `lucene-bm25 upgrade DIR` on its folder"
        if settings.store and settings.format == 1
        else "build it with Index.build and store=True"
    )
    raise UnsupportedError(
        f"{purpose} needs the words as they were written, which this index does not keep; {remedy}"
    )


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
