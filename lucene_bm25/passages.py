"""Long documents as passages. A passage's id is its document's id, "#" and its number."""

from collections.abc import Iterator

import msgspec

from .documents import Document, Passage
from .errors import InputError, import_extra
from .rankings import checked_count


class Passages(msgspec.Struct, frozen=True):
    """Split documents into passages of at most `size` characters, at sentence ends if possible.

    Neighbours share up to `overlap` characters.
    """

    size: int = 1000
    overlap: int = 0

    def __post_init__(self) -> None:
        if checked_count("overlap", self.overlap, 0) >= checked_count("size", self.size):
            raise InputError(f"overlap must be less than the size, {self.size}")


def split(documents: list[Document], how: Passages) -> Iterator[Document]:
    """Every document's passages, each with its title and metadata; an empty one has one."""
    library = import_extra("semantic_text_splitter", "passages")
    splitter = library.TextSplitter(how.size, how.overlap)
    for document in documents:
        if document.tokens is not None:
            raise InputError(f"document {document.id!r} has ready tokens, which cannot be split")
        for number, (start, text) in enumerate(splitter.chunk_indices(document.text) or [(0, "")]):
            place = Passage(str(document.id), start, start + len(text))
            id = f"{document.id}#{number}"
            yield Document(id, text, document.title, document.metadata, passage=place)


def parent_of(passage_id: str) -> str:
    """The id of a passage's document."""
    return passage_id.rpartition("#")[0]
