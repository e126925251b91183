"""Compare our rankings with those of another system, and explain the differences."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, Unpack

from ..errors import InputError
from ..results.rankings import checked_count
from ..search.options import SearchOptions
from ..search.queries import Queries, queries_by_id
from ..search.searcher import Searcher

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

    `against` may also be "pyserini", which searches this same index, or a run or its file. The
    options are those of `Index.search`.
    """
    from ..servers import ServerIndex, connect
    from ..servers.addresses import is_url

    by_id, k = queries_by_id(queries), checked_count("k", k)
    if not by_id:
        raise InputError("there are no queries to compare")

    if isinstance(against, str | os.PathLike | Mapping) and not is_url(against):
        from . import peers

        if name or dfs or server_fields:
            raise InputError("name, dfs and server_fields are for a server, given by its URL")
        if against == "pyserini":
            return peers.against_pyserini(index, by_id, k, options)
        return peers.against_run(index, by_id, against, k, options)

    from .server import against_server

    lent = isinstance(against, ServerIndex)
    tokenizer = index._source.tokenizer
    with nullcontext(against) if lent else connect(against, name, tokenizer=tokenizer) as server:
        return against_server(index, by_id, server, k, dfs, server_fields or {}, options)
