"""How our build time and peak memory grow with the corpus.

The larger corpus is the same documents over again under new ids, so its vocabulary is no larger.
The work folder needs room for it and its index. Peak memory is the resident set; private memory
leaves out pages of mapped files, which the system can drop at any time.
"""

import argparse
import shutil

from .. import engines, inputs, jobs, process
from ..table import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser, queries=False)
    parser.add_argument("--times", type=int, default=10, help="how much larger (default: 10)")
    parser.add_argument(
        "--engine", choices=["ours", "ours-defaults"], default="ours", help="default: ours, lean"
    )


def run(args: argparse.Namespace) -> Table:
    table = Table(f"Scale: {args.engine}, {args.threads} threads", engines.packages([args.engine]))
    for times in (1, args.times):
        corpus, column = inputs.repeated(args, times), f"{times}x"
        folder = corpus.folder / args.engine
        process.progress(f"build, {column}")
        outcome = process.call(jobs.build, which=(args.engine, folder, args.threads), corpus=corpus)
        table.add("documents", column, len(corpus))
        table.add("build, s", column, outcome.value)
        table.add("peak memory, MB", column, outcome.peak_mb)
        table.add("peak private memory, MB", column, outcome.private_mb)
        table.add("index size, MB", column, process.folder_mb(folder))
        shutil.rmtree(folder)
    for row in table.rows.values():
        row.values["growth"] = row.values[f"{args.times}x"] / row.values["1x"]
    return table
