"""Commands and options for research: feedback, exclusions, postings and Pyserini's downloads."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import msgspec
from typer import Argument, BadParameter, Option

from ..atomic import check_target, new_file
from ..display import harmless, table
from ..errors import InputError
from ..index import Index
from ..inputs import read_qrels
from ..inputs.json_values import is_json, json_values
from ..inputs.text_files import TextFile
from ..results.run import Run
from ..search.feedback import RM3, Feedback, Rocchio
from . import options as shared
from .output import print_json

Field = Annotated[str | None, Option(help="By default the main one.")]
JsonLines = Annotated[bool, Option("--json", help="Print a line of JSON for each.")]
Exclude = Annotated[
    Path | None, Option(metavar="FILE", help="Ids to leave out by query: qrels, or as in BRIGHT.")
]
Load = Annotated[bool, Option("--load", help="Write JSON Lines with the hits' text.")]


def feedback_options(
    rm3: Annotated[bool, Option("--rm3", help="Expand queries with RM3 feedback.")] = False,
    rm3_docs: Annotated[int | None, Option(help="Documents to learn from; 10.")] = None,
    rm3_terms: Annotated[int | None, Option(help="Terms to take from them; 10.")] = None,
    rm3_original_weight: Annotated[float | None, Option(help="The query's share; 0.5.")] = None,
    rocchio: Annotated[bool, Option("--rocchio", help="Expand them with Rocchio's.")] = False,
    rocchio_docs: Annotated[int | None, Option(help="Documents to learn from; 10.")] = None,
    rocchio_terms: Annotated[int | None, Option(help="Terms to take from them; 10.")] = None,
    rocchio_alpha: Annotated[float | None, Option(help="The query's weight; 1.")] = None,
    rocchio_beta: Annotated[float | None, Option(help="The best documents'; 0.75.")] = None,
    rocchio_gamma: Annotated[float | None, Option(help="The worst documents'; 0.")] = None,
    rocchio_depth: Annotated[int | None, Option(help="The worst one's rank; 1000.")] = None,
) -> Feedback | None:
    """The `feedback` of a search. Any of a method's parameters implies the method."""
    values = dict(locals())
    chosen: list[Feedback] = []
    for name, method in (("rm3", RM3), ("rocchio", Rocchio)):
        given = {
            key.removeprefix(f"{name}_"): value
            for key, value in values.items()
            if key.startswith(f"{name}_") and value is not None
        }
        if given or values[name]:
            chosen.append(method(**given))
    if len(chosen) > 1:
        raise BadParameter("give the options of --rm3 or of --rocchio, not of both")
    return chosen[0] if chosen else None


@shared.with_groups(session=shared.search_options, feedback=feedback_options)
def expand(
    directory: shared.Directory,
    query: Annotated[str, Argument(metavar="QUERY")],
    session: shared.Session,
    feedback: Feedback | None,
    json: shared.Json = False,
) -> None:
    """Show the weighted terms that --rm3, the default, or --rocchio searches for.

    \b
    lucene-bm25 expand my-index "heat transfer" --rm3-terms 20
    """
    index, options = session.open(directory)
    weights = index.expand(query, feedback or RM3(), **options)
    if json:
        print_json(weights)
    else:
        print(table(("term", "weight"), weights.items()))


@shared.with_groups(session=shared.search_options, feedback=feedback_options)
def scores(
    directory: shared.Directory,
    query: Annotated[str, Argument(metavar="QUERY")],
    session: shared.Session,
    feedback: Feedback | None,
    json: shared.Json = False,
) -> None:
    """List every document's score, in the order of adding.

    \b
    lucene-bm25 scores my-index "heat transfer" --scoring bm25s
    """
    index, options = session.open(directory)
    found = index.scores(query, feedback=feedback, **options).tolist()
    by_id = dict(zip(index.ids(order="added"), found, strict=True))
    if json:
        print_json(by_id)
    else:
        print(table(("id", "score"), by_id.items()))


def terms(
    directory: shared.Directory,
    field: Field = None,
    prefix: Annotated[str, Option(help="Only the terms that start so.")] = "",
    analyzer: shared.ForeignAnalyzer = None,
    json: JsonLines = False,
) -> None:
    """List an index's terms, each with the number of its documents and of its occurrences.

    \b
    lucene-bm25 terms my-index --prefix heat
    """
    _print_rows(Index.open(directory, analyzer=analyzer).terms(field, prefix=prefix), json)


def postings(
    directory: shared.Directory,
    term: Annotated[str, Argument(metavar="TERM", help="As it is indexed; see analyze.")],
    field: Field = None,
    analyzer: shared.ForeignAnalyzer = None,
    json: JsonLines = False,
) -> None:
    """List the documents that hold a term, each with its frequency and positions.

    \b
    lucene-bm25 postings my-index heat
    """
    _print_rows(Index.open(directory, analyzer=analyzer).postings(term, field), json)


def document_vector(
    directory: shared.Directory,
    id: Annotated[str, Argument(metavar="ID")],
    field: Field = None,
    analyzer: shared.ForeignAnalyzer = None,
    json: shared.Json = False,
) -> None:
    """Show a document's terms and their counts.

    \b
    lucene-bm25 document-vector my-index doc-1
    """
    counts = Index.open(directory, analyzer=analyzer).document_vector(id, field)
    if json:
        print_json(counts)
    else:
        print(table(("term", "count"), counts.items()))


def _print_rows(rows: Iterable[Any], json: bool) -> None:
    """A line at a time, as there may be millions."""
    for row in rows:
        if json:
            print_json(row._asdict())
        else:
            print(*(harmless(str(cell)) for cell in row if cell is not None), sep="\t")


def read_excluded(path: Path, encoding: str) -> dict[str, Any]:
    """Ids by query id: from BRIGHT's examples, from JSON of that shape, or from qrels."""
    with TextFile(path, encoding) as file:
        records = [value for _, value in json_values(file)] if is_json(file) else []
    if records and all(isinstance(one, dict) and "excluded_ids" in one for one in records):
        if not all("id" in one for one in records):
            raise InputError(f"{path}: a record with excluded_ids needs its query's id")
        return {one["id"]: one["excluded_ids"] for one in records}
    if len(records) == 1 and isinstance(records[0], dict):
        by_query: dict[str, Any] = records[0]
        if all(isinstance(ids, list) for ids in by_query.values()):
            return by_query
    return read_qrels(path, encoding=encoding)


def write_loaded(run: Run, output: Path, overwrite: bool) -> None:
    """A line of JSON for each query, with its hits and their text."""
    from xopen import xopen

    with new_file(output, overwrite) as draft, xopen(draft, "wb", threads=0) as file:
        for query_id, hits in run.items():
            line = {"query_id": query_id, "hits": [hit.to_dict() for hit in hits]}
            file.write(msgspec.json.encode(line) + b"\n")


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


COMMANDS: list[Callable[..., None]] = [expand, scores, terms, postings, document_vector, download]
