"""`query_string` and `simple_query_string`.

Lucene's own parsers read the syntax, twice. First they list its leaves, such as a word or a range.
Each leaf is compiled here, and at search time they join the results as a server's parser would.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..engine.operations.dsl import Cutting, Leaf, syntax_leaves
from ..errors import InputError, UnsupportedError
from . import tree
from .catalog import Catalog, Weighted
from .full_text import TYPES, occurrence
from .matching import Builder, Match, across_fields
from .parameters import Parameters
from .targets import Bounds, Target, Terms, map_literals
from .tokens import cut
from .tree import EVERYTHING, NOTHING, Node

# The operators of Lucene's simple parser.
_FLAGS = {
    **{"NONE": 0, "AND": 1, "NOT": 2, "OR": 4, "PREFIX": 8, "PHRASE": 16, "PRECEDENCE": 32},
    **{"ESCAPE": 64, "WHITESPACE": 128, "FUZZY": 256, "NEAR": 512, "SLOP": 512, "ALL": -1},
}


class QueryString:
    """One clause of either kind."""

    def __init__(self, catalog: Catalog, given: Parameters) -> None:
        self._catalog, self._text = catalog, given.text("query")
        self._is_simple = given.clause == "simple_query_string"
        default = None if self._is_simple else given.text("default_field", None)
        if default and "fields" in given:
            raise InputError("query_string takes either fields or default_field")
        listed = given.items("fields")
        self._names = listed or ([default] if default else catalog.default_fields())
        is_single = not listed and len(self._names) == 1
        self._default_field: str | None = self._names[0] if is_single else None
        self._suffix = given.text("quote_field_suffix", None)
        self._analyzes_prefixes = given.flag("analyze_wildcard", False)
        analyzer = given.text("analyzer", None)
        self._match = Match(
            occur=occurrence(given, "default_operator"),
            synonym_phrases=given.flag("auto_generate_synonyms_phrase_query", True),
            analyzer=analyzer and catalog.analyzer(analyzer),
            lenient=given.flag("lenient", "*" in self._names),
            no_terms=None,
        )
        self._rules = given.minimum()
        if self._is_simple:
            self._read_simple(given)
        else:
            self._read_classic(given)
        fuzziness = given.fuzziness(
            "auto", "fuzzy_prefix_length", "fuzzy_max_expansions", "fuzzy_transpositions"
        )
        assert fuzziness
        self._fuzziness = fuzziness

    def _read_simple(self, given: Parameters) -> None:
        self._type, self._tie_breaker, self._phrase_tie_breaker = "most_fields", 1.0, 0.0
        self._slop, self._allows_leading, self._flags = 0, True, 0
        for name in given.text("flags", "ALL").upper().split("|"):
            if name.strip() not in _FLAGS:
                raise given.wrong("flags", f"some of {'|'.join(_FLAGS)}", name)
            self._flags |= _FLAGS[name.strip()]

    def _read_classic(self, given: Parameters) -> None:
        self._type = given.choice("type", TYPES, "best_fields")
        tie_breaker = given.number("tie_breaker", None, most=1)
        self._tie_breaker = TYPES[self._type][1] if tie_breaker is None else tie_breaker
        self._phrase_tie_breaker = self._tie_breaker
        self._slop = given.count("phrase_slop", 0)
        self._allows_leading = given.flag("allow_leading_wildcard", True)

    def query(self) -> Node:
        """The whole clause."""
        flags, requires_all = self._flags if self._is_simple else None, self._match.occur == "must"
        if not self._text.strip():
            return NOTHING
        leaves = [self._leaf(leaf) for leaf in syntax_leaves(self._text, flags)]
        return tree.Parsed(self._text, flags, requires_all, leaves, self._rules)

    def _fields(self, leaf: Leaf, suffix: str | None = None) -> Weighted:
        return self._catalog.weighted([leaf.field] if leaf.field else self._names, suffix)

    def _leaf(self, leaf: Leaf) -> Node | None:
        field, text = leaf.field or self._default_field, leaf.text
        if field == "_exists_":
            return exists(self._catalog, text)
        match leaf.kind:
            case "words" if field and not self._is_simple and text[:1] in "<>" and text[1:]:
                is_included = text[1] == "=" and len(text) > 2
                end = text[1 + is_included :]
                least, most = (end, None) if text[0] == ">" else (None, end)
                return self._range(leaf, Bounds(least, most, is_included, is_included))
            case "words":
                options = replace(self._match, form=TYPES[self._type][0])
                is_blended = self._type == "cross_fields"
                fields = self._fields(leaf)
                return across_fields(text, fields, options, self._tie_breaker, (), is_blended)
            case "phrase":
                slop = self._slop if leaf.number is None else leaf.number
                options = replace(self._match, form="phrase", slop=slop)
                fields = self._fields(leaf, self._suffix)
                return across_fields(text, fields, options, self._phrase_tie_breaker)
            case "range":
                least, most = (None if own == "*" else own for own in (text, leaf.most))
                return self._range(leaf, Bounds(least, most, leaf.with_least, leaf.with_most))
            case "fuzzy":
                fuzziness = self._fuzziness
                edits = fuzziness.edits(text) if leaf.number is None else leaf.number
                exact = fuzziness.exactly(edits)
                return self._in_each(leaf, lambda own: own.fuzzy(self._normal(own, text), exact))
            case "prefix":
                return self._in_each(leaf, lambda own: self._prefix(own, text))
            case "wildcard" if text == "*":
                if field:
                    return EVERYTHING if field == "*" else exists(self._catalog, field)
                return self._in_each(leaf, lambda own: own.exists())
            case "wildcard":
                if text[0] in "*?" and not self._allows_leading:
                    raise InputError(f"{text!r} begins with a wildcard, which is not allowed")
                return self._in_each(leaf, lambda own: self._wildcard(own, text))
            case "regexp":
                return self._in_each(
                    leaf, lambda own: own.pattern("regexp", self._normal(own, text))
                )

    def _in_each(self, leaf: Leaf, build: Callable[[Target], Node | None]) -> Node | None:
        fields, queries = self._fields(leaf), []
        for target, boost in fields:
            query = self._match.guarded(partial(build, target))
            if query is not None:
                queries.append(tree.boosted(query, boost))
        if not queries:
            return None if fields and not self._is_simple else NOTHING
        return tree.best(queries, self._tie_breaker)

    def _range(self, leaf: Leaf, bounds: Bounds) -> Node | None:
        def build(target: Target) -> Node:
            least, most = (end and self._normal(target, end) for end in bounds[:2])
            return target.range(bounds._replace(least=least, most=most))

        return self._in_each(leaf, build)

    def _normal(self, target: Target, text: str) -> str:
        if isinstance(target, Terms) and self._match.analyzer:
            target = replace(target, analyzer=self._match.analyzer)
        return target.normalized(text)

    def _wildcard(self, target: Target, text: str) -> Node:
        return target.pattern("wildcard", map_literals(text, lambda own: self._normal(target, own)))

    def _starting(self, target: Target, start: str) -> Node:
        query, mapping = target.pattern("prefix", start), self._catalog.mapping
        # Only here, OpenSearch 3 scores a prefix of search_as_you_type as the term that it is.
        is_scored = not self._is_simple and mapping is not None and mapping.scoring == "lucene"
        is_typed_ahead = isinstance(target, Terms) and target.is_typed_ahead
        if is_scored and is_typed_ahead and isinstance(query, tree.Constant):
            return query.query
        return query

    def _prefix(self, target: Target, text: str) -> Node | None:
        if not (self._analyzes_prefixes and isinstance(target, Terms) and target.is_text):
            return self._starting(target, self._normal(target, text))
        analyzer = self._match.analyzer or target.analyzer
        if analyzer is None:
            raise UnsupportedError(f"the field {target.name!r} has no analyzer")
        positions = cut(analyzer, text, Cutting(shingles=target.shingles)).flat.terms
        if not positions:
            return None
        builder = Builder(target, self._match)
        *others, last = positions
        ends = [self._starting(target, term) for term in last]
        clauses = [builder.synonyms(own) if own[1:] else target.term(own[0]) for own in others]
        clauses.append(tree.Bool([("should", end) for end in ends]) if ends[1:] else ends[0])
        return tree.Bool([(self._match.occur, own) for own in clauses]) if others else clauses[0]


def exists(catalog: Catalog, name: str) -> Node:
    """The documents with a value in a field, in any that fits a pattern, or inside an object."""
    names = catalog.matching(name) if "*" in name else [name]
    if catalog.mapping and name not in catalog.mapping.fields:
        names += catalog.matching(f"{name}.*")
    found = [target.exists() for target in map(catalog.get, names) if target]
    return tree.Constant(tree.Bool([("should", one) for one in found])) if found else NOTHING
