"""What a cross-check found."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import msgspec

UNEXPLAINED = "unexplained"


class Mismatch(msgspec.Struct, frozen=True):
    """A document's two scores; None where it is not among that side's hits."""

    id: str
    ours: float | None
    theirs: float | None


class Difference(msgspec.Struct):
    """A query whose rankings differ, and the names of the causes."""

    query_id: str
    mismatches: list[Mismatch]
    causes: list[str] = []


class Cause(msgspec.Struct, frozen=True):
    """One reason for differences. `queries` counts the queries that it affects."""

    name: str
    evidence: str
    remedy: str
    queries: int = 0


class Report(msgspec.Struct):
    """How many rankings and scores are identical as float32, and why the others are not.

    `differences` are the queries that differ by more than `tolerance`. `overlap` is the mean share
    of a query's hits that both sides have, and `largest_difference` the largest relative one
    between a document's two scores. `empty_queries` found nothing on either side. `accounted_for`
    counts the differences that vanish under the server's own statistics, if that was tried.
    """

    k: int
    queries: int
    identical_queries: int
    scores: int
    identical_scores: int
    differences: list[Difference]
    causes: list[Cause] = []
    overlap: float = 1.0
    largest_difference: float = 0.0
    tolerance: float = 0.0
    empty_queries: int = 0
    accounted_for: int | None = None

    @property
    def identical(self) -> bool:
        """Whether scores were compared, and every ranking and score is the same."""
        return self.scores > 0 and self.identical_queries == self.queries

    @property
    def agrees(self) -> bool:
        """Whether scores were compared, and none differs by more than the tolerance."""
        return self.scores > 0 and not self.differences

    def _summary(self) -> Iterator[str]:
        if not self.scores:
            yield f"nothing was compared: none of the {self.queries:,} queries found a document"
            return
        yield (
            f"{self.identical_queries:,} of {self.queries:,} rankings and"
            f" {self.identical_scores:,} of {self.scores:,} scores are identical (k={self.k})"
        )
        if self.empty_queries:
            yield f"{self.empty_queries:,} of those rankings are empty on both sides"
        if not self.identical:
            yield (
                f"the rankings share {math.floor(1000 * self.overlap) / 10:g}% of their hits, whose"
                f" scores differ by up to {100 * self.largest_difference:.2g}%"
            )
        if self.tolerance:
            within = self.queries - len(self.differences)
            yield f"{within:,} of {self.queries:,} rankings agree within {self.tolerance:g}"
        if self.accounted_for == len(self.differences):
            yield "the server's own statistics account for every difference"
        elif self.accounted_for is not None:
            yield (
                f"the server's own statistics account for {self.accounted_for:,} of the"
                f" {len(self.differences):,} rankings that differ"
            )

    def __str__(self) -> str:
        lines = list(self._summary())
        for cause in self.causes:
            lines += [
                "",
                f"{cause.name} ({cause.queries:,} of {self.queries:,} queries)",
                f"  evidence: {cause.evidence}",
                f"  remedy:   {cause.remedy}",
            ]
        return "\n".join(lines)


def with_causes(report: Report, found: Mapping[str, Iterable[Cause]]) -> Report:
    """The report with the causes found for each query id; a query with none is unexplained."""
    if not report.scores:
        cause = Cause(
            "nothing compared",
            "both sides returned no hits for any query",
            "give queries that match documents in the compared fields",
            report.queries,
        )
        return msgspec.structs.replace(report, causes=[cause])
    first: dict[str, Cause] = {}
    differences = []
    for difference in report.differences:
        causes = list(found.get(difference.query_id, ())) or [unexplained(difference)]
        for cause in causes:
            first.setdefault(cause.name, cause)
        names = list(dict.fromkeys(cause.name for cause in causes))
        differences.append(msgspec.structs.replace(difference, causes=names))
    counts = Counter(name for difference in differences for name in difference.causes)
    causes = [msgspec.structs.replace(first[name], queries=n) for name, n in counts.most_common()]
    return msgspec.structs.replace(report, differences=differences, causes=causes)


def unexplained(difference: Difference, clue: str = "") -> Cause:
    """The cause for a difference that nothing known accounts for."""
    mismatch = difference.mismatches[0]
    ours, theirs = (
        "no hit" if score is None else f"{score:.9g}" for score in (mismatch.ours, mismatch.theirs)
    )
    evidence = (
        f"for query {difference.query_id!r}, document {mismatch.id!r} has {ours} here and"
        f" {theirs} there"
    )
    return Cause(
        UNEXPLAINED,
        f"{evidence}; {clue}" if clue else evidence,
        "compare `lucene-bm25 explain` for that document with the other side's explanation",
    )
