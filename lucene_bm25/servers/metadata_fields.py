"""Metadata on a server: its mapping, its indexed values, and `where` as a query.

A key whose values all fit one of the server's types is plain: it is mapped as `metadata.KEY`. A
server allows only one type for a field, so the values of any other key are repeated under
`filters`, in a field for each kind, as the local index has them. So are the numbers and dates that
the texts of a `keyword` spell.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, TypeAlias
from urllib.parse import quote

import msgspec

from ..search.filters import Node
from ..storage import metadata
from ..storage.metadata import Indexed, Schema

_TYPES = {
    "text": "keyword",
    "bignum": "keyword",
    "boolean": "boolean",
    "integer": "long",
    "date": "long",
    "float": "double",
    "numeral": "double",
}
_PLAIN_TYPES = {
    ("text",): "keyword",
    ("boolean",): "boolean",
    ("integer",): "long",
    ("float",): "double",
    ("float", "integer"): "double",
}
_READ_FROM_TEXT = {"date", "numeral"}
_PLAIN_KEY = re.compile(r"[^.\s*][^.*]*(\.[^.\s*][^.*]*){0,15}")
# The dates that a server reads as we do; it keeps milliseconds.
_PLAIN_DATE = re.compile(
    r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,3}0{0,3})?(Z|[+-](0\d|1[0-7]):\d\d)?)?"
)
_EXACT_IN_DOUBLE = 2**53
_EPOCH, _MILLISECOND = datetime(1970, 1, 1), timedelta(milliseconds=1)
_MILLISECONDS = (datetime.min - _EPOCH) // _MILLISECOND, (datetime.max - _EPOCH) // _MILLISECOND
# A key, and a type of the server's that one of its values does not fit.
Misfit: TypeAlias = tuple[str, str]
NOTHING: dict[str, Any] = {"match_none": {}}


def escaped(name: str) -> str:
    """Any name as one part of a server's field name."""
    return re.sub(r"[^\w-]", lambda sign: quote(sign[0], safe="").replace(".", "%2E"), name)


def misfits(values: Mapping[str, Any]) -> Iterator[Misfit]:
    """What one document's metadata rules out."""
    for key, kind, value in metadata.flatten(values):
        if isinstance(value, str) and kind == "text":
            if not (_PLAIN_DATE.fullmatch(value) and metadata.as_moment(value)):
                yield key, "date"
            if value.startswith("sha256:"):
                yield key, "keyword"
        elif isinstance(value, int) and kind == "integer" and abs(value) > _EXACT_IN_DOUBLE:
            yield key, "double"
        elif not kind and b"{}" in msgspec.json.encode(values, enc_hook=metadata.plain):
            # Null and [] fit every type, and an empty object none.
            yield from ((key, type) for type in ("date", *_PLAIN_TYPES.values()))


def plain_types(schema: Schema, all_misfits: Iterable[Misfit]) -> dict[str, str]:
    """The server's type for each plain key."""
    if not schema or not _is_parsed(schema):
        return {}
    ruled_out, parents = set(all_misfits), {key.rpartition(".")[0] for key in schema}
    types = {}
    for key, kinds in schema.items():
        fitting = _PLAIN_TYPES.get(tuple(sorted(set(kinds) - _READ_FROM_TEXT)))
        if fitting == "keyword" and "date" in kinds and (key, "date") not in ruled_out:
            fitting = "date"
        is_inside_value = any(schema[up] for up in metadata.with_parents(key) if up != key)
        if fitting and not ((key, fitting) in ruled_out or key in parents or is_inside_value):
            types[key] = fitting
    return types


def _is_parsed(schema: Schema) -> bool:
    """A server cannot even skip a key such as "a..b" in an object that it parses."""
    return all(map(_PLAIN_KEY.fullmatch, schema))


