"""The command line: finds the suites, runs one, and reports."""

import argparse
import importlib
import json
import os
import pkgutil
import sys
import tempfile
from pathlib import Path

import benchmarks

from . import process, suites


def parser() -> argparse.ArgumentParser:
    """The command, with a subcommand for each module in `suites`."""
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument(
        "--work", type=Path, help="keep inputs and indexes here (default: a temporary folder)"
    )
    shared.add_argument("--json", type=Path, help="also write the figures to this file")
    shared.add_argument(
        "--threads",
        type=int,
        default=len(os.sched_getaffinity(0)),
        help="for every engine (default: all cores)",
    )
    shared.add_argument(
        "--seconds", type=float, default=2.0, help="the time box of one figure (default: 2)"
    )
    layout = argparse.RawDescriptionHelpFormatter
    command = argparse.ArgumentParser(description=benchmarks.__doc__, formatter_class=layout)
    choices = command.add_subparsers(metavar="SUITE", required=True)
    for module in pkgutil.iter_modules(suites.__path__):
        suite = importlib.import_module(f"{suites.__name__}.{module.name}")
        choice = choices.add_parser(
            module.name,
            parents=[shared],
            help=suite.__doc__.splitlines()[0],
            description=suite.__doc__,
            formatter_class=layout,
        )
        suite.add_arguments(choice)
        choice.set_defaults(run=suite.run)
    return command


def main() -> None:
    """Runs the chosen suite. The exit status is 1 if the engines did not do the same work."""
    args = parser().parse_args()
    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
        args.work = (args.work or Path(scratch)).resolve()
        args.work.mkdir(parents=True, exist_ok=True)
        process.cache_compiled_code(args.work / "compiled")
        table = args.run(args)
    print(table.markdown())
    if args.json:
        args.json.write_text(json.dumps(table.as_dict(), indent=1) + "\n", encoding="utf-8")
    if table.failures:
        sys.exit(1)
