"""What a cross-check found."""

from collections import Counter
from collections.abc import Iterable, Mapping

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
    """How many rankings and scores are identical as float32, and why the others are not."""

    k: int
    queries: int
    identical_queries: int
    scores: int
    identical_scores: int
    differences: list[Difference]
    causes: list[Cause] = []

    @property
    def identical(self) -> bool:
        """Whether every ranking and score is the same."""
        return not self.differences

    def __str__(self) -> str:
        lines = [
            f"{self.identical_queries:,} of {self.queries:,} rankings and"
            f" {self.identical_scores:,} of {self.scores:,} scores are identical (k={self.k})"
        ]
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
