"""Commands that look inside an index."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..analysis import Analyzer, Token
from ..display import table
from ..errors import InputError
from ..index import Index
from . import options as shared
from .analyzers import analyzer_options
from .output import counted, print_json


def info(
    directory: shared.Directory,
    analyzer: shared.ForeignAnalyzer = None,
    json: shared.Json = False,
) -> None:
    """Show an index's counts and settings.

    \b
    lucene-bm25 info my-index
    """
    found = Index.open(directory, analyzer=analyzer).info()
    if json:
        print_json(found)
        return
    scoring = found.scoring
    rows = [
        ("documents", f"{found.documents:,}"),
        ("deleted", f"{found.deleted:,} (counted in the statistics until `compact`)"),
        ("size", f"{found.bytes:,} bytes in {counted(found.segments, 'segment')}"),
        ("scoring", str(scoring)),
        *(
            (name, "yes" if getattr(found, name) else "no")
            for name in ("store", "positions", "writable")
        ),
        ("written by", f"Lucene {found.lucene_version}"),
        *((f"opens in {program}", versions) for program, versions in found.opens_in.items()),
    ]
    fields = [
        (
            name,
            field.analyzer,
            f"{field.documents:,}",
            f"{field.tokens:,}",
            f"{field.terms:,}",
            field.average_length,
        )
        for name, field in found.fields.items()
    ]
    print(table(("index", found.path), rows), end="\n\n")
    print(table(("field", "analyzer", "documents", "tokens", "distinct", "average length"), fields))
    if found.metadata:
        kinds = ((key, ", ".join(kinds)) for key, kinds in found.metadata.items())
        print(f"\n{table(('metadata', 'values'), kinds)}")


def verify(directory: shared.Directory, json: shared.Json = False) -> None:
    """Check an index's checksums and structure.

    \b
    lucene-bm25 verify my-index
    """
    Index.open(directory).verify()
    if json:
        print_json({"sound": True})
    else:
        print("the index is sound")


@shared.with_groups(make_analyzer=analyzer_options)
def analyze(
    words: Annotated[list[str], Argument(metavar="[DIR] TEXT")],
    make_analyzer: Callable[[Any], Analyzer | None],
    field: Annotated[str | None, Option(help="Use this field's analyzer.")] = None,
    query: Annotated[bool, Option("--query", help="As a query, not as a document.")] = False,
    json: shared.Json = False,
) -> None:
    """Show the tokens that an index, or a named analyzer, makes of a text.

    \b
    lucene-bm25 analyze my-index "我们在北京 running"
    lucene-bm25 analyze "我们在北京" --analyzer jieba --mode search
    """
    *directory, text = words
    analyzer = make_analyzer("mixed")
    if len(directory) > 1 or (directory and analyzer):
        raise InputError("give a text in quotes, with either an index or analyzer options")
    if directory:
        settings = Index.open(Path(directory[0])).settings
        analyzer = settings.fields[settings.field_named(field)]
    tokens = (analyzer or Analyzer()).tokens(text, query=query)
    if json:
        print_json([token._asdict() for token in tokens])
    else:
        print(table(Token._fields, tokens))


@shared.with_groups(make_analyzer=analyzer_options)
def to_settings(
    make_analyzer: Callable[[Any], Analyzer | None],
    name: Annotated[str, Option(help="What the server is to call the analyzer.")] = "default",
    json: shared.Json = False,
) -> None:
    """Print, always as JSON, the index settings that give a server an analyzer.

    \b
    lucene-bm25 to-settings > settings.json
    lucene-bm25 to-settings --filters lowercase,kstem --name products
    """
    print_json((make_analyzer("mixed") or Analyzer()).to_settings(name))


COMMANDS: list[Callable[..., None]] = [info, verify, analyze, to_settings]
