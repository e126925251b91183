"""Why a server's scores differ from ours when its shards pool their statistics.

A score depends on the similarity, the query's terms, the document's frequencies and length, and
the field's statistics. Each is compared; one that differs is traced to a cause that has evidence
of its own, or else is called unexplained.
"""

import math
import re
from array import array
from collections.abc import Iterator, Mapping
from typing import Any

from ..scoring import Scoring
from ..search.queries import Query
from ..servers.description import Arithmetic
from . import server_causes as causes
from .pairing import Pairing
from .report import Cause, Difference, unexplained
from .survey import Survey, describe_tokens

# How many differing hits of a query are taken apart.
_WITNESSES = 2
_TERM = re.compile(r"weight\((.*) in \d+\) \[", re.DOTALL)

# One term's part of the server's explanation: score, freq, n, N, dl and avgdl.
Figures = dict[str, float]


class Diagnosis:
    """Finds the causes of differences."""

    def __init__(self, pairing: Pairing) -> None:
        self._pairing, self._survey, self._info = pairing, Survey(pairing), pairing.index.info()
        survey = self._survey
        self._groups = [
            (group, cause(group.ids))
            for group, cause in [
                (survey.missing, causes.missing),
                (survey.extra, causes.extra),
                (survey.changed, causes.text),
            ]
        ]

    def causes(
        self, differences: list[Difference], queries: Mapping[str, Query]
    ) -> dict[str, list[Cause]]:
        """The causes by query id."""
        found: dict[str, list[Cause]] = {
            difference.query_id: [
                cause
                for group, cause in self._groups
                if any(mismatch.id in group.ids for mismatch in difference.mismatches)
            ]
            for difference in differences
        }
        for name in self._pairing.fields:
            for difference, finding in self._in_field(name, differences, queries):
                cause = unexplained(difference, finding) if isinstance(finding, str) else finding
                found[difference.query_id].append(cause)
        return found

    def _in_field(
        self, name: str, differences: list[Difference], queries: Mapping[str, Query]
    ) -> Iterator[tuple[Difference, Cause | str]]:
        """Causes, and as text the clues to what has none."""
        pairing, field = self._pairing, self._pairing.fields[name]
        scoring = pairing.server.scoring(field)
        if scoring is None:
            kind = pairing.server.similarity(field)["type"]
            yield from (
                (each, f"the server's similarity is {kind}, not BM25") for each in differences
            )
            return
        asked = [queries[difference.query_id] for difference in differences]
        texts = [pairing.query_text(name, query) for query in asked]
        cut = list(pairing.their_terms(name, texts, as_queries=True))
        bodies = [self._explaining(name, *pair) for pair in zip(differences, asked, strict=True)]
        explained = pairing.server.search(bodies, dfs=True, threads=2)
        for difference, query, theirs, hits in zip(differences, asked, cut, explained, strict=True):
            findings: list[Cause | str] = list(self._in_similarity(field, scoring))
            ours = pairing.our_terms(name, query)
            if ours != theirs:
                what = f"query {difference.query_id!r}"
                analyzer = pairing.server.text_fields[field].search_analyzer
                findings.append(causes.tokens(describe_tokens(what, ours, theirs, analyzer)))
            for hit in hits:
                terms = dict(_terms(hit["_explanation"], field))
                if not all(
                    _is_bm25(scoring, theirs[t], f) for t, f in terms.items() if t in theirs
                ):
                    findings.append(f"the server's score of {field!r} is not its BM25 of the query")
                    continue
                findings += self._in_document(name, query, hit, terms, set(ours) & set(theirs))
                findings += self._in_statistics(name, query, terms)
            yield from ((difference, finding) for finding in findings)

    def _explaining(self, name: str, difference: Difference, query: Query) -> dict[str, Any]:
        """A search that explains some differing documents, even where they do not match."""
        missing, extra = self._survey.missing.ids, self._survey.extra.ids
        ids = [
            one.id for one in difference.mismatches if one.id not in missing and one.id not in extra
        ]
        wanted = {
            "should": self._pairing.match(name, query),
            "filter": {"ids": {"values": ids[:_WITNESSES]}},
        }
        return {"query": {"bool": wanted}, "explain": True}

    def _in_similarity(self, field: str, theirs: Scoring) -> Iterator[Cause]:
        ours = self._pairing.options.scoring
        here, there = Arithmetic.of(ours), Arithmetic.of(theirs)
        if here.has_factor != there.has_factor:
            yield causes.factor(theirs)
        if here.parameters != there.parameters:
            yield causes.parameters(field, ours, theirs)

    def _in_document(
        self, name: str, query: Query, hit: Any, terms: dict[str, Figures], shared: set[str]
    ) -> Iterator[Cause | str]:
        pairing, id = self._pairing, hit["_id"]
        explanation = pairing.index.explain(query, id, fields=[name], scoring="lucene")
        ours = {
            pairing.spelled(name, term.term): (term.tf, term.stored_length)
            for term in explanation.terms
        }
        theirs = {term: (figures["freq"], figures["dl"]) for term, figures in terms.items()}
        if id in self._survey.changed.ids or all(
            ours.get(term) == theirs.get(term) for term in shared
        ):
            return
        if evidence := self._survey.token_evidence([(id, hit.get("_source", {}))]):
            yield causes.tokens(evidence)
        else:
            yield self._clue(f"the server has other frequencies or another length for {id!r}")

    def _in_statistics(
        self, name: str, query: Query, terms: dict[str, Figures]
    ) -> Iterator[Cause | str]:
        if not terms:
            return
        pairing, survey, field = self._pairing, self._survey, self._info.fields[name]
        tokens = pairing.index.analyze(query, name) if isinstance(query, str) else list(query)
        holding = {
            term: statistics.documents
            for token, statistics in pairing.index.term_stats(tokens, name).items()
            if (term := pairing.spelled(name, token)) in terms
        }
        documents, total = field.documents, field.tokens
        if _has_statistics(terms, documents, total, holding):
            return
        for group, cause in self._groups:
            shift = group.shifts[name]
            if shift.documents or shift.tokens or any(shift.holding[term] for term in holding):
                yield cause
                documents, total = documents + shift.documents, total + shift.tokens
                holding = {term: count + shift.holding[term] for term, count in holding.items()}
        if _has_statistics(terms, documents, total, holding):
            return
        rest = [causes.deleted_here(self._info.deleted)] if self._info.deleted else []
        counted = int(next(iter(terms.values()))["N"])
        if counted > documents and survey.server_may_hold_deleted:
            rest.append(causes.deleted_there(pairing.fields[name], counted, documents))
        if evidence := survey.sampled_token_evidence or (
            None if rest else survey.any_token_evidence
        ):
            rest.append(causes.tokens(evidence))
        yield from rest
        if not rest:
            yield self._clue("the server's statistics are not those of its documents")

    def _clue(self, clue: str) -> str:
        if self._survey.compares_text:
            return clue
        return f"{clue}; texts were not compared, as one side does not store them"


