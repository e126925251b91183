"""Compiles a clause of the DSL into the tree that a server would run."""

from collections.abc import Callable, Mapping
from typing import Any

from ..errors import InputError, UnsupportedError
from ..mapping import dates
from . import full_text, functions, tree
from .catalog import Catalog
from .parameters import Parameters
from .query_strings import QueryString, exists
from .targets import Bounds, Target, literal
from .tree import EVERYTHING, NOTHING, Node, Occur

_OCCURRENCES: tuple[Occur, ...] = ("must", "must_not", "should", "filter")


def compiled(catalog: Catalog, body: Any) -> Node:
    """The tree of {clause: parameters}."""
    if not isinstance(body, Mapping) or len(body) != 1:
        raise InputError(
            f'a clause is an object with one key, like {{"match": {{...}}}}, not {body!r:.120}'
        )
    ((clause, inner),) = body.items()
    if clause in full_text.FORMS:
        field, given = Parameters.of_field(clause, inner, "query")
        query = full_text.match(catalog, field, given)
    elif clause in _OF_ONE_FIELD:
        field, given = Parameters.of_field(clause, inner, "value")
        build, target = _OF_ONE_FIELD[clause](given), catalog.get(field)
        query = build(target) if target else NOTHING
    elif clause in _OTHERS:
        given = Parameters(clause, inner)
        query = _OTHERS[clause](catalog, given)
    else:
        known = ", ".join(sorted([*full_text.FORMS, *_OF_ONE_FIELD, *_OTHERS]))
        raise UnsupportedError(f"the clause {clause!r} is not supported; these are: {known}")
    boost = given.number("boost", 1)
    given.finish()
    return tree.boosted(query, boost)


def _term(given: Parameters) -> Callable[[Target], Node]:
    value = given.take("value")
    if isinstance(value, list | dict):
        raise given.wrong("value", "one value (terms takes a list)", value)
    if given.flag("case_insensitive", False):
        return lambda target: target.pattern("wildcard", literal(str(value)), ignore_case=True)
    return lambda target: target.term(value)


def _pattern(given: Parameters) -> Callable[[Target], Node]:
    name = "wildcard" if given.clause == "wildcard" and "wildcard" in given else "value"
    pattern, ignore_case = given.text(name), given.flag("case_insensitive", False)
    return lambda target: target.pattern(given.clause, pattern, ignore_case)


def _fuzzy(given: Parameters) -> Callable[[Target], Node]:
    term = given.text("value")
    fuzziness = given.fuzziness("auto", "prefix_length", "max_expansions", "transpositions")
    assert fuzziness
    return lambda target: target.fuzzy(term, fuzziness)


def _range(given: Parameters) -> Callable[[Target], Node]:
    bounds = Bounds(
        given.take("from", None),
        given.take("to", None),
        given.flag("include_lower", True),
        given.flag("include_upper", True),
        given.text("format", None),
    )
    for name in given.names():
        if name in ("gt", "gte"):
            bounds = bounds._replace(least=given.take(name, None), with_least=name == "gte")
        elif name in ("lt", "lte"):
            bounds = bounds._replace(most=given.take(name, None), with_most=name == "lte")
    zone = given.text("time_zone", "UTC")
    try:
        bounds = bounds._replace(zone=dates.time_zone(zone))
    except ValueError:
        raise given.wrong("time_zone", "an offset or the name of a zone", zone) from None
    is_open = bounds.least is None and bounds.most is None
    return lambda target: target.exists() if is_open else target.range(bounds)


def _terms(catalog: Catalog, given: Parameters) -> Node:
    fields = [name for name in given.names() if name != "boost"]
    if len(fields) != 1:
        raise InputError(f"terms takes one field, not {fields!r:.80}")
    values = given.take(fields[0])
    if isinstance(values, dict):
        raise UnsupportedError("terms that are looked up in a document are not supported")
    if not isinstance(values, list) or any(isinstance(v, list | dict | None) for v in values):
        raise given.wrong(fields[0], "a list of values", values)
    target = catalog.get(fields[0])
    return target.terms(values) if target and values else NOTHING


def _ids(catalog: Catalog, given: Parameters) -> Node:
    return compiled(catalog, {"terms": {"_id": given.items("values")}})


def _bool(catalog: Catalog, given: Parameters) -> Node:
    clauses = [
        (occur, compiled(catalog, inner)) for occur in _OCCURRENCES for inner in given.items(occur)
    ]
    rules, adjusts = given.minimum(), given.flag("adjust_pure_negative", True)
    if not clauses:
        return EVERYTHING
    if adjusts and all(occur == "must_not" for occur, _ in clauses):
        return tree.Bool([*clauses, ("filter", EVERYTHING)])  # which loses its minimum
    return tree.at_least(tree.Bool(clauses), rules)


def _dis_max(catalog: Catalog, given: Parameters) -> Node:
    queries = [compiled(catalog, inner) for inner in given.items("queries")]
    tie_breaker = given.number("tie_breaker", 0, most=1)
    return tree.Best(queries, tie_breaker) if queries else NOTHING


def _boosting(catalog: Catalog, given: Parameters) -> Node:
    positive, negative = (compiled(catalog, given.take(name)) for name in ("positive", "negative"))
    return tree.Demoted(positive, negative, given.number("negative_boost"))


_OF_ONE_FIELD: dict[str, Callable[[Parameters], Callable[[Target], Node]]] = {
    "term": _term,
    "range": _range,
    "prefix": _pattern,
    "wildcard": _pattern,
    "fuzzy": _fuzzy,
}
_OTHERS: dict[str, Callable[[Catalog, Parameters], Node]] = {
    "match_all": lambda *_: EVERYTHING,
    "match_none": lambda *_: NOTHING,
    "multi_match": full_text.multi_match,
    "combined_fields": full_text.combined_fields,
    "query_string": lambda catalog, given: QueryString(catalog, given).query(),
    "simple_query_string": lambda catalog, given: QueryString(catalog, given).query(),
    "terms": _terms,
    "ids": _ids,
    "exists": lambda catalog, given: exists(catalog, given.text("field")),
    "bool": _bool,
    "dis_max": _dis_max,
    "boosting": _boosting,
    "constant_score": lambda catalog, given: tree.Constant(compiled(catalog, given.take("filter"))),
    "function_score": lambda catalog, given: functions.function_score(catalog, given, compiled),
}
