"""The `lucene-bm25` command."""

import io
import os
import re
import shlex
import sys
import warnings

import typer

from ..display import harmless
from ..errors import Error
from ..inputs.roles import NoTextColumnError
from . import (
    baselines,
    checking,
    experiments,
    indexing,
    inspecting,
    mcp,
    searching,
    servers,
    syncing,
)

# The library's messages name options as Python spells them.
_PYTHON_OPTION = re.compile(
    r"\b(encoding|format|columns|\w+_column|overwrite|syntax|scoring|combine|operator|fields"
    r"|analyzer|where|allow_empty|moved_from)=(?:True\b( \(--\w+\))?)?"
)
# A server's address may have been typed where a path belongs, and errors repeat paths.
_LOGIN = re.compile(r"(?<![^\s/'\"])[^\s/'\":@]+:[^\s/]*@(?=[\w\[])")


def _as_flag(match: re.Match[str]) -> str:
    flag = f"--{match[1].replace('_', '-')}"
    has_value = "True" not in match[0] and match.string[match.end() :][:1].strip()
    return f"{flag} " if has_value else flag


def _complain(kind: str, message: object) -> None:
    text = _PYTHON_OPTION.sub(_as_flag, _LOGIN.sub("", str(message)))
    print(f"{kind}: {harmless(text)}", file=sys.stderr)


def application() -> typer.Typer:
    """All commands."""
    app = typer.Typer(
        help="""BM25 search on Apache Lucene.

        \b
        lucene-bm25 index my-index corpus.jsonl
        lucene-bm25 search my-index "heat transfer"
        """,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in (
        indexing,
        syncing,
        searching,
        inspecting,
        experiments,
        baselines,
        checking,
        servers,
        mcp,
    ):
        for command in module.COMMANDS:
            app.command(command.__name__.removesuffix("_command").replace("_", "-"))(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Exits with 1 after an error, and with 2 after a mistake in the arguments."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for what its encoding lacks
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _complain("warning", message)
        try:
            application()(arguments, prog_name="lucene-bm25")
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (Error, OSError) as error:
            _complain("error", error)
            if isinstance(error, NoTextColumnError):
                typed = sys.argv[1:] if arguments is None else arguments
                command = shlex.join(["lucene-bm25", *typed, "--text-column", error.likeliest])
                print(f"try: {harmless(_LOGIN.sub('', command))}", file=sys.stderr)
            sys.exit(1)
