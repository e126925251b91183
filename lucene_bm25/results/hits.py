"""What a search returns."""

import html
import importlib
from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from typing import Any

import msgspec

from ..display import html_table
from ..documents import Document
from ..errors import UnsupportedError

_SHOWN_HITS = 50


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


class Hit(msgspec.Struct, omit_defaults=True, gc=False):
    """A matching document with its raw score and its rank, counted from 1.

    `document` is None where the text was not loaded. `highlights` is by field name, and is set
    by `search(..., highlight=True)`. `sort` holds the value of each key that the search was sorted
    by. A hit also reads as the mapping that `to_dict` gives, so pandas and FastAPI take it as is.
    """

    id: str
    score: float
    rank: int
    document: Document | None = None
    highlights: dict[str, Highlight] | None = None
    sort: list[Any] | None = None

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

    def to_dict(self) -> dict[str, Any]:
        """As JSON values: id, score and rank; title, text and metadata if loaded; and the rest."""
        found: dict[str, Any] = {"id": self.id, "score": self.score, "rank": self.rank}
        if self.document is not None:
            found |= {"title": self.title, "text": self.text, "metadata": self.metadata}
        if self.highlights is not None:
            found["highlights"] = {
                name: list(map(list, highlight.spans))
                for name, highlight in self.highlights.items()
            }
        if self.document is not None and (passage := self.document.passage):
            found["passage"] = msgspec.structs.asdict(passage)
        return found | {name: msgspec.to_builtins(value) for name, value in self._others().items()}

    def _others(self) -> dict[str, Any]:
        """`sort`, and the fields of a subclass, if they are set."""
        names = self.__struct_fields__[self.__struct_fields__.index("sort") :]
        return {name: getattr(self, name) for name in names if getattr(self, name)}

    def __repr__(self) -> str:
        shown: dict[str, Any] = {"id": self.id, "score": float(f"{self.score:.6g}")}
        shown["rank"] = self.rank
        if self.document is not None:
            name = "title" if self.title else "text"
            shown[name] = _shortened(getattr(self, name), 50)
        listed = ", ".join(f"{name}={value!r}" for name, value in (shown | self._others()).items())
        return f"{type(self).__name__}({listed})"

    # A struct cannot inherit these from Mapping. With __len__, NumPy would unpack a hit.

    def __getitem__(self, name: str) -> Any:
        return self.to_dict()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.to_dict())

    def get(self, name: str, default: Any = None) -> Any:
        """One item of `to_dict`."""
        return self.to_dict().get(name, default)

    def keys(self) -> KeysView[str]:
        """The keys of `to_dict`."""
        return self.to_dict().keys()

    def values(self) -> ValuesView[Any]:
        """The values of `to_dict`."""
        return self.to_dict().values()

    def items(self) -> ItemsView[str, Any]:
        """The items of `to_dict`."""
        return self.to_dict().items()

    @classmethod
    def __get_pydantic_core_schema__(cls, _source: object, handler: Any) -> Any:
        """Lets a FastAPI route be declared to return `list[Hit]`."""
        return handler.generate_schema(dict[str, Any])

    @property
    def __pydantic_serializer__(self) -> Any:
        """The same where the declared type is `Any`, or holds it."""
        core = importlib.import_module("pydantic_core")  # which is the one that asks
        as_dict = core.core_schema.plain_serializer_function_ser_schema(Hit.to_dict)
        return core.SchemaSerializer(core.core_schema.any_schema(serialization=as_dict))


Mapping.register(Hit)


class Hits(list[Hit]):
    """A list of hits that a notebook shows as a table."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        shown = self[:_SHOWN_HITS]
        is_loaded = any(hit.document is not None for hit in shown)
        header = ["rank", "id", "score", *(["title", "text", "metadata"] if is_loaded else [])]
        rest = f"<p>and {len(self) - len(shown):,} more</p>" if len(self) > len(shown) else ""
        return html_table(header, map(_html_row, shown)) + rest


def _html_row(hit: Hit) -> list[str]:
    cells = [str(hit.rank), html.escape(hit.id), f"{hit.score:.4f}"]
    if hit.document is None:
        return cells
    texts = {name: Highlight(getattr(hit, name), []) for name in ("title", "text")}
    cells += [
        (hit.highlights or {}).get(name, text).snippet().html() for name, text in texts.items()
    ]
    return [*cells, html.escape(_shortened(str(hit.metadata or ""), 200))]


def _shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"
