"""`function_score`: weights, field values and decays."""

import re
from collections.abc import Callable
from typing import Any, TypeAlias

from ..errors import InputError, UnsupportedError
from ..mapping import dates
from ..storage.metadata import field_name
from . import tree
from .catalog import Catalog
from .parameters import Parameters
from .targets import Metadata, Typed
from .tree import Node

Compile: TypeAlias = Callable[[Catalog, Any], Node]

_SHAPES = ("gauss", "exp", "linear")
_MODIFIERS = ("none", "log", "log1p", "log2p", "ln", "ln1p", "ln2p", "square", "sqrt", "reciprocal")
_MODES = ("multiply", "sum", "avg", "min", "max")
_MILLISECONDS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
_LARGEST_FLOAT = 3.4028234663852886e38


def function_score(catalog: Catalog, given: Parameters, compiled: Compile) -> Node:
    """`compiled` makes the trees of the inner query and of the filters."""
    query = compiled(catalog, given.take("query", {"match_all": {}}))
    if "functions" in given:
        listed = [
            Parameters("a function of function_score", one) for one in given.items("functions")
        ]
        functions = [_function(catalog, one, compiled) for one in listed]
        for one in listed:
            one.finish()
    else:
        has_one = any(name in given for name in ("weight", "field_value_factor", *_SHAPES))
        functions = [_function(catalog, given, compiled)] if has_one else []
    score_mode = given.choice("score_mode", (*_MODES, "first"), "multiply")
    is_alone = len(functions) == 1 and functions[0].filter is None
    return tree.Functions(
        query,
        functions,
        "first" if is_alone else score_mode,  # so a lone weight is not averaged away
        given.choice("boost_mode", (*_MODES, "replace"), "multiply"),
        given.number("max_boost", _LARGEST_FLOAT),
        given.number("min_score", None, least=-_LARGEST_FLOAT),
    )


def _function(catalog: Catalog, given: Parameters, compiled: Compile) -> tree.Function:
    body = given.take("filter", {"match_all": {}}) if given.clause != "function_score" else None
    filter = None if body is None or "match_all" in body else compiled(catalog, body)
    kinds = [name for name in ("field_value_factor", *_SHAPES) if name in given]
    if len(kinds) > 1:
        raise InputError(f"one function cannot be both {kinds[0]} and {kinds[1]}")
    value = None
    if kinds == ["field_value_factor"]:
        value = _factor(catalog, Parameters(kinds[0], given.take(kinds[0])))
    elif kinds:
        value = _decay(catalog, Parameters(kinds[0], given.take(kinds[0])))
    elif "weight" not in given:
        given.finish()
        raise InputError(f"{given.clause} needs a weight, a field_value_factor or a decay")
    return tree.Function(filter, value, given.number("weight", 1))


def _column(catalog: Catalog, name: str) -> tuple[dict[str, Any], str | None]:
    """Where ScoreFunction.java finds a field's numbers, and their format if they are dates."""
    target, format = catalog.get(name), None
    if target is None:
        sources = []
    elif isinstance(target, Typed) and target.mapped.kind != "boolean":
        field = target.mapped
        sources = [("float" if field.kind == "float" else "integer", field.local)]
        format = field.date_format if field.kind == "date" else None
    elif isinstance(target, Metadata) and set(target.kinds) & {
        "integer",
        "float",
        "numeral",
        "date",
    }:
        numbers = [kind for kind in ("integer", "float", "numeral") if kind in target.kinds]
        sources = [
            (kind.replace("numeral", "float"), field_name(kind, target.name))
            for kind in numbers or ["date"]
        ]
        format = None if numbers else dates.DEFAULT_FORMAT
    else:
        raise UnsupportedError(
            f"function_score takes numbers and dates, and {name!r} holds neither"
        )
    listed = [{"type": type, "field": field} for type, field in sources]
    return {"key": name, "column": {"sources": listed, "first_kind_only": True}}, format


def _factor(catalog: Catalog, given: Parameters) -> dict[str, Any]:
    function = _column(catalog, given.text("field"))[0] | {
        "factor": given.number("factor", 1, least=-_LARGEST_FLOAT),
        "modifier": given.choice("modifier", _MODIFIERS, "none"),
        "missing": given.number("missing", None, least=-_LARGEST_FLOAT),
    }
    given.finish()
    return function


def _decay(catalog: Catalog, outer: Parameters) -> dict[str, Any]:
    if outer.text("multi_value_mode", "min").lower() != "min":
        raise UnsupportedError(f"the parameter 'multi_value_mode' of {outer.clause} must be min")
    if len(outer.names()) != 1:
        raise InputError(f"{outer.clause} takes one field, not {outer.names()!r:.80}")
    (name,) = outer.names()
    given, (function, format) = Parameters(outer.clause, outer.take(name)), _column(catalog, name)
    if format is None:
        origin = given.number("origin", least=-_LARGEST_FLOAT)
        scale, offset = given.number("scale"), given.number("offset", 0)
    else:
        try:
            origin = dates.with_math(given.text("origin", "now"), format)
        except (ValueError, OverflowError) as error:
            raise InputError(f"'origin' of {given.clause}: {error}") from None
        scale, offset = _duration(given, "scale"), _duration(given, "offset", "0")
    decay = given.number("decay", 0.5, most=1)
    if not scale or decay in (0, 1):
        raise InputError(f"{given.clause} needs a scale above 0, and a decay between 0 and 1")
    given.finish()
    numbers = {"origin": origin, "scale": scale, "offset": offset, "decay": decay}
    return function | {"shape": given.clause} | {key: float(own) for key, own in numbers.items()}


def _duration(given: Parameters, name: str, *default: str) -> int:
    text = given.text(name, *default)
    if found := re.fullmatch(rf"0|(\d{{1,15}}) ?({'|'.join(_MILLISECONDS)})", text):
        return int(found[1]) * _MILLISECONDS[found[2]] if found[1] else 0
    raise given.wrong(name, f"like '30d', in {', '.join(_MILLISECONDS)}", text)
