"""The causes of differences from a server: each one's name, evidence and remedy.

`ours` is a local index, or the first of two servers, so remedies depend on which it is.
"""

from collections import Counter
from collections.abc import Collection
from itertools import islice

from ..errors import InputError, UnsupportedError
from ..mapping.similarities import Similarity
from ..servers.description import Described
from ..servers.importing import reproduced
from .report import Cause
from .sides import Side, Traits

# Those after which the two sides may index or score a text differently.
INCOMPARABLE = ("different tokens", "similarity", "field options")
MANY_COMPLETIONS = 1000
_USE_THEIRS = "score with the server's own statistics: server_statistics=True (--server-statistics)"


class Causes:
    """`tolerance` is one under which the rankings would agree, if they share their hits.

    `copying` tells how to check a copy of their index, or why that cannot be done.
    """

    def __init__(self, ours: Side, theirs: Side, tolerance: float, copying: str) -> None:
        self._copying = copying
        self._we, self._they, self._is_local = ours.label, theirs.label, ours.is_local
        loosely = f"nothing needs mending; compare within tolerance={tolerance:g} (--tolerance)"
        self._statistics = _USE_THEIRS if ours.is_local else loosely

    def factor(self, theirs: Similarity) -> Cause:
        """One side multiplies by k1 + 1."""
        has_it = theirs.name == "elasticsearch"
        one, other = (self._they, self._we) if has_it else (self._we, self._they)
        remedy = (
            _searching_with(theirs)
            if self._is_local
            else f"give the index on {other} the similarity type LegacyBM25"
        )
        return Cause(
            "(k1+1) factor",
            f"{one} multiplies every term's score by (k1 + 1), and {other} does not",
            f"{remedy}; the factor itself changes no order of plain matches",
        )

    def parameters(self, field: str, ours: Similarity, theirs: Similarity, is_sole: bool) -> Cause:
        """BM25 has other parameters. `is_sole`: all compared fields have the same ones."""
        (k1, b), (our_k1, our_b) = theirs.parameters, ours.parameters
        return Cause(
            "k1 or b",
            f"{self._they} scores {field!r} with k1={k1:g} and b={b:g}, and {self._we} with"
            f" k1={our_k1:g} and b={our_b:g}",
            _searching_with(theirs) if self._is_local and is_sole else self._same("similarity"),
        )

    def _same(self, setting: str) -> str:
        if self._is_local:
            return self._copying
        return f"give the field the same {setting} on both servers"

    def similarity(self, field: str, ours: Traits, theirs: Traits) -> Cause:
        """The formulas differ."""
        return Cause(
            "similarity",
            f"{self._they} scores {field!r} by {theirs.formula}, and {self._we} by {ours.formula}",
            self._same("similarity"),
        )

    def options(self, field: str, ours: Traits, theirs: Traits) -> Cause:
        """One side does not keep lengths or frequencies."""
        return Cause(
            "field options",
            f"{self._they} indexes {field!r} {theirs.options}, and {self._we} {ours.options}",
            self._same("norms and index_options"),
        )

    def tokens(self, what: str, ours: Counter[str], theirs: Counter[str], analyzer: str) -> Cause:
        """The analyzers differ."""
        here, there = (list(islice(only, 6)) for only in (ours - theirs, theirs - ours))
        return Cause(
            "different tokens",
            f"from {what}, only {self._we} makes {here}, and only {self._they}'s {analyzer!r}"
            f" makes {there}",
            self._same("analyzer"),
        )

    def shards(self, label: str, count: int) -> Cause:
        """Each shard scores by itself."""
        other = f", or {_USE_THEIRS}" if self._is_local else ""
        return Cause(
            "per-shard statistics",
            f"{label} has {count} shards, and its scores change when they pool their statistics",
            f"search with search_type=dfs_query_then_fetch (here: dfs=True, --dfs){other}",
        )

    def unpooled(self, count: int) -> Cause:
        """Pooling does not reach every statistic."""
        return Cause(
            "per-shard statistics",
            f"the server's {count} shards do not pool all the statistics of this query, as with"
            " fuzzy terms, cross_fields or combined_fields; shard by shard the scores agree",
            f"leave out dfs, and {_USE_THEIRS}",
        )

    def sample(self) -> Cause:
        """A sample lacks terms that a fuzzy or unfinished word stands for."""
        return Cause(
            "terms beyond the sample",
            "the query expands words to the terms of the whole index, and a sample has only some",
            "check these queries on a whole copy: Index.build(URL)",
        )

    def deleted(self, side: Side, counted: str = "documents") -> Cause:
        """Deleted documents count until a merge drops them."""
        return Cause(
            "deleted documents",
            f"{side.label}'s statistics count {counted}, some of which were deleted or replaced",
            "compact the local index" if side.is_local else self._statistics,
        )

    def filtered(self, side: Side, counted: str = "documents") -> Cause:
        """An alias hides documents from searches, but not from the statistics."""
        return Cause(
            "alias filter",
            f"{side.label}'s statistics count {counted}, some of which the alias hides",
            self._statistics,
        )

    def hidden(self, ids: Collection[str]) -> Cause:
        """We have documents that their alias does not show."""
        return Cause(
            "alias filter",
            f"the alias on {self._they} hides {_some(ids, None)}",
            "check against the index behind the alias, with the alias's filter in the queries",
        )

    def completions(self) -> Cause:
        """A server takes the first completions that it meets, segment by segment."""
        return Cause(
            "too many completions",
            "an unfinished word has more completions than max_expansions, so the server's choice"
            " depends on its segments; with room for all, the rankings agree",
            f"give the query a max_expansions of {MANY_COMPLETIONS}, or a longer last word",
        )

    def missing(self, ids: Collection[str], count: int | None = None) -> Cause:
        """Their side lacks documents."""
        here = "delete them here and compact" if self._is_local else f"delete them on {self._we}"
        return Cause(
            "missing documents",
            f"{self._they} lacks {_some(ids, count)}",
            f"add them to {self._they} and refresh its index, or {here}",
        )

    def extra(self, ids: Collection[str], count: int | None = None) -> Cause:
        """Our side lacks documents."""
        return Cause(
            "extra documents",
            f"only {self._they} has {_some(ids, count)}",
            f"add them to {self._we}; documents are matched by `_id`",
        )

    def text(self, ids: Collection[str]) -> Cause:
        """The same id has other content."""
        compact = " and compact it" * self._is_local
        return Cause(
            "different text",
            f"{self._they} has other text or values in {_some(ids, None)}",
            f"add those documents to {self._we} as {self._they} has them{compact}",
        )