def _terms(node: Any, field: str) -> Iterator[tuple[str, Figures]]:
    """The terms that score in an explanation."""
    if found := _TERM.match(node["description"]):
        yield found[1].removeprefix(f"{field}:"), {"score": node["value"]} | _figures(node)
    else:
        for detail in node.get("details", ()):
            yield from _terms(detail, field)


def _figures(node: Any) -> Figures:
    """Lucene describes a figure as "dl, length of field"."""
    figures = {node["description"].partition(",")[0]: node["value"]}
    for detail in node.get("details", ()):
        figures |= _figures(detail)
    return figures


def _is_bm25(scoring: Scoring, repeats: int, figures: Figures) -> bool:
    if not figures.keys() >= {"freq", "n", "N", "dl", "avgdl"}:
        return False
    idf = math.log(1 + (figures["N"] - figures["n"] + 0.5) / (figures["n"] + 0.5))
    norm = scoring.k1 * (1 - scoring.b + scoring.b * figures["dl"] / figures["avgdl"])
    boost = repeats * (scoring.k1 + 1 if scoring.name == "elasticsearch" else 1)
    expected = boost * idf * figures["freq"] / (figures["freq"] + norm)
    return math.isclose(expected, figures["score"], rel_tol=1e-3)


def _has_statistics(
    terms: dict[str, Figures], documents: int, tokens: int, holding: dict[str, int]
) -> bool:
    field = next(iter(terms.values()))
    return (
        field["N"] == documents
        and array("f", [field["avgdl"]]) == array("f", [tokens / documents])
        and all(terms[term]["n"] == count for term, count in holding.items())
    )
