"""The values of a `_source`, as the types of its mapping."""

import math
import struct
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from . import dates
from .fields import Field

_PACKINGS = {"float": "f", "half_float": "e"}
_BOOLEANS = {"true": True, "false": False, "": False}


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each dotted path with one of its values, in the order that a server reads them."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from leaves(inner, path)
    elif hasattr(value, "tolist"):
        yield from leaves(value.tolist(), path)
    else:
        yield path, value


def as_text(value: Any) -> str:
    """A JSON value as a text field takes it."""
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def as_boolean(value: Any) -> bool:
    """Else a ValueError."""
    if as_text(value) not in _BOOLEANS:
        raise ValueError(f"{value!r:.80} is neither true nor false")
    return _BOOLEANS[as_text(value)]


def boolean_term(value: Any) -> str:
    """Servers index a boolean as a letter, and score it as a term."""
    return "T" if as_boolean(value) else "F"


def as_number(value: Any) -> Decimal:
    """Exactly, as a long has more digits than a float. Else a ValueError."""
    try:
        number = Decimal(as_text(value))
    except InvalidOperation:
        number = Decimal("NaN")
    if not math.isfinite(number):
        raise ValueError(f"{value!r:.80} is not a number")
    return number


def rounded(field: Field, number: float) -> float:
    """A number with the precision of its field."""
    if field.type == "scaled_float":
        factor = float(field.options["scaling_factor"])
        return math.floor(number * factor + 0.5) * (1 / factor)
    if field.type not in _PACKINGS:
        return number
    try:
        for packing in dict.fromkeys(("f", _PACKINGS[field.type])):
            (number,) = struct.unpack(packing, struct.pack(packing, number))
    except OverflowError:
        return math.copysign(math.inf, number)
    return number


def typed(field: Field, value: Any) -> str | bool | int | float | None:
    """What a server indexes of a value: None for nothing, and a date as milliseconds.

    A float still has all its digits. A value that the server would reject is a ValueError.
    """
    if value is None or (value == "" and field.kind in ("integer", "float")):
        value = field.options.get("null_value")
    if value is None:
        return None
    try:
        match field.kind:
            case "integer":
                return int(as_number(value))
            case "float":
                return float(as_number(value))
            case "date":
                return dates.milliseconds(value, field.date_format)
            case "boolean":
                return as_boolean(value)
    except ValueError:
        if field.options.get("ignore_malformed"):
            return None
        raise
    text, longest = as_text(value), field.options.get("ignore_above")
    is_too_long = longest is not None and len(text.encode("utf-16-le", "replace")) > 2 * longest
    return None if is_too_long else text
