"""How metadata is indexed: every value in a field named for its key and its kind.

Lucene allows one type for a field, while a key may hold 2020, 2020.5 and "n/a". Text that spells a
number or a date is indexed twice: as it is written, and as a "numeral" (a float) or a "date".
"""

import hashlib
import math
import warnings
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, TypeAlias

import msgspec

from .. import limits
from ..errors import InputError
from .spelled import as_moment as as_moment
from .spelled import as_number as as_number
from .spelled import is_unclear_date, may_be_value

Indexed: TypeAlias = str | int | float
# The kinds of value that each dotted key has ever held.
Schema: TypeAlias = dict[str, list[str]]

KEYS_FIELD = "meta.keys"
LONGS = range(-(2**63), 2**63)
_LONGEST_TERM = 256
# NumPy types that `tolist` turns into a bare integer, or leaves as they are.
_TOO_FINE = {"datetime64[ns]": "datetime64[us]", "float128": "float64"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def field_name(kind: str, key: str) -> str:
    """The Lucene field for a key's values of one kind."""
    return f"meta.{kind}.{key}"


def is_beyond_longs(number: float) -> bool:
    """Such a number is whole, and is matched by its digits, as a float may have rounded it."""
    return LONGS.stop <= abs(number) < math.inf


def text_term(text: str) -> str:
    """Long text is matched by its hash, as Lucene limits the size of a term."""
    if len(text) <= _LONGEST_TERM:
        return text
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def microseconds(moment: date) -> int:
    """Since 1970. A date is its midnight, and a time without a zone is in UTC."""
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)


def plain(value: Any) -> Any:
    """NumPy's values, and subclasses such as pandas' timestamps, as JSON's; else a TypeError."""
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz()).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "dtype") and str(value.dtype) in _TOO_FINE:
        return plain(value.astype(_TOO_FINE[str(value.dtype)]))
    if hasattr(value, "tolist"):
        return value.tolist()
    for kind in (str, int, float):
        if isinstance(value, kind):
            return str.__str__(value) if kind is str else kind(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, list | tuple):
        return list(value)
    raise TypeError(type(value).__name__)


def flatten(metadata: Mapping[str, Any]) -> list[tuple[str, str, Indexed]]:
    """(dotted key, kind, value) for all that is indexed.

    Null and [] give ("key", "", ""), and a date that cannot be read gives ("key", "", itself) too.
    """
    found: list[tuple[str, str, Indexed]] = []
    _flatten_object("", metadata, 1, found)
    return found


def _flatten_object(prefix: str, items: Mapping[Any, Any], depth: int, found: list[Any]) -> None:
    for key, value in items.items():
        if not isinstance(key, str) or len(key) > _LONGEST_TERM:
            raise InputError(
                f"a metadata key is a string of up to {_LONGEST_TERM} characters, not {key!r:.80}"
            )
        _flatten_value(prefix + key, value, depth, found)


def _flatten_value(key: str, value: Any, depth: int, found: list[Any]) -> None:
    kind = type(value)
    if kind is str:
        found.append((key, "text", text_term(value)))
        if may_be_value(value):
            if (number := as_number(value)) is not None:
                found.append((key, "numeral", number))
            elif moment := as_moment(value):
                found.append((key, "date", microseconds(moment)))
            elif is_unclear_date(value):
                found.append((key, "", value))
    elif kind is int and abs(value) < LONGS.stop:
        found.append((key, "integer", value))
    elif kind in (int, float):
        found.append((key, "float", _finite(key, value)))
        if is_beyond_longs(value):
            found.append((key, "bignum", str(int(value))))
    elif kind is bool:
        found.append((key, "boolean", str(value).lower()))
    elif value is None or (kind in (list, dict) and not value):
        found.append((key, "", ""))
    elif kind in (list, dict):
        limits.check("the nesting of the metadata", depth + 1, limits.METADATA_DEPTH)
        if kind is dict:
            _flatten_object(f"{key}.", value, depth + 1, found)
        for item in value if kind is list else ():
            _flatten_value(key, item, depth + 1, found)
    else:
        try:
            simple = msgspec.to_builtins(value) if kind is datetime else plain(value)
        except TypeError as error:
            raise InputError(f"metadata {key!r} is a {error}; use JSON values or dates") from None
        _flatten_value(key, simple, depth, found)


def _finite(key: str, number: float) -> float:
    if abs(number) > 1.797e308 or math.isnan(number):
        raise InputError(f"metadata {key!r} is {number!r:.30}, which JSON cannot hold; use None")
    return float(number) + 0.0  # Lucene tells -0.0 from 0.0


def values_at(metadata: Mapping[str, Any], key: str) -> list[Any]:
    """The value or list items under a key, or failing that under its dotted path."""
    if key in metadata:
        return list(value) if isinstance(value := metadata[key], list | tuple) else [value]
    return [
        value
        for parent in with_parents(key)
        if parent in metadata
        for inner in values_at(metadata, parent)
        if isinstance(inner, Mapping)
        for value in values_at(inner, key[len(parent) + 1 :])
    ]


def with_parents(key: str) -> Iterator[str]:
    """For "a.b.c": itself, "a.b" and "a"."""
    yield key
    while "." in key:
        key = key.rpartition(".")[0]
        yield key


class Indexer:
    """Turns metadata into the engine's flat [field, value, ...] lists, and keeps the schema."""

    def __init__(self, schema: Schema) -> None:
        self.schema = {key: list(kinds) for key, kinds in schema.items()}
        self._warned_of: set[str] = set()
        self._fields: dict[tuple[str, str], tuple[str, list[str]]] = {}

    def fields(self, metadata: Mapping[str, Any]) -> list[Indexed]:
        """One document's fields."""
        fields: list[Indexed] = []
        for key, kind, value in flatten(metadata):
            name, presence = self._fields.get((key, kind)) or self._register(key, kind)
            if kind:
                fields += (name, value, *presence)
            elif value and key not in self._warned_of:
                self._warned_of.add(key)
                warnings.warn(
                    f"{value!r} under {key!r} is not a whole date in a form that has one meaning,"
                    " so it is indexed as text, which no range filter matches; write dates as"
                    " 2024-01-31",
                    stacklevel=1,
                )
        return fields

    def _register(self, key: str, kind: str) -> tuple[str, list[str]]:
        presence = []
        for known in with_parents(key):
            self.schema.setdefault(known, [])
            presence += [KEYS_FIELD, known]
        limits.check("the number of metadata keys", len(self.schema), limits.METADATA_KEYS)
        if kind and kind not in self.schema[key]:
            self.schema[key].append(kind)
        self._fields[key, kind] = field_name(kind, key), presence
        return self._fields[key, kind]
