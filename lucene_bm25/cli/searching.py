"""Commands that search."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..atomic import check_target
from ..display import harmless
from ..inputs import read_queries
from ..results.hits import Highlight, Hit
from ..search.feedback import Feedback
from ..search.queries import Query
from . import options as shared
from .baselines import Exclude, Load, feedback_options, read_excluded, write_loaded
from .output import coloured, counted, print_json

QueryText = Annotated[str, Argument(metavar="QUERY")]
Tokens = Annotated[bool, Option("--tokens", help="Queries are ready tokens, with spaces between.")]
BestPassage = Annotated[bool, Option("--best-passage", help="One hit for each split document.")]


@shared.with_groups(session=shared.search_options, feedback=feedback_options)
def search(
    directory: shared.Directory,
    query: QueryText,
    session: shared.Session,
    feedback: Feedback | None,
    k: Annotated[int, Option("-k", help="How many hits.")] = 10,
    offset: Annotated[int, Option(help="How many hits to skip.")] = 0,
    count: Annotated[bool, Option("--count", help="Only count the matches.")] = False,
    best_passage: BestPassage = False,
    tokens: Tokens = False,
    json: shared.Json = False,
) -> None:
    """Search an index.

    \b
    lucene-bm25 search my-index "heat transfer" -k 5
    lucene-bm25 search my-index '"heat transfer" -laminar' --syntax --json
    """
    index, options = session.open(directory)
    terms: Query = query.split() if tokens else query
    if feedback:
        terms = index.expand(terms, feedback, **options)
    if count:
        print(index.count(terms, **options))
        return
    options |= {"highlight": index.settings.store, "best_passage": best_passage}
    hits = index.search(terms, k, offset=offset, **options)
    if json:
        print_json(list(map(_as_json, hits)))
    for hit in () if json else hits:
        _print_hit(hit)


def _as_json(hit: Hit) -> dict[str, Any]:
    found = {"id": hit.id, "score": hit.score, "rank": hit.rank}
    if hit.document is None:
        return found
    spans = {name: highlight.spans for name, highlight in (hit.highlights or {}).items()}
    loaded = {"title": hit.title, "text": hit.text, "metadata": hit.metadata, "highlights": spans}
    return found | loaded | ({"passage": hit.document.passage} if hit.document.passage else {})


def _print_hit(hit: Hit) -> None:
    parts = dict(hit.highlights or {})
    title = parts.pop("title", Highlight(hit.title if hit.document else "", []))
    print(
        f"{hit.rank:>2}. {hit.score:.4f}  {harmless(hit.id)}  {coloured(title.snippet())}".rstrip()
    )
    if parts:
        best = max(parts.values(), key=lambda highlight: len(highlight.spans))
        print(f"    {coloured(best.snippet())}")


@shared.with_groups(
    session=shared.search_options, feedback=feedback_options, reading=shared.reading_options
)
def run(
    directory: shared.Directory,
    queries: Annotated[Path, Argument(metavar="QUERIES", help="JSONL, TSV, CSV or TREC topics.")],
    output: Annotated[Path, Option("-o", "--output", help="The TREC run file to write.")],
    session: shared.Session,
    feedback: Feedback | None,
    reading: dict[str, Any],
    k: Annotated[int, Option("-k", help="How many hits a query.")] = 1000,
    drop_self: Annotated[bool, Option("--drop-self", help="No hit with its query's id.")] = False,
    exclude: Exclude = None,
    load: Load = False,
    best_passage: BestPassage = False,
    tokens: Tokens = False,
    tag: Annotated[str | None, Option(help="The run file's last column.")] = None,
    overwrite: shared.Overwrite = False,
    threads: shared.Threads = None,
    json: shared.Json = False,
) -> None:
    """Search many queries and write a TREC run file.

    \b
    lucene-bm25 run my-index queries.tsv -o bm25.run --scoring pyserini
    """
    check_target(output, overwrite)
    texts = read_queries(queries, **reading)
    index, options = session.open(directory)
    options |= {"drop_self": drop_self, "best_passage": best_passage, "threads": threads}
    by_id = {id: text.split() if tokens else text for id, text in texts.items()}
    excluded = read_excluded(exclude, reading["encoding"]) if exclude else None
    found = index.search_many(by_id, k, feedback=feedback, exclude=excluded, load=load, **options)
    if load:
        write_loaded(found, output, overwrite)
    else:
        found.write(output, tag, overwrite=overwrite)
    if json:
        print_json({"queries": len(by_id), "run": str(output)})
    else:
        print(f"wrote {counted(len(by_id), 'ranking')} to {harmless(str(output))}")


@shared.with_groups(session=shared.search_options, feedback=feedback_options)
def explain(
    directory: shared.Directory,
    query: QueryText,
    id: Annotated[str, Argument(metavar="ID")],
    session: shared.Session,
    feedback: Feedback | None,
    tokens: Tokens = False,
    json: shared.Json = False,
) -> None:
    """Take a document's score apart, or show why it does not match.

    \b
    lucene-bm25 explain my-index "heat transfer" doc-1
    """
    index, options = session.open(directory)
    explanation = index.explain(
        query.split() if tokens else query, id, feedback=feedback, **options
    )
    if json:
        print_json(explanation)
    else:
        print(explanation)


COMMANDS: list[Callable[..., None]] = [search, run, explain]
