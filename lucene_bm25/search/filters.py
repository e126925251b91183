"""Checks a `where` filter against the metadata that an index has, and makes a tree of it.

A node is ("and", nodes), ("or", nodes), ("not", node), ("in", field, values) or
("range", field, [least, most]), with both ends included. Fields are those of metadata.py.
"""

import difflib
import math
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from typing import Any, TypeAlias

from .. import limits
from ..documents import as_id
from ..errors import InputError
from ..storage import metadata
from ..storage.metadata import Schema, field_name

Where: TypeAlias = Mapping[str, Any]
Node: TypeAlias = tuple[Any, ...]

_RANGES = ("$gt", "$gte", "$lt", "$lte")
_ID_OPERATORS = ("$eq", "$ne", "$in", "$nin", "$exists", "$not")
_OPERATORS = (*_ID_OPERATORS, *_RANGES)
_NUMBERS = {"integer", "float", "numeral"}
_DAY = 86_400_000_000


def parse_where(where: Where, schema: Schema, depth: int = 1) -> Node:
    """The tree of a filter, or an error that says what is wrong with it."""
    if not isinstance(where, Mapping):
        raise InputError(f'a filter is a dict such as {{"lang": "en"}}, not {where!r:.80}')
    limits.check("the nesting of the filter", depth, limits.FILTER_DEPTH)
    parts: list[Node] = []
    for key, value in where.items():
        if key in ("$and", "$or"):
            parts.append(
                (key[1:], [parse_where(item, schema, depth + 1) for item in _items(key, value)])
            )
        elif key == "$not":
            parts.append(("not", parse_where(value, schema, depth + 1)))
        elif key == "$id":
            parts.append(_condition(key, value, [], depth))
        else:
            parts.append(_condition(known_key(key, schema), value, schema[key], depth))
    return _all(parts)


def ids_filter(ids: list[str]) -> Node:
    """The documents with these ids, or all the passages of such documents."""
    return ("or", [("in", "id", ids), ("in", "parent", ids)])


def is_empty(node: Node) -> bool:
    """Whether a filter passes everything for lack of any condition."""
    if node[0] not in ("and", "or"):
        return False
    return (all if node[0] == "and" else any)(map(is_empty, node[1]))


