"""A snapshot built on Ray, beside one process: the cost for each core, and the same results.

Ray is a local cluster of two nodes with a core each. It reads the corpus from 16 files, and is
timed from `read_json` until the snapshot is whole, after a warm-up on a few rows. It runs twice:
undisturbed, and with one worker killed while it writes. The one process reads one file, with
--threads. Core-seconds are wall time times cores, so Ray's include its own processes and all waits.

The last snapshot of Ray's and that of the one process are restored on OpenSearch 3. The command
fails unless they give the same ids and scores.
"""

import argparse
import json
import tempfile
import time
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from .. import inputs, process, ray_cluster
from ..table import OURS, Table
from . import cluster

ALONE, DISTURBED = "one process", "a worker killed"
CORES, FILES, CHECKED_QUERIES = 2, 16, 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser, queries=False)
    parser.add_argument("--shards", type=int, default=4, help="default: 4")
    parser.add_argument("--analyzer", default="english", help="default: english")


def run(args: argparse.Namespace) -> Table:
    corpus = inputs.prepare(args, shards=FILES)
    title = f"On Ray: {len(corpus):,} documents, {args.shards} shards, {args.analyzer}"
    table = Table(title, ["lucene-bm25", "ray"])
    shared = {"shards": args.shards, "analyzer": args.analyzer}
    with tempfile.TemporaryDirectory(dir=cluster.servers("repositories").strip()) as place:
        (folder := Path(place)).chmod(0o755)
        process.progress("on Ray")
        seconds = process.call(on_ray, files=corpus.shards, folder=folder, **shared).value
        process.progress(ALONE)
        one = process.call(alone, file=corpus.file, folder=folder, threads=args.threads, **shared)
        for column, took in (seconds | {ALONE: one.value}).items():
            cost = took * (args.threads if column == ALONE else CORES) / len(corpus)
            table.add("corpus to snapshot, s", column, took)
            table.add("core-seconds for a million documents", column, cost * 1e6)
            table.add("estimate: core-hours for a billion", column, cost * 1e9 / 3600)
        _check(corpus.file, folder, table)
    return table


def on_ray(files: Path, folder: Path, **options: object) -> dict[str, float]:
    """The seconds of each run."""
    import lucene_bm25 as lb

    seconds = {}
    with ray_cluster.two_nodes(store_bytes=1_000_000_000) as nodes:
        import ray.data

        few = ray.data.from_items([{"id": n, "text": "a"} for n in range(100)])
        lb.build_snapshot(few, folder / "ray", name="ray", **options)
        for column in (OURS, DISTURBED):
            fault = ray_cluster.killing_a_writer(nodes, folder)
            with fault if column == DISTURBED else nullcontext([None]) as killed:
                started = time.monotonic()
                dataset = ray.data.read_json(str(files))
                lb.build_snapshot(dataset, folder / "ray", name="ray", overwrite=True, **options)
                seconds[column] = time.monotonic() - started
            if not killed:
                raise RuntimeError("no worker was caught writing")
    return seconds


def alone(file: Path, folder: Path, **options: object) -> float:
    """The seconds that it takes."""
    import lucene_bm25 as lb

    started = time.monotonic()
    lb.build_snapshot(file, folder / "alone", name="alone", **options)
    return time.monotonic() - started


def _check(file: Path, folder: Path, table: Table) -> None:
    import lucene_bm25 as lb

    with file.open("rb") as lines:
        sample = islice(lines, 0, 1000 * CHECKED_QUERIES, 1000)
        queries = [json.loads(line)["text"][:60] for line in sample]
    url, runs = cluster.servers("start", "opensearch3", "--heap", "2g").strip(), []
    try:
        for column, name in [(DISTURBED, "ray"), (ALONE, "alone")]:
            cluster.restore(url, str(folder / name), name)
            with lb.connect(url, name) as index:
                table.add("documents", column, len(index))
                runs.append((len(index), index.search_many(queries, 100)))
    finally:
        cluster.servers("stop", "opensearch3")
    if runs[0] != runs[1] or not any(runs[0][1].values()):
        table.failures.append("the snapshots do not give the same hits")
