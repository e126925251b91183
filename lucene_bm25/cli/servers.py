"""Commands that work with Elasticsearch and OpenSearch."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, Exit, Option

from ..crosscheck import crosscheck
from ..display import harmless
from ..errors import InputError
from ..inputs import read_queries
from . import options as shared
from .output import counted, print_json


@shared.with_groups(session=shared.search_options, reading=shared.reading_options)
def crosscheck_command(
    directory: shared.Directory,
    queries: Annotated[Path, Argument(metavar="QUERIES", help="JSONL, TSV, CSV or TREC topics.")],
    against: Annotated[
        str, Option(metavar="URL/NAME", help="A server's index, a run file, or pyserini.")
    ],
    session: shared.Session,
    reading: dict[str, Any],
    k: Annotated[int, Option("-k", help="How many hits a query.")] = 100,
    dfs: Annotated[bool, Option("--dfs", help="Pool the statistics of the shards.")] = False,
    server_fields: Annotated[
        str | None, Option(help="The server's names for our fields: contents=body.")
    ] = None,
    json: shared.Json = False,
) -> None:
    """Compare scores with another system's, and explain differences. Exits with 1 if any differ.

    \b
    lucene-bm25 crosscheck my-index queries.tsv --against http://localhost:9200/docs
    lucene-bm25 crosscheck my-index queries.tsv --against theirs.run
    """
    named = {
        ours: theirs or "" for ours, theirs in (shared.named_values(server_fields) or {}).items()
    }
    if not all(named.values()):
        raise InputError("write --server-fields like contents=body")
    texts = read_queries(queries, **reading)
    index, options = session.open(directory)
    report = crosscheck(index, texts, against, k, dfs=dfs, server_fields=named, **options)
    if json:
        print_json({"identical": report.identical} | msgspec.structs.asdict(report))
    else:
        print("\n".join(map(harmless, str(report).split("\n"))))
    if not report.identical:
        raise Exit(1)


def export(
    directory: shared.Directory,
    target: Annotated[str, Argument(metavar="TARGET", help="A server's URL, or a folder.")],
    name: Annotated[str, Option(help="The index's name on the server.")],
    format: Annotated[str, Option(help="bulk, or for OpenSearch 3.4+ snapshot.")] = "bulk",
    shards: Annotated[int, Option(help="How many shards.")] = 1,
    replicas: Annotated[int, Option(help="How many copies of each.")] = 1,
    scoring: shared.ScoringName = None,
    k1: shared.K1 = None,
    b: shared.B = None,
    pretokenize: Annotated[
        bool, Option("--pretokenize", help="Send our tokens, even if the server has the analyzer.")
    ] = False,
    analyzer: shared.ForeignAnalyzer = None,
    overwrite: shared.Overwrite = False,
    threads: shared.Threads = None,
    json: shared.Json = False,
) -> None:
    """Put an index on Elasticsearch or OpenSearch, with the same scores.

    \b
    lucene-bm25 export my-index http://localhost:9200 --name docs
    lucene-bm25 export my-index /mnt/snapshots/docs --name docs --format snapshot --shards 3
    """
    from ..servers.addresses import is_url

    index, searching = shared.Session(analyzer, {"name": scoring, "k1": k1, "b": b}, {}).open(
        directory
    )
    options: dict[str, Any] = {"format": format, "pretokenize": pretokenize, "threads": threads}
    done = index.export(
        target,
        name=name,
        shards=shards,
        replicas=replicas,
        overwrite=overwrite,
        **options | searching,
    )
    if json:
        print_json(done)
        return
    place = "" if is_url(target) else f" to the folder {target}"
    print(harmless(f"exported {counted(done.documents, 'document')} as {name}{place}"))
    if done.scoring:
        parameters = f"--k1 {done.scoring.k1:g} --b {done.scoring.b:g}"
        print(f"its scores equal those of --scoring {done.scoring.name} {parameters}")
    for ours, theirs in done.fields.items():
        how = "our tokens; search it through connect" if ours in done.pretokenized else "text"
        print(harmless(f"field {theirs} holds {how}"))


COMMANDS: list[Callable[..., None]] = [crosscheck_command, export]
