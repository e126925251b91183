"""Compare our rankings with those of another system, and explain the differences."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from ..errors import InputError
from ..results.rankings import checked_count
from ..scoring import checked_number
from ..search.feedback import Feedback
from ..search.options import SearchOptions
from ..search.queries import Queries, Query, queries_by_id
from ..search.searcher import Searcher

if TYPE_CHECKING:
    from .report import Report


def crosscheck(
    index: Any,
    queries: Queries,
    against: Any,
    k: int = 100,
    *,
    name: str | None = None,
    dfs: bool = False,
    tolerance: float = 0,
    server_statistics: bool = False,
    server_fields: Mapping[str, str] | None = None,
    feedback: Feedback | None = None,
    **options: Unpack[SearchOptions],
) -> "Report":
    """Compare the best `k` hits of each query, as float32, and name the causes of differences.

    `against` is a server's index: URL/NAME, a URL or client with `name`, or what `connect`
    returns. It is only read. It may also be "pyserini", which searches this same index, or a run
    or its file. `index` is a local index; or, against a server, another server's index, or
    "sample" for a temporary copy of only the server's own hits.

    A query is text, which a server gets in the `match` clauses that its users would send, or in
    the `template`; or it is a request's body, as a `Dsl`, a dict or JSON. The options are those of
    `Index.search`. `dfs=True` pools the statistics of a server's shards. `server_statistics=True`
    scores the local index with the server's statistics, which takes deleted documents and shards
    out of the comparison. Scores agree if they differ by no more than the share `tolerance`.
    `server_fields` gives the server's name for a field of ours.
    """
    from ..servers.addresses import is_url

    asked, k = _as_asked(queries_by_id(queries), options), checked_count("k", k)
    tolerance = checked_number("tolerance", tolerance, 1)
    if not asked:
        raise InputError("there are no queries to compare")
    is_server = is_url(against) or not isinstance(against, str | os.PathLike | Mapping)
    if (feedback or not is_server) and not isinstance(index, Searcher):
        raise InputError(f"this cross-check needs a local index, not {index!r:.80}")
    if feedback:
        asked = {id: index.expand(query, feedback, **options) for id, query in asked.items()}
    if is_server:
        from ..servers.solr import is_solr
        from .solr import against_solr
        from .starting import Plan, against_server

        plan = Plan(asked, k, dfs, tolerance, server_statistics, server_fields or {}, options)
        root, _, core = str(against).rstrip("/").rpartition("/")
        if isinstance(against, str) and is_solr(against if name else root):
            return against_solr(index, against if name else root, name or core, plan)
        return against_server(index, against, name, plan)

    from . import peers

    if name or dfs or server_fields or server_statistics:
        raise InputError(
            "name, dfs, server_statistics and server_fields are for a server, given by its URL"
        )
    if against == "pyserini":
        return peers.against_pyserini(index, asked, k, tolerance, options)
    return peers.against_run(index, asked, against, k, tolerance, options)


def _as_asked(queries: dict[str, Query], options: SearchOptions) -> dict[str, Query]:
    """With request bodies as `Dsl`. The template is filled in, and taken out of the options."""
    from ..dsl.body import Dsl, is_body

    if (template := options.pop("template", None)) is not None:
        return {id: Dsl(template, query) for id, query in queries.items()}  # type: ignore[arg-type]
    return {id: Dsl(query) if is_body(query) else query for id, query in queries.items()}  # type: ignore[arg-type]
