"""Reading stored documents in pages, and putting split ones together again.

"faq#1" can name both a document and a passage of the document "faq". Where documents are asked
for, the document is meant.
"""

from collections.abc import Iterator
from itertools import groupby

from .. import engine
from ..documents import Document
from ..engine.operations import reading
from ..storage import passages
from .commit import Commit
from .filters import Node


def pages(commit: Commit, filter: Node | None, load: bool) -> Iterator[reading.Page]:
    """The ids that pass a filter and, if asked for, their stored text, a page at a time."""
    packed = None if filter is None else engine.pack(filter)
    start: int | None = 0
    while start is not None:
        page, start = reading.scan(commit, packed, start, load)
        yield page


def stored_documents(commit: Commit, filter: Node | None) -> Iterator[list[tuple[str, str]]]:
    """For each document, the id and stored text of those of its passages that pass."""
    stored = (pair for page in pages(commit, filter, True) for pair in zip(*page, strict=True))
    # A document's passages are added together, and merges keep them so.
    return (list(group) for _, group in groupby(stored, lambda pair: passages.parent_of(pair[0])))


def whole_documents(commit: Commit, filter: Node | None) -> Iterator[Document]:
    """The split documents that have a passage that passes."""
    if filter is not None:
        filter = without_passages(filter, set(parents(commit, of_documents(named_ids(filter)))))
        filter = of_documents(parents(commit, filter))
    for group in stored_documents(commit, filter):
        yield passages.join(raw for _, raw in group)


def documents_by_id(commit: Commit, ids: list[str]) -> dict[str, Document]:
    """Those of the documents that exist, or failing that the passages."""
    found: dict[str, Document] = {}
    if commit.settings.passages:
        for group in stored_documents(commit, of_documents(ids)):
            found[passages.parent_of(group[0][0])] = passages.join(raw for _, raw in group)
    others, stored = reading.get(commit, [id for id in ids if id not in found], load=True)
    return found | dict(zip(others, commit.documents(others, stored), strict=True))


def of_documents(ids: list[str]) -> Node:
    """A filter for all the passages of these documents."""
    return ("in", "parent", ids)


def named_ids(filter: Node) -> list[str]:
    """The ids that a filter names anywhere."""
    if filter[0] in ("and", "or", "not"):
        inner = [filter[1]] if filter[0] == "not" else filter[1]
        return [id for node in inner for id in named_ids(node)]
    return list(filter[2]) if filter[:2] == ("in", "id") else []


def without_passages(filter: Node, ids: set[str]) -> Node:
    """The filter, with these ids standing for documents only."""
    if filter[0] == "not":
        return ("not", without_passages(filter[1], ids))
    if filter[0] in ("and", "or"):
        return (filter[0], [without_passages(node, ids) for node in filter[1]])
    if filter[:2] == ("in", "id"):
        return ("in", "id", [id for id in filter[2] if id not in ids])
    return filter


def parents(commit: Commit, filter: Node) -> list[str]:
    """The ids of the documents that have a passage that passes."""
    ids = (id for page, _ in pages(commit, filter, False) for id in page)
    return list(dict.fromkeys(map(passages.parent_of, ids)))
