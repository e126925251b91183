"""Full-text queries: from a text's tokens to the tree that a server builds of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, TypeAlias, TypeVar

from ..analysis import Analyzer
from ..engine.operations.dsl import Cut, Cutting, Path
from ..errors import UnsupportedError
from ..mapping.fields import KEYWORD_ANALYZER
from . import tree
from .catalog import Weighted
from .parameters import Fuzziness
from .targets import Metadata, Target, Terms, UnfitError
from .tokens import cut
from .tree import NOTHING, Node, Occur

Form: TypeAlias = Literal["words", "words_prefix", "phrase", "phrase_prefix"]

_ALL = 2**31 - 1
_Built = TypeVar("_Built", bound=Node | None)


@dataclass(frozen=True)
class Match:
    """How a text is to be matched. `no_terms` is the query of a text without tokens."""

    form: Form = "words"
    occur: Occur = "should"
    slop: int = 0
    expansions: int = 50
    fuzziness: Fuzziness | None = None
    synonym_phrases: bool = True
    analyzer: Analyzer | None = None
    lenient: bool = False
    no_terms: Node | None = NOTHING

    def guarded(self, build: Callable[[], _Built]) -> _Built | tree.Nothing:
        """A lenient query finds nothing in a field that cannot answer it."""
        try:
            return build()
        except UnfitError:
            if self.lenient:
                return NOTHING
            raise


class Builder:
    """Builds the query of one field. Subclasses score a term across several."""

    any_graph = False

    def __init__(self, target: Target, match: Match) -> None:
        self.target, self.match = target, match

    def term(self, term: str) -> Node:
        """The query of one token."""
        fuzziness, target = self.match.fuzziness, self.target
        return self.match.guarded(
            lambda: target.fuzzy(term, fuzziness) if fuzziness else target.term(term)
        )

    def synonyms(self, terms: list[str]) -> Node:
        """The query of the tokens at one position."""
        target = self.target
        if isinstance(target, Terms):
            return tree.Synonyms(target.scored or target.local, terms)
        return self.match.guarded(lambda: target.terms(terms))

    def prefix(self, term: str) -> Node:
        """The query of an unfinished token."""
        return self.match.guarded(lambda: self.target.pattern("prefix", term))

    def phrase(self, path: Path, slop: int, is_open: bool) -> Node:
        """The query of tokens in order; if `is_open`, the last is unfinished."""
        expansions = self.match.expansions * is_open
        return self.match.guarded(lambda: _phrase(self.target, path, slop, expansions))

    def query(self, text: str) -> Node | None:
        """The query of a text."""
        target, match = self.target, self.match
        analyzer = match.analyzer or (target.analyzer if isinstance(target, Terms) else None)
        if analyzer is None and isinstance(target, Terms) and target.splits_at_blanks:
            analyzer = Analyzer("whitespace")
        if analyzer is None:
            if match.form == "phrase_prefix":
                return self.phrase(Path([[text]], [0]), 0, True)
            is_open = match.form == "words_prefix" and isinstance(target, Terms | Metadata)
            return self.prefix(text) if is_open else self.term(text)
        is_phrase = match.form.startswith("phrase")
        shingles = 1
        if isinstance(target, Terms) and not match.analyzer:
            shingles = 1 if is_phrase and target.prefixed is target else target.shingles
        tokens = cut(
            analyzer,
            text,
            Cutting(is_phrase, shingles, match.slop > 0 and is_phrase, self.any_graph),
        )
        if not tokens.flat.terms:
            return match.no_terms
        if not tokens.stretches:
            return self._flat(tokens.flat, match.form, match.occur, match.slop, tokens.is_open)
        if not is_phrase:
            return self._graph_words(tokens)
        if match.slop:
            paths = (self._flat(path, match.form, "must", match.slop) for path in tokens.paths)
            return tree.Bool([("should", query) for query in paths])
        return self._graph_phrase(tokens)

    def _flat(self, path: Path, form: Form, occur: Occur, slop: int, is_open: bool = True) -> Node:
        count, width = sum(map(len, path.terms)), path.positions[-1] + 1
        if form == "phrase_prefix" or (form == "phrase" and count > 1 and width > 1):
            return self.phrase(path, slop, form == "phrase_prefix")
        if width == 1 and count > 1:
            return self.synonyms(path.terms[0])
        *others, last = path.terms
        clauses = [*map(self._position, others)]
        clauses.append(self._position(last, form == "words_prefix" and is_open))
        return clauses[0] if count == 1 else tree.Bool([(occur, query) for query in clauses])

    def _position(self, terms: list[str], is_open: bool = False) -> Node:
        if len(terms) > 1:
            return self.synonyms(terms)
        return self.prefix(terms[0]) if is_open else self.term(terms[0])

    def _graph_words(self, tokens: Cut) -> Node:
        as_phrases = (
            self.match.synonym_phrases
            and isinstance(self.target, Terms)
            and self.target.has_positions
        )
        clauses = []
        for stretch in tokens.stretches:
            is_open = self.match.form == "words_prefix" and stretch is tokens.stretches[-1]
            if not stretch.paths:
                clauses.append((self.match.occur, self._position(stretch.terms, is_open)))
                continue
            form: Form = ("phrase_prefix" if is_open else "phrase") if as_phrases else "words"
            ways = [self._flat(path, form, "must", 0) for path in stretch.paths]
            either = ways[0] if len(ways) == 1 else tree.Bool([("should", way) for way in ways])
            clauses.append((self.match.occur, either))
        return tree.Bool(clauses)

    def _graph_phrase(self, tokens: Cut) -> Node:
        target = self.target
        if not isinstance(target, Terms) or not target.has_positions:
            return self.phrase(tokens.flat, 0, False)

        def span(term: str, is_open: bool) -> Node:
            if not is_open:
                return tree.Term(target.local, term)
            if target.prefixed and target.has_prefix(term):
                return tree.Term(target.prefixed.local, term)
            return tree.Phrase(target.local, [[term]], [0], 0, self.match.expansions)

        def in_order(path: Path, is_open: bool) -> Node:
            last = len(path.terms) - 1
            spans = [span(own[0], is_open and at == last) for at, own in enumerate(path.terms)]
            # Servers put the gap of a dropped word one place too early.
            gaps = [*_gaps(path)[1:], 0]
            return tree.Near(target.local, spans, gaps, 0) if last else spans[0]

        parts: list[Node] = []
        for stretch in tokens.stretches:
            is_open = self.match.form == "phrase_prefix" and stretch is tokens.stretches[-1]
            ways = [in_order(path, is_open) for path in stretch.paths]
            terms = [span(term, is_open) for term in stretch.terms]
            parts.append(terms[0] if len(terms) == 1 else tree.AnySpan(target.local, ways or terms))
        return parts[0] if len(parts) == 1 else tree.Near(target.local, parts, [0] * len(parts), 0)


class BlendingBuilder(Builder):
    """For `cross_fields`: each term is taken from the field where it scores best."""

    def __init__(self, fields: Weighted, match: Match, tie_breaker: float) -> None:
        super().__init__(fields[0][0], match)
        if len({own.shingles for own, _ in fields if isinstance(own, Terms)}) > 1:
            raise UnsupportedError(
                "cross_fields over the shingles of a search_as_you_type field is not supported, as"
                " a server analyzes the text for any one of them"
            )
        self._fields, self._tie_breaker = fields, tie_breaker

    def term(self, term: str) -> Node:
        return self.synonyms([term])

    def synonyms(self, terms: list[str]) -> Node:
        blended, others = [], []
        for (target, boost), term in product(self._fields, terms):
            query = Builder(target, replace(self.match, fuzziness=None)).term(term)
            if isinstance(query, tree.Boost):
                boost *= query.factor
                query = query.query
            if isinstance(query, tree.Term):
                blended.append((query.field, query.term, boost))
            else:
                others.append(tree.boosted(query, boost))
        if blended:
            others.append(tree.Blended(blended, self._tie_breaker))
        return tree.best(others, self._tie_breaker)

    def phrase(self, path: Path, slop: int, is_open: bool) -> Node:
        phrases = [
            tree.boosted(Builder(target, self.match).phrase(path, slop, is_open), boost)
            for target, boost in self._fields
        ]
        return tree.Best(phrases, self._tie_breaker)


class CombiningBuilder(Builder):
    """For `combined_fields`: the fields are scored as one."""

    any_graph = True

    def __init__(
        self, fields: Sequence[tuple[Terms, float]], match: Match, is_elasticsearch: bool
    ) -> None:
        super().__init__(fields[0][0], match)
        self._fields, self._is_elasticsearch = fields, is_elasticsearch

    def term(self, term: str) -> Node:
        # OpenSearch makes even a lone term a clause, which a minimum should match then counts.
        return self._combined(term) if self._is_elasticsearch else self.synonyms([term])

    def _combined(self, term: str) -> Node:
        return tree.Combined(term, [(target.local, weight) for target, weight in self._fields])

    def synonyms(self, terms: list[str]) -> Node:
        occur = "should" if self._is_elasticsearch else self.match.occur
        return tree.Bool([(occur, self._combined(term)) for term in terms])

    def phrase(self, path: Path, slop: int, is_open: bool) -> Node:
        phrases = (tree.boosted(_phrase(own, path, slop, 0), boost) for own, boost in self._fields)
        return tree.Bool([("should", phrase) for phrase in phrases])


def across_fields(
    text: str,
    fields: Weighted,
    match: Match,
    tie_breaker: float,
    rules: Sequence[tree.Minimum] = (),
    is_blended: bool = False,
) -> Node | None:
    """What `multi_match` makes of a text."""
    if not fields:
        return NOTHING
    groups: dict[object, Weighted] = {}
    for at, (target, boost) in enumerate(fields):
        shared = target.group if isinstance(target, Terms) else KEYWORD_ANALYZER
        groups.setdefault((match.analyzer or shared) if is_blended else at, []).append(
            (target, boost)
        )
    queries = []
    for group in groups.values():
        target, boost = group[0]
        builder = Builder(target, match)
        if len(group) > 1:
            builder, boost = BlendingBuilder(group, match, tie_breaker), 1
        if (query := builder.query(text)) is not None:
            queries.append(tree.boosted(tree.at_least(query, list(rules)), boost))
    return tree.best(queries, tie_breaker) if queries else match.no_terms


def _gaps(path: Path) -> list[int]:
    before = [-1, *path.positions]
    return [position - last - 1 for last, position in zip(before, path.positions, strict=False)]


def _phrase(target: Target, path: Path, slop: int, expansions: int) -> Node:
    """As the field's hidden fields answer it, where it has any."""
    if not isinstance(target, Terms) or not target.is_text or target.prefixed is target:
        raise UnfitError(f"the field {target.name!r} is not text, so it cannot answer this phrase")
    if not target.has_positions and path.positions[-1] > 0:
        raise UnfitError(f"the field {target.name!r} has no positions, so it cannot answer phrases")
    is_plain = slop == 0 and not any(_gaps(path)) and len(path.terms) > 1
    if is_plain and target.shingled and (target.is_typed_ahead or not expansions):
        size = min(len(path.terms), max(target.shingled))
        windows = [path.terms[at : at + size] for at in range(len(path.terms) - size + 1)]
        terms = [list(map(" ".join, product(*window))) for window in windows]
        return _phrase(target.shingled[size], Path(terms, list(range(len(terms)))), 0, expansions)
    is_root_typed_ahead = target.is_typed_ahead and target.shingles == 1
    is_indexed = expansions and not slop and all(map(target.has_prefix, path.terms[-1]))
    if is_indexed and target.prefixed and not is_root_typed_ahead:
        return _with_indexed_prefix(target, target.prefixed, path)
    if target.is_constant:
        # The server completes the last word within each document, so the limit hardly binds.
        phrase = tree.Phrase(target.local, path.terms, path.positions, slop, expansions and _ALL)
        return tree.Constant(phrase)
    return tree.Phrase(target.local, path.terms, path.positions, slop, expansions)


def _with_indexed_prefix(target: Terms, prefixed: Terms, path: Path) -> Node:
    if len(path.terms) == 1:
        return tree.Synonyms(prefixed.local, path.terms[0])
    fields = [target.local] * (len(path.terms) - 1) + [prefixed.local]
    spans: list[Node] = [
        tree.AnySpan(target.local, [tree.Term(field, term) for term in terms])
        if len(terms) > 1
        else tree.Term(field, terms[0])
        for field, terms in zip(fields, path.terms, strict=True)
    ]
    return tree.Near(target.local, spans, _gaps(path), 0)
