"""From a corpus file to a searchable OpenSearch index: by snapshot, and by the bulk helper.

Ours writes a snapshot with `build_snapshot` and the `english` analyzer, and has the server restore
it; ours-through-an-index builds a local index first and exports that.

The peer reads the same file and sends it with opensearch-py's `parallel_bulk`, into an index with
the same analyzer, fields and shards. It is tuned as the server's guide advises: no refreshes and
no replicas until the end, and requests of some megabytes. Each is a new process, timed from its
start until every copy of every shard is searchable, on the cores that the server uses too.

The server is a new OpenSearch 3 from scripts/servers, warmed up by both routes on a part of the
corpus, with its 40 MB/s limit on copying shards lifted for both. The command fails unless the
indexes give the same ids and scores.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any

from .. import inputs, process
from ..table import OURS, Table

SERVERS = [sys.executable, str(Path(__file__).parents[2] / "servers")]
PEER, THROUGH_INDEX = "parallel_bulk", "ours-through-an-index"
WARM_UP_DOCUMENTS = 50_000
CHECKED_QUERIES = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser, queries=False)
    parser.add_argument("--shards", type=int, default=3, help="default: 3")
    parser.add_argument(
        "--replicas", type=int, choices=[0, 1], default=0, help="1 runs two nodes (default: 0)"
    )


def run(args: argparse.Namespace) -> Table:
    corpus = inputs.prepare(args)
    part = inputs.prepare(args, "warm-up", islice(inputs.records(args), WARM_UP_DOCUMENTS))
    table = Table(
        f"Into a cluster: {len(corpus):,} documents, {args.shards} shards,"
        f" {args.replicas} replicas",
        ["lucene-bm25", "opensearch-py"],
    )
    nodes = ["node1", "node2"] if args.replicas else ["opensearch3"]
    url = servers("start", *nodes, "--heap", "2g").split()[0]
    try:
        unlimited = {"persistent": {"indices.recovery.max_bytes_per_sec": "0"}}
        _client(url).cluster.put_settings(body=unlimited)
        _race(args, url, part.file, "warm-up", Table(""))
        _race(args, url, corpus.file, "timed", table)
        _check(url, part.file, table)
    finally:
        servers("stop", *nodes)
    return table


def servers(*arguments: str) -> str:
    """Runs scripts/servers."""
    return subprocess.run(
        [*SERVERS, *arguments], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def _client(url: str) -> Any:
    from opensearchpy import OpenSearch

    return OpenSearch(url, timeout=3600, pool_maxsize=32)


def _race(args: argparse.Namespace, url: str, file: Path, label: str, table: Table) -> None:
    row = "corpus file to searchable index, s"
    shared = {"url": url, "file": file, "shards": args.shards, "replicas": args.replicas}
    shared["threads"] = args.threads
    for column in (OURS, THROUGH_INDEX):
        process.progress(f"{label}: {column}")
        with tempfile.TemporaryDirectory(dir=servers("repositories").strip()) as folder:
            Path(folder).chmod(0o755)
            ours = process.call(
                by_snapshot,
                name=f"{label}-{column}",
                folder=folder,
                direct=column == OURS,
                **shared,
            )
        written, searchable = ours.value
        table.add(row, column, searchable - ours.started, "lower")
        table.add("of which restoring, s", column, searchable - written)
    process.progress(f"{label}: {PEER}")
    ours = _client(url).indices.get(index=f"{label}-ours")[f"{label}-ours"]
    analysis = ours["settings"]["index"]["analysis"]
    peer = process.call(
        by_bulk, name=f"{label}-peer", analysis=analysis, mappings=ours["mappings"], **shared
    )
    table.add(row, PEER, peer.value - peer.started, "lower")


def by_snapshot(
    url: str, file: Path, name: str, folder: str, direct: bool, threads: int, **copies: int
) -> tuple[float, float]:
    """When the snapshot was written, and when it was searchable."""
    import lucene_bm25 as lb

    if direct:
        lb.build_snapshot(file, folder, name=name, analyzer="english", threads=threads, **copies)
    else:
        with lb.Index.build(file, analyzer="english", threads=threads) as index:
            index.export(folder, name=name, format="snapshot", threads=threads, **copies)
    written = time.monotonic()
    restore(url, folder, name)
    _wait_until_green(_client(url), name)
    return written, time.monotonic()


def restore(url: str, folder: str, name: str) -> None:
    """Has the server restore one of our snapshots."""
    client = _client(url)
    repository = {"type": "fs", "settings": {"location": folder, "readonly": True}}
    client.snapshot.create_repository(repository=name, body=repository)
    client.snapshot.restore(repository=name, snapshot=name, wait_for_completion=True)


def by_bulk(
    url: str,
    file: Path,
    name: str,
    analysis: Any,
    mappings: Any,
    shards: int,
    replicas: int,
    threads: int,
) -> float:
    """When the index was searchable."""
    from opensearchpy.helpers import parallel_bulk

    client = _client(url)
    loading = {"number_of_shards": shards, "number_of_replicas": 0, "refresh_interval": -1}
    client.indices.create(
        index=name, body={"settings": loading | {"analysis": analysis}, "mappings": mappings}
    )
    with file.open("rb") as lines:
        actions = (
            {"_id": d["_id"], "_source": {"id": d["_id"], "title": d["title"], "text": d["text"]}}
            for d in map(json.loads, lines)
        )
        for _ in parallel_bulk(client, actions, threads, chunk_size=10_000, index=name):
            pass
    client.indices.refresh(index=name)
    serving = {"number_of_replicas": replicas, "refresh_interval": None}
    client.indices.put_settings(index=name, body=serving)
    _wait_until_green(client, name)
    return time.monotonic()


def _wait_until_green(client: Any, name: str) -> None:
    health = f"/_cluster/health/{name}?wait_for_status=green&timeout=1h"
    client.transport.perform_request("GET", health)


def _check(url: str, file: Path, table: Table) -> None:
    client, found = _client(url), {}
    with file.open("rb") as lines:
        queries = [json.loads(line)["text"][:40] for line in islice(lines, CHECKED_QUERIES)]
    for column, name in [
        (OURS, "timed-ours"),
        (THROUGH_INDEX, f"timed-{THROUGH_INDEX}"),
        (PEER, "timed-peer"),
    ]:
        found[column] = [client.count(index=name)["count"]]
        table.add("documents", column, found[column][0])
        for query in queries:
            body = {"query": {"match": {"contents": query}}, "sort": ["_score", "id"]}
            answer = client.search(index=name, body=body, search_type="dfs_query_then_fetch")
            found[column].append([hit["sort"] for hit in answer["hits"]["hits"]])
    if not found[OURS] == found[THROUGH_INDEX] == found[PEER] or not any(found[OURS][1:]):
        table.failures.append("the indexes do not give the same hits")
