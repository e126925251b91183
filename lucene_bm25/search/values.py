"""The values of a metadata key as the engine's columns, which sort, group and boost documents.

A column is described by the Lucene fields that it is read from. A value crosses the bridge as
itself, except that a date is [microseconds] and an integer beyond 64 bits is ["digits"].
"""

from datetime import UTC, datetime, timedelta, timezone
from typing import Any, TypedDict

from ..errors import InputError
from ..storage import metadata
from ..storage.metadata import Schema
from .filters import known_key

NUMBERS = ("integer", "float", "numeral")
_ORDERED = (*NUMBERS, "date", "text", "boolean")
_AS_GIVEN = ("integer", "float", "text", "bignum", "boolean")
_EPOCH = datetime(1970, 1, 1)
_ALMOST_A_DAY = timedelta(hours=23, minutes=59)


class Column(TypedDict):
    """See Column.java. Text that spells a number or a date is indexed as that too."""

    sources: list[dict[str, str]]
    first_kind_only: bool


ID = Column(sources=[{"type": "keyword", "field": "id"}], first_kind_only=True)
NOTHING = Column(sources=[], first_kind_only=True)
TITLE = Column(sources=[{"type": "stored", "field": "title"}], first_kind_only=True)
PARENT = Column(sources=[{"type": "keyword", "field": "parent"}], first_kind_only=True)


def ordered(key: str, schema: Schema, kinds: tuple[str, ...] = _ORDERED) -> Column:
    """A document's numbers; failing those its dates; failing those its text; else its booleans."""
    return Column(sources=_sources(key, schema, kinds), first_kind_only=True)


def as_given(key: str, schema: Schema) -> Column:
    """All of a document's values, with text as text whatever it spells."""
    return Column(sources=_sources(key, schema, _AS_GIVEN), first_kind_only=False)


def checked_key(option: str, key: object, schema: Schema) -> str:
    """The key that an option names, which must hold values of its own."""
    if not isinstance(key, str):
        raise InputError(f"{option} takes the name of a metadata key, not {key!r:.80}")
    try:
        known_key(key, schema)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    if not schema[key] and (inner := [name for name in schema if name.startswith(f"{key}.")]):
        raise InputError(f"{option}: {key!r} holds objects; name a key inside, like {inner[0]!r}")
    return key


def _sources(key: str, schema: Schema, kinds: tuple[str, ...]) -> list[dict[str, str]]:
    return [
        {"type": "float" if kind == "numeral" else kind, "field": metadata.field_name(kind, key)}
        for kind in kinds
        if kind in schema[key]
    ]


def from_engine(value: Any, kinds: list[str]) -> Any:
    """A value of a key with these kinds. A date becomes ISO text, as JSON would hold it."""
    if type(value) is int and "float" in kinds and "integer" not in kinds:
        return float(value)  # the engine makes 2.0 and 2 one value
    if type(value) is not list:
        return value
    return int(value[0]) if isinstance(value[0], str) else _iso(value[0])


def to_engine(value: object) -> object:
    """The inverse of `from_engine`, for an ordered column."""
    if moment := metadata.as_moment(value):
        return [metadata.microseconds(moment)]
    if type(value) is int and value not in metadata.LONGS:
        return float(value)
    return value


def _iso(microseconds: int) -> str:
    since = timedelta(microseconds=microseconds)
    try:
        return (_EPOCH + since).replace(tzinfo=UTC).isoformat()
    except OverflowError:  # 0001-01-01T00:00+01:00 has no form in UTC
        shift = _ALMOST_A_DAY if microseconds < 0 else -_ALMOST_A_DAY
        return (_EPOCH + (since + shift)).replace(tzinfo=timezone(shift)).isoformat()