def _searching_with(bm25: Similarity) -> str:
    name, (k1, b) = bm25.name, bm25.parameters
    if (k1, b) == (1.2, 0.75):
        return f"search with scoring={name!r} (--scoring {name})"
    flags = f"--scoring {name} --k1 {k1:g} --b {b:g}"
    return f"search with Scoring({name!r}, k1={k1:g}, b={b:g}) ({flags})"


def copying(server: Described, fields: Collection[str]) -> str:
    """The remedy of checking a copy that has at least these text fields, if one can be made."""
    for chosen in (None, dict.fromkeys(fields)):
        try:
            if server.layout is None:
                reproduced(server, chosen=chosen)
        except (UnsupportedError, InputError) as error:
            refusal = str(error).partition(". To copy")[0]
            continue
        some = "" if chosen is None else f", fields={list(fields)}"
        return (
            f"check a copy of the server's index, which takes this over: Index.build(URL{some}),"
            " with no analyzer or scoring of your own"
        )
    return f"none for this field: {refusal}"


def _some(ids: Collection[str], count: int | None) -> str:
    count = count or len(ids)
    shown = ", ".join(map(repr, islice(ids, 5))) + ", ..." * (count > min(5, len(ids)))
    return f"{count:,} document{'s' * (count > 1)}" + f": {shown}" * bool(ids)
