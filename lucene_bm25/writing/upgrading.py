"""Bringing an index of an earlier format up to date."""

from collections.abc import Iterator
from dataclasses import replace

from ..errors import UnsupportedError
from ..search.commit import Commit
from ..search.whole import pages, stored_documents
from ..storage.settings import FORMAT
from .columns import StoredBatch
from .transaction import Transaction

_BATCH_CHARACTERS = 1 << 20


def upgrade(transaction: Transaction) -> bool:
    """Indexes the stored documents again, as they are. False if there was no need."""
    if transaction.settings.format == FORMAT:
        return False
    if not transaction.settings.store:
        raise UnsupportedError(
            "this index does not store its text, so it cannot be upgraded; it goes on working as it"
            " is, or build it again from its documents"
        )
    old = transaction.uncommitted()
    transaction.unfinished += 1
    transaction.delete(("and", []))
    transaction.settings = replace(transaction.settings, format=FORMAT, words=True)
    transaction.add(_batches(old))
    transaction.unfinished -= 1
    return True


def _batches(old: Commit) -> Iterator[StoredBatch]:
    """A document's passages stay in one batch, as a later batch would replace them."""
    rows: list[tuple[str, str]] = []
    size = 0
    singles = ([row] for page in pages(old, None, True) for row in zip(*page, strict=True))
    for document in stored_documents(old, None) if old.settings.passages else singles:
        rows += document
        size += sum(len(raw) for _, raw in document)
        if size >= _BATCH_CHARACTERS:
            yield _batch(old, rows)
            rows, size = [], 0
    if rows:
        yield _batch(old, rows)


def _batch(old: Commit, rows: list[tuple[str, str]]) -> StoredBatch:
    ids, raws = [id for id, _ in rows], [raw for _, raw in rows]
    return StoredBatch(old.documents(ids, raws), lambda at: f"document {ids[at]!r}", raws)
