"""Impact search beside Pyserini, the rank_bm25 drop-in beside rank_bm25, and reading a run.

impact: seeded vectors with SPLADE's density, 120 terms a document and 43 a query, drawn from 30,522
with Zipf's law. Each engine searches its own index at k=1000 on all threads, after one batch of
other queries, and no query is asked twice. Ours gives a `Run`, and Pyserini's hits are read into
dicts, as its own command reads them. The command fails if their top tens differ.

rank_bm25: a seeded sample of the corpus, lower-cased and split at spaces. Each query is asked once.
The command fails if a score differs.

run: writes and reads a run of 1,000 hits a query from the corpus.
"""

import argparse
import json
import random
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .. import inputs, process, timing
from ..table import Table

ROWS = ["impact", "rank_bm25", "run"]
VOCABULARY, DOCUMENT_TERMS, QUERY_TERMS = 30_522, 120, 43
WARMING_QUERIES, IMPACT_QUERIES = 200, 3_000
BOXES = 5

Vector = dict[str, int]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--documents", type=int, default=100_000, help="default: 100,000")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="default: all")


def run(args: argparse.Namespace) -> Table:
    title = f"Baselines: {args.documents:,} documents, {args.threads} threads"
    table = Table(title, ["lucene-bm25", "pyserini", "rank-bm25"])
    if "impact" in args.rows:
        _impact(args, table)
    if {"rank_bm25", "run"} & {*args.rows}:
        texts = [f"{one['title']} {one['text']}" for one in inputs.records(args)]
        texts = random.Random(0).sample(texts, min(args.documents, len(texts)))
        task = {"texts": texts, "queries": list(inputs.queries(args).values())}
    if "rank_bm25" in args.rows:
        scores = []
        for name in ("ours", "rank_bm25"):
            process.progress(f"BM25Okapi, {name}")
            build, rates, first = process.call(okapi, name=name, seconds=args.seconds, **task).value
            table.add("BM25Okapi build, s", name, build, "lower")
            for method, rate in rates.items():
                table.add(f"{method}, queries/s", name, rate, "higher")
            scores.append(first)
        if scores[0] != scores[1]:
            table.failures.append("the drop-in's scores are not rank_bm25's")
    if "run" in args.rows:
        figures = process.call(run_file, path=args.work / "baselines.run", **task).value
        for row, value in figures.items():
            table.add(row, "ours", value)
    return table


def _impact(args: argparse.Namespace, table: Table) -> None:
    folder = args.work / f"impact-{args.documents}"
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    with (folder / "corpus" / "vectors.jsonl").open("w") as file:
        for number, vector in enumerate(vectors(args.documents, DOCUMENT_TERMS, 0)):
            file.write(json.dumps({"id": str(number), "contents": "", "vector": vector}) + "\n")
    queries = vectors(WARMING_QUERIES + IMPACT_QUERIES, QUERY_TERMS, 1)
    tops = []
    for name in ("ours", "pyserini"):
        process.progress(f"impact, {name}")
        task = {"folder": folder, "queries": queries, "threads": args.threads}
        rate, top = process.call(impact, name=name, seconds=BOXES * args.seconds, **task).value
        table.add("impact, k=1000, queries/s", name, rate, "higher")
        tops.append(top)
    if tops[0] != tops[1]:
        table.failures.append("the top tens of impact search differ")


def vectors(count: int, size: int, seed: int) -> list[Vector]:
    """The commonest term is in about half of the vectors, and weights are mostly small."""
    import numpy as np

    rng, found = np.random.default_rng(seed), []
    bounds = np.cumsum(1 / (np.arange(VOCABULARY) + 30))
    for _ in range(count):
        drawn = np.searchsorted(bounds, rng.random(2 * size) * bounds[-1]).tolist()
        weights = (1 + rng.exponential(50, size).clip(max=300)).astype(int).tolist()
        found.append(dict(zip((f"t{n}" for n in dict.fromkeys(drawn)), weights, strict=False)))
    return found


def impact(
    name: str, folder: Path, queries: list[Vector], threads: int, seconds: float
) -> tuple[float, list[list[str]]]:
    """Queries a second, and the top tens of the queries that warmed it up."""
    search = (_our_impact if name == "ours" else _pyserinis_impact)(folder, threads)
    warming = search(queries[:WARMING_QUERIES])
    tops = [[getattr(hit, "id", hit) for hit in hits][:10] for hits in warming.values()]
    return timing.one_pass(search, queries[WARMING_QUERIES:], seconds)[0], tops


def _our_impact(folder: Path, threads: int) -> Any:
    import lucene_bm25 as lb

    source = folder / "corpus" / "vectors.jsonl"
    index = lb.Index.build(source, folder / "ours", store=False, overwrite=True)
    return lambda queries: index.search_many(queries, 1000, threads=threads)


def _pyserinis_impact(folder: Path, threads: int) -> Any:
    from ..engines.pyserini import autoclass

    arguments = ["-collection", "JsonVectorCollection", "-impact", "-pretokenized", "-optimize"]
    arguments += ["-input", str(folder / "corpus"), "-index", str(folder / "pyserini")]
    autoclass("io.anserini.index.IndexCollection").main(arguments)
    from pyserini.search.lucene import LuceneImpactSearcher

    searcher = LuceneImpactSearcher(str(folder / "pyserini"), SimpleNamespace(encode=dict))

    def search(queries: list[Vector]) -> dict[str, dict[str, float]]:
        numbers = list(map(str, range(len(queries))))
        hits = searcher.batch_search(queries, numbers, 1000, threads)
        return {number: {hit.docid: hit.score for hit in hits[number]} for number in numbers}

    return search


def okapi(
    name: str, texts: list[str], queries: list[str], seconds: float
) -> tuple[float, dict[str, float], list[float]]:
    """The seconds to build, each method's queries a second, and the first query's scores."""
    if name == "ours":
        from lucene_bm25.integrations.rank_bm25 import BM25Okapi
    else:
        from rank_bm25 import BM25Okapi
    corpus, asked = ([text.lower().split() for text in each] for each in (texts, queries))
    started = time.perf_counter()
    model = BM25Okapi(corpus)
    build = time.perf_counter() - started
    methods = {"get_scores": model.get_scores, "get_top_n": lambda q: model.get_top_n(q, texts, 10)}
    rates = {}
    for (method, call), own in zip(methods.items(), (asked[::2], asked[1::2]), strict=True):
        started, done = time.perf_counter(), 0
        while done < len(own) and time.perf_counter() - started < BOXES * seconds:
            call(own[done])
            done += 1
        rates[method] = done / (time.perf_counter() - started)
    return build, rates, model.get_scores(asked[0]).tolist()


def run_file(path: Path, texts: list[str], queries: list[str]) -> dict[str, float]:
    """The size of a run, and the seconds to write it and to read it."""
    import lucene_bm25 as lb

    with lb.Index.build(texts, store=False) as index:
        found = index.search_many(queries, 1000)
    started = time.perf_counter()
    found.write(path, overwrite=True)
    written = time.perf_counter()
    lb.read_run(path)
    read = time.perf_counter()
    lines = path.read_bytes().count(b"\n")
    return {"run file, lines": lines, "write, s": written - started, "read_run, s": read - written}
