"""Opening a commit, its statistics, and its documents by id."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec

from .. import Engine, Handle, pack

# In place of a stored text that an answer had no room for.
LEFT_OUT = False
_IDS_PER_CALL = 4096


class OpenCommit(Protocol):
    """A commit that the engine holds open."""

    def call(self, op: str, **request: object) -> Any:
        """Run an operation on it."""


class Opened(NamedTuple):
    """A commit that was just opened. `lucene_version` is the engine's."""

    handle: Handle
    file: str
    id: bytes
    data: dict[str, str]
    documents: int
    lucene_version: str


class FieldCounts(msgspec.Struct):
    """A text field's statistics. `terms` is -1 unless they were counted."""

    documents: int
    tokens: int
    terms: int
    positions: bool


class Counts(msgspec.Struct):
    """A commit's statistics. `lucene_version` is that of its writer."""

    deleted: int
    segments: int
    bytes: int
    lucene_version: str
    fields: dict[str, FieldCounts]


class Page(NamedTuple):
    """Ids, and their stored texts if those were asked for."""

    ids: list[str]
    stored: list[Any]


def open_commit(
    on: Engine, path: Path, id_field: str | None = None, previous: Handle | None = None
) -> Opened:
    """The folder's latest commit, sharing what it can with an earlier one of the same folder."""
    shared = previous and previous.number
    number, file, id, *rest = on.call("open", path=path, id_field=id_field, index=shared)
    return Opened(Handle(on, number), file, bytes.fromhex(id), *rest)


def info(commit: OpenCommit, count_terms: bool) -> Counts:
    """Counting the distinct terms reads every field's dictionary."""
    return msgspec.convert(commit.call("info", count_terms=count_terms), Counts)


def term_stats(commit: OpenCommit, field: str, terms: Sequence[str]) -> list[tuple[int, int]]:
    """For each term, the documents that hold it and its occurrences."""
    return list(map(tuple, commit.call("term_stats", terms=terms, field=field)))


def verify(on: Engine, path: Path) -> None:
    """Lucene's CheckIndex."""
    on.call_interruptibly("verify", path=path)


def get(commit: OpenCommit, ids: Sequence[str], load: bool) -> Page:
    """Those of the ids that exist, in their order."""
    page = Page([], [])
    for start in range(0, len(ids), _IDS_PER_CALL):
        found, stored = commit.call("get", ids=ids[start : start + _IDS_PER_CALL], load=load)
        page.ids.extend(found)
        page.stored.extend(completed(commit, found, stored) if load else ())
    return page


def completed(commit: OpenCommit, ids: Sequence[str], stored: Sequence[Any]) -> Sequence[Any]:
    """The stored texts of these ids, with those that were left out."""
    if LEFT_OUT not in stored:
        return stored
    texts, places = list(stored), [at for at, text in enumerate(stored) if text is LEFT_OUT]
    for start in range(0, len(places), _IDS_PER_CALL):
        wanted = places[start : start + _IDS_PER_CALL]
        while wanted:
            _, more = commit.call("get", ids=[ids[at] for at in wanted], load=True)
            for at, text in zip(wanted, more, strict=True):
                texts[at] = text
            wanted = [at for at in wanted if texts[at] is LEFT_OUT]
    return texts


def scan(
    commit: OpenCommit, filter: bytes | None, start: int, load: bool
) -> tuple[Page, int | None]:
    """A few megabytes of the documents that pass a packed filter, and where the next starts."""
    (ids, stored), following = commit.call("scan", filter=filter, start=start, load=load)
    return Page(ids, stored or []), following


def resolve(commit: OpenCommit, ids: Sequence[str], filter: object) -> list[list[str] | None]:
    """For each id: itself or its passages, as far as they pass the filter; None if unknown."""
    found: list[list[str] | None] = commit.call("resolve", ids=ids, filter=filter and pack(filter))
    return found
