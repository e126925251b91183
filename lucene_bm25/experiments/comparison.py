"""Several runs in one table, each tested against a baseline."""

import re
from collections.abc import Iterable, Mapping

import msgspec

from ..display import harmless, table
from ..errors import InputError
from ..results.rankings import checked_count
from ..results.run import Rankings, Run
from .evaluation import Judge, Measures, Qrels
from .significance import CORRECTIONS, TESTS, corrected, p_value

# Differences are rounded here, so that 0.3 - 0.2 and 0.2 - 0.1 tie.
_PLACES = 12


class Contrast(msgspec.Struct, frozen=True):
    """How one run differs from the baseline on one measure; the counts are of queries."""

    difference: float
    p: float
    p_corrected: float
    wins: int
    ties: int
    losses: int


class Comparison(msgspec.Struct, frozen=True):
    """Figures and contrasts by run, then by measure. `per_query` is by run, query and measure."""

    baseline: str
    test: str
    correction: str
    figures: dict[str, dict[str, float]]
    contrasts: dict[str, dict[str, Contrast]]
    per_query: dict[str, dict[str, dict[str, float]]]

    def _rows(self) -> list[list[str]]:
        """The table as text cells, headings first: one row for each measure and run."""
        rows = [["Measure", "Run", "Value", "Difference", "p", "Wins", "Ties", "Losses"]]
        for measure, value in self.figures[self.baseline].items():
            rows.append([measure, self.baseline, f"{value:.4f}", "", "", "", "", ""])
            for run, contrasts in self.contrasts.items():
                each = contrasts[measure]
                p = f"{each.p_corrected:.4f}" if each.p_corrected >= 1e-4 else "< 0.0001"
                numbers = f"{self.figures[run][measure]:.4f}", f"{each.difference:+.4f}", p
                rows.append(
                    [measure, run, *numbers, *map(str, (each.wins, each.ties, each.losses))]
                )
        return rows

    def _caption(self) -> str:
        """What the p-values mean."""
        return (
            f"p: two-sided {TESTS[self.test]} against {self.baseline} on"
            f" {len(self.per_query[self.baseline]):,} queries, with"
            f" {CORRECTIONS[self.correction]} correction for the runs of each measure."
        )

    def markdown(self) -> str:
        """The table and its caption in Markdown, with the names of runs and measures escaped."""
        headings, *rows = self._rows()
        lines = [headings, ["---"] * 2 + ["---:"] * (len(headings) - 2)]
        lines += [[*map(_escaped, row[:2]), *row[2:]] for row in rows]
        text = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
        return f"{text}\n{_escaped(self._caption())}\n"

    _repr_markdown_ = markdown

    def __str__(self) -> str:
        headings, *rows = self._rows()
        return f"{table(headings, rows)}\n\n{harmless(self._caption())}"

    def __repr__(self) -> str:
        return f"Comparison(baseline={self.baseline!r}, figures={self.figures!r}, ...)"


def compare(
    runs: Mapping[str, Rankings] | Iterable[Rankings],
    qrels: Qrels,
    measures: Measures = ("nDCG@10",),
    *,
    baseline: str | None = None,
    test: str = "randomization",
    correction: str = "holm",
    seed: int = 0,
) -> Comparison:
    """Evaluate runs, and test each against the `baseline`, by default the first.

    `runs` is a dict by name, or a list (named "run 1", "run 2"). `test` is `randomization`, or
    `t` or `wilcoxon`, which need the `stats` extra. `correction` is `holm`, `bonferroni` or `none`,
    and allows for testing several runs on one measure.
    """
    named = _named(runs)
    baseline = next(iter(named)) if baseline is None else str(baseline)
    for what, value, choices in (
        ("baseline", baseline, named),
        ("test", test, TESTS),
        ("correction", correction, CORRECTIONS),
    ):
        if value not in choices:
            raise InputError(f"unknown {what} {value!r}; choose from {', '.join(choices)}")
    seed = checked_count("seed", seed, least=0)
    judge = Judge(qrels, measures)
    values = {}
    for name, run in named.items():
        try:
            values[name] = judge.figures(judge.checked(run))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
    figures = {name: judge.aggregate(each) for name, each in values.items()}
    contrasts: dict[str, dict[str, Contrast]] = {name: {} for name in named if name != baseline}
    for measure, base in values[baseline].items():
        differences = [
            [round(ours - theirs, _PLACES) for ours, theirs in zip(column, base, strict=True)]
            for column in (values[name][measure] for name in contrasts)
        ]
        raw = [p_value(each, test, seed) for each in differences]
        for name, each, p, p_corrected in zip(
            contrasts, differences, raw, corrected(raw, correction), strict=True
        ):
            wins, ties = sum(value > 0 for value in each), each.count(0)
            gain = figures[name][measure] - figures[baseline][measure]
            losses = len(each) - wins - ties
            contrasts[name][measure] = Contrast(gain, p, p_corrected, wins, ties, losses)
    per_query = {name: judge.by_query(each) for name, each in values.items()}
    return Comparison(baseline, test, correction, figures, contrasts, per_query)


def _named(runs: Mapping[str, Rankings] | Iterable[Rankings]) -> dict[str, Rankings]:
    named: dict[str, Rankings] = {}
    if isinstance(runs, Mapping) and not isinstance(runs, Run):
        named = {str(name): run for name, run in runs.items()}
    elif isinstance(runs, Iterable) and not isinstance(runs, Run | str):
        named = {f"run {number}": run for number, run in enumerate(runs, 1)}
    if len(named) < 2:
        raise InputError("compare takes two or more runs, in a list or in a dict by name")
    return named


def _escaped(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    inert = harmless(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~$]|:(?=//)|(?<=www)\.", r"\\\g<0>", inert)
