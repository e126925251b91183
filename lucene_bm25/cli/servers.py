"""Commands that work with Elasticsearch, OpenSearch and Solr."""

from collections.abc import Callable
from json import loads
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..display import harmless
from ..errors import InputError
from . import options as shared
from .output import counted, print_json


def export(
    directory: shared.Directory,
    target: Annotated[str, Argument(metavar="TARGET", help="A server's URL, or a folder.")],
    name: Annotated[str, Option(help="The index's name on the server.")],
    format: Annotated[str, Option(help="bulk, solr, or for OpenSearch 3.4+ snapshot.")] = "bulk",
    shards: Annotated[int, Option(help="How many shards.")] = 1,
    replicas: Annotated[
        int | None, Option(help="How many copies of each; the server's default if left out.")
    ] = None,
    scoring: shared.ScoringName = None,
    k1: shared.K1 = None,
    b: shared.B = None,
    pretokenize: Annotated[
        bool, Option("--pretokenize", help="Send our tokens, which only connect can search.")
    ] = False,
    settings: Annotated[Path | None, Option(help="A JSON file of index settings to add.")] = None,
    mappings: Annotated[Path | None, Option(help="A JSON file of mappings to add.")] = None,
    analyzer: shared.ForeignAnalyzer = None,
    overwrite: shared.Overwrite = False,
    threads: shared.Threads = None,
    json: shared.Json = False,
) -> None:
    """Put an index on Elasticsearch, OpenSearch or Solr, with the same scores.

    \b
    lucene-bm25 export my-index http://localhost:9200 --name docs
    lucene-bm25 export my-index http://localhost:8983/solr --name docs
    lucene-bm25 export my-index /mnt/snapshots/docs --name docs --format snapshot --shards 3
    """
    from ..servers.addresses import is_url

    index, searching = shared.Session(analyzer, {"name": scoring, "k1": k1, "b": b}, {}).open(
        directory
    )
    options: dict[str, Any] = {"format": format, "pretokenize": pretokenize, "threads": threads}
    options |= {"settings": _read_json(settings), "mappings": _read_json(mappings)}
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


def _read_json(path: Path | None) -> Any:
    try:
        return path and loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read JSON from {path}: {error}") from None


COMMANDS: list[Callable[..., None]] = [export]
