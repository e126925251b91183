"""Documents that the caller names. The id of one that was split stands for its passages."""

from collections.abc import Mapping

from ..documents import Document
from ..engine.operations import querying, reading
from ..storage import passages
from .commit import Commit
from .filters import Node


def resolve(commit: Commit, ids: list[str], filter: Node | None = None) -> list[list[str] | None]:
    """For each id: itself or its passages, as far as they pass the filter; None if unknown."""
    return reading.resolve(commit, ids, filter)


def load(commit: Commit, ids: list[str]) -> dict[str, Document]:
    """Those of the documents that exist, by id."""
    found, stored = reading.get(commit, ids, load=True)
    documents = dict(zip(found, commit.documents(found, stored), strict=True))
    if commit.settings.passages and (others := [id for id in ids if id not in documents]):
        for id, parts in zip(others, resolve(commit, others), strict=True):
            if parts:
                documents[id] = passages.join(reading.get(commit, parts, load=True).stored)
    return documents


def scores(commit: Commit, request: Mapping[str, object], ids: list[str]) -> list[float]:
    """Each document's score for the request's query and options; 0 for no match."""
    if commit.settings.passages:
        ids = best_passages(commit, request, ids)
    return [score or 0.0 for score in querying.score(commit, request, ids)]


def best_passages(commit: Commit, request: Mapping[str, object], ids: list[str]) -> list[str]:
    """The ids, with each document's replaced by that of the passage that search ranks first."""
    groups = [sorted(parts or [id]) for id, parts in zip(ids, resolve(commit, ids), strict=True)]
    flat = [id for group in groups for id in group]
    found = querying.score(commit, request, flat)
    by_id = {id: -1 if score is None else score for id, score in zip(flat, found, strict=True)}
    return [max(group, key=by_id.__getitem__) for group in groups]
