"""The cross-check against Elasticsearch or OpenSearch. It only reads."""

from collections.abc import Mapping

from .. import engine
from ..results.hits import Hit
from ..search.options import SearchOptions
from ..search.queries import Query
from ..search.searcher import Searcher
from ..servers import ServerIndex
from . import server_causes
from .agreement import compare_runs
from .pairing import Pairing
from .report import Report, unexplained, with_causes
from .server_diagnosis import Diagnosis


def against_server(
    index: Searcher,
    queries: dict[str, Query],
    server: ServerIndex,
    k: int,
    dfs: bool,
    server_fields: Mapping[str, str],
    options: SearchOptions,
) -> Report:
    """Compare the rankings, and look for causes only if any differ."""
    pairing = Pairing(index, server._index, server_fields, options)

    def ask(ids: list[str], pooled: bool) -> dict[str, list[Hit]]:
        bodies = [{"query": pairing.query(queries[id]), "size": k, "_source": False} for id in ids]
        answers = pairing.server.search(
            bodies, dfs=pooled, lean=True, threads=engine.thread_count(None)
        )
        return {
            id: [Hit(hit["_id"], hit["_score"], rank) for rank, hit in enumerate(hits, 1)]
            for id, hits in zip(ids, answers, strict=True)
        }

    def rescore(query_id: str, ids: list[str]) -> dict[str, float]:
        held = [id for id in ids if id in index]
        return dict(zip(held, index.score(queries[query_id], held, **options), strict=True))

    ours, theirs = index.search_many(queries, k, **options), ask(list(queries), dfs)
    report = compare_runs(ours, theirs, k, rescore)
    if report.identical:
        return report
    differing = [difference.query_id for difference in report.differences]
    rest, by_shard = report.differences, []
    if pairing.server.shards > 1 and not dfs:
        pooled = ask(differing, True)
        rest = compare_runs({id: ours[id] for id in differing}, pooled, k, rescore).differences
        by_shard = [id for id in differing if _scores(pooled[id]) != _scores(theirs[id])]
    found = Diagnosis(pairing).causes(rest, queries) if rest else {}
    if pairing.is_combined and pairing.server.shards > 1:
        clue = "servers score combined fields exactly only on one shard"
        found |= {one.query_id: [unexplained(one, clue)] for one in rest if not found[one.query_id]}
    for id in by_shard:
        found.setdefault(id, []).append(server_causes.shards(pairing.server.shards))
    return with_causes(report, found)


def _scores(hits: list[Hit]) -> list[float]:
    return [hit.score for hit in hits]
