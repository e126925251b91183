"""What our shortcuts through analysis gain, in whole builds.

Each figure is one build with default options in a new process, the start of the JVM included. The
column lucene runs Lucene's classes on every text, and gives the same tokens.

Rows:
  word memo  Lucene's English chain. A tokenizer with another max_token_length turns the memo off.
  default    `mixed`, beside the same chain read from its own server settings.

The command fails if the two columns index different numbers of tokens.
"""

import argparse
import time
from pathlib import Path
from typing import Any

from .. import engines, inputs, process
from ..table import Table

ENGLISH: list[Any] = [
    {"type": "stemmer", "language": "possessive_english"},
    "lowercase",
    "stop",
    "porter_stem",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser, queries=False)


def run(args: argparse.Namespace) -> Table:
    table = Table(f"Analysis: {args.corpus.name}", engines.packages(["ours"]))
    for row in ("word memo", "default"):
        tokens = []
        for column in ("ours", "lucene"):
            process.progress(f"{row}, {column}")
            job = {"corpus": inputs.corpus_file(args), "threads": args.threads}
            seconds, count = process.call(build, row=row, is_ours=column == "ours", **job).value
            table.add(f"{row}, build seconds", column, seconds, "lower")
            tokens.append(count)
        # The few words of over 255 letters are cut differently.
        if abs(tokens[0] - tokens[1]) > tokens[0] / 10_000:
            raise RuntimeError(f"{row}: the two index {tokens} tokens")
    return table


def build(corpus: Path, threads: int, row: str, is_ours: bool) -> tuple[float, int]:
    """Runs in a process of its own."""
    import lucene_bm25 as lb

    started = time.perf_counter()
    if row == "word memo":
        tokenizer = {"type": "standard", "max_token_length": 255 if is_ours else 256}
        analyzer = lb.Analyzer(tokenizer=tokenizer, filters=ENGLISH)
    elif is_ours:
        analyzer = lb.Analyzer()
    else:
        analyzer = lb.Analyzer.from_settings(lb.Analyzer().to_settings("plain"), "plain")
    with lb.Index.build(corpus, analyzer=analyzer, threads=threads) as index:
        return time.perf_counter() - started, index.info().fields["contents"].tokens
