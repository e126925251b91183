"""Why two sides' scores differ when their shards pool their statistics.

A score depends on the similarity, the query's terms, the document's frequencies and length, and
the field's statistics. Each is compared, and one that differs is traced to a cause that has
evidence of its own.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..engine.operations.dsl import Statistics
from .causes import INCOMPARABLE, Causes
from .pairing import Asked
from .report import Cause, Difference
from .sides import Side
from .survey import Group, Survey


class Diagnosis:
    """Finds the causes of some differences. `asked` tells what each query searches."""

    def __init__(
        self,
        ours: Side,
        theirs: Side,
        differences: Sequence[Difference],
        asked: Mapping[str, Asked],
        causes: Causes,
    ) -> None:
        self._ours, self._theirs, self._causes = ours, theirs, causes
        self._differences = differences
        self._asked = {one.query_id: asked[one.query_id] for one in differences}
        self.fields = list({name: 0 for own in self._asked.values() for name in own.texts})
        keys = list({key: 0 for own in self._asked.values() for key in own.keys})
        # A hit that one side lacks is the likeliest to be a document that differs.
        mismatches = [mismatch for one in differences for mismatch in one.mismatches]
        mismatches.sort(key=lambda one: None not in (one.ours, one.theirs))
        self.survey = survey = Survey(ours, theirs, self.fields, keys, (m.id for m in mismatches))
        self._groups = [
            (survey.missing, causes.missing(survey.missing.ids, self._beyond(survey.missing, -1))),
            (survey.extra, causes.extra(survey.extra.ids, self._beyond(survey.extra, 1))),
            (survey.changed, causes.text(survey.changed.ids)),
            (survey.hidden, causes.hidden(survey.hidden.ids)),
        ]
        self._deleted = [side.deleted() for side in (ours, theirs)]

    def _beyond(self, group: Group, sign: int) -> int:
        return len(group.ids) + max(0, sign * self.survey.surplus)

    def causes(self, with_statistics: bool = True) -> dict[str, list[Cause]]:
        """The causes by query id, with or without those that only change statistics."""
        found = {
            one.query_id: [
                cause
                for group, cause in self._groups
                if any(mismatch.id in group.ids for mismatch in one.mismatches)
            ]
            for one in self._differences
        }
        for name in self.fields:
            for query_id, cause in self._in_field(name, with_statistics):
                found[query_id].append(cause)
        return found

    def _in_field(self, name: str, with_statistics: bool) -> Iterator[tuple[str, Cause]]:
        asked = {id: own.texts[name] for id, own in self._asked.items() if name in own.texts}
        ours, theirs = (
            list(side.terms(name, list(asked.values()), as_queries=True))
            for side in (self._ours, self._theirs)
        )
        terms = list({term: 0 for cut in (*ours, *theirs) for term in cut})
        here, there = (side.statistics(name, terms) for side in (self._ours, self._theirs))
        settings, traits = (
            list(in_settings(self._ours, self._theirs, name, self.fields, self._causes)),
            self._theirs.traits(name),
        )
        for id, our_terms, their_terms in zip(asked, ours, theirs, strict=True):
            wanted = list(our_terms | their_terms)
            is_held = any(side.terms[term][0] for side in (here, there) for term in wanted)
            if not (is_held or self._asked[id].expands):
                continue  # the field adds nothing to this query's scores
            found = list(settings)
            if our_terms != their_terms:
                what, analyzer = f"query {id!r}", traits.search_analyzer
                found.append(self._causes.tokens(what, our_terms, their_terms, analyzer))
            behind = self._in_statistics(name, here, there, wanted)
            found += (one for one in behind if with_statistics or one.name in INCOMPARABLE)
            yield from ((id, cause) for cause in found)

    def _in_statistics(
        self, name: str, here: Statistics, there: Statistics, terms: list[str]
    ) -> Iterator[Cause]:
        ours, theirs, survey = self._ours.traits(name), self._theirs.traits(name), self.survey
        # Without frequencies, a field's total counts each term of a document once.
        has_totals = ours.has_frequencies and theirs.has_frequencies
        documents, tokens = there.documents - here.documents, there.tokens - here.tokens
        holding = Counter({term: there.terms[term][0] - here.terms[term][0] for term in terms})

        def is_even() -> bool:
            return not (documents or (tokens and has_totals) or any(map(holding.get, terms)))

        if is_even() or ours.similarity.name == theirs.similarity.name == "boolean":
            return
        for group, cause in self._groups:
            shift = group.shifts[name]
            if shift.documents or shift.tokens or any(map(shift.holding.get, terms)):
                yield cause
                documents, tokens = documents - shift.documents, tokens - shift.tokens
                holding.subtract({term: shift.holding[term] for term in terms})
        if is_even():
            return
        if survey.surplus:
            yield self._groups[survey.surplus > 0][1]
        yield from self._hidden(name, (here, there), documents - survey.surplus)
        if evidence := survey.other_tokens(name):
            id, our_terms, their_terms = evidence
            yield self._causes.tokens(
                f"the {name} of document {id!r}", our_terms, their_terms, theirs.analyzer
            )

    def _hidden(self, name: str, both: Sequence[Statistics], more: int) -> Iterator[Cause]:
        """Documents that count unseen. Their side counts `more` of them than ours."""
        for at, (side, own) in enumerate(zip((self._ours, self._theirs), both, strict=True)):
            deleted, other = self._deleted[at], self._deleted[1 - at]
            has_more = (more if at else -more) + (other or 0) > 0
            if side.is_filtered and has_more:
                yield self._causes.filtered(side, _counting(name, own))
            if has_more and (deleted or (deleted is None and not side.is_filtered)):
                yield self._causes.deleted(side, _counting(name, own))


def in_settings(
    our_side: Side, their_side: Side, name: str, fields: Iterable[str], causes: Causes
) -> Iterator[Cause]:
    """How the sides are set to score one of the compared `fields` differently."""
    ours, theirs = our_side.traits(name), their_side.traits(name)
    here, there = ours.similarity, theirs.similarity
    if here.is_bm25 and there.is_bm25:
        if here.name != there.name:
            yield causes.factor(there)
        if array("f", here.parameters) != array("f", there.parameters):
            is_sole = len({their_side.traits(own).similarity for own in fields}) == 1
            yield causes.parameters(name, here, there, is_sole)
    elif here != there:
        yield causes.similarity(name, ours, theirs)
    if ours.options != theirs.options and "boolean" not in (here.name, there.name):
        yield causes.options(name, ours, theirs)


def _counting(field: str, statistics: Statistics) -> str:
    return f"{statistics.documents:,} documents with {field!r}"
