"""Effectiveness figures for a run, computed by ir_measures."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, count
from numbers import Real
from operator import neg
from typing import Any, Literal, TypeAlias, overload

from ..documents import as_id
from ..errors import InputError
from ..results.run import Rankings, Run, as_run
from ..results.trec import fit_columns
from .measures import DEFAULT_MEASURES, Measure, as_measures

Qrels: TypeAlias = Mapping[Any, Mapping[Any, int]]
Judgments: TypeAlias = dict[str, dict[str, int]]
Measures: TypeAlias = str | Iterable[Any]

# Queries go to ir_measures in batches, since it copies each hit several times.
_HITS_AT_ONCE = 200_000
_LOWEST_GRADE = -999


@overload
def evaluate(
    run: Rankings, qrels: Qrels, measures: Measures = ..., *, per_query: Literal[False] = False
) -> dict[str, float]: ...
@overload
def evaluate(
    run: Rankings, qrels: Qrels, measures: Measures = ..., *, per_query: Literal[True]
) -> dict[str, dict[str, float]]: ...
def evaluate(
    run: Rankings, qrels: Qrels, measures: Measures = DEFAULT_MEASURES, *, per_query: bool = False
) -> dict[str, float] | dict[str, dict[str, float]]:
    """Each measure's mean over the judged queries, such as `{"nDCG@10": 0.6789}`.

    `run` is a Run, or anything that Run takes; `qrels` holds grades by document id by query id. A
    judged query with no hits counts as zero, and a query without judgments is left out. With
    `per_query`, the result is each judged query's figures, by query id.
    """
    judge = Judge(qrels, measures)
    figures = judge.figures(judge.checked(run))
    return judge.by_query(figures) if per_query else judge.aggregate(figures)


class Judge:
    """Checked judgments and measures, for any number of runs."""

    def __init__(self, qrels: Qrels, measures: Measures) -> None:
        self.measures = as_measures(measures)
        self.qrels = _judgments(qrels, min(self.measures, key=lambda each: each.largest_grade))

    def checked(self, rankings: Rankings) -> Run:
        """The run, unless it shares no query ids or no document ids with the judgments."""
        run = as_run(rankings)
        self.check_queries(run, "run")
        answered = [
            query_id for query_id in self.qrels if query_id in run and run._ids(query_id, 1)
        ]
        judged = {id for grades in self.qrels.values() for id in grades}
        if answered and all(judged.isdisjoint(run._ids(query_id)) for query_id in answered):
            raise InputError(
                "the run and the qrels share no document ids: the run has"
                f" {run._ids(answered[0])[0]!r:.80} where the qrels have"
                f" {next(iter(self.qrels[answered[0]]))!r:.80}"
            )
        return run

    def check_queries(self, queries: Mapping[str, object], what: str) -> None:
        """Refuse queries of which none is judged."""
        if self.qrels.keys().isdisjoint(queries):
            example = f"{next(iter(queries))!r:.80}" if queries else "none"
            raise InputError(
                f"the {what} and the qrels share no query ids: the first is {example} in the {what}"
                f" and {next(iter(self.qrels))!r:.80} in the qrels"
            )

    def figures(self, run: Run) -> dict[str, list[float]]:
        """For each measure, its value on each judged query, in the order of `qrels`."""
        # ir_measures lets one measure's gains or judged_only leak into another of the same call.
        groups: dict[object, list[Measure]] = {}
        for measure in self.measures:
            params = measure.definition.params
            leaky = str(params.get("gains")), params.get("judged_only", False)
            key = measure.ends_at_last_judged, measure.reads_hits, leaky
            groups.setdefault(key, []).append(measure)
        figures = {measure.name: [0.0] * len(self.qrels) for measure in self.measures}
        for group in groups.values():
            self._fill(figures, run, group)
        return figures

    def aggregate(self, figures: dict[str, list[float]]) -> dict[str, float]:
        """One figure for each measure."""
        return {each.name: each.aggregate(figures[each.name]) for each in self.measures}

    def by_query(self, figures: dict[str, list[float]]) -> dict[str, dict[str, float]]:
        """The figures by query id, then by measure."""
        return {
            query_id: {name: values[place] for name, values in figures.items()}
            for place, query_id in enumerate(self.qrels)
        }

    def _fill(self, figures: dict[str, list[float]], run: Run, measures: list[Measure]) -> None:
        depth = max(each.depth or 2**31 for each in measures)
        scores = run._reported_scores(filter(run._places.__contains__, self.qrels))
        batch, held = _Batch(measures), 0
        for place, (query_id, grades) in enumerate(self.qrels.items()):
            hits: dict[str, float] = {}
            if not measures[0].reads_hits:
                hits = {"any": 0.0}
            elif query_id in run._places:
                column = next(scores)
                ids = run._ids(query_id, through_ties(column, depth))
                if measures[0].ends_at_last_judged:
                    judged = compress(count(1), map(grades.__contains__, ids))
                    ids = ids[: through_ties(column, max(judged, default=0))]
                hits = dict(zip(ids, column, strict=False))
            if hits:
                batch.add(place, hits, grades)
                held += len(hits)
            if held > _HITS_AT_ONCE:
                batch.fill(figures)
                batch, held = _Batch(measures), 0
        batch.fill(figures)


def through_ties(scores: Sequence[float], depth: int) -> int:
    """How many hits could be among the first `depth` after trec_eval has reordered float32 ties."""
    if not 0 < depth < len(scores):
        return min(depth, len(scores))
    last, following = array("f", scores[depth - 1 : depth + 1])
    return bisect_right(array("f", scores), -last, key=neg) if last == following else depth


class _Batch:
    """Queries for one call of ir_measures, under numbers, the only names that gdeval takes."""

    def __init__(self, measures: list[Measure]) -> None:
        self.measures = measures
        self.run: dict[str, dict[str, float]] = {}
        self.qrels: Judgments = {}

    def add(self, place: int, hits: dict[str, float], grades: dict[str, int]) -> None:
        if not fit_columns([*hits, *grades]):
            hits = {_plain(id): score for id, score in hits.items()}
            grades = {_plain(id): grade for id, grade in grades.items()}
        if max(grades.values()) < 0:
            # trec_eval crashes on this, so judge a document that is no hit.
            grades = {**grades, max([*hits, *grades], key=len) + "0": 0}
        self.run[str(place + 1)], self.qrels[str(place + 1)] = hits, grades

    def fill(self, figures: dict[str, list[float]]) -> None:
        import ir_measures

        if not self.run:
            return
        columns: dict[Any, list[list[float]]] = {}
        for name, definition in self.measures:  # MAP and AP are one definition
            columns.setdefault(definition, []).append(figures[name])
        for number, definition, value in ir_measures.iter_calc(columns, self.qrels, self.run):
            for column in columns[definition]:
                column[int(number) - 1] = float(value)


def _plain(id: str) -> str:
    """An id that C and Perl can read, and that sorts as the original does."""
    return id.encode(errors="surrogatepass").hex()


def _judgments(qrels: Qrels, strictest: Measure) -> Judgments:
    if isinstance(qrels, Run):  # ir_measures and ranx take them the other way round
        raise InputError("a run is given as the qrels; the run comes first, then the qrels")
    if not isinstance(qrels, Mapping) or not all(
        isinstance(row, Mapping) for row in qrels.values()
    ):
        raise InputError(
            "qrels are dicts of grades by document id, in a dict by query id;"
            " read a file with read_qrels"
        )
    judgments: Judgments = {}
    most = strictest.largest_grade
    for key, given in qrels.items():
        query_id = as_id(key)
        for document, grade in given.items():
            if not isinstance(grade, int | Real) or grade % 1 or not _LOWEST_GRADE <= grade <= most:
                raise InputError(
                    f"query {query_id!r} gives {document!r} the grade {grade!r:.80}, but"
                    f" {strictest.name} takes whole numbers from {_LOWEST_GRADE} to {most:,}"
                )
            grades = judgments.setdefault(query_id, {})
            if grades.setdefault(as_id(document), int(grade)) != grade:
                raise InputError(f"query {query_id!r} gives {document!r} two different grades")
    if not judgments:
        raise InputError("the qrels hold no judgments")
    return judgments
