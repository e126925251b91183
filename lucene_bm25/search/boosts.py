"""Functions of a document's metadata that multiply its score, as the servers' `function_score`."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

from .. import limits
from ..errors import InputError
from ..scoring import checked_number
from ..storage import metadata
from ..storage.metadata import Schema
from . import values

Modifier: TypeAlias = Literal[
    "none", "log", "log1p", "log2p", "ln", "ln1p", "ln2p", "square", "sqrt", "reciprocal"
]
Shape: TypeAlias = Literal["gauss", "exp", "linear"]

_MILLISECONDS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000, "w": 604_800_000}
_DURATION = re.compile(rf"(-?\d{{1,17}}(?:\.\d+)?) ?({'|'.join(_MILLISECONDS)})")


@dataclass(frozen=True)
class Factor:
    """Multiplies a score by `modifier(factor * value)`, for the number under a metadata key.

    `log` is to the base 10 and `ln` to the base e; `log1p` adds 1 first, and `log2p` 2. A document
    without a number is given `missing`, or by default keeps its score. Of a list, the least counts.
    """

    key: str
    factor: float = 1.0
    modifier: Modifier = "none"
    missing: float | None = None

    def __post_init__(self) -> None:
        _check_choice("modifier", self.modifier, Modifier)
        vars(self).update(
            factor=checked_number("factor", self.factor),
            missing=None if self.missing is None else _finite("missing", self.missing),
        )


@dataclass(frozen=True)
class Decay:
    """Multiplies a score by a number that falls from 1 with a value's distance from `origin`.

    It stays 1 for a distance of up to `offset`, and is `decay` at `scale` beyond that. For dates,
    `origin` is a date or "now", and the distances are like "30d", "12h" or a `timedelta`. A
    document without a value keeps its score. Of a list, the nearest counts.
    """

    key: str
    origin: float | date | str
    scale: float | timedelta | str
    offset: float | timedelta | str = 0
    decay: float = 0.5
    shape: Shape = "gauss"

    def __post_init__(self) -> None:
        _check_choice("shape", self.shape, Shape)
        if not 0 < _finite("decay", self.decay) < 1:
            raise InputError(f"decay must be between 0 and 1, not {self.decay!r}")
        for name in ("scale", "offset"):
            if isinstance(duration := getattr(self, name), timedelta):
                vars(self)[name] = f"{duration // timedelta(milliseconds=1)}ms"
        _, scale, offset = _as_numbers(self)
        if scale <= 0 or offset < 0:
            raise InputError("scale must be above zero, and offset at least zero")


Boost: TypeAlias = Factor | Decay


def check_boosts(given: object, schema: Schema) -> list[dict[str, Any]]:
    """The `boost` option in the form that ScoreFunction.java takes."""
    boosts: Sequence[Any] = (
        given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    )
    limits.check("the number of boosts", len(boosts), limits.BOOSTS)
    return [engine_function(_as_boost(boost), schema) for boost in boosts]


def _as_boost(given: object) -> Boost:
    """From itself, or from a dict of its arguments, as JSON holds it."""
    if isinstance(given, Factor | Decay):
        return given
    if not isinstance(given, dict):
        raise InputError(f"boost takes a Factor, a Decay or a list of them, not {given!r:.80}")
    kind = Decay if "origin" in given else Factor
    try:
        return kind(**given)
    except TypeError as error:
        raise InputError(f"boost: {str(error).replace('.__init__', '')}") from None


def engine_function(boost: Boost, schema: Schema) -> dict[str, Any]:
    """One function, checked against the index's metadata. Dates are in milliseconds."""
    key = values.checked_key("boost", boost.key, schema)
    is_dates = isinstance(boost, Decay) and not isinstance(boost.origin, Real)
    column = values.ordered(key, schema, ("date",) if is_dates else values.NUMBERS)
    if schema[key] and not column["sources"]:
        raise InputError(
            f"boost: {key!r} holds only {' and '.join(sorted(schema[key]))} values, and this"
            f" {type(boost).__name__} needs {'dates' if is_dates else 'numbers'}"
        )
    if isinstance(boost, Factor):
        return vars(boost) | {"column": column}
    numbers = dict(zip(("origin", "scale", "offset"), _as_numbers(boost), strict=True))
    return vars(boost) | numbers | {"column": column, "decay": float(boost.decay)}


def _as_numbers(decay: Decay) -> tuple[float | None, float, float]:
    """An origin of None is the time of the search."""
    if isinstance(decay.origin, Real):
        origin, scale, offset = (
            _finite(name, getattr(decay, name)) for name in ("origin", "scale", "offset")
        )
        return origin, scale, offset
    moment = metadata.as_moment(decay.origin)
    if moment is None and decay.origin != "now":
        raise InputError(f"origin must be a number, an ISO date or 'now', not {decay.origin!r:.80}")
    return (
        float(metadata.microseconds(moment) // 1000) if moment else None,
        _milliseconds("scale", decay.scale),
        _milliseconds("offset", decay.offset or "0ms"),
    )


def _milliseconds(name: str, duration: object) -> float:
    match = _DURATION.fullmatch(duration.strip()) if isinstance(duration, str) else None
    if not match:
        raise InputError(
            f"for dates, {name} is a timedelta or like '30d', in {', '.join(_MILLISECONDS)}; not"
            f" {duration!r:.80}"
        )
    return float(round(float(match[1]) * _MILLISECONDS[match[2]]))


def _finite(name: str, value: object) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    number: Any = value if is_number else math.nan
    if not abs(number) < 1e150:  # whose square a float still holds
        raise InputError(f"{name} must be a finite number, not {value!r:.80}")
    return float(number)


def _check_choice(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, not {value!r:.80}")
