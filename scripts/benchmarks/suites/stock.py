"""Where our cache cannot help, beside Lucene's own searcher on the same lean index.

Both columns go through the public API in one warm process, and take turns with the same queries.
The column lucene is `Index.open(cache=False)`: a stock IndexSearcher sorting by score and id.

Rows:
  small cache  Batches at k=10, in a heap so small that the cache holds little of what they read.
  changing     One query at k=10 after each added document. Only the search is timed, once the new
               commit is open.

The command fails if the two disagree on any hit or score.
"""

import argparse
import os
import shutil
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from .. import engines, inputs, jobs, process
from ..table import Table

NAMES = ["ours", "lucene"]
BATCH = 100
# Warming up and measuring get so many time boxes each.
BOXES = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--heap", default="96m", help="for the small cache (default: 96m)")


def run(args: argparse.Namespace) -> Table:
    corpus, queries = inputs.prepare(args), list(inputs.queries(args).values())
    folder = corpus.folder / "ours-stock"
    process.call(jobs.build, which=("ours", folder, args.threads), corpus=corpus)
    table = Table(f"Stock Lucene: {len(corpus):,} documents", engines.packages(["ours"]))
    shared = {"folder": folder, "queries": queries, "seconds": BOXES * args.seconds}
    for row, job, options in [
        ("small cache", small_cache, {"heap": args.heap, "threads": args.threads}),
        ("changing", changing, {}),
    ]:
        process.progress(row)
        for name, rate in zip(NAMES, process.call(job, **shared, **options).value, strict=True):
            table.add(f"{row}, queries/s", name, rate, "higher")
    shutil.rmtree(folder)
    return table


def small_cache(
    folder: Path, queries: list[str], seconds: float, heap: str, threads: int
) -> list[float]:
    """Runs in a process of its own."""
    os.environ["LUCENE_BM25_HEAP"] = heap
    batches = [queries[start : start + BATCH] for start in range(0, len(queries), BATCH)]
    return _take_turns(
        folder,
        cycle(batches),
        lambda index, batch: index.search_many(batch, threads=threads),
        seconds,
    )


def changing(folder: Path, queries: list[str], seconds: float) -> list[float]:
    """Runs in a process of its own."""
    import lucene_bm25 as lb

    def after_changes() -> Iterator[list[str]]:
        with lb.Index.open(folder) as writer:
            for query in cycle(queries):
                writer.add([query])
                yield [query]

    return _take_turns(folder, after_changes(), lambda index, one: index.search(*one), seconds)


def _take_turns(
    folder: Path, batches: Iterator[list[str]], search: Callable[..., Any], seconds: float
) -> list[float]:
    """Each column's queries a second, over the second of two equal stretches of time."""
    import lucene_bm25 as lb

    indexes = [lb.Index.open(folder, cache=name == "ours") for name in NAMES]
    for _ in ("warming up", "measuring"):
        spent, done, turns, end = [0.0, 0.0], 0, [0, 1], time.monotonic() + seconds
        while not done or time.monotonic() < end:
            batch, found = next(batches), []
            turns.reverse()  # the second finds the postings in the processor's cache
            for turn in turns:
                len(indexes[turn])  # opens the latest commit
                started = time.perf_counter()
                found.append(search(indexes[turn], batch))
                spent[turn] += time.perf_counter() - started
            if found[0] != found[1]:
                raise RuntimeError(f"the two disagree on {batch!r:.200}")
            done += len(batch)
    return [done / own for own in spent]
