"""Long documents as passages. A passage's id is its document's id, "#" and its number."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from ..documents import Document, Passage
from ..errors import InputError, import_extra
from ..inputs.files.sections import Section, sections
from ..results.rankings import checked_count

_ABBREVIATION = re.compile(
    r"\.(?:(?<=\b(?:Mr|Ms|Dr|St|vs|cf|Eq)\.)|(?<=\b(?:Mrs|Fig|e\.g|i\.e)\.)|(?<=\bProf\.))"
)
_ITEM_NUMBER = re.compile(r"^([ \t]*\d{1,3})\.(?= )", re.MULTILINE)
_SENTENCE_END = re.compile(r"""([.!?]["'”’)\]]*\s+|[。！？][”’」』）]*\s*|\n\s*\n)""")
# Not before an item of a list, a heading or a row of a table.
_WRAP = re.compile(r"\r?\n(?![ \t]{0,16}(?:[-*+•]\s|[#|]|\d{1,3}[.)]\s))")


class Passages(msgspec.Struct, frozen=True):
    """Split documents into passages of at most `size` characters, at sentence ends if possible.

    Neighbours share up to `overlap` characters.
    """

    size: int = 1000
    overlap: int = 0

    def __post_init__(self) -> None:
        size, overlap = checked_count("size", self.size), checked_count("overlap", self.overlap, 0)
        if overlap >= size:
            raise InputError(f"overlap must be less than the size, {size}")
        msgspec.structs.force_setattr(self, "size", size)  # NumPy's integers are not JSON
        msgspec.structs.force_setattr(self, "overlap", overlap)


class Place(Passage, frozen=True, omit_defaults=True):
    """As it is stored: with what the document has and no passage holds, so that `join` is exact."""

    before: str = ""
    after: str = ""
    title: str | None = None  # the document's, if the passage's has headings added
    cited: tuple[str, ...] = ()  # the keys of the metadata that are the passage's own


class _Stored(msgspec.Struct):
    passage: Place
    text: str = ""
    title: str = ""
    metadata: dict[str, Any] = {}


def split(documents: list[Document], how: Passages) -> Iterator[Document]:
    """Every document's passages, with its title and metadata and their own citations."""
    library = import_extra("semantic_text_splitter", "passages")
    splitter = library.TextSplitter(how.size, how.overlap)
    for document in documents:
        if document.passage is not None:
            raise InputError(f"{document.id!r} is a passage; take index.documents(whole=True)")
        if document.tokens is not None:
            raise InputError(f"document {document.id!r} has ready tokens, which cannot be split")
        text, done = document.text, 0
        spans = [
            (section.start + start, section.start + end, section.citation)
            for section in sections(document)
            for start, end in _spans(splitter, _for_splitter(text, section, how.size), how.size)
        ] or [(0, 0, {})]
        for number, (start, end, citation) in enumerate(spans):
            title, metadata = document.title, document.metadata
            cited: tuple[str, ...] = ()
            if citation:
                # In the title, headings are searched wherever the index is exported to.
                title = " > ".join(
                    filter(None, dict.fromkeys([title, *citation.get("headings", ())]))
                )
                cited = tuple(key for key in citation if key not in metadata)
                metadata = citation | metadata
            after = text[end:] if number == len(spans) - 1 else ""
            own_title = None if title == document.title else document.title
            place = Place(str(document.id), start, end, text[done:start], after, own_title, cited)
            id, done = f"{document.id}#{number}", end
            yield Document(id, text[start:end], title, metadata, passage=place)


def _for_splitter(text: str, section: Section, size: int) -> str:
    """A section in which the headings read as the start of the first sentence under them."""
    headings, body = text[section.start : section.body], text[section.body : section.end]
    body = _without_false_ends(body, size - len(headings))
    if not headings:
        return body
    rest = body.lstrip()
    return (
        re.sub(r"[.!?。！？]", "_", re.sub(r"\s", " ", headings))
        + " " * (len(body) - len(rest))
        + rest
    )


def _spans(splitter: Any, text: str, size: int) -> Iterator[tuple[int, int]]:
    """Goes a window at a time: on text without sentence ends, the splitter takes quadratic time."""
    window, offset, done = 8 * size, 0, 0
    while offset < len(text):
        following = offset + window
        for start, chunk in splitter.chunk_indices(text[offset:following]):
            if start > window - 2 * size and following < len(text):  # the edge may have cut it
                following = offset + start
                break
            if (end := offset + start + len(chunk)) > done:
                yield offset + start, end
                done = end
        offset = following


def _without_false_ends(text: str, size: int) -> str:
    """A text of the same length for the splitter, which would cut after "Dr." and at any line end.

    Lines count for as long as no sentence fits a passage, as in a log or a table.
    """
    if len(text) <= size:
        return text
    text = _ABBREVIATION.sub("_", text)
    if "\n" not in text:
        return text
    parts = _SENTENCE_END.split(_ITEM_NUMBER.sub(r"\1)", text))
    parts[::2] = [
        _WRAP.sub(lambda wrap: " " * len(wrap[0]), sentence)
        if "\n" in sentence and len(sentence) < size
        else sentence
        for sentence in parts[::2]
    ]
    return "".join(parts)


def join(stored: Iterable[str]) -> Document:
    """The document that was split into these stored passages."""
    passages = [msgspec.json.decode(raw, type=_Stored) for raw in stored]
    passages.sort(key=lambda each: (each.passage.start, each.passage.end))
    pieces: list[str] = []
    done = 0
    for each in passages:
        place = each.passage
        pieces += place.before, each.text[max(0, done - place.start) :], place.after
        done = max(done, place.end)
    first = passages[0]
    place = first.passage
    title = first.title if place.title is None else place.title
    metadata = {key: value for key, value in first.metadata.items() if key not in place.cited}
    return Document(place.parent, "".join(pieces), title, metadata)


def parent_of(passage_id: str) -> str:
    """The id of a passage's document."""
    return passage_id.rpartition("#")[0]


def neighbours(passage_id: str, before: int, after: int) -> list[str]:
    """The ids of a passage and of those around it, of which the last may not exist."""
    parent, _, own = passage_id.rpartition("#")
    return [f"{parent}#{at}" for at in range(max(int(own) - before, 0), int(own) + after + 1)]
