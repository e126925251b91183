"""Commands that search."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, Option

from ..atomic import check_target
from ..display import harmless, table
from ..index import Index
from ..inputs import read_queries
from ..results.hits import Highlight, Hit
from ..search.feedback import Feedback
from ..search.queries import Query
from . import options as shared
from .baselines import Exclude, Load, feedback_options, read_excluded, write_loaded
from .output import coloured, counted, print_json

OptionalQuery = Annotated[
    str | None, Argument(metavar="[QUERY]", help="Without one, every document matches.")
]
QueryText = Annotated[str, Argument(metavar="QUERY")]
Tokens = Annotated[bool, Option("--tokens", help="Queries are ready tokens, with spaces between.")]
BestPassage = Annotated[bool, Option("--best-passage", help="One hit for each split document.")]


@shared.with_groups(session=shared.search_options, feedback=feedback_options)
def search(
    directory: shared.Directory,
    session: shared.Session,
    feedback: Feedback | None,
    query: OptionalQuery = None,
    k: Annotated[int, Option("-k", help="How many hits.")] = 10,
    offset: Annotated[int, Option(help="How many hits to skip.")] = 0,
    sort: Annotated[str | None, Option(help="Keys, such as --sort=-year,_score.")] = None,
    collapse: Annotated[str | None, Option(help="One hit for each value of this key.")] = None,
    after: Annotated[str | None, Option(metavar="JSON", help="Continue after this hit.")] = None,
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
    terms: Query | None = query.split() if tokens and query is not None else query
    if feedback:
        terms = index.expand(terms or "", feedback, **options)
    if count:
        print(index.count(terms, **options))
        return
    options |= {"highlight": index.settings.store, "best_passage": best_passage}
    options |= {"sort": _names(sort), "collapse": collapse}
    if after is not None:
        options["after"] = shared.json_object("--after", after, '{"id": "a", "score": 1.5}')
    hits = index.search(terms, k, offset=offset, **options)
    if json:
        print_json([hit.to_dict() for hit in hits])
    for hit in () if json else hits:
        _print_hit(hit)


def _names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",")]


def _print_hit(hit: Hit) -> None:
    parts = dict(hit.highlights or {})
    title = parts.pop("title", Highlight(hit.title if hit.document else "", []))
    values = f"  {harmless(str(hit.sort))}" if hit.sort else ""
    label = f"{hit.rank:>2}. {hit.score:.4f}{values}  {harmless(hit.id)}"
    print(f"{label}  {coloured(title.snippet())}".rstrip())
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


@shared.with_groups(session=shared.search_options)
def facets(
    directory: shared.Directory,
    session: shared.Session,
    query: OptionalQuery = None,
    by: Annotated[str | None, Option(help="Keys to count by value: brand,tags.")] = None,
    ranges: Annotated[
        str | None, Option(metavar="JSON", help="""Edges by key: '{"price": [10, 50]}'.""")
    ] = None,
    k: Annotated[int | None, Option("-k", help="How many values a key; all by default.")] = None,
    best_passage: BestPassage = False,
    json: shared.Json = False,
) -> None:
    """Count the matches by metadata.

    \b
    lucene-bm25 facets my-index heat --by lang --ranges '{"year": [2020]}'
    """
    index, options = session.open(directory)
    if ranges is not None:
        options["ranges"] = shared.json_object("--ranges", ranges, '{"price": [10, 50]}')
    counts = index.facets(query, _names(by) or (), k=k, best_passage=best_passage, **options)
    if json:
        print_json({key: _with_text_keys(found) for key, found in counts.items()})
    else:
        print("\n\n".join(table([key, "count"], found.items()) for key, found in counts.items()))


def _with_text_keys(counts: dict[Any, int]) -> Counter[str]:
    """JSON has no other keys, so 2020 and "2020" become one."""
    merged: Counter[str] = Counter()
    for value, count in counts.items():
        merged[value if isinstance(value, str) else msgspec.json.encode(value).decode()] += count
    return merged


def suggest(
    directory: shared.Directory,
    text: Annotated[str, Argument(metavar="TEXT")],
    k: Annotated[int, Option("-k", help="How many suggestions.")] = 10,
    where: shared.Where = None,
    fields: Annotated[str | None, Option(help="The fields to take words from.")] = None,
    json: shared.Json = False,
) -> None:
    """Complete and correct what is being typed.

    \b
    lucene-bm25 suggest my-index "heat trans"
    """
    index = Index.open(directory)
    found = index.suggest(text, k, where=shared.parse_filter(where), fields=_names(fields))
    if json:
        print_json(found)
    for suggestion in () if json else found:
        print(harmless(suggestion))


def get(
    directory: shared.Directory,
    ids: Annotated[list[str], Argument(metavar="ID...")],
    json: shared.Json = False,
) -> None:
    """Print documents by id. JSON has null for one that the index lacks.

    \b
    lucene-bm25 get my-index doc-1 doc-2 --json
    """
    documents = Index.open(directory).get_many(ids)
    if json:
        print_json(documents)
        return
    for id, found in zip(ids, documents, strict=True):
        print(harmless(f"{id}  {found.title}".rstrip() if found else f"{id}: not found"))
        for part in filter(None, (found.text, found.metadata) if found else ()):
            print(f"    {harmless(str(part))}")


COMMANDS: list[Callable[..., None]] = [search, facets, suggest, get, run, explain]
