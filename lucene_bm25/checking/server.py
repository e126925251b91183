"""The cross-check against Elasticsearch or OpenSearch, of a local index or of another server."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..dsl import Dsl
from ..results.hits import Hit
from ..scoring import Scoring
from .agreement import compare_runs
from .causes import INCOMPARABLE, MANY_COMPLETIONS, Causes, copying
from .diagnosis import Diagnosis, in_settings
from .local_side import LocalSide
from .pairing import Asked
from .report import UNEXPLAINED, Cause, Difference, Report, unexplained, with_causes
from .server_side import ServerSide, Shard
from .sides import Side

Rankings = Mapping[str, Sequence[Hit]]


@dataclass
class Check:
    """`dfs` has shards pool their statistics, and `asked` tells what each query searches."""

    ours: Side
    theirs: ServerSide
    asked: Mapping[str, Asked]
    k: int
    dfs: bool
    tolerance: float

    def run(self, server_statistics: bool, theirs: Rankings | None = None) -> Report:
        """Compare the rankings, and look for causes only if any differ."""
        ids = list(self.asked)
        theirs = self.theirs.rankings(ids, self.k, self.dfs) if theirs is None else theirs
        if server_statistics and isinstance(self.ours, LocalSide):
            report = self._recomputed(self.ours, theirs, self.dfs)
            return self._finished(report, self._beside_statistics(report))
        ours = self.ours.rankings(ids, self.k, self.dfs)
        report = self._compare(self.ours, ours, theirs, self.dfs)
        if not report.differences:
            return with_causes(report, {})
        theirs = {one.query_id: theirs[one.query_id] for one in report.differences}
        found = self._causes(report, ours, theirs)
        if isinstance(self.ours, LocalSide):
            left = self._recomputed(self.ours, theirs, self.dfs).differences
            report.accounted_for = len(theirs) - len(left)
        return self._finished(report, found)

    def _finished(self, report: Report, found: dict[str, list[Cause]]) -> Report:
        """Tries what is still unexplained with room for all completions of unfinished words."""
        ours, roomy = self.ours, {}
        for id, causes in found.items():
            if not causes or any(cause.name == UNEXPLAINED for cause in causes):
                clause = _with_all_completions(self.theirs.requests[id])
                if clause != self.theirs.requests[id]:
                    roomy[id] = clause
        if roomy and isinstance(ours, LocalSide):
            queries = {id: Dsl(clause) for id, clause in roomy.items()}
            ours = LocalSide(ours.index, queries, {"scoring": ours.options.get("scoring")})
            check = replace(self, theirs=ServerSide(self.theirs.label, self.theirs.pairing, roomy))
            theirs = check.theirs.rankings(list(roomy), self.k, self.dfs)
            left = {one.query_id for one in check._recomputed(ours, theirs, self.dfs).differences}
            completions = self._wording(report).completions()
            for id in roomy.keys() - left:
                found[id] = [cause for cause in found[id] if cause.name != UNEXPLAINED]
                found[id].append(completions)
        return with_causes(report, found)

    def _compare(self, side: Side, ours: Rankings, theirs: Rankings, pooled: bool) -> Report:
        rescore = partial(side.rescore, pooled=pooled)
        return compare_runs(
            {id: ours[id] for id in theirs}, theirs, self.k, rescore, self.tolerance
        )

    def _wording(self, report: Report) -> Causes:
        enough = 2 * report.largest_difference or 0.01
        step = math.pow(10, math.floor(math.log10(enough)))
        tolerance = min(1, math.ceil(enough / step) * step)
        names = {
            self.theirs.pairing.field(name).name: 0
            for one in self.asked.values()
            for name in one.texts
        }
        return Causes(self.ours, self.theirs, tolerance, copying(self.theirs.server, names))

    def _causes(self, report: Report, ours: Rankings, theirs: Rankings) -> dict[str, list[Cause]]:
        ids, wording = list(theirs), self._wording(report)
        found: dict[str, list[Cause]] = {id: [] for id in ids}
        pooled = [ours, theirs]
        for at, side in enumerate((self.ours, self.theirs)):
            if side.shards > 1 and not self.dfs:
                alone, pooled[at] = pooled[at], side.rankings(ids, self.k, True)
                for id in ids:
                    if _scores(alone[id]) != _scores(pooled[at][id]):
                        found[id].append(wording.shards(side.label, side.shards))
        if rest := self._compare(self.ours, pooled[0], pooled[1], True).differences:
            diagnosis = Diagnosis(self.ours, self.theirs, rest, self.asked, wording)
            named = diagnosis.causes()
            for id, cause in self._remainder(diagnosis, rest, named, pooled[1], wording):
                if cause.name == "per-shard statistics":
                    found[id].clear()  # pooling is no remedy for this query
                named[id].append(cause)
            found = {id: named.get(id, []) + causes for id, causes in found.items()}
        return found

    def _remainder(
        self,
        diagnosis: Diagnosis,
        rest: Sequence[Difference],
        named: Mapping[str, list[Cause]],
        pooled: Rankings,
        wording: Causes,
    ) -> Iterable[tuple[str, Cause]]:
        """Undoes the named causes as far as that can be done here, and tells what is left."""
        survey, ours = diagnosis.survey, self.ours
        clue = "" if survey.compares_text else "texts were not compared, as one side lacks them"
        clue = clue or ("" if survey.is_whole else "only a sample of the documents was compared")
        checked = [
            one.query_id
            for one in rest
            if not any(cause.name in INCOMPARABLE for cause in named[one.query_id])
        ]
        similarities = {self.theirs.traits(name).similarity for name in diagnosis.fields}
        if any(cause.name in ("k1 or b", "(k1+1) factor") for id in checked for cause in named[id]):
            theirs, *others = similarities
            if isinstance(ours, LocalSide) and theirs.is_bm25 and not others:
                scoring = Scoring(theirs.name, *theirs.parameters)
                ours = LocalSide(ours.index, ours.queries, {**ours.options, "scoring": scoring})
            else:
                checked = []
        left: dict[str, Difference] = {}
        if checked and isinstance(ours, LocalSide):
            known = survey.missing.ids | survey.extra.ids | survey.changed.ids
            left = self._beyond(ours, {id: pooled[id] for id in checked}, True, known)
            if left and self.theirs.shards > 1:
                alone = self.theirs.rankings(list(left), self.k, False)
                for id in left.keys() - self._beyond(ours, alone, False, known).keys():
                    del left[id]
                    yield id, wording.unpooled(self.theirs.shards)
        for one in rest:
            id = one.query_id
            if id in left:
                yield id, unexplained(left[id], clue)
            elif not named[id]:
                yield id, self._by_statistics(one, id in checked, clue, wording)

    def _by_statistics(self, one: Difference, agrees: bool, clue: str, wording: Causes) -> Cause:
        """For a difference that no text field shows the reason of."""
        if agrees and self.ours.is_local:
            if self.theirs.is_filtered:
                return wording.filtered(self.theirs)
            for side in (self.theirs, self.ours):
                if side.deleted():
                    return wording.deleted(side)
            clue = clue or "it vanishes under the server's own statistics"
        return unexplained(one, clue)

    def _beyond(
        self, ours: LocalSide, theirs: Rankings, pooled: bool, known: Mapping[str, None]
    ) -> dict[str, Difference]:
        """The queries with a hit of theirs, not among the `known`, that we score otherwise."""
        held = {id: [hit for hit in hits if hit.id not in known] for id, hits in theirs.items()}
        scored = self._scored_as(ours, held, pooled)
        report = compare_runs(scored, held, self.k, lambda *_: {}, self.tolerance)
        return {one.query_id: one for one in report.differences}

    def _recomputed(self, ours: LocalSide, theirs: Rankings, pooled: bool) -> Report:
        """The comparison under the server's statistics.

        Which shard would hold a local document is not known. So where each shard scores by itself,
        the server's hits are scored here, and no others are looked for.
        """
        if self.theirs.shards > 1 and not pooled:
            scored = self._scored_as(ours, theirs, pooled)
            return compare_runs(scored, theirs, self.k, lambda *_: {}, self.tolerance)
        side = self._under(ours, ours.scored_terms(list(theirs)), None)
        return self._compare(side, side.rankings(list(theirs), self.k), theirs, pooled)

    def _scored_as(self, ours: LocalSide, theirs: Rankings, pooled: bool) -> Rankings:
        """The server's hits, with the scores that they have here under its statistics."""
        terms = ours.scored_terms(list(theirs))
        ids = list({hit.id: 0 for hits in theirs.values() for hit in hits})
        scores: dict[str, dict[str, float]] = {id: {} for id in theirs}
        shards = [*self.theirs.all_shards()] if self.theirs.shards > 1 and not pooled else [None]
        for shard in shards:
            if held := self.theirs.held_by(shard, ids) if shard else set(ids):
                side = self._under(ours, terms, shard)
                for id, hits in theirs.items():
                    scores[id] |= side.rescore(id, [hit.id for hit in hits if hit.id in held])
        return {id: [Hit(*hit, 0) for hit in own.items()] for id, own in scores.items()}

    def _under(
        self, ours: LocalSide, terms: Mapping[str, list[str]], shard: Shard | None
    ) -> LocalSide:
        fields = [name for name in terms if self.theirs.pairing.has(name)]
        return ours.under(
            {name: self.theirs.statistics(name, terms[name], shard) for name in fields}
        )

    def _beside_statistics(self, report: Report) -> dict[str, list[Cause]]:
        """The causes that the server's statistics do not undo."""
        if not report.differences:
            return {}
        wording = self._wording(report)
        named: dict[str, list[Cause]] = {one.query_id: [] for one in report.differences}
        is_sample = isinstance(self.ours, LocalSide) and self.ours.is_sample
        if is_sample:
            for id, causes in named.items():
                for name in self.asked[id].texts:
                    causes += in_settings(
                        self.ours, self.theirs, name, self.asked[id].texts, wording
                    )
        else:
            found = Diagnosis(self.ours, self.theirs, report.differences, self.asked, wording)
            named = found.causes(with_statistics=False)
        if self.dfs and self.theirs.shards > 1 and isinstance(self.ours, LocalSide):
            rest = [id for id, causes in named.items() if not causes]
            left = self._beyond(self.ours, self.theirs.rankings(rest, self.k, False), False, {})
            named |= {id: [wording.unpooled(self.theirs.shards)] for id in rest if id not in left}
        for id, causes in named.items():
            if is_sample and not causes and self.asked[id].expands:
                causes.append(wording.sample())
        return named


def _with_all_completions(value: Any) -> Any:
    if not isinstance(value, dict):
        return list(map(_with_all_completions, value)) if isinstance(value, list) else value
    changed = {key: _with_all_completions(inner) for key, inner in value.items()}
    room = {"max_expansions": MANY_COMPLETIONS}
    for field, own in changed.get("match_phrase_prefix", {}).items():
        changed["match_phrase_prefix"][field] = (
            own if isinstance(own, dict) else {"query": own}
        ) | room
    return changed | room if changed.get("type") == "phrase_prefix" else changed


def _scores(hits: Sequence[Hit]) -> list[float]:
    return [hit.score for hit in hits]
