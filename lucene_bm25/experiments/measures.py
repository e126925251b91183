"""Measures by the names that ir_measures and trec_eval give them."""

import ast
import inspect
import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from ..errors import InputError, UnsupportedError, import_extra
from . import formulas
from .formulas import Ranking

DEFAULT_MEASURES = ("nDCG@10", "RR@10", "AP", "R@100", "R@1000")
LARGEST_GRADE = 100_000

_FORMULAS: dict[str, Callable[..., float]] = {
    "ap": formulas.average_precision,
    "bpref": formulas.bpref,
    "err": formulas.expected_reciprocal_rank,
    "infap": formulas.inferred_average_precision,
    "iprec": formulas.interpolated_precision,
    "judged": formulas.judged,
    "ndcg": formulas.ndcg,
    "numq": formulas.query_count,
    "numrel": formulas.relevant_count,
    "numrelret": partial(formulas.hit_count, rel=1),
    "numret": formulas.hit_count,
    "p": formulas.precision,
    "r": formulas.recall,
    "rprec": formulas.r_precision,
    "rr": formulas.reciprocal_rank,
    "setap": formulas.set_average_precision,
    "setf": formulas.set_f,
    "setp": formulas.set_precision,
    "setr": formulas.set_recall,
    "setrelp": partial(formulas.set_precision, relative=True),
    "success": formulas.success,
}
_ALIASES = {"map": "ap", "mrr": "rr", "precision": "p", "recall": "r"}
_ALIASES |= {"map_cut": "ap", "ndcg_cut": "ndcg", "recip_rank": "rr"}
# Rarer measures, which ir_measures computes if it is installed.
_BORROWED = re.compile(
    r"accuracy|(alpha|α)_n?dcg|(m?ap|n?err|p)_ia|bpm|compat|ins[qt]|nerr\d+|n{0,2}rbp|sdcg|strecall"
)
_NAME = re.compile(r"(\w+)(\(.*\))?(?:@([\d.]+))?")
_TREC_EVAL_CUTOFF = re.compile(r"^(ndcg_cut|map_cut|recall|P|success)[._](?=\d+$)")
_TYPES: dict[str, tuple[type, ...]] = {
    "cutoff": (int,),
    "rel": (int,),
    "recall": (int, float),
    "beta": (int, float),
    "relative": (bool,),
    "judged_only": (bool,),
    "gains": (dict,),
    "dcg": (str,),
}


class Ties(Enum):
    """How a measure's reference program orders hits with equal scores."""

    TREC_EVAL = auto()  # equal as float32: by descending id
    GDEVAL = auto()  # by descending id
    MS_MARCO = auto()  # by ascending id


class Measure(NamedTuple):
    """A measure, under the name that the user gave it."""

    name: str
    formula: Callable[[Ranking], float] | None
    depth: int | None = None  # how many hits it reads, if it has a cutoff that counts all hits
    ties: Ties = Ties.TREC_EVAL
    is_count: bool = False
    borrowed: Any = None  # ir_measures' definition, where there is no formula

    @property
    def largest_grade(self) -> int:
        """The limit on relevance grades."""
        return formulas.LARGEST_WEB_GRADE if self.ties is Ties.GDEVAL else LARGEST_GRADE

    def aggregate(self, values: Iterable[float]) -> float:
        """The figure for several queries: their mean, or their sum for counts such as NumRet."""
        figures = list(values)
        return formulas.total(figures) / (1 if self.is_count else len(figures))


def as_measures(given: object) -> list[Measure]:
    """Measures from one or several names or ir_measures objects."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    measures = [_measure(name) for name in dict.fromkeys(map(str, several))]
    if not measures:
        raise InputError("name at least one measure, such as nDCG@10")
    return measures


def _measure(name: str) -> Measure:
    try:
        kind, parameters = _parse(name)
        if _BORROWED.fullmatch(kind):
            return _borrowed(name, kind, parameters)
        return _own(name, _ALIASES.get(kind, kind), parameters)
    except InputError:
        raise
    except (ValueError, KeyError, SyntaxError, AssertionError, TypeError):
        raise InputError(
            f"unknown measure {name!r:.80}; write it as ir_measures does, such as nDCG@10, AP,"
            " RR@10, P@30, R@1000, Success@5, Judged@10 or AP(rel=2)"
        ) from None


def _parse(name: str) -> tuple[str, dict[str, Any]]:
    parts = _NAME.fullmatch(_TREC_EVAL_CUTOFF.sub(r"\1@", name.strip()))
    call = parts and ast.parse(f"f{parts[2] or '()'}", mode="eval").body
    if not parts or not isinstance(call, ast.Call) or call.args:
        raise ValueError(name)
    kind = parts[1].lower()
    parameters = {str(item.arg): ast.literal_eval(item.value) for item in call.keywords}
    if parts[3] is not None:
        parameters["recall" if kind == "iprec" else "cutoff"] = ast.literal_eval(parts[3])
    return kind, parameters


def _own(name: str, kind: str, parameters: dict[str, Any]) -> Measure:
    _check(name, parameters)
    formula, ties = _FORMULAS[kind], Ties.TREC_EVAL
    judged_only, cutoff = parameters.pop("judged_only", False), parameters.get("cutoff")
    gains = parameters.pop("gains", {}) if kind == "ndcg" else {}
    if kind == "ndcg":
        styles = {"log2": formula, "exp-log2": formulas.exponential_ndcg}
        formula = styles[parameters.pop("dcg", "log2")]
    if formula in (formulas.exponential_ndcg, formulas.expected_reciprocal_rank):
        ties = Ties.GDEVAL
    elif kind == "judged" or (kind == "rr" and cutoff and not judged_only):
        ties = Ties.MS_MARCO
    signature = inspect.signature(formula)
    takes_cutoff = signature.parameters.get("cutoff")
    if takes_cutoff and takes_cutoff.default is takes_cutoff.empty and cutoff is None:
        raise InputError(f"the measure {name} needs a cutoff, as in {name}@10")
    signature.bind(None, **parameters)

    def compute(ranking: Ranking) -> float:
        ranking = ranking.with_gains(gains) if gains else ranking
        return formula(ranking.judged_only() if judged_only else ranking, **parameters)

    return Measure(name, compute, None if judged_only else cutoff, ties, kind.startswith("num"))


def _check(name: str, parameters: dict[str, Any]) -> None:
    if any(type(value) not in _TYPES[key] for key, value in parameters.items()):
        raise TypeError(name)
    for pair in parameters.get("gains", {}).items():
        if not all(isinstance(number, int | float) for number in pair):
            raise TypeError(name)
    for key in ("cutoff", "rel"):
        if not 1 <= parameters.get(key, 1) < 2**31:
            raise InputError(f"the {key} of {name} must be from 1 to {2**31 - 1}")


def _borrowed(name: str, kind: str, parameters: dict[str, Any]) -> Measure:
    ir_measures = import_extra("ir_measures", "ir-measures")
    registry = {known.lower(): each for known, each in ir_measures.measures.registry.items()}
    definition = registry[kind](**parameters)
    definition.validate_params()
    try:
        ir_measures.evaluator([definition], {"1": {"a": 1}})
    except (ValueError, TypeError) as error:
        raise UnsupportedError(f"ir_measures cannot compute {name} here: {error}") from None
    return Measure(name, None, borrowed=definition)
