"""Measures by name, and what each of them reads of a ranking."""

import ast
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ..errors import InputError, UnsupportedError

DEFAULT_MEASURES = ("nDCG@10", "RR@10", "AP", "R@100", "R@1000")

_TOP_DOWN = {"AP", "Bpref", "ERR", "IPrec", "P", "R", "RR", "Rprec", "Success", "infAP", "nDCG"}
_NAME = re.compile(r"(\w+)(\(.*\))?(?:@([\d.]+))?")
_TREC_EVAL_NAME = re.compile(r"(ndcg_cut|map_cut|recall|P|success)[._]\d+|map|recip_rank")


class Measure(NamedTuple):
    """A measure of ir_measures, under the name that the user gave it."""

    name: str
    definition: Any

    @property
    def depth(self) -> int | None:
        """How many hits it reads, if it has a cutoff that counts all hits."""
        params = self.definition.params
        return None if params.get("judged_only") else params.get("cutoff")

    @property
    def ends_at_last_judged(self) -> bool:
        """Whether the hits below the last judged one make no difference to it."""
        return self.definition.NAME in _TOP_DOWN

    @property
    def reads_hits(self) -> bool:
        """Whether it depends on the run at all."""
        return self.definition.NAME not in ("NumQ", "NumRel")

    @property
    def largest_grade(self) -> int:
        """The limit on relevance grades: gdeval stops at 4, and trec_eval keeps a table of all."""
        by_gdeval = self.definition.NAME == "ERR" or self.definition.params.get("dcg") == "exp-log2"
        return 4 if by_gdeval else 100_000

    def aggregate(self, values: Iterable[float]) -> float:
        """The figure for several queries: their mean, or their sum for counts such as NumRet."""
        total = self.definition.aggregator()
        for value in values:
            total.add(value)
        return float(total.result())


def as_measures(given: object) -> list[Measure]:
    """Measures from one or several names or ir_measures objects."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    measures = [Measure(name, _definition(name)) for name in dict.fromkeys(map(str, several))]
    if not measures:
        raise InputError("name at least one measure, such as nDCG@10")
    return measures


def _parse(name: str, registry: Mapping[str, Any]) -> Any:
    """ir_measures' own parser warns from Python 3.12, and fails from 3.14."""
    parts = _NAME.fullmatch(name.strip())
    if not parts:
        raise ValueError(name)
    measure = {known.lower(): kind for known, kind in registry.items()}[parts[1].lower()]
    call: Any = ast.parse(f"f{parts[2] or '()'}", mode="eval").body
    if not isinstance(call, ast.Call) or call.args:
        raise ValueError(name)
    measure = measure(**{str(item.arg): ast.literal_eval(item.value) for item in call.keywords})
    return measure if parts[3] is None else measure @ ast.literal_eval(parts[3])


def _needs_cutoff(measure: Any) -> bool:
    return "cutoff" in measure.SUPPORTED_PARAMS and measure.SUPPORTED_PARAMS["cutoff"].required


def _definition(name: str) -> Any:
    import ir_measures

    try:
        if _TREC_EVAL_NAME.fullmatch(name):
            (measure,) = ir_measures.parse_trec_measure(name)
        else:
            measure = _parse(name, ir_measures.measures.registry)
        lacks_cutoff = "cutoff" not in measure.params and _needs_cutoff(measure)
        (measure @ 1 if lacks_cutoff else measure).validate_params()
    except (ValueError, KeyError, SyntaxError, AssertionError, TypeError):
        raise InputError(
            f"unknown measure {name!r:.80}; write it as ir_measures does, such as nDCG@10, AP,"
            " RR@10, P@30, R@1000, Success@5, Judged@10 or AP(rel=2)"
        ) from None
    if lacks_cutoff:
        raise InputError(f"the measure {name} needs a cutoff, as in {name}@10")
    for parameter in ("cutoff", "rel"):  # outside this range trec_eval aborts the process
        value = measure.params.get(parameter, 1)
        if isinstance(value, bool) or not 1 <= value < 2**31:
            raise InputError(f"the {parameter} of {name} must be from 1 to {2**31 - 1}")
    try:
        ir_measures.evaluator([measure], {"1": {"a": 1}})
    except (ValueError, TypeError) as error:
        raise UnsupportedError(f"ir_measures cannot compute {name} here: {error}") from None
    return measure
