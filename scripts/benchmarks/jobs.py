"""What an engine does inside its own process. `which` is the arguments of `engines.load`."""

import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from . import engines, timing

Which = tuple[str, Path, int]
COMPARED_QUERIES = 100
# Larger calls slow down the engines that make an object for each hit.
HITS_A_CALL = 1_000_000
# The first pass holds the warming up, so it gets this many time boxes.
FIRST_PASS_BOXES = 3


def build(which: Which, corpus: engines.Corpus) -> float:
    """The seconds from a file of JSON Lines to an index on disk, imports aside."""
    engine = engines.load(*which)
    if engine.folder.exists():
        shutil.rmtree(engine.folder)
    started = time.perf_counter()
    engine.build(corpus)
    return time.perf_counter() - started


def build_and_search(which: Which, corpus: engines.Corpus, queries: list[str]) -> None:
    """All that a one-off script does."""
    build(which, corpus)
    engine = engines.load(*which)
    engine.open_for(len(queries))
    engine.search_many(queries, 10)


def first_result(which: Which, query: str) -> float:
    """The moment at which the first hits are in hand."""
    engine = engines.load(*which)
    engine.open_for(1)
    engine.search(query, 10)
    return time.monotonic()


def ready(which: Which, k: int, queries: int | None = None) -> Any:
    """The engine, open for so many queries or for any number, and past its first search."""
    engine = engines.load(*which)
    if queries:
        engine.open_for(queries)
    else:
        engine.open()
    # Loading and compiling on first use belong to the cold start, not to a pass.
    engine.search_many(["first query", "second query"], k)
    return engine


def _calls(queries: Sequence[str], k: int) -> Iterator[Any]:
    size = HITS_A_CALL // k
    return (queries[start : start + size] for start in range(0, len(queries), size))


def search(
    which: Which, queries: list[str], k: int, seconds: float, singly: bool
) -> dict[str, Any]:
    """Rates (queries a second, done and offered) or latencies, after a first batch of others."""
    engine = ready(which, k)

    def many(batch: Any) -> None:
        for part in _calls(batch, k):
            engine.search_many(part, k)

    earlier, unseen = timing.halves(queries)
    rates = {"first": (*timing.one_pass(many, earlier, FIRST_PASS_BOXES * seconds), len(earlier))}
    latencies = []
    if singly:
        engine.search(earlier[0], k)
        latencies = timing.each(lambda query: engine.search(query, k), unseen, seconds)
    else:
        rates["unseen"] = (*timing.one_pass(many, unseen, seconds), len(unseen))
    rankings = list(engine.rankings(engine.search_many(queries[:COMPARED_QUERIES], k)))
    return {
        "rates": {} if singly else rates,
        "latencies": latencies,
        "top": [list(ranking)[:10] for ranking in rankings],
        "hits": sum(map(len, rankings)) / len(rankings),
    }


def write_run(
    which: Which, queries: dict[str, str], k: int, output: Path, seconds: float
) -> tuple[int, float]:
    """Writes a TREC run file. Returns how many queries were done, and the seconds that took."""
    engine = ready(which, k, len(queries))
    ranks = [f" {rank} " for rank in range(1, k + 1)]
    started, done = time.perf_counter(), 0
    with output.open("w", encoding="utf-8") as file:
        batches = timing.batches(list(queries), seconds)
        for batch in (part for whole in batches for part in _calls(whole, k)):
            results = engine.search_many([queries[name] for name in batch], k)
            for name, ranking in zip(batch, engine.rankings(results), strict=True):
                hits = zip(ranking, ranks, ranking.values(), strict=False)
                file.write("".join([f"{name} Q0 {d}{r}{s:.6f} run\n" for d, r, s in hits]))
            done += len(batch)
    return done, time.perf_counter() - started
