"""Commands that evaluate, compare, tune and fuse."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from msgspec.structs import asdict
from typer import Argument, BadParameter, Option

from ..atomic import check_target
from ..display import harmless, table
from ..errors import InputError
from ..inputs import read_qrels, read_queries, read_run
from ..search.feedback import Feedback
from . import options as shared
from .baselines import Exclude, feedback_options, read_excluded
from .output import counted, print_json

QrelsFile = Annotated[Path, Argument(metavar="QRELS", help="Judgments, as TREC or BEIR has them.")]
RunFile = Annotated[Path, Argument(metavar="RUN", help="A run file.")]
Output = Annotated[Path, Option("-o", "--output", help="The TREC run file to write.")]
Depth = Annotated[int | None, Option("-k", help="How many hits a query; all by default.")]
Tag = Annotated[str | None, Option(help="The run file's last column.")]
RunFiles = Annotated[list[Path], Argument(metavar="RUN...", help="Two or more run files.")]
Measures = Annotated[
    list[str] | None, Option("-m", "--measure", help="Such as nDCG@10 or AP; may be repeated.")
]
PerQuery = Annotated[bool, Option("--per-query", help="Also print each query's figures.")]
RunColumns = Annotated[str | None, Option(help="For runs with no header: query_id,doc_id,score.")]
QrelsColumns = Annotated[
    str | None, Option(help="For qrels with no header: query_id,doc_id,relevance.")
]


def eval_command(
    run: RunFile,
    qrels: QrelsFile,
    measures: Measures = None,
    per_query: PerQuery = False,
    encoding: shared.Encoding = "utf-8",
    columns: RunColumns = None,
    qrels_columns: QrelsColumns = None,
    json: shared.Json = False,
) -> None:
    """Evaluate a run. A judged query with no hits counts as zero.

    \b
    lucene-bm25 eval bm25.run qrels.txt -m nDCG@10 -m R@100
    """
    from ..experiments.evaluation import Judge
    from ..experiments.measures import DEFAULT_MEASURES

    judge = Judge(_read_qrels(qrels, encoding, qrels_columns), measures or DEFAULT_MEASURES)
    figures = judge.figures(judge.checked(read_run(run, encoding=encoding, columns=columns)))
    overall = judge.aggregate(figures)
    if json:
        print_json({"all": overall, "per_query": judge.by_query(figures)} if per_query else overall)
    elif per_query:
        rows = [*judge.by_query(figures).items(), ("all", overall)]
        print(table(["Query", *overall], ([id, *map(_figure, row.values())] for id, row in rows)))
    else:
        for name, value in overall.items():
            print(f"{harmless(name)}\t{_figure(value)}")


def compare(
    runs: RunFiles,
    qrels: QrelsFile,
    measures: Measures = None,
    collections: Annotated[
        str | None, Option(help="Names to put in place of {} in each path: scifact,cacm.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="RUN", help="One of the runs; the first by default.")
    ] = None,
    test: Annotated[str, Option(help="randomization, t or wilcoxon.")] = "randomization",
    correction: Annotated[str, Option(help="holm, bonferroni or none.")] = "holm",
    seed: Annotated[int, Option(help="For the randomization test.")] = 0,
    per_query: PerQuery = False,
    markdown: Annotated[bool, Option("--markdown", help="Print a Markdown table.")] = False,
    latex: Annotated[bool, Option("--latex", help="Print a LaTeX table.")] = False,
    alpha: Annotated[float, Option(help="A table marks a p below this.")] = 0.05,
    encoding: shared.Encoding = "utf-8",
    columns: RunColumns = None,
    qrels_columns: QrelsColumns = None,
    json: shared.Json = False,
) -> None:
    """Compare runs with a baseline: figures, paired tests, and wins and losses by query.

    \b
    lucene-bm25 compare bm25.run tuned.run hybrid.run qrels.txt -m nDCG@10 --markdown
    lucene-bm25 compare {}.bm25.run {}.rm3.run {}.qrels --collections scifact,cacm --latex
    """
    from ..experiments import comparison
    from ..experiments.measures import as_measures

    if len(runs) < 2 or len(set(runs)) < len(runs):
        raise BadParameter("give two or more different runs, then the qrels")
    if markdown + latex + (json or per_query) > 1:
        raise BadParameter("--markdown and --latex go with neither --json nor --per-query")
    if collections and not all("{}" in str(path) for path in (*runs, qrels)):
        raise BadParameter("with --collections, each path needs {} for the collection's name")
    labels = _labels(runs)
    names = [name.strip() for name in collections.split(",")] if collections else ["{}"]

    def compared(collection: str) -> comparison.Comparison:
        *paths, judged = (Path(str(path).replace("{}", collection)) for path in (*runs, qrels))
        judgments = _read_qrels(judged, encoding, qrels_columns)
        read = (read_run(path, encoding=encoding, columns=columns) for path in paths)
        return comparison.compare(
            dict(zip(labels.values(), read, strict=True)),
            judgments,
            measure_names,
            baseline=baseline and labels.get(Path(baseline), baseline),
            test=test,
            correction=correction,
            seed=seed,
        )

    measure_names = [measure.name for measure in as_measures(measures or "nDCG@10")]
    results = {name: compared(name) for name in names}
    together = comparison.Comparisons(results)
    if json:
        plain = {name: _as_json(result, per_query) for name, result in results.items()}
        print_json({"collections": plain} if collections else plain["{}"])
    elif latex:
        print((together if collections else results["{}"]).latex(alpha), end="")
    elif markdown:
        print(together.markdown(alpha) if collections else results["{}"].markdown(), end="")
    else:
        for result in results.values() if per_query else ():
            rows = (
                [name, id, *(_figure(run[id][name]) for run in result.per_query.values())]
                for name in measure_names
                for id in result.per_query[result.baseline]
            )
            print(table(["Measure", "Query", *result.per_query], rows), end="\n\n")
        print(together._table(alpha).text() if collections else results["{}"])


def _labels(runs: list[Path]) -> dict[Path, str]:
    """The files' names without a collection's, or their paths if names do not tell them apart."""
    names = {path: re.sub(r"\{\}[-._]?", "", path.name) for path in runs}
    return names if len(set(names.values())) == len(runs) else {path: str(path) for path in runs}


def _as_json(result: Any, per_query: bool) -> dict[str, Any]:
    return {key: value for key, value in asdict(result).items() if per_query or key != "per_query"}


def _untuned_options(**values: Any) -> shared.Session:
    """The search options but for those that name the grid here."""
    return shared.search_options(**values)


_TUNED = ("k1", "b", "mu", "lambda_")
_SEARCH_OPTIONS = inspect.signature(shared.search_options).parameters
vars(_untuned_options)["__signature__"] = inspect.Signature(
    [option for name, option in _SEARCH_OPTIONS.items() if name not in _TUNED]
)


@shared.with_groups(
    session=_untuned_options, feedback=feedback_options, reading=shared.reading_options
)
def tune(
    directory: shared.Directory,
    queries: Annotated[Path, Argument(metavar="QUERIES", help="JSONL, TSV, CSV or TREC topics.")],
    qrels: QrelsFile,
    session: shared.Session,
    feedback: Feedback | None,
    reading: dict[str, Any],
    measure: Annotated[
        list[str] | None, Option("-m", "--measure", help="What to maximize; nDCG@10 by default.")
    ] = None,
    k1: Annotated[str | None, Option("--k1", help="Values to try: 0.6,0.9,1.2.")] = None,
    b: Annotated[str | None, Option("--b", help="Values to try: 0.4,0.75.")] = None,
    mu: Annotated[str | None, Option(help="Values to try for qld: 500,1000.")] = None,
    lambda_: Annotated[str | None, Option("--lambda", help="Values to try for qljm.")] = None,
    folds: Annotated[int, Option(help="For cross-validation.")] = 5,
    seed: Annotated[int, Option(help="Decides the folds.")] = 0,
    k: Annotated[int, Option("-k", help="The most hits a query.")] = 1000,
    drop_self: Annotated[bool, Option("--drop-self", help="No hit with its query's id.")] = False,
    exclude: Exclude = None,
    plot: Annotated[Path | None, Option(metavar="PNG", help="Save a heat map.")] = None,
    qrels_columns: QrelsColumns = None,
    overwrite: shared.Overwrite = False,
    threads: shared.Threads = None,
    json: shared.Json = False,
) -> None:
    """Try a grid of k1 and b, or of mu or lambda, and cross-validate the best against the default.

    \b
    lucene-bm25 tune my-index queries.tsv qrels.txt -m nDCG@10 --plot grid.png
    """
    from ..experiments import heatmap, tuning

    if plot:
        heatmap.check_heat_map(plot, overwrite)
    index, options = session.open(directory)
    result = tuning.tune(
        index,
        read_queries(queries, **reading),
        _read_qrels(qrels, reading["encoding"], qrels_columns),
        measure or "nDCG@10",
        k1=_numbers("--k1", k1),
        b=_numbers("--b", b),
        mu=_numbers("--mu", mu),
        lambda_=_numbers("--lambda", lambda_),
        folds=folds,
        seed=seed,
        k=k,
        drop_self=drop_self,
        exclude=exclude and read_excluded(exclude, reading["encoding"]),
        feedback=feedback,
        threads=threads,
        **options,
    )
    if json:
        print_json(result)
    else:
        print(result)
    if plot:
        result.plot(plot, overwrite=overwrite)


def fuse(
    runs: RunFiles,
    output: Output,
    method: Annotated[str, Option(help="rrf, minmax or zscore.")] = "rrf",
    rank_constant: Annotated[float, Option(help="For rrf.")] = 60,
    weights: Annotated[str | None, Option(help="One for each run: 0.7,0.3.")] = None,
    k: Depth = None,
    tag: Tag = None,
    encoding: shared.Encoding = "utf-8",
    columns: RunColumns = None,
    overwrite: shared.Overwrite = False,
    json: shared.Json = False,
) -> None:
    """Fuse runs into one, by reciprocal rank or by scaled scores.

    \b
    lucene-bm25 fuse bm25.run dense.run -o hybrid.run --method minmax --weights 0.7,0.3
    """
    from ..rag import fusion

    if len(runs) < 2:
        raise BadParameter("give two or more runs")
    check_target(output, overwrite)
    numbers = _numbers("--weights", weights)
    inputs = [read_run(path, encoding=encoding, columns=columns) for path in runs]
    fused = fusion.fuse(inputs, method, rank_constant=rank_constant, weights=numbers, k=k)
    fused.write(output, tag, overwrite=overwrite)
    _report_written(len(fused), output, json)


def max_passage(
    run: RunFile,
    output: Output,
    delimiter: Annotated[str, Option(help="Between a document's id and its passage's.")] = "#",
    k: Depth = None,
    tag: Tag = None,
    encoding: shared.Encoding = "utf-8",
    columns: RunColumns = None,
    overwrite: shared.Overwrite = False,
    json: shared.Json = False,
) -> None:
    """Turn a run of passages, such as d7#2, into one of documents, by their best passage (MaxP).

    \b
    lucene-bm25 max-passage passages.run -o documents.run -k 100
    """
    check_target(output, overwrite)
    documents = read_run(run, encoding=encoding, columns=columns).max_passage(delimiter, k)
    documents.write(output, tag, overwrite=overwrite)
    _report_written(len(documents), output, json)


def _report_written(rankings: int, output: Path, json: bool) -> None:
    if json:
        print_json({"queries": rankings, "run": str(output)})
    else:
        print(f"wrote {counted(rankings, 'ranking')} to {harmless(str(output))}")


def _read_qrels(path: Path, encoding: str, columns: str | None) -> dict[str, dict[str, int]]:
    try:
        return read_qrels(path, encoding=encoding, columns=columns)
    except InputError as error:  # --columns is for the command's other files
        raise InputError(str(error).replace("columns=", "--qrels-columns")) from None


def _figure(value: float) -> str:
    return f"{value:.4f}"


def _numbers(option: str, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        raise BadParameter(f"{option} takes numbers with commas between, not {text!r}") from None


COMMANDS: list[Callable[..., None]] = [eval_command, compare, tune, fuse, max_passage]
