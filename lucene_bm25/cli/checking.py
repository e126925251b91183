"""The cross-check command."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, Exit, Option

from ..checking import crosscheck
from ..display import harmless
from ..errors import InputError
from ..inputs import read_queries
from . import options as shared
from .output import print_json


@shared.with_groups(session=shared.search_options, reading=shared.reading_options)
def crosscheck_command(
    directory: Annotated[
        str,
        Argument(metavar="DIR", help="The index's folder, another server's URL/NAME, or sample."),
    ],
    queries: Annotated[Path, Argument(metavar="QUERIES", help="JSONL, TSV, CSV or TREC topics.")],
    against: Annotated[
        str, Option(metavar="URL/NAME", help="A server's index, a run file, or pyserini.")
    ],
    session: shared.Session,
    reading: dict[str, Any],
    k: Annotated[int, Option("-k", help="How many hits a query.")] = 100,
    dfs: Annotated[bool, Option("--dfs", help="Pool the statistics of the shards.")] = False,
    tolerance: Annotated[float, Option(help="The share by which scores may differ.")] = 0,
    server_statistics: Annotated[
        bool, Option("--server-statistics", help="Score with the server's own statistics.")
    ] = False,
    server_fields: Annotated[
        str | None, Option(help="The server's names for our fields: contents=body.")
    ] = None,
    json: shared.Json = False,
) -> None:
    """Compare scores with another system's, and explain differences. Exits with 1 if any differ.

    \b
    lucene-bm25 crosscheck my-index queries.tsv --against http://localhost:9200/docs
    lucene-bm25 crosscheck my-index queries.tsv --against theirs.run
    lucene-bm25 crosscheck sample queries.tsv --template query.json --against URL/NAME
    lucene-bm25 crosscheck OLD_URL/NAME queries.tsv --against NEW_URL/NAME
    """
    from ..servers.addresses import is_url

    named = {
        ours: theirs or "" for ours, theirs in (shared.named_values(server_fields) or {}).items()
    }
    if not all(named.values()):
        raise InputError("write --server-fields like contents=body")
    texts = read_queries(queries, **reading)
    index: Any = directory
    if is_url(directory) or (directory == "sample" and not Path(directory).exists()):
        options = session.without_an_index()
    else:
        index, options = session.open(Path(directory))
    options |= {"dfs": dfs, "tolerance": tolerance, "server_statistics": server_statistics}
    report = crosscheck(index, texts, against, k, server_fields=named, **options)
    if json:
        print_json(
            {"identical": report.identical, "agrees": report.agrees}
            | msgspec.structs.asdict(report)
        )
    else:
        print("\n".join(map(harmless, str(report).split("\n"))))
    if not report.agrees:
        raise Exit(1)


COMMANDS: list[Callable[..., None]] = [crosscheck_command]
