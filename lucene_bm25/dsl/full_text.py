"""The clauses that analyze a text: `match` in its forms, `multi_match` and `combined_fields`."""

from dataclasses import replace

from ..errors import InputError, UnsupportedError
from . import tree
from .catalog import Catalog
from .matching import Builder, CombiningBuilder, Form, Match, across_fields
from .parameters import Parameters
from .targets import Terms
from .tree import EVERYTHING, NOTHING, Node, Occur

FORMS: dict[str, Form] = {
    "match": "words",
    "match_bool_prefix": "words_prefix",
    "match_phrase": "phrase",
    "match_phrase_prefix": "phrase_prefix",
}
# For each type of `multi_match`, its form and its default tie breaker.
TYPES: dict[str, tuple[Form, float]] = {
    "best_fields": ("words", 0),
    "most_fields": ("words", 1),
    "cross_fields": ("words", 0),
    "phrase": ("phrase", 0),
    "phrase_prefix": ("phrase_prefix", 0),
    "bool_prefix": ("words_prefix", 1),
}


def occurrence(given: Parameters, name: str) -> Occur:
    """How the parameter for the operator has words occur."""
    return "must" if given.choice(name, ("or", "and"), "or") == "and" else "should"


def _match(catalog: Catalog, given: Parameters, form: Form, lenient: bool = False) -> Match:
    analyzer = given.text("analyzer", None)
    match_all = given.choice("zero_terms_query", ("none", "all"), "none") == "all"
    expansions = given.count("max_expansions", 50, least=1)
    fuzziness = given.fuzziness(None, "prefix_length", "max_expansions", "fuzzy_transpositions")
    if fuzziness and form.startswith("phrase"):
        raise InputError(f"{given.clause} takes no fuzziness for a phrase")
    return Match(
        form,
        occurrence(given, "operator"),
        given.count("slop", 0),
        expansions,
        fuzziness and fuzziness._replace(expansions=expansions),
        given.flag("auto_generate_synonyms_phrase_query", True),
        analyzer and catalog.analyzer(analyzer),
        given.flag("lenient", lenient),
        EVERYTHING if match_all else NOTHING,
    )


def match(catalog: Catalog, field: str, given: Parameters) -> Node:
    """Any of `FORMS`."""
    text, rules = given.text("query"), given.minimum()
    options, target = _match(catalog, given, FORMS[given.clause]), catalog.get(field)
    return tree.at_least((target and Builder(target, options).query(text)) or NOTHING, rules)


def multi_match(catalog: Catalog, given: Parameters) -> Node:
    """Any of `TYPES`."""
    type = given.choice("type", TYPES, "best_fields")
    form, tie_breaker = TYPES[type]
    names = given.items("fields") or catalog.default_fields()
    options = _match(catalog, given, form, lenient="*" in names)
    if options.fuzziness and type == "cross_fields":
        raise InputError("multi_match takes no fuzziness with the type cross_fields")
    query = across_fields(
        given.text("query"),
        catalog.weighted(names),
        options,
        given.number("tie_breaker", tie_breaker, most=1),
        given.minimum(),
        is_blended=type == "cross_fields",
    )
    return query or NOTHING


def combined_fields(catalog: Catalog, given: Parameters) -> Node:
    """Lucene's BM25F."""
    text, rules, mapping = given.text("query"), given.minimum(), catalog.mapping
    options = Match(occur=occurrence(given, "operator"), synonym_phrases=False)
    is_elasticsearch = mapping is not None and mapping.is_elasticsearch
    if is_elasticsearch:
        as_phrases = given.flag("auto_generate_synonyms_phrase_query", True)
        options = replace(options, synonym_phrases=as_phrases)
    if given.choice("zero_terms_query", ("none", "all"), "none") == "all":
        options = replace(options, no_terms=EVERYTHING)
    fields = []
    for target, weight in catalog.weighted(given.items("fields") or given.take("fields")):
        if not isinstance(target, Terms) or not target.is_text:
            raise UnsupportedError(f"combined_fields takes only text fields, not {target.name!r}")
        if weight < 1:
            raise InputError(f"combined_fields needs boosts of at least 1, not {weight:g}")
        fields.append((target, weight))
    if len({target.group for target, _ in fields}) > 1:
        raise UnsupportedError("the fields of combined_fields must share their search analyzer")
    query = CombiningBuilder(fields, options, is_elasticsearch).query(text) if fields else None
    return tree.at_least(query or NOTHING, rules)
