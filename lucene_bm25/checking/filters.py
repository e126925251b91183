"""A `where` filter as a clause for any server's index, where a metadata key is a field."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from ..documents import as_ids
from ..errors import UnsupportedError
from ..mapping import ServerMapping
from ..storage.metadata import plain

_RANGES = ("$gt", "$gte", "$lt", "$lte")


def as_clause(where: Mapping[str, Any], mapping: ServerMapping) -> dict[str, Any]:
    """For a filter that the local index has checked."""
    parts = []
    for key, value in where.items():
        if key in ("$and", "$or"):
            join = _all if key == "$and" else _any
            parts.append(join([as_clause(inner, mapping) for inner in value]))
        elif key == "$not":
            parts.append(_not(as_clause(value, mapping)))
        else:
            parts.append(_condition("_id" if key == "$id" else _exact(key, mapping), value))
    return _all(parts)


def _exact(key: str, mapping: ServerMapping) -> str:
    """The field that holds a key's values whole."""
    variants = (field for field in mapping.fields.values() if field.sources[0] == key)
    for field in (mapping.fields.get(key), *variants):
        if field and field.kind not in ("text", "other") and "normalizer" not in field.options:
            return field.name
    raise UnsupportedError(
        f"the server has no field that holds the values of {key!r} as they are, so it cannot filter"
        " by them as we do; write the filter in the query DSL"
    )


def _condition(field: str, condition: Any) -> dict[str, Any]:
    if not isinstance(condition, Mapping):
        return _any_value(field, condition)
    parts = []
    for operator, value in condition.items():
        if operator == "$not":
            parts.append(_not(_condition(field, value)))
        elif operator == "$exists":
            parts.append(_not(_any_value(field, None)) if value else _any_value(field, None))
        elif operator not in _RANGES:
            found = _any_value(field, value)
            parts.append(_not(found) if operator in ("$ne", "$nin") else found)
    if bounds := {name[1:]: _json(condition[name]) for name in _RANGES if name in condition}:
        is_dates = all(isinstance(end, str) and end[4:5] == "-" for end in bounds.values())
        format = {"format": "strict_date_optional_time"} if is_dates else {}
        parts.append({"range": {field: bounds | format}})
    return _all(parts)


def _any_value(field: str, given: Any) -> dict[str, Any]:
    if field == "_id":
        return {"ids": {"values": as_ids(given)}}
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(given) if is_list else [given]
    parts = [_condition(field, {"$gte": v, "$lte": v}) for v in values if isinstance(v, date)]
    parts += [_not({"exists": {"field": field}})] if None in values else []
    if rest := [_json(value) for value in values if not isinstance(value, date | None)]:
        parts.append({"terms": {field: rest}})
    return _any(parts)


def _json(value: Any) -> Any:
    return value if isinstance(value, bool) else plain(value)


def _all(parts: list[dict[str, Any]]) -> dict[str, Any]:
    return parts[0] if len(parts) == 1 else {"bool": {"filter": parts}}


def _any(parts: list[dict[str, Any]]) -> dict[str, Any]:
    return {"bool": {"should": parts}} if parts else {"match_none": {}}


def _not(part: dict[str, Any]) -> dict[str, Any]:
    return {"bool": {"must_not": part}}
