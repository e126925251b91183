"""The stretches of a text between its headings and page breaks, and how each is cited."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...documents import Document
from . import kinds

_HASHES = r"(?P<hashes>#{1,6})[ \t]++(?P<words>[^\n\f]{1,300})$"
_UNDERLINED = (
    r"(?P<over>(?:(?P<mark>[{0}])(?P=mark){{2,}}+[ \t]*\r?\n[ \t]*)?)"
    r"(?P<above>[^\s>|*+\-=#`~][^\n\f]{{0,300}})\n(?P<under>[{0}])(?P=under){{2,}}+[ \t]*\r?$"
)
_FENCE = (
    r"[ \t]*+(?:(?:[-*+]|\d++\.)[ \t]++)?(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)"
    r"(?s:.*?)(?:\n[ \t]*+(?P=fence)|\Z)"
)
_FRONT_MATTER = r"\A---\r?\n(?s:.{0,20000}?)\n---"
_LINE_START = r"(?m)(?:^|(?<=\f))"
_AFTER_BLANK = r"(?:\A|(?<=\n\n)|(?<=\n\r\n))"
_EXTRACTED = re.compile(_LINE_START + _HASHES)
_UNTYPED = re.compile(f"{_LINE_START}(?:{_FENCE}|{_HASHES})")
_MARKDOWN = re.compile(
    f"{_LINE_START}(?:{_FRONT_MATTER}|{_FENCE}|{_HASHES}|{_AFTER_BLANK}{_UNDERLINED.format('=-')})"
)
_RST = re.compile("(?m)" + _AFTER_BLANK + _UNDERLINED.format("=~^*+#\"'`-"))
_DECORATION = re.compile(r"[ \t]+#+$|\s*\{#[^{}]*\}$|\*\*|`|\[(?=[^\[\]]*\]\()|\]\([^()]*\)")


class Section(NamedTuple):
    """`text[start:end]`, of which everything before `body` is headings."""

    start: int
    body: int
    end: int
    citation: dict[str, Any]


class _Heading(NamedTuple):
    start: int
    end: int
    level: int
    words: str


def sections(document: Document) -> Iterator[Section]:
    """They cover the text. A heading with nothing under it goes with the next one."""
    text, type = document.text, _file_type(document)
    headings = list(_headings(text, type))
    has_pages = type == "pdf" or type in kinds.SLIDES | kinds.SHEETS
    has_pages = has_pages or ("\f" in text and type in (None, "txt"))
    has_headings = bool(headings) or type is not None
    above: list[_Heading] = []
    start = following = 0

    def section(start: int, body: int, end: int) -> Section:
        names = [heading.words for heading in above]
        citation: dict[str, Any] = {"page": page} if has_pages else {}
        if type in kinds.SLIDES:
            citation["slide"] = page
        elif type in kinds.SHEETS and names:
            citation["sheet"] = names[0]
        return Section(start, body, end, citation | ({"headings": names} if has_headings else {}))

    ends = [found.start() for found in re.finditer("\f", text)] if has_pages else []
    for page, end in enumerate([*ends, len(text)], 1):  # noqa: B007  (`section` reads it)
        body = start
        if type in kinds.SLIDES:
            above.clear()
        while following < len(headings) and (heading := headings[following]).start < end:
            if text[body : heading.start].strip():
                yield section(start, body, heading.start)
                start = heading.start
            above[:] = [*(outer for outer in above if outer.level < heading.level), heading]
            body, following = heading.end, following + 1
        yield section(start, body, end)
        start = end


def _file_type(document: Document) -> str | None:
    type = document.metadata.get("type")
    is_file = (
        isinstance(type, str) and "path" in document.metadata and "folder" in document.metadata
    )
    return type if is_file else None


def _headings(text: str, type: str | None) -> Iterator[_Heading]:
    """In source code and plain text, a line that starts with "#" is a comment."""
    if type in kinds.MARKDOWN or type == "rst":
        pattern = _RST if type == "rst" else _MARKDOWN
    elif "#" in text and (type is None or type in kinds.EXTRACTED):
        pattern = _UNTYPED if type is None else _EXTRACTED
    else:
        return
    # reStructuredText ranks its underlines in the order in which they first appear.
    levels = {} if type == "rst" else {("=", False): 1, ("-", False): 2}
    for found in pattern.finditer(text):
        parts = found.groupdict()
        if parts.get("hashes"):
            level, words = len(parts["hashes"]), parts["words"].strip()
        elif parts.get("under"):
            level = levels.setdefault((parts["under"], bool(parts["over"])), len(levels) + 1)
            words = parts["above"].strip()
        else:
            continue
        if words := words if pattern is _EXTRACTED else _DECORATION.sub("", words):
            yield _Heading(found.start(), found.end(), level, words)
