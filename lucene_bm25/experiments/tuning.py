"""Choosing a scoring's parameters on a grid, with a cross-validated estimate of the gain."""

import math
import os
import random
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias

import msgspec

from .. import limits
from ..display import table
from ..errors import InputError
from ..progress import progress
from ..results.rankings import checked_count
from ..results.run import Run
from ..scoring import Scoring, as_scoring, checked_number
from ..search.opening import Searchable, as_searcher
from ..search.queries import Queries, queries_by_id
from ..search.searcher import Searcher
from .evaluation import Judge, Measures, Qrels, through_ties
from .heatmap import save_heat_map
from .significance import p_value

GRIDS = {
    "k1": (0.3, 0.6, 0.9, 1.2, 1.5, 1.8, 2.1, 2.4, 2.7, 3.0),
    "b": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
    "mu": (50, 100, 200, 300, 500, 750, 1000, 1500, 2000, 3000),
    "lambda_": (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
}
MOST_CELLS = 10_000

# Hits fetched past the measure's cutoff, to see where a tie at the cutoff ends.
_MARGIN = 2


Values: TypeAlias = float | Iterable[float] | None


class Fold(msgspec.Struct, frozen=True, omit_defaults=True):
    """Held-out queries, the parameters chosen without them, and their figure with those."""

    query_ids: list[str]
    k1: float
    b: float
    held_out: float
    default: float
    mu: float | None = None
    lambda_: float | None = None


class Tuning(msgspec.Struct, frozen=True, omit_defaults=True):
    """What `tune` found.

    `scoring` did best on all the queries, with the figure `best`, which flatters it. Report
    `held_out`, where each query is searched with parameters chosen on the other folds, beside
    `default`, the figure of `default_scoring`; `p` is from a paired randomization test of the two.
    `grid[i][j]` is the figure for `k1[i]` and `b[j]`; `grid[i][0]` for `mu[i]` or `lambda_[i]`.
    """

    measure: str
    scoring: Scoring
    best: float
    held_out: float
    default_scoring: Scoring
    default: float
    p: float
    folds: list[Fold]
    grid: list[list[float]]
    k1: list[float] = []
    b: list[float] = []
    mu: list[float] = []
    lambda_: list[float] = []

    def _values(self, scoring: Scoring) -> dict[str, float]:
        """Those of its parameters that were tuned."""
        return {name: value for name, value in scoring.parameters.items() if name in GRIDS}

    def plot(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Save the grid as a heat map in a PNG file. Needs the `plot` extra."""
        default = self.default_scoring
        usual = ", ".join(f"{name} {value:g}" for name, value in self._values(default).items())
        title = (
            f"{self.measure} with {default.name} scoring\n"
            f"best (boxed) {self.best:.4f}, held out {self.held_out:.4f}, "
            f"default ({usual}) {self.default:.4f}"
        )
        best = self._values(self.scoring)
        axes = {name: getattr(self, name) for name in best}
        save_heat_map(path, overwrite, title, axes, self.grid, best)

    def __str__(self) -> str:
        best, default = self._values(self.scoring), self._values(self.default_scoring)
        blank = [""] * len(best)
        rows: list[list[object]] = [
            ["default", *default.values(), f"{self.default:.4f}"],
            [f"tuned, held out ({len(self.folds)} folds)", *blank, f"{self.held_out:.4f}"],
            ["best on all queries", *best.values(), f"{self.best:.4f}"],
        ]
        queries = sum(len(fold.query_ids) for fold in self.folds)
        return (
            f"{table([self.scoring.name, *best, self.measure], rows)}\n\n"
            f"Held out against default: {self.held_out - self.default:+.4f} on {queries:,} queries,"
            f" p = {self.p:.4g} (paired randomization test)."
        )

    def __repr__(self) -> str:
        best = ", ".join(f"{name}={value:g}" for name, value in self._values(self.scoring).items())
        return (
            f"<Tuning of {self.measure}: {best};"
            f" held out {self.held_out:.4f}, default {self.default:.4f}, p={self.p:.4f}>"
        )


def tune(
    index: Searchable,
    queries: Queries,
    qrels: Qrels,
    measure: Measures = "nDCG@10",
    *,
    k1: Values = None,
    b: Values = None,
    mu: Values = None,
    lambda_: Values = None,
    folds: int = 5,
    seed: int = 0,
    scoring: Scoring | str | None = None,
    k: int = 1000,
    **options: Any,
) -> Tuning:
    """Try every `k1` with every `b` on the queries that have judgments, and cross-validate.

    `index` may be a folder. `scoring`, by default the index's, gives the formula and the parameters
    to beat; `qld` tries every `mu` instead, and `qljm` every `lambda_`. Each has ten values by
    default. Each figure is what `evaluate` gives for a run of `k` hits a query. `seed` decides the
    folds. Other options go to `search_many`.
    """
    index = as_searcher(index)
    default = index.settings.scoring if scoring is None else as_scoring(scoring)
    axes = _axes(default, {"k1": k1, "b": b, "mu": mu, "lambda_": lambda_})
    limits.check("the number of cells in the grid", math.prod(map(len, axes.values())), MOST_CELLS)
    settings: list[dict[str, Any]] = [
        dict(zip(axes, each, strict=True)) for each in product(*axes.values())
    ]
    cells = [replace(default, **setting) for setting in settings]
    trials = _Trials(index, queries, Judge(qrels, measure), checked_count("k", k), options)
    query_ids = list(trials.judge.qrels)
    parts = _folds(query_ids, checked_count("folds", folds, 2), checked_count("seed", seed, 0))
    baseline = trials.values(trials.judge.checked(trials.run(default)))
    values = {}
    with progress("settings", len(cells)) as report:
        for cell in cells:
            values[cell] = baseline if cell == default else trials.values(trials.run(cell))
            report(len(values))

    # Among equally good cells the one nearest to the default wins.
    origin = default.parameters.values()
    nearest = sorted(cells, key=lambda cell: math.dist([*cell.parameters.values()], [*origin]))

    def best_on(places: list[int]) -> Scoring:
        return max(nearest, key=lambda cell: math.fsum(map(values[cell].__getitem__, places)))

    figure = trials.measure.aggregate
    held_out, results = list(baseline), []
    for part in parts:
        chosen = best_on([place for other in parts if other is not part for place in other])
        for place in part:
            held_out[place] = values[chosen][place]
        tuned, usual = (figure(column[place] for place in part) for column in (held_out, baseline))
        ids = [query_ids[place] for place in part]
        results.append(Fold(ids, chosen.k1, chosen.b, tuned, usual, chosen.mu, chosen.lambda_))
    winner = best_on(list(range(len(query_ids))))
    grid, width = [figure(values[cell]) for cell in cells], len(axes.get("b", [0]))
    gains = [ours - theirs for ours, theirs in zip(held_out, baseline, strict=True)]
    return Tuning(
        measure=trials.measure.name,
        scoring=winner,
        best=figure(values[winner]),
        held_out=figure(held_out),
        default_scoring=default,
        default=figure(baseline),
        p=p_value(gains, "randomization", seed),
        folds=results,
        grid=[grid[start : start + width] for start in range(0, len(grid), width)],
        **axes,
    )


class _Trials:
    """Searches the judged queries no deeper than the measure reads, and evaluates them."""

    def __init__(
        self,
        index: Searcher,
        queries: Queries,
        judge: Judge,
        k: int,
        options: dict[str, Any],
    ) -> None:
        if len(judge.measures) > 1:
            names = " and ".join(each.name for each in judge.measures)
            raise InputError(f"tune maximizes one measure, not {names}")
        by_id = queries_by_id(queries)
        judge.check_queries(by_id, "queries")
        judge.qrels = {key: judge.qrels[key] for key in sorted(by_id.keys() & judge.qrels.keys())}
        self.queries = {key: by_id[key] for key in judge.qrels}
        self.index, self.judge, self.k, self.options = index, judge, k, options
        (self.measure,) = judge.measures

    def run(self, scoring: Scoring) -> Run:
        depth = self.measure.depth or self.k
        fetched = min(depth + _MARGIN, self.k)
        run = latest = self.index.search_many(
            self.queries, fetched, scoring=scoring, **self.options
        )
        while fetched < self.k:
            # trec_eval reorders ties, so one that crosses the cutoff has to be seen whole.
            cut_short = {
                query_id: self.queries[query_id]
                for query_id, scores in zip(latest, latest._reported_scores(latest), strict=True)
                if through_ties(scores, depth) == fetched
            }
            if not cut_short:
                break
            fetched = min(fetched * 8, self.k)
            latest = self.index.search_many(cut_short, fetched, scoring=scoring, **self.options)
            run._places.update(latest._places)
        return run

    def values(self, run: Run) -> list[float]:
        return self.judge.figures(run)[self.measure.name]


def _axes(scoring: Scoring, given: dict[str, Values]) -> dict[str, list[float]]:
    """The values to try, for each of the scoring's parameters that can be tuned."""
    own = [name for name in GRIDS if name in scoring.parameters]
    if not own:
        raise InputError(f"{scoring.name} has no k1 or b, nor any other parameter to tune")
    for name, values in given.items():
        if values is not None and name not in own:
            raise InputError(f"{scoring.name} has no {name}; it is tuned on {' and '.join(own)}")
    return {
        name: _axis(name, GRIDS[name] if (some := given[name]) is None else some) for name in own
    }


def _axis(name: str, given: float | Iterable[float]) -> list[float]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    # Rounding turns the 0.30000000000000004 of a computed range into the 0.3 that was meant.
    values = sorted({round(checked_number(name, value), 12) for value in several})
    if not values:
        raise InputError(f"the grid needs at least one value of {name}")
    return values


def _folds(query_ids: list[str], count: int, seed: int) -> list[list[int]]:
    if count > len(query_ids):
        raise InputError(f"{count} folds need {count} judged queries; there are {len(query_ids)}")
    places = list(range(len(query_ids)))
    random.Random(seed).shuffle(places)
    return [sorted(places[fold::count]) for fold in range(count)]
