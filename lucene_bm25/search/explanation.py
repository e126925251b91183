"""A score taken apart."""

from itertools import zip_longest

import msgspec

from ..display import table


class TermScore(msgspec.Struct, frozen=True, kw_only=True):
    """What one term or phrase adds to a score. A figure that does not apply is None.

    `n` of the `N` documents that have this field hold the term. `stored_length` is the length as
    Lucene rounds it to a byte, which only Lucene's own formulas use. `weight` is the product of
    the term's count in the query and all boosts.
    """

    field: str
    term: str
    weight: float
    tf: float | None = None
    n: int | None = None
    N: int | None = None
    idf: float | None = None
    length: int | None = None
    stored_length: float | None = None
    avgdl: float | None = None
    score: float


class BoostFactor(msgspec.Struct, frozen=True):
    """What the boost by a metadata key multiplies a score by."""

    key: str
    factor: float


class Explanation(msgspec.Struct, frozen=True):
    """Why a document scores what it does, or does not match. Print it.

    `factor` is the (k1 + 1) that `elasticsearch` scoring multiplies into every term, or 1.
    The score is the sum of the terms', times the factors of the `boosts`. The tokens are by
    field, and are only filled in for a document that does not match.
    """

    id: str
    score: float
    matched: bool
    terms: list[TermScore]
    factor: float = 1.0
    query_tokens: dict[str, list[str]] = {}
    document_tokens: dict[str, list[str]] = {}
    boosts: list[BoostFactor] = []

    def __str__(self) -> str:
        if self.matched:
            factor = f", with a factor (k1 + 1) = {self.factor:g}" if self.factor != 1 else ""
            rows = [msgspec.structs.astuple(term) for term in self.terms]
            terms = table(TermScore.__struct_fields__, rows)
            boosts = "".join(f"\n× {b.factor:.7g} for {b.key!r}" for b in self.boosts)
            return f"{self.id!r} scores {self.score:.8g}{factor}\n{terms}{boosts}"
        parts = [f"{self.id!r} does not match the query and its options"]
        for field, wanted in self.query_tokens.items():
            held = self.document_tokens.get(field, ["(not stored)"])
            marked = [f"{token} ✓" if token in held else token for token in wanted]
            columns = zip_longest(marked, _in_rows(list(dict.fromkeys(held))), fillvalue="")
            parts.append(table(["query", f"document's {field}"], columns))
        return "\n".join(parts)


def _in_rows(tokens: list[str], width: int = 10, most: int = 30) -> list[str]:
    rows = [" ".join(tokens[start : start + width]) for start in range(0, len(tokens), width)]
    return rows if len(rows) <= most else [*rows[:most], f"… {len(tokens) - width * most:,} more"]
