"""Commands and options for research baselines: feedback, and Pyserini's downloads."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, BadParameter, Option

from ..atomic import check_target, new_file
from ..display import harmless, table
from ..search.feedback import RM3
from . import options as shared
from .output import print_json


def feedback_options(
    rm3: Annotated[bool, Option("--rm3", help="Expand queries with RM3 feedback.")] = False,
    rm3_docs: Annotated[int | None, Option(help="Documents to learn from; 10.")] = None,
    rm3_terms: Annotated[int | None, Option(help="Terms to take from them; 10.")] = None,
    rm3_original_weight: Annotated[float | None, Option(help="The query's share; 0.5.")] = None,
) -> RM3 | None:
    """The `feedback` of a search. Any of the parameters implies --rm3."""
    values = {"docs": rm3_docs, "terms": rm3_terms, "original_weight": rm3_original_weight}
    given: dict[str, Any] = {name: value for name, value in values.items() if value is not None}
    return RM3(**given) if rm3 or given else None


@shared.with_groups(session=shared.search_options, feedback=feedback_options)
def expand(
    directory: shared.Directory,
    query: Annotated[str, Argument(metavar="QUERY")],
    session: shared.Session,
    feedback: RM3 | None,
    json: shared.Json = False,
) -> None:
    """Show the weighted terms that --rm3 searches for.

    \b
    lucene-bm25 expand my-index "heat transfer" --rm3-terms 20
    """
    index, options = session.open(directory)
    weights = index.expand(query, feedback or RM3(), **options)
    if json:
        print_json(weights)
    else:
        print(table(("term", "weight"), weights.items()))


class Kind(StrEnum):
    """What Pyserini offers by name."""

    index = "index"  # type: ignore[assignment]  # hides str.index
    topics = "topics"
    qrels = "qrels"


def download(
    kind: Annotated[Kind, Argument(metavar="index|topics|qrels")],
    name: Annotated[str, Argument(metavar="NAME", help="Pyserini's name for it.")],
    output: Annotated[
        Path | None, Option("-o", "--output", help="For topics, a .jsonl file; for qrels, TREC's.")
    ] = None,
    field: Annotated[str, Option(help="Of topics: title or description.")] = "title",
    overwrite: shared.Overwrite = False,
    json: shared.Json = False,
) -> None:
    """Get one of Pyserini's prebuilt indexes, topics or qrels, and print its path.

    \b
    lucene-bm25 search "$(lucene-bm25 download index cacm)" "time sharing"
    lucene-bm25 download topics dl19-passage -o topics.jsonl
    """
    from .. import pyserini

    if (output is None) != (kind is Kind.index):
        raise BadParameter("topics and qrels need -o; an index stays in Pyserini's cache")
    if output is None:
        output = pyserini.download_index(name)
    else:
        if kind is Kind.topics and output.suffix != ".jsonl":
            raise BadParameter("topics are written as JSON Lines; name a .jsonl file")
        check_target(output, overwrite)
        if kind is Kind.topics:
            topics = pyserini.download_topics(name, field).items()
            rows = [{"id": id, "text": text} for id, text in topics]
            content = msgspec.json.Encoder().encode_lines(rows)
        else:
            content = "".join(
                f"{query_id} 0 {id} {grade}\n"
                for query_id, grades in pyserini.download_qrels(name).items()
                for id, grade in grades.items()
            ).encode()
        with new_file(output, overwrite) as draft:
            draft.write_bytes(content)
    if json:
        print_json({"path": str(output)})
    else:
        print(harmless(str(output)))


COMMANDS: list[Callable[..., None]] = [expand, download]
