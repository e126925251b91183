"""Documents, and the one rule for ids."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, NamedTuple, cast

import msgspec

from .errors import InputError


class Passage(msgspec.Struct, frozen=True):
    """Where a passage comes from: it is `text[start:end]` of the document `parent`."""

    parent: str
    start: int
    end: int


class Document(msgspec.Struct, omit_defaults=True, gc=False):
    """One searchable unit.

    `metadata` holds JSON values and dates. `tokens`, if given, are indexed exactly as they are,
    in place of the title and text. An id of None lets the index number the document. `passage`
    is set by an index that splits documents. `vector`, if given, holds whole-number weights by
    token, which are indexed in place of the title and text.
    """

    id: str | None = None
    text: str = ""
    title: str = ""
    metadata: dict[str, Any] = {}
    tokens: list[str] | None = None
    passage: Passage | None = None
    vector: dict[str, int] | None = None

    @property
    def contents(self) -> str:
        """The title and text as they are indexed in one field."""
        return f"{self.title}\n{self.text}" if self.title else self.text


class Batch(NamedTuple):
    """Consecutive documents, and a way to say where the one at a given position came from."""

    documents: list[Document]
    locate: Callable[[int], str]


def as_id(value: object) -> str:
    """An id as a string: integers become their decimal form."""
    if isinstance(value, str) and value:
        return str(value)
    if isinstance(value, Integral) and not isinstance(value, bool):
        return str(value)
    raise InputError(f"an id must be a non-empty string or an integer, not {value!r:.80}")


def as_ids(values: object) -> list[str]:
    """Several ids as strings; a bare string or integer is one id."""
    if isinstance(values, str | bytes | bytearray | memoryview) or not isinstance(values, Iterable):
        return [as_id(values)]
    if isinstance(values, Mapping) and hasattr(values, "to_dict"):  # a hit or a run
        return [as_id(values)]
    if (dimensions := getattr(values, "ndim", 1)) == 0:
        return [as_id(cast(Any, values).item())]
    if dimensions > 1 or hasattr(type(values), "columns"):
        raise InputError("ids are a list or one column, not a whole table")
    return [as_id(value) for value in values]
