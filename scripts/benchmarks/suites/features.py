"""Filters, phrases, highlights and updates, beside tantivy.

Both indexes have English stems and stop words, positions, stored text, and seeded metadata: one
of 10 topics and one of 30 years. Searches are at k=10, one call at a time and in batches on all
threads, each after a pass over as many other queries. No timed query is asked twice.

Rows (--rows):
  build      As in the search suite. Without this row, the indexes in --work are reused.
  filter     A topic (10% of documents), a range of years (a third), and both.
  phrase     Two or three adjacent words, drawn from the corpus.
  highlight  A search, and an HTML snippet for each hit.
  replace    The median time to replace 1 and 1,000 documents, on disk, and find them again; in a
             copy of the index, and of an index of every tenth document. The mean includes a new
             process's first change, and the changes that wait for a merge.

The command fails if the top 10 overlap by less than half, a snippet has no mark in it, or a
replacement is not found.
"""

import argparse
import os
import random
import re
import shutil
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from .. import engines, inputs, jobs, process, timing
from ..agreement import compare
from ..contest import Contest
from ..table import Table

NAMES = ["ours-full", "tantivy-full"]
ROWS = ["build", "filter", "phrase", "highlight", "replace"]
FILTERS = {
    "topic filter": {"topic": "topic3"},
    "year filter": {"year": 2015},
    "both filters": {"topic": "topic3", "year": 2015},
}
# Four letters or more, which rules out all but a few stop words.
PHRASE = re.compile(r"(?<= )[a-z]{4,}(?: [a-z]{4,}){1,2}(?= )")
QUERIES = 4000
REPLACED = (1, 1000)
FEWEST_ROUNDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--engines", nargs="+", choices=NAMES, default=NAMES, help="default: all")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="default: all")


def run(args: argparse.Namespace) -> Table:
    corpus = inputs.prepare(args, "metadata", with_metadata(args))
    title = f"Features: {len(corpus):,} documents, {args.threads} threads"
    table = Table(title, engines.packages(args.engines))
    contest = Contest(args, corpus, inputs.queries(args), table)
    contest.get_indexes()
    queries = list(contest.queries.values())[:QUERIES]
    if "filter" in args.rows:
        for label, where in FILTERS.items():
            add_searches(contest, label, time_searches, queries=queries, where=where)
    if "phrase" in args.rows:
        add_searches(contest, "phrase", time_searches, queries=phrases(corpus), phrases=True)
    if "highlight" in args.rows:
        add_searches(contest, "highlights", time_snippets, queries=queries)
    if "replace" in args.rows:
        add_replacements(contest, "")
        tenth = inputs.prepare(args, "metadata-tenth", islice(with_metadata(args), 0, None, 10))
        smaller = replace(contest, corpus=tenth)
        smaller.get_indexes(" of a tenth")
        add_replacements(smaller, " in a tenth")
    return table


def with_metadata(args: argparse.Namespace) -> Iterator[inputs.Record]:
    """The records, each with a topic and a year."""
    draw = random.Random(0).randrange
    for record in inputs.records(args):
        yield record | {"topic": f"topic{draw(10)}", "year": draw(1995, 2025)}


def spread(corpus: engines.Corpus, count: int) -> list[inputs.Record]:
    """About that many records, from all over the corpus."""
    records = list(islice(corpus.records(), 0, None, max(1, len(corpus) // count)))
    random.Random(0).shuffle(records)
    return records


def phrases(corpus: engines.Corpus) -> list[str]:
    """Phrases that occur in the corpus."""
    choose = random.Random(0).choice
    found = (PHRASE.findall(record["text"]) for record in spread(corpus, QUERIES))
    return list(dict.fromkeys(choose(candidates) for candidates in found if candidates))


def add_searches(contest: Contest, label: str, job: Any, **arguments: Any) -> None:
    """Runs a job that returns rates and the best ids, for each engine."""
    tops = {}
    for name in contest.args.engines:
        process.progress(f"{name}: {label}")
        which, seconds = contest.which(name), contest.args.seconds
        rates, tops[name] = process.call(job, which=which, seconds=seconds, **arguments).value
        for manner, (rate, done) in rates.items():
            remark = f"{done:,} q"
            contest.table.add(f"{label}, queries/s {manner}", name, rate, "higher", remark)
    compare(contest.table, label, tops, 0.5)


def add_replacements(contest: Contest, label: str) -> None:
    """Times updates in a copy of each index."""
    records = spread(contest.corpus, 10 * max(REPLACED))
    for name in contest.args.engines:
        process.progress(f"{name}: replace{label}")
        _, original, threads = contest.which(name)
        copy = original.with_name(f"{name}-copy")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(original, copy)
        os.sync()
        which, seconds = (name, copy, threads), contest.args.seconds
        outcome = process.call(time_replacements, which=which, records=records, seconds=seconds)
        shutil.rmtree(copy)
        for count, times in outcome.value.items():
            row = f"replace {count:,}{label}"
            contest.table.add(f"{row}, ms", name, 1000 * statistics.median(times), "lower")
            contest.table.add(f"{row}, mean, ms", name, 1000 * statistics.mean(times), "lower")


def time_searches(
    which: jobs.Which, queries: list[str], seconds: float, where: Any = None, phrases: bool = False
) -> tuple[dict[str, tuple[float, int]], list[list[str]]]:
    """Runs in the engine's process."""
    engine = jobs.ready(which, 10)
    engine.where, engine.phrases = where, phrases
    compared = engine.search_many(queries[: jobs.COMPARED_QUERIES], 10)
    manners = {
        "in batches": lambda batch: engine.search_many(batch, 10),
        "singly": lambda batch: [engine.search(query, 10) for query in batch],
    }
    shares = zip(
        manners.items(), timing.halves(queries[jobs.COMPARED_QUERIES :] or queries), strict=True
    )
    rates = {manner: timing.unseen(work, own, seconds) for (manner, work), own in shares}
    return rates, list(map(list, engine.rankings(compared)))


def time_snippets(
    which: jobs.Which, queries: list[str], seconds: float
) -> tuple[dict[str, tuple[float, int]], list[list[str]]]:
    """Runs in the engine's process."""
    engine = jobs.ready(which, 10)
    compared = [engine.snippets(query, 10) for query in queries[: jobs.COMPARED_QUERIES]]
    # The text is escaped, so a closing tag is the end of a mark.
    if not all("</" in snippet for snippets in compared for snippet in snippets.values()):
        raise RuntimeError("a snippet has no mark")
    rate = timing.unseen(lambda batch: [engine.snippets(q, 10) for q in batch], queries, seconds)
    return {"singly": rate}, list(map(list, compared))


def time_replacements(
    which: jobs.Which, records: list[inputs.Record], seconds: float
) -> dict[int, list[float]]:
    """Runs in the engine's process. Each round adds a new word to its documents and seeks it."""
    engine, sample = jobs.ready(which, 10), random.Random(0).sample
    times_by_count = {}
    for count in (min(count, len(records)) for count in REPLACED):
        times: list[float] = []
        while len(times) < FEWEST_ROUNDS or sum(times) < seconds:
            word = f"changed{count}x{len(times)}"
            changed = [old | {"text": f"{old['text']} {word}"} for old in sample(records, count)]
            started = time.perf_counter()
            engine.replace(changed)
            engine.search(word, 10)
            times.append(time.perf_counter() - started)
            (found,) = engine.rankings(engine.search_many([word], count + 1))
            if found.keys() != {record["_id"] for record in changed}:
                raise RuntimeError(f"{count} documents were replaced, and {len(found)} found")
        times_by_count[count] = times
    return times_by_count
