"""The scoring models by name, with their parameters. Formula.java computes them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from .errors import InputError


class Model(NamedTuple):
    """What Python knows of a scoring model."""

    formula: str  # its name in Formula.java
    defaults: dict[str, float]  # of the parameters that it has
    analyzer: str | dict[str, object] = "mixed"  # for an index that is built with it and names none
    is_pyserinis: bool = False  # its runs are written and evaluated with Pyserini's rounding


# What bm25s.tokenize does by default. The pattern is Python's \w\w+.
_BM25S_TOKENS: dict[str, object] = {
    "tokenizer": {"type": "pattern", "pattern": r"[\p{L}\p{N}_]{2,}", "group": 0},
    "filter": ["lowercase", "stop"],
}

MODELS = {
    "lucene": Model("LUCENE", {"k1": 1.2, "b": 0.75}),
    "elasticsearch": Model("ELASTICSEARCH", {"k1": 1.2, "b": 0.75}),
    "pyserini": Model("LUCENE", {"k1": 0.9, "b": 0.4}, "english", True),
    "textbook": Model("TEXTBOOK", {"k1": 1.5, "b": 0.75}),
    "bm25s": Model("BM25S", {"k1": 1.5, "b": 0.75}, _BM25S_TOKENS),
    "robertson": Model("ROBERTSON", {"k1": 1.2, "b": 0.75}),
    "atire": Model("ATIRE", {"k1": 0.9, "b": 0.4}),
    "bm25l": Model("BM25L", {"k1": 1.2, "b": 0.75, "delta": 0.5}),
    "bm25+": Model("BM25PLUS", {"k1": 1.2, "b": 0.75, "delta": 1.0}),
    "bm25f": Model("BM25F", {"k1": 1.2, "b": 0.75}),
    "tfidf": Model("TFIDF", {}),
    "bm25qs": Model("BM25QS", {"k1": 0.9, "b": 0.4}, "english", True),
    "qld": Model("QLD", {"mu": 1000.0}, "english", True),
    "qljm": Model("QLJM", {"lambda_": 0.1}, "english", True),
    "impact": Model("IMPACT", {}, "whitespace", True),
}
# Keeps products of parameters, weights and IDF finite in float32.
_LARGEST = 1e9
# Without smoothing, query likelihood divides by zero.
_LEAST_SMOOTHING = 1e-9


@dataclass(frozen=True, init=False)
class Scoring:
    """A formula and its parameters; those left out take the formula's defaults.

    `delta` is for `bm25l` and `bm25+`, `mu` for `qld`, and `lambda_` for `qljm`. `k3` saturates
    repeated query terms, which otherwise count in full. `field_b` gives `bm25f` a b for each
    field, in place of `b`.
    """

    name: str
    k1: float
    b: float
    delta: float | None
    k3: float | None
    field_b: tuple[tuple[str, float], ...]
    mu: float | None = None
    lambda_: float | None = None

    def __init__(
        self,
        name: str = "lucene",
        k1: float | None = None,
        b: float | None = None,
        *,
        delta: float | None = None,
        k3: float | None = None,
        field_b: Mapping[str, float] | tuple[tuple[str, float], ...] = (),
        mu: float | None = None,
        lambda_: float | None = None,
    ) -> None:
        if not isinstance(name, str) or name not in MODELS:
            raise InputError(f"unknown scoring {name!r}; choose from {', '.join(MODELS)}")
        defaults = MODELS[name].defaults
        if "k1" not in defaults and (k1 or b):
            raise InputError(f"{name} has no k1 or b")
        if field_b and not isinstance(field_b, Mapping) and not _are_pairs(field_b):
            raise InputError(f"field_b is a dict of numbers by field, not {field_b!r:.80}")
        if field_b and name != "bm25f":
            raise InputError(f"field_b belongs to bm25f, not to {name}")
        if k3 is not None and name == "bm25qs":
            raise InputError("bm25qs saturates repeated query terms itself, and takes no k3")
        vars(self).update(
            name=name,
            k1=defaults.get("k1", 0.0) if k1 is None else checked_number("k1", k1),
            b=defaults.get("b", 0.0) if b is None else checked_number("b", b, 1),
            delta=_parameter(name, "delta", delta),
            k3=None if k3 is None else checked_number("k3", k3),
            field_b=tuple(
                (field, checked_number(f"b of {field}", value, 1))
                for field, value in dict(field_b or ()).items()
            ),
            mu=_parameter(name, "mu", mu, least=_LEAST_SMOOTHING),
            lambda_=_parameter(name, "lambda_", lambda_, 1, _LEAST_SMOOTHING),
        )

    @property
    def is_lucene(self) -> bool:
        """Whether it is Lucene's own BM25Similarity and no more, on one-byte lengths."""
        return self._model.formula in ("LUCENE", "ELASTICSEARCH")

    @property
    def parameters(self) -> dict[str, float]:
        """The numbers that this formula has, by name, with `k3` if it is set."""
        names = [*self._model.defaults, *(() if self.k3 is None else ("k3",))]
        return {name: getattr(self, name) for name in names}

    @property
    def _model(self) -> Model:
        return MODELS[self.name]

    @property
    def _weighs_query(self) -> bool:
        """Whether a term's weight depends on the whole query, which must then be a bag of words."""
        return self.k3 is not None or self.name == "bm25qs"

    def __str__(self) -> str:
        numbers = (f"{name.rstrip('_')} {value:g}" for name, value in self.parameters.items())
        return ", ".join([self.name, *numbers])


def _parameter(
    model: str, name: str, value: float | None, most: float = _LARGEST, least: float = 0
) -> float | None:
    """A parameter that only some models have."""
    default = MODELS[model].defaults.get(name)
    if value is None:
        return default
    if default is None:
        owners = " and ".join(other for other in MODELS if name in MODELS[other].defaults)
        raise InputError(f"{name} belongs to {owners}, not to {model}")
    return checked_number(name, value, most, least)


def _are_pairs(values: object) -> bool:
    return isinstance(values, list | tuple) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in values
    )


def as_scoring(value: Scoring | str) -> Scoring:
    """A scoring from itself or its name."""
    return value if isinstance(value, Scoring) else Scoring(value)


def checked_number(name: str, value: object, most: float = _LARGEST, least: float = 0) -> float:
    """A parameter or weight as a float from `least` to `most`."""
    # Real comes last because it is slow to test, and a query may have hundreds of weights.
    is_number = isinstance(value, (float, int, Real)) and not isinstance(value, bool)
    number: Any = value if is_number else math.nan
    if not least <= number <= most:
        raise InputError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}")
    return float(number)