def _all(parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else ("and", parts)


def known_key(key: object, schema: Schema) -> str:
    """The metadata key, or an error that names those that are like it."""
    if isinstance(key, str) and key in schema:
        return key
    if isinstance(key, str) and key.startswith("$"):
        raise InputError(f"{key!r} is no metadata key; a filter also takes $and, $or, $not and $id")
    if key in ("id", "_id"):
        raise InputError('to filter by id, write {"$id": [...]}')
    shown = difflib.get_close_matches(str(key), schema) or sorted(schema)[:20]
    others = f"it has {', '.join(map(repr, shown))}" if shown else "it has no metadata"
    raise InputError(f"no document of this index has had the metadata key {key!r}; {others}")


def _is_list(value: object) -> bool:
    """Text, a dict and a table can be iterated too, but give letters, keys and column names."""
    if isinstance(value, Iterator):  # a filter may be read more than once
        raise InputError(f"a filter takes lists, not a {type(value).__name__}; wrap it in list()")
    is_other = isinstance(value, str | bytes | bytearray | memoryview | Mapping)
    is_table = hasattr(value, "columns") or getattr(value, "ndim", 1) != 1
    return isinstance(value, Iterable) and not is_other and not is_table


def _items(operator: str, value: Any) -> list[Any]:
    if not _is_list(value):
        raise InputError(f"{operator} takes a list, not {value!r:.80}")
    return list(value)


def _condition(key: str, condition: Any, kinds: list[str], depth: int) -> Node:
    if not isinstance(condition, Mapping):
        return _any_of(key, list(condition) if _is_list(condition) else [condition], kinds)
    if key == "$id" and (others := [name for name in condition if name not in _ID_OPERATORS]):
        raise InputError(f"$id takes ids or {', '.join(_ID_OPERATORS)}, not {others[0]!r}")
    limits.check("the nesting of the filter", depth, limits.FILTER_DEPTH)
    if not condition:
        raise InputError(f"the condition on {key!r} is empty")
    parts: list[Node] = []
    for operator, value in condition.items():
        if operator not in _OPERATORS:
            raise InputError(
                f"unknown operator {operator!r} on {key!r}; use {', '.join(_OPERATORS)}, or a"
                f" dotted key such as '{key}.{operator}' for nested metadata"
            )
        if operator == "$not":
            parts.append(("not", _condition(key, value, kinds, depth + 1)))
        elif operator == "$exists":
            if not isinstance(value, bool):
                raise InputError(f"$exists takes True or False, not {value!r:.80}")
            parts.append(_exists(key) if value else ("not", _exists(key)))
        elif operator not in _RANGES:
            values = _items(operator, value) if operator.endswith("in") else [value]
            found = _any_of(key, values, kinds)
            parts.append(("not", found) if operator in ("$ne", "$nin") else found)
    # Taken together, so that one value of a list must satisfy both ends.
    bounds = {name: _scalar(key, condition[name]) for name in _RANGES if name in condition}
    return _all([*parts, _range(key, bounds, kinds)] if bounds else parts)


def _exists(key: str) -> Node:
    return ("not", ("or", [])) if key == "$id" else ("in", metadata.KEYS_FIELD, [key])


def _scalar(key: str, value: Any) -> Any:
    if value is None or isinstance(value, date | bool):
        return value
    try:
        simple = metadata.plain(value)
    except TypeError:
        simple = []
    if isinstance(simple, list | dict) or simple != simple:
        raise InputError(f"{key!r} cannot be compared with {value!r:.80}")
    return simple


def _require(key: str, wanted: set[str], kinds: list[str], value: object) -> None:
    """A filter that no value could ever pass is a mistake, such as 2020 against "2020"."""
    if kinds and not wanted & set(kinds):
        raise InputError(
            f"{key!r} holds only {' and '.join(sorted(kinds))} values, so it cannot be compared"
            f" with {value!r:.80}; convert the metadata or the filter"
        )


def _any_of(key: str, values: list[Any], kinds: list[str]) -> Node:
    if key == "$id":
        return ids_filter(list(map(as_id, values)))
    parts: list[Node] = []
    by_kind: defaultdict[str, list[Any]] = defaultdict(list)
    for given in values:
        value = _scalar(key, given)
        if value is None:
            parts.append(("not", _exists(key)))
        elif isinstance(value, date):
            by_kind["date"] += []
            parts.append(_dates(key, {"$gte": value, "$lte": value}))
        elif isinstance(value, str):
            by_kind["text"].append(metadata.text_term(value))
        elif isinstance(value, bool):
            by_kind["boolean"].append(str(value).lower())
        elif metadata.is_beyond_longs(value):
            by_kind["bignum"].append(str(int(value)))
            by_kind["integer"] += []  # a key that holds other numbers is no mistake
            by_kind["float"] += []
        else:
            for kind in ("float", "numeral"):
                by_kind[kind] += [value + 0.0] if float(value) == value else []
            by_kind["integer"] += [int(value)] if math.isfinite(value) and value % 1 == 0 else []
    if by_kind:
        _require(key, set(by_kind), kinds, values[0])
    if {"date", "integer", "float"} & set(kinds):
        for kind, spelled in (pair for text in values for pair in _spelled_by(text)):
            by_kind[kind].append(spelled)
    parts += [("in", field_name(kind, key), found) for kind, found in by_kind.items() if found]
    return ("or", parts)


def _spelled_by(text: object) -> Iterator[tuple[str, float]]:
    """The instant or number that a text spells, by kind. No numeral, as "3.10" is not "3.1"."""
    if not isinstance(text, str):
        return
    if moment := metadata.as_moment(text):
        yield "date", metadata.microseconds(moment)
    elif (number := metadata.as_number(text)) is not None:
        yield "float", number
        if number % 1 == 0:
            yield "integer", int(number)


def _range(key: str, bounds: dict[str, Any], kinds: list[str]) -> Node:
    first = next(iter(bounds.values()))
    bounds = {name: _as_number(bound) for name, bound in bounds.items()}
    if all(type(bound) in (int, float) for bound in bounds.values()):
        _require(key, _NUMBERS, kinds, first)
        floats = [_floats(field_name(kind, key), bounds) for kind in ("float", "numeral")]
        return ("or", [_integers(field_name("integer", key), bounds), *floats])
    moments = {name: metadata.as_moment(bound) for name, bound in bounds.items()}
    if None in moments.values():
        raise InputError(f"a range on {key!r} takes numbers or ISO dates, not {bounds!r:.80}")
    _require(key, {"date"}, kinds, first)
    return _dates(key, moments)


def _as_number(bound: Any) -> Any:
    """A form's fields arrive as text, and "2020" can only mean the number."""
    number = metadata.as_number(bound) if isinstance(bound, str) else None
    return bound if number is None else number


def _dates(key: str, bounds: Mapping[str, Any]) -> Node:
    """A date without a time stands for its whole day."""
    instants = {}
    for name, moment in bounds.items():
        to_end_of_day = name in ("$gt", "$lte") and not isinstance(moment, datetime)
        instants[name] = metadata.microseconds(moment) + (_DAY - 1 if to_end_of_day else 0)
    return _integers(field_name("date", key), instants)


def _integers(field: str, bounds: Mapping[str, float]) -> Node:
    least, most = metadata.LONGS[0], metadata.LONGS[-1]
    for name, given in bounds.items():
        bound = max(-(2**64), min(2**64, given))
        if name in ("$gt", "$gte"):
            least = max(least, math.floor(bound) + 1 if name == "$gt" else math.ceil(bound))
        else:
            most = min(most, math.ceil(bound) - 1 if name == "$lt" else math.floor(bound))
    return ("range", field, [least, most]) if least <= most else ("or", [])


def _floats(field: str, bounds: Mapping[str, float]) -> Node:
    least, most = -math.inf, math.inf
    for name, bound in bounds.items():
        near = float(max(-sys.float_info.max, min(sys.float_info.max, bound))) + 0.0
        if name in ("$gt", "$gte"):
            inside = near > bound if name == "$gt" else near >= bound
            least = max(least, near if inside else math.nextafter(near, math.inf))
        else:
            inside = near < bound if name == "$lt" else near <= bound
            most = min(most, near if inside else math.nextafter(near, -math.inf))
    return ("range", field, [least, most])
