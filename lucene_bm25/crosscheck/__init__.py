"""Compare our rankings with those of another system, and explain the differences."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, Unpack

from ..errors import InputError
from ..options import SearchOptions
from ..queries import Queries, queries_by_id
from ..rankings import checked_count
from ..searcher import Searcher

if TYPE_CHECKING:
    from .report import Report


def crosscheck(
    index: Searcher,
    queries: Queries,
    against: Any,
    k: int = 100,
    *,
    name: str | None = None,
    dfs: bool = False,
    server_fields: Mapping[str, str] | None = None,
    **options: Unpack[SearchOptions],
) -> "Report":
    """Compare the best `k` hits of each query, as float32, and name the causes of differences.

    `against` is a server's index: URL/NAME, a URL or client with `name`, or what `connect`
    returns. It is only read, with the `match` queries that its users would send; `dfs=True` pools
    the statistics of its shards. `server_fields` gives the server's name for a field of ours.
    The options are those of `Index.search`.
    """
    by_id, k = queries_by_id(queries), checked_count("k", k)
    if not by_id:
        raise InputError("there are no queries to compare")

    from ..servers import ServerIndex, connect
    from .server import against_server

    lent = isinstance(against, ServerIndex)
    tokenizer = index._source.tokenizer
    with nullcontext(against) if lent else connect(against, name, tokenizer=tokenizer) as server:
        return against_server(index, by_id, server, k, dfs, server_fields or {}, options)
