"""Build and search beside Pyserini, bm25s, tantivy and PISA.

All engines get the same file, threads, k1 and b, English stemming and Lucene's stop words, and
store only ids, without positions. Each starts from query strings and ends with id strings and
scores in Python, in its own container. The column ours-defaults is lucene_bm25 with no options.
pisa-quantized gives up exact scores for speed, and counts as a peer all the same. The modules in
scripts/benchmarks/engines say how each peer is driven.

Rows (--rows):
  build   From JSON Lines to an index on disk, imports aside; peak memory; size. Without this
          row, the indexes in --work are reused.
  k10     Queries a second, in a new process that has answered two queries. The first pass takes
  k1000   two thirds of the shuffled queries; the steady figure repeats those; then the other
          third is searched once, unseen. k1000 also times a pass that reads every hit.
          The first pass gets three time boxes. A call takes up to 1,000 queries at k=1000.
  single  The mean time of one call for one repeated query, at k=10.
  cold    From starting Python to holding ten hits, with the files in the page cache.
  run     A whole process that writes a TREC run of all queries at k=1000: `lucene-bm25 run`, or
          a peer's script. A script gets five time boxes; if it needs more, its time is scaled.

Peak memory is the resident set, mapped files included. The command fails if an engine's top 10
overlap the first engine's by less than half.
"""

import argparse

from .. import engines, inputs
from ..contest import Contest
from ..table import Table

NAMES = ["ours", "pyserini", "bm25s", "tantivy", "pisa", "pisa-quantized", "ours-defaults"]
ROWS = ["build", "k10", "k1000", "single", "cold", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--engines", nargs="+", choices=NAMES, default=NAMES, help="default: all")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="default: all")


def run(args: argparse.Namespace) -> Table:
    corpus, queries = inputs.prepare(args, shards=args.threads), inputs.queries(args)
    title = f"Search: {len(corpus):,} documents, {len(queries):,} queries, {args.threads} threads"
    contest = Contest(args, corpus, queries, Table(title, engines.packages(args.engines)))
    contest.get_indexes()
    shallow = ["batch"] * ("k10" in args.rows) + ["single"] * ("single" in args.rows)
    for name in args.engines:
        if shallow:
            contest.search(name, 10, shallow)
        if "k1000" in args.rows:
            contest.search(name, 1000, ["batch", "dicts"])
        if "cold" in args.rows:
            contest.cold(name)
        if "run" in args.rows:
            contest.whole_run(name)
    contest.check_agreement(0.5)
    return contest.table
