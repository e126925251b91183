"""Build and search beside Pyserini, bm25s, bm25q, bm25x, tantivy and PISA.

All engines get the same file, threads, k1 and b, English stemming and Lucene's stop words, and
store only ids, without positions. Each starts from query strings and ends with id strings and
scores in Python, in its own container. The column ours-defaults is lucene_bm25 with no options.
bm25q and pisa-quantized round their scores, and count as peers all the same. The modules in
scripts/benchmarks/engines say how each peer is driven.

Rows (--rows):
  build   From JSON Lines to an index on disk, imports aside; peak memory; size. Without this
          row, the indexes in --work are reused.
  k10     Queries a second, in a new process that has answered two queries. The first batch is
  k1000   half of the shuffled, distinct queries, and gets three time boxes. The other half is
          then searched once. A call takes up to 1,000 queries at k=1000.
  single  The time of one call at k=10 for each query of the second half, after that first batch.
  cold    From starting Python to holding ten hits, with the files in the page cache.
  whole   A whole process that builds the index and searches all queries at k=10.
  run     A whole process that writes a TREC run of all queries at k=1000: `lucene-bm25 run`, or
          a peer's script. A script gets five time boxes; if it needs more, its time is scaled.

Peak memory is the resident set, mapped files included. The command fails if an engine's top 10
overlap the first engine's by less than half.
"""

import argparse

from .. import engines, inputs
from ..contest import Contest
from ..table import Table

NAMES = [
    "ours",
    "pyserini",
    "bm25s",
    "bm25q",
    "bm25x",
    "tantivy",
    "pisa",
    "pisa-quantized",
    "ours-defaults",
]
ROWS = ["build", "k10", "k1000", "single", "cold", "whole", "run"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--engines", nargs="+", choices=NAMES, default=NAMES, help="default: all")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="default: all")


def run(args: argparse.Namespace) -> Table:
    corpus, queries = inputs.prepare(args, shards=args.threads), inputs.queries(args)
    title = f"Search: {len(corpus):,} documents, {len(queries):,} queries, {args.threads} threads"
    contest = Contest(args, corpus, queries, Table(title, engines.packages(args.engines)))
    contest.get_indexes()
    for name in args.engines:
        if "k10" in args.rows:
            contest.search(name, 10)
        if "single" in args.rows:
            contest.search(name, 10, singly=True)
        if "k1000" in args.rows:
            contest.search(name, 1000)
        if "whole" in args.rows:
            contest.build_and_search(name)
        if "cold" in args.rows:
            contest.cold(name)
        if "run" in args.rows:
            contest.whole_run(name)
    contest.check_agreement(0.5)
    return contest.table
