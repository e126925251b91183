"""What a call costs through the helper process, which forked workers use, and in-process.

Each route opens the same index in a new process. An empty call is the bridge alone; searches are
one call each, on queries not asked before, with their hits' text. Figures are medians.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .. import process
from ..table import Table

_DOCUMENTS = 20_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It makes its own corpus."""


def run(args: argparse.Namespace) -> Table:
    table = Table("Routes to Java", ["lucene-bm25"])
    process.call(_build, path=args.work / "routes")
    for column, route in {"in-process": "", "helper": "helper"}.items():
        figures = process.call(_measure, path=args.work / "routes", route=route).value
        for row, value in figures.items():
            table.add(row, column, value)
    return table


def _build(path: Path) -> None:
    import lucene_bm25 as lb

    texts = (f"a{n} b{n % 1000} c{n % 7} " + "filler " * 50 for n in range(_DOCUMENTS))
    lb.Index.build(texts, path, overwrite=True).close()


def _measure(path: Path, route: str) -> dict[str, float]:
    import lucene_bm25 as lb

    os.environ["LUCENE_BM25_JVM"] = route
    started = time.perf_counter()
    index = lb.Index.open(path)
    index.search("a0")
    first = time.perf_counter() - started
    queries = [f"a{n} b{n % 997} c{n % 7}" for n in range(_DOCUMENTS)]
    return {
        "start, open and first search, ms": first * 1e3,
        "empty call, µs": _median(lambda _: lb.engine.call("release", handle=0), queries),
        "search, k=10, µs": _median(index.search, queries),
    }


def _median(call: Callable[[str], Any], queries: Iterable[str]) -> float:
    times = []
    for query in queries:
        started = time.perf_counter()
        call(query)
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1e6
