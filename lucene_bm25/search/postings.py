"""An index's ids, terms, postings and document vectors, read out."""

from collections import Counter
from collections.abc import Iterator

from ..engine.operations import reading
from ..engine.operations import terms as operations
from ..engine.operations.terms import Posting, Term
from ..errors import InputError
from .commit import Commit

_PAGE_BYTES = 1 << 20
_IDS_PER_CALL = 8_192


def terms(commit: Commit, field: str | None, prefix: str) -> Iterator[Term]:
    """See `Index.terms`."""
    name, prefix = commit.settings.field_named(field), _checked("a prefix", prefix)

    def pages(start: str | None) -> Iterator[Term]:
        while start is not None:
            page, start = operations.term_page(commit, name, prefix, start, _PAGE_BYTES)
            yield from page

    return pages(prefix)


def postings(commit: Commit, term: str, field: str | None) -> Iterator[Posting]:
    """See `Index.postings`."""
    name, term = commit.settings.field_named(field), _checked("a term", term)

    def pages(start: int | None) -> Iterator[Posting]:
        while start is not None:
            page, start = operations.posting_page(commit, name, term, start, _PAGE_BYTES)
            yield from page

    return pages(0)


def document_vector(commit: Commit, id: str, field: str | None) -> dict[str, int]:
    """See `Index.document_vector`."""
    settings = commit.settings
    name = settings.field_named(field)
    # Another program's stored text need not be what it indexed.
    if commit.is_ours and settings.store:
        for document in commit.documents(*reading.get(commit, [id], load=True)):
            counts = document.vector or Counter(settings.tokens(document, name))
            return dict(sorted(counts.items()))
    return operations.document_terms(commit, name, id)


def added_ids(commit: Commit) -> list[str]:
    """All the ids, in the order of adding."""
    starts = range(0, commit.size, _IDS_PER_CALL)
    return [id for start in starts for id in operations.added_ids(commit, start, _IDS_PER_CALL)]


def has_passage_ids(commit: Commit) -> bool:
    """Whether any id is like "d7#2", as in a corpus that came already split."""
    if commit.settings.passages:
        return True
    start: str | None = ""
    size = 0  # the first id nearly always tells
    while start is not None:
        page, start = operations.term_page(commit, "id", "", start, size)
        if any("#" in row.term for row in page):
            return True
        size = _PAGE_BYTES
    return False


def _checked(what: str, text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"{what} is text, not {text!r:.80}")
    return str(text)