class MetadataFields:
    """The server's fields for the metadata of one index."""

    def __init__(self, schema: Schema, plain: Mapping[str, str]) -> None:
        self._plain, self.is_parsed = plain, _is_parsed(schema)
        self._names = {
            (key, kind): self._name(key, kind) for key, kinds in schema.items() for kind in kinds
        }

    def _type(self, key: str, kind: str) -> str | None:
        """The type of `metadata.KEY`, if that field holds the key's values of this kind."""
        plain = self._plain.get(key)
        return None if kind in _READ_FROM_TEXT and plain != kind else plain

    def _name(self, key: str, kind: str) -> str:
        if not self._type(key, kind):
            return f"filters.{kind}_{escaped(key)}"
        return f"metadata.{key}" + ".keyword" * ((self._plain[key], kind) == ("date", "text"))

    def properties(self) -> dict[str, Any]:
        """The mapping of `metadata` and `filters`."""
        tree: dict[str, Any] = {"metadata": {"type": "object", "enabled": self.is_parsed}}
        for (key, kind), name in self._names.items():
            mapping: dict[str, Any] = {"type": self._type(key, kind) or _TYPES[kind]}
            if mapping["type"] == "date":
                name = f"metadata.{key}"
                mapping["fields"] = {"keyword": {"type": "keyword"}}
            *parents, leaf = name.split(".")
            level = tree
            for parent in parents:
                level = level.setdefault(parent, {}).setdefault("properties", {})
            level[leaf] = mapping
        return tree

    def values(self, values: Mapping[str, Any]) -> Iterator[tuple[str, Indexed | bool]]:
        """The fields and values that the server indexes for a document's metadata."""
        for key, kind, value in metadata.flatten(values):
            if kind:
                yield self._names[key, kind], self._converted(key, kind, value)

    def _converted(self, key: str, kind: str, value: Any) -> Any:
        if kind == "boolean":
            return value == "true"
        if self._plain.get(key) == "double":
            return float(value)
        return value // 1000 if kind == self._plain.get(key) == "date" else value

    def query(self, node: Node) -> dict[str, Any]:
        """A tree of `filters.parse_where` in the server's query language."""
        operator, *arguments = node
        if operator == "not":
            return {"bool": {"must_not": self.query(arguments[0])}}
        if operator == "and":
            return {"bool": {"filter": list(map(self.query, arguments[0]))}}
        if operator == "or":
            return _any_of(map(self.query, arguments[0]))
        field, values = arguments
        if field == "id":
            return {"ids": {"values": values}} if values else NOTHING
        if field == "parent":
            return {"terms": {"passage.parent": values}}
        if field == metadata.KEYS_FIELD:
            inside = (
                name
                for (key, _), name in self._names.items()
                if values[0] in metadata.with_parents(key)
            )
            return _any_of({"exists": {"field": name}} for name in dict.fromkeys(inside))
        _, kind, key = field.split(".", 2)
        if (key, kind) not in self._names:
            return NOTHING
        name = self._names[key, kind]
        if operator == "in":
            finite = [value for value in values if value not in (math.inf, -math.inf)]
            if (kind, self._plain.get(key)) == ("integer", "double"):
                finite = [value for value in finite if abs(value) <= _EXACT_IN_DOUBLE]
            return {"terms": {name: [self._converted(key, kind, value) for value in finite]}}
        return _range(name, values[0], values[1], as_dates=self._type(key, kind) == "date")


def _any_of(queries: Iterable[dict[str, Any]]) -> dict[str, Any]:
    alternatives = [query for query in queries if query != NOTHING]
    if len(alternatives) > 1:
        return {"bool": {"should": alternatives}}
    return alternatives[0] if alternatives else NOTHING


def _range(name: str, least: Any, most: Any, as_dates: bool) -> dict[str, Any]:
    if as_dates:
        least, most = max(-(-least // 1000), _MILLISECONDS[0]), min(most // 1000, _MILLISECONDS[1])
    if least > most or least == math.inf or most == -math.inf:
        return NOTHING
    bounds = {side: end for side, end in [("gte", least), ("lte", most)] if abs(end) != math.inf}
    if as_dates:
        for side, end in bounds.items():
            bounds[side] = (_EPOCH + end * _MILLISECOND).isoformat(timespec="milliseconds")
    return {"range": {name: bounds}}
