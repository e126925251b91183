"""Sorting, facets, prefixes and typos, beside tantivy.

The indexes are those of the features suite. Searches are at k=10, one call at a time. A process
warms up on a third of the queries, and is then timed once on the others, which it has not seen.

Rows (--rows):
  build   As in the search suite. Without this row, the indexes in --work are reused.
  words   What the written words add to a default build, the best of three each way. Sorting and
          facets add nothing.
  sort    By year, latest first. We also break ties by id, and give scores.
  facets  The matches counted by year.
  prefix  The query's last word, cut to three to five letters.
  fuzzy   Two letters of the query's longest word swapped. Every word may have typos by its length.

tantivy expands stems and gives each expansion one score. We expand written words, and rank by BM25.
The command fails if the engines' years or counts are far apart, or if one finds nothing.
"""

import argparse
import random
import re
import shutil
from collections.abc import Callable
from typing import Any
from unittest import mock

from .. import engines, inputs, jobs, process, timing
from ..contest import Contest
from ..table import Table
from .features import NAMES, with_metadata

SEARCHES = ["sort", "facets", "prefix", "fuzzy"]
ROWS = ["build", "words", *SEARCHES]
BUILDS = 3
WARM_UP_BOXES = 3
# Each search gives one figure to compare: the latest year, the number of matches, or of hits.
Search = Callable[[str], int]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--engines", nargs="+", choices=NAMES, default=NAMES, help="default: all")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="default: all")


def run(args: argparse.Namespace) -> Table:
    corpus = inputs.prepare(args, "metadata", with_metadata(args))
    table = Table(f"A search page: {len(corpus):,} documents", engines.packages(args.engines))
    contest = Contest(args, corpus, inputs.queries(args), table)
    contest.get_indexes()
    if "words" in args.rows:
        add_cost_of_words(contest)
    for row in (row for row in SEARCHES if row in args.rows):
        queries, figures = as_typed(row, list(contest.queries.values())), []
        for name in args.engines:
            process.progress(f"{name}: {row}")
            arguments = {"row": row, "queries": queries, "seconds": args.seconds}
            rate, done, figure = process.call(timed, which=contest.which(name), **arguments).value
            table.add(f"{row}, new queries/s", name, rate, "higher", f"{done:,} q")
            figures.append(figure)
        if not min(figures) > 0.8 * max(figures):
            table.failures.append(f"the engines' results for {row} are far apart: {figures}")
    return table


def add_cost_of_words(contest: Contest) -> None:
    """Builds in turn with and without, so that both meet the same machine."""
    which = contest.which("ours-defaults")
    times: dict[bool, list[float]] = {True: [], False: []}
    sizes = {}
    for words in [True, False] * BUILDS:
        process.progress(f"default build, words={words}")
        outcome = process.call(build, which=which, corpus=contest.corpus, words=words)
        times[words].append(outcome.value)
        sizes[words] = process.folder_mb(which[1])
    shutil.rmtree(which[1])
    time, size = min(times[True]) / min(times[False]), sizes[True] / sizes[False]
    contest.table.add("written words, % more time to build", NAMES[0], 100 * (time - 1))
    contest.table.add("written words, % more disk", NAMES[0], 100 * (size - 1))


def build(which: jobs.Which, corpus: engines.Corpus, words: bool) -> float:
    """Runs in a process of its own. No option leaves the words out, so it changes the settings."""
    from lucene_bm25.writing import building

    def settings(*arguments: Any, **named: Any) -> Any:
        return original(*arguments, **named | {"words": words})

    original = building.Settings
    with mock.patch.object(building, "Settings", settings):
        return jobs.build(which, corpus)


def as_typed(row: str, queries: list[str]) -> list[str]:
    """The queries, unfinished or with a typo if the row is about that."""
    draw, typed = random.Random(0).randint, []
    for words in filter(None, (re.findall(r"\w+", query.lower()) for query in queries)):
        if row == "prefix":
            words[-1] = words[-1][: draw(3, 5)]
        elif row == "fuzzy" and len(word := max(words, key=len)) > 2:
            at = draw(0, len(word) - 2)
            words[words.index(word)] = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
        typed.append(" ".join(words))
    return typed


def timed(
    which: jobs.Which, row: str, queries: list[str], seconds: float
) -> tuple[float, int, int]:
    """Runs in the engine's process. Gives the rate, the queries done, and a sum to compare."""
    engine = jobs.ready(which, 10)
    search = (our_searches if which[0].startswith("ours") else tantivy_searches)(engine)[row]
    seen, unseen = queries[: len(queries) // 3], queries[len(queries) // 3 :]
    figure = sum(map(search, seen[: jobs.COMPARED_QUERIES]))
    timing.one_pass(lambda batch: list(map(search, batch)), seen, WARM_UP_BOXES * seconds)
    return *timing.one_pass(lambda batch: list(map(search, batch)), unseen, seconds), figure


def our_searches(engine: Any) -> dict[str, Search]:
    index = engine.index

    def latest(query: str) -> int:
        return next((hit.sort[0] for hit in index.search(query, sort="-year", load=False)), 0)

    return {
        "sort": latest,
        "facets": lambda query: sum(index.facets(query, "year")["year"].values()),
        "prefix": lambda query: len(index.search(query, prefix=True, load=False)),
        "fuzzy": lambda query: len(index.search(query, fuzzy=True, load=False)),
    }


def tantivy_searches(engine: Any) -> dict[str, Search]:
    from tantivy import Occur, Query

    def ranked(query: Query, **order: str) -> list[Any]:
        hits = engine.searcher.search(query, 10, count=False, **order).hits
        numbers = engine.searcher.fast_field_values("number", [address for _, address in hits])
        return [(engine.ids[number], key) for number, (key, _) in zip(numbers, hits, strict=True)]

    def near(word: str, edits: int, prefix: bool = False) -> Query:
        return Query.fuzzy_term_query(engine.schema, "contents", word, edits, True, prefix)

    def latest(query: str) -> int:
        return next((year for _, year in ranked(engine.query(query), order_by_field="year")), 0)

    def facets(query: str) -> int:
        terms = {"year": {"terms": {"field": "year", "size": 100}}}
        buckets = engine.searcher.aggregate(engine.query(query), terms)["year"]["buckets"]
        return sum(bucket["doc_count"] for bucket in buckets)

    def prefix(query: str) -> int:
        parts = engine.query(query), near(query.split()[-1], 0, prefix=True)
        return len(ranked(Query.boolean_query([(Occur.Should, part) for part in parts])))

    def fuzzy(query: str) -> int:
        stems = [stem for stem in engine.analyzer.analyze(query) if len(stem) > 2]
        parts = [engine.query(query), *(near(stem, 1 if len(stem) < 6 else 2) for stem in stems)]
        return len(ranked(Query.boolean_query([(Occur.Should, part) for part in parts])))

    return {"sort": latest, "facets": facets, "prefix": prefix, "fuzzy": fuzzy}
