"""Every query of three public collections gets the same float32 scores on every server."""

from array import array

import pytest
import support

import lucene_bm25 as lb

pytestmark = pytest.mark.servers

ANALYZERS = {"scifact": "english", "cranfield": "standard", "cmrc2018": "mixed"}
WEIGHTS = {"title": 2, "text": 1}
MODES = {
    "best": {"fields": WEIGHTS, "combine": "best", "tie_breaker": 0.3},
    "sum": {"fields": WEIGHTS, "combine": "sum"},
    "combined": {"fields": WEIGHTS, "combine": "combined"},
    "one": {"fields": ["contents"]},
}


@pytest.fixture(scope="session")
def collections():
    return {
        name: (
            lb.Index.build(
                support.data(f"{name}/corpus.jsonl"),
                analyzer=analyzer,
                fields=["contents", "title", "text"],
            ),
            lb.read_queries(support.data(f"{name}/queries.jsonl")),
        )
        for name, analyzer in ANALYZERS.items()
    }


@pytest.mark.parametrize("collection", ANALYZERS)
def test_scores_are_identical(server, collections, collection, name):
    index, queries = collections[collection]
    assert server.export(index, name).scoring == lb.Scoring(server.scoring)
    for mode, options in MODES.items():
        if (mode, server.name) == ("combined", "opensearch2"):
            with pytest.raises(lb.ServerError, match="combined_fields"):
                lb.crosscheck(index, ["a"], server.url, name=name, **options)
            continue
        report = lb.crosscheck(
            index, queries, server.url, name=name, scoring=server.scoring, **options
        )
        print(server.name, collection, mode, report)
        assert report.identical_queries == len(queries)
        assert report.identical_scores == report.scores > 50 * len(queries)


@pytest.mark.parametrize("kind", ["best_fields", "most_fields"])
def test_a_users_own_multi_match_gets_our_scores(server, collections, kind, name):
    index, queries = collections["cranfield"]
    server.export(index, name)
    combine = {"best_fields": "best", "most_fields": "sum"}[kind]
    for query in list(queries.values())[:40]:
        match = {"query": query, "type": kind, "fields": ["title^2", "text"]}
        body = {"query": {"multi_match": match}, "sort": ["_score", "id"], "_source": False}
        theirs = server("POST", f"{name}/_search", body)["hits"]["hits"]
        ours = index.search(query, scoring=server.scoring, fields=WEIGHTS, combine=combine)
        assert [hit["_id"] for hit in theirs] == [hit.id for hit in ours]
        assert list(array("f", [hit["_score"] for hit in theirs])) == [hit.score for hit in ours]
