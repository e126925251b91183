"""The scoring formulas by name, with their parameters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real

from .errors import InputError

# k1, b, delta
_DEFAULTS = {
    "lucene": (1.2, 0.75, None),
    "elasticsearch": (1.2, 0.75, None),
    "pyserini": (0.9, 0.4, None),
    "textbook": (1.5, 0.75, None),
    "robertson": (1.2, 0.75, None),
    "atire": (0.9, 0.4, None),
    "bm25l": (1.2, 0.75, 0.5),
    "bm25+": (1.2, 0.75, 1.0),
    "bm25f": (1.2, 0.75, None),
    "tfidf": (0.0, 0.0, None),
}
# Keeps products of parameters, weights and IDF finite in float32.
_LARGEST = 1e9


@dataclass(frozen=True, init=False)
class Scoring:
    """A formula and its parameters; those left out take the formula's defaults.

    `delta` is for `bm25l` and `bm25+`. `k3` saturates repeated query terms, which otherwise count
    in full. `field_b` gives `bm25f` a b for each field, in place of `b`.
    """

    name: str
    k1: float
    b: float
    delta: float | None
    k3: float | None
    field_b: tuple[tuple[str, float], ...]

    def __init__(
        self,
        name: str = "lucene",
        k1: float | None = None,
        b: float | None = None,
        *,
        delta: float | None = None,
        k3: float | None = None,
        field_b: Mapping[str, float] | tuple[tuple[str, float], ...] = (),
    ) -> None:
        if not isinstance(name, str) or name not in _DEFAULTS:
            raise InputError(f"unknown scoring {name!r}; choose from {', '.join(_DEFAULTS)}")
        default_k1, default_b, default_delta = _DEFAULTS[name]
        if delta is not None and default_delta is None:
            raise InputError(f"delta belongs to bm25l and bm25+, not to {name}")
        if field_b and name != "bm25f":
            raise InputError(f"field_b belongs to bm25f, not to {name}")
        if name == "tfidf" and (k1 or b):
            raise InputError("tfidf has no k1 or b")
        vars(self).update(
            name=name,
            k1=default_k1 if k1 is None else checked_number("k1", k1),
            b=default_b if b is None else checked_number("b", b, 1),
            delta=default_delta if delta is None else checked_number("delta", delta),
            k3=None if k3 is None else checked_number("k3", k3),
            field_b=tuple(
                (field, checked_number(f"b of {field}", value, 1))
                for field, value in dict(field_b).items()
            ),
        )

    @property
    def is_lucene(self) -> bool:
        """Whether Lucene's own BM25Similarity computes it, on one-byte lengths."""
        return self.name in ("lucene", "elasticsearch", "pyserini")


def as_scoring(value: Scoring | str) -> Scoring:
    """A scoring from itself or its name."""
    return value if isinstance(value, Scoring) else Scoring(value)


def checked_number(name: str, value: object, most: float = _LARGEST) -> float:
    """A parameter or weight as a float from zero to `most`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not 0 <= number <= most:
        raise InputError(f"{name} must be a number from 0 to {most:g}, not {value!r}")
    return number
