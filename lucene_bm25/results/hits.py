"""What a search returns."""

import html
from collections.abc import Callable
from typing import Any

import msgspec

from ..documents import Document
from ..errors import UnsupportedError


class Highlight(msgspec.Struct, frozen=True):
    """A text, and the (start, end) offsets of its matches: `text[start:end]` is one match."""

    text: str
    spans: list[tuple[int, int]]

    def snippet(self, width: int = 200) -> "Highlight":
        """The stretch of `width` characters that holds the most matches."""
        best, most, last = 0, 0, 0
        for first, (start, _) in enumerate(self.spans):
            while last < len(self.spans) and self.spans[last][1] <= start + width:
                last += 1
            if last - first > most:
                best, most = first, last - first
        start = 0
        if self.spans:
            left, right = self.spans[best][0], self.spans[best + max(most, 1) - 1][1]
            start = max(0, min(left - max(0, width - right + left) // 2, len(self.text) - width))
        end = start + width
        spans = [(a, b) for a, b in self.spans if a < end and b > start]
        return Highlight(
            self.text[start:end], [(max(a, start) - start, min(b, end) - start) for a, b in spans]
        )

    def marked(self, before: str, after: str, escape: Callable[[str], str] = str) -> str:
        """The text, passed through `escape`, with each match between `before` and `after`."""
        parts: list[str] = []
        done = 0
        for start, end in self.spans:
            parts += escape(self.text[done:start]), before, escape(self.text[start:end]), after
            done = end
        return "".join(parts) + escape(self.text[done:])

    def html(self) -> str:
        """The text, escaped, with each match in a `<mark>` element."""
        return self.marked("<mark>", "</mark>", html.escape)


class Hit(msgspec.Struct, omit_defaults=True, repr_omit_defaults=True, gc=False):
    """A matching document with its raw score and its rank, counted from 1.

    `document` is None where the text was not loaded. `highlights` is by field name, and is set
    by `search(..., highlight=True)`.
    """

    id: str
    score: float
    rank: int
    document: Document | None = None
    highlights: dict[str, Highlight] | None = None

    @property
    def text(self) -> str:
        """The document's text."""
        return self._loaded().text

    @property
    def title(self) -> str:
        """The document's title, or an empty string."""
        return self._loaded().title

    @property
    def metadata(self) -> dict[str, Any]:
        """The document's metadata, as it was given."""
        return self._loaded().metadata

    def _loaded(self) -> Document:
        if self.document is None:
            raise UnsupportedError(
                f"hit {self.id!r} holds only an id and a score: it comes from a run, from a search"
                " with load=False, or from an index built with store=False"
            )
        return self.document
