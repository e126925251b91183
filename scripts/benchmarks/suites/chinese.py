"""Chinese with no options, beside bm25s and bm25q on rjieba's words.

The rows are measured as in the search suite. Our index stores text and positions, and `search`
loads the text; the peers keep only ids. The column ours-words gets the peers' tokens, and keeps
only ids too. Our build is repeated on the corpus several times over, to show whether memory grows.

We cut text differently, and only we match Simplified with Traditional, so the hits overlap
less than in English. The command fails if the top 10 overlap by less than 15%.
"""

import argparse
from dataclasses import replace

from .. import engines, inputs
from ..contest import Contest
from ..table import Table

NAMES = ["ours-defaults", "rjieba+bm25s", "rjieba+bm25q", "ours-words"]
ROWS = ["build", "memory", "search", "cold"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--engines", nargs="+", choices=NAMES, default=NAMES, help="default: all")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS, help="default: all")
    parser.add_argument("--times", type=int, default=4, help="the larger corpus (default: 4)")


def run(args: argparse.Namespace) -> Table:
    corpus, queries = inputs.prepare(args), inputs.queries(args)
    title = f"Chinese: {len(corpus):,} documents, {len(queries):,} queries, {args.threads} threads"
    contest = Contest(args, corpus, queries, Table(title, engines.packages(args.engines)))
    contest.get_indexes()
    if "memory" in args.rows:
        larger = replace(contest, corpus=inputs.repeated(args, args.times))
        larger.build(NAMES[0], f" at {args.times}x")
    for name in args.engines:
        if "search" in args.rows:
            contest.search(name, 10)
            contest.search(name, 10, singly=True)
        if "cold" in args.rows:
            contest.cold(name)
    contest.check_agreement(0.15)
    return contest.table
