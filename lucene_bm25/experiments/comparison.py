"""Several runs in one table, each tested against a baseline, on one collection or several."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, overload

import msgspec

from ..display import harmless, table
from ..errors import InputError, import_extra
from ..results.rankings import checked_count
from ..results.run import Rankings, Run
from ..scoring import checked_number
from .evaluation import Judge, Measures, Qrels
from .significance import CORRECTIONS, TESTS, corrected, p_value
from .tables import Cell, Column, Table, for_markdown, markdown_rows, mean_columns

Runs: TypeAlias = Mapping[str, Rankings] | Iterable[Rankings]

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
        lines += [[*map(for_markdown, row[:2]), *row[2:]] for row in rows]
        return f"{markdown_rows(lines)}\n{for_markdown(self._caption())}\n"

    def latex(self, alpha: float = 0.05, places: int = 4) -> str:
        """A LaTeX `tabular`, with an arrow wherever the corrected p is below `alpha`."""
        return Comparisons({"": self}).latex(alpha, places)

    def to_frame(self) -> Any:
        """A pandas frame with a row for each measure and run: its `value`, and its contrast."""
        return Comparisons({"": self}).to_frame().drop(columns="collection")

    _repr_markdown_ = markdown

    def __str__(self) -> str:
        headings, *rows = self._rows()
        return f"{table(headings, rows)}\n\n{harmless(self._caption())}"

    def __repr__(self) -> str:
        return f"Comparison(baseline={self.baseline!r}, figures={self.figures!r}, ...)"


class Comparisons(msgspec.Struct, frozen=True):
    """A `Comparison` for each collection, which `comparisons[name]` gives, and their one table."""

    collections: dict[str, Comparison]

    def __getitem__(self, collection: str) -> Comparison:
        return self.collections[collection]

    def latex(self, alpha: float = 0.05, places: int = 4) -> str:
        """A LaTeX `tabular`, with an arrow wherever the corrected p is below `alpha`."""
        return self._table(alpha, places).latex()

    def markdown(self, alpha: float = 0.05, places: int = 4) -> str:
        """The table of `latex`, in Markdown."""
        return self._table(alpha, places).markdown()

    _repr_markdown_ = markdown

    def to_frame(self) -> Any:
        """A pandas frame with a row for each collection, measure and run."""
        rows = [
            {"collection": name, "measure": measure, "run": run, "value": figures[measure]}
            | (msgspec.structs.asdict(one.contrasts[run][measure]) if run in one.contrasts else {})
            for name, one in self.collections.items()
            for measure in one.figures[one.baseline]
            for run, figures in one.figures.items()
        ]
        frame = import_extra("pandas", "pandas").DataFrame(rows)
        return frame.astype(dict.fromkeys(("wins", "ties", "losses"), "Int64"))

    def _table(self, alpha: float = 0.05, places: int = 4) -> Table:
        alpha, places = checked_number("alpha", alpha, 1), checked_count("places", places)

        def cell(one: Comparison, run: str, measure: str) -> Cell:
            contrast = one.contrasts.get(run, {}).get(measure)
            if contrast is None or contrast.p_corrected >= alpha or not contrast.difference:
                return Cell(one.figures[run][measure])
            return Cell(one.figures[run][measure], 1 if contrast.difference > 0 else -1)

        columns = [
            Column(name, measure, {run: cell(one, run, measure) for run in one.figures})
            for name, one in self.collections.items()
            for measure in one.figures[one.baseline]
        ]
        runs = list(dict.fromkeys(run for column in columns for run in column.cells))
        first = next(iter(self.collections.values()))
        note = (
            f"above or below {first.baseline} with p < {alpha:g}, by a two-sided"
            f" {TESTS[first.test]} with {CORRECTIONS[first.correction]} correction for the runs of"
            " each column."
        )
        return Table(runs, columns + mean_columns(columns), min(places, _PLACES), note)

    def __str__(self) -> str:
        return self._table().text()


@overload
def compare(
    runs: Runs,
    qrels: Qrels,
    measures: Measures = ...,
    *,
    baseline: str | None = ...,
    test: str = ...,
    correction: str = ...,
    seed: int = ...,
) -> Comparison: ...
@overload
def compare(
    runs: Mapping[str, Runs],
    qrels: Mapping[str, Qrels],
    measures: Measures = ...,
    *,
    baseline: str | None = ...,
    test: str = ...,
    correction: str = ...,
    seed: int = ...,
) -> Comparisons: ...
def compare(
    runs: Any,
    qrels: Any,
    measures: Measures = ("nDCG@10",),
    *,
    baseline: str | None = None,
    test: str = "randomization",
    correction: str = "holm",
    seed: int = 0,
) -> Comparison | Comparisons:
    """Evaluate runs, and test each against the `baseline`, by default the first.

    `runs` is a dict by name, or a list (named "run 1", "run 2"). For several collections, `runs`
    and `qrels` are both dicts of those by the collection's name. `test` is `randomization`, or
    `t` or `wilcoxon`, which need the `stats` extra. `correction` is `holm`, `bonferroni` or `none`,
    and allows for testing several runs on one measure.
    """
    if not _is_by_collection(qrels):
        return _compare(runs, qrels, measures, baseline, test, correction, seed)
    if not isinstance(runs, Mapping) or isinstance(runs, Run) or not runs:
        raise InputError(
            "the qrels are by collection, so the runs must be a dict by collection too"
        )
    measures = (
        measures if isinstance(measures, str) or not isinstance(measures, Iterable) else [*measures]
    )
    found = {}
    for name, own in runs.items():
        if name not in qrels:
            known = ", ".join(map(str, qrels))
            raise InputError(f"the collection {name!r} has no qrels; they are for {known:.200}")
        try:
            found[str(name)] = one = _compare(
                own, qrels[name], measures, baseline, test, correction, seed
            )
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        baseline = one.baseline
    return Comparisons(found)


def _is_by_collection(qrels: object) -> bool:
    """Whether there is a third level of dicts, where one collection's qrels have grades."""
    for _ in range(2):
        if not isinstance(qrels, Mapping):
            return False
        qrels = next((each for each in qrels.values() if each != {}), None)
    return isinstance(qrels, Mapping)


def _compare(
    runs: Runs,
    qrels: Qrels,
    measures: Measures,
    baseline: str | None,
    test: str,
    correction: str,
    seed: int,
) -> Comparison:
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


def _named(runs: Runs) -> dict[str, Rankings]:
    named: dict[str, Rankings] = {}
    if isinstance(runs, Mapping) and not isinstance(runs, Run):
        named = {str(name): run for name, run in runs.items()}
    elif isinstance(runs, Iterable) and not isinstance(runs, Run | str):
        named = {f"run {number}": run for number, run in enumerate(runs, 1)}
    if len(named) < 2:
        raise InputError("compare takes two or more runs, in a list or in a dict by name")
    return named
