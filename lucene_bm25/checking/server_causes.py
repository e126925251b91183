"""The causes of differences from a server: each one's name, evidence and remedy."""

from collections.abc import Collection
from itertools import islice

from ..scoring import Scoring
from .report import Cause


def factor(theirs: Scoring) -> Cause:
    """One side multiplies by k1 + 1."""
    sides = ("the server", "we") if theirs.name == "elasticsearch" else ("we", "the server")
    return Cause(
        "(k1+1) factor",
        "{} multiplied every score by (k1 + 1), and {} did not".format(*sides),
        f"search with scoring={theirs.name!r} (--scoring {theirs.name}); the factor itself changes"
        " no order",
    )


def parameters(field: str, ours: Scoring, theirs: Scoring) -> Cause:
    """The similarity has other parameters."""
    return Cause(
        "k1 or b",
        f"the server scores {field!r} with k1={theirs.k1:g} and b={theirs.b:g}, and we with"
        f" k1={ours.k1:g} and b={ours.b:g}",
        f"search with Scoring({theirs.name!r}, k1={theirs.k1:g}, b={theirs.b:g}) (--k1"
        f" {theirs.k1:g} --b {theirs.b:g}), or change the index's similarity on the server",
    )


def tokens(evidence: str) -> Cause:
    """The analyzers differ."""
    return Cause(
        "different tokens",
        evidence,
        "build with the server's analyzer, or export the index so that the server has ours",
    )


def shards(count: int) -> Cause:
    """Each shard scores by itself."""
    return Cause(
        "per-shard statistics",
        f"the index has {count} shards, and its scores change when they pool their statistics",
        "search the server with search_type=dfs_query_then_fetch (here: dfs=True, --dfs), or use"
        " one shard",
    )


def deleted_there(field: str, counted: int, live: int) -> Cause:
    """The server has not merged deleted documents away."""
    return Cause(
        "deleted documents",
        f"the server's statistics of {field!r} count {counted:,} documents, but only {live:,}"
        " exist; the others were deleted or replaced",
        "reindex on the server, or force-merge once it has let go of its soft deletes",
    )


def deleted_here(count: int) -> Cause:
    """We have not merged deleted documents away."""
    return Cause(
        "deleted documents",
        f"the local statistics still count {count:,} deleted or replaced documents",
        "compact the local index",
    )


def missing(ids: Collection[str]) -> Cause:
    """The server lacks documents."""
    return Cause(
        "missing documents",
        f"the server lacks {_some(ids)}",
        "add them to the server and refresh its index, or delete them here and compact",
    )


def extra(ids: Collection[str]) -> Cause:
    """We lack documents."""
    return Cause(
        "extra documents",
        f"only the server has {_some(ids)}",
        "add them here, or reindex on the server without them; documents are matched by `_id`",
    )


def text(ids: Collection[str]) -> Cause:
    """The same id has other text."""
    return Cause(
        "different text",
        f"the server has other text in {_some(ids)}",
        "index the same text on both sides, and check that the same fields are compared",
    )


def _some(ids: Collection[str]) -> str:
    shown = ", ".join(map(repr, islice(ids, 5))) + ", ..." * (len(ids) > 5)
    return f"{len(ids):,} document{'s' * (len(ids) > 1)}: {shown}"
