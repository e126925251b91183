import pytest
import support

import lucene_bm25 as lb

pytestmark = pytest.mark.frameworks

WEIGHTS = [0.5, 0.2, 0.3]


@pytest.fixture(scope="module")
def runs():
    """Three real, unlike runs on SciFact."""
    folder = support.data("scifact")
    queries = lb.read_queries(folder / "queries.jsonl")
    corpus = folder / "corpus.jsonl"
    with lb.Index.build(corpus, analyzer="english", fields=["title", "text"]) as index:
        return [
            index.search_many(queries, 100, fields={"text": 1}),
            index.search_many(queries, 50, fields={"title": 1}),
            index.search_many(queries, 200, scoring=lb.Scoring("elasticsearch", 3, 0.1)),
        ]


def assert_same_scores(ours, theirs, queries):
    assert len(queries) > 280
    ours, theirs = ours.to_dict(), theirs.to_dict()
    for query in queries:
        assert ours[query] == pytest.approx(theirs[query], abs=1e-12)


@pytest.mark.parametrize("rank_constant", [60, 1])
def test_reciprocal_rank_fusion(runs, rank_constant):
    ranx = support.library("ranx")
    queries = [query for query in runs[0] if all(run[query] for run in runs)]
    # ranx orders ties arbitrarily, so it gets scores that spell out our order.
    inputs = [
        ranx.Run({query: {hit.id: 1 / hit.rank for hit in run[query]} for query in queries})
        for run in runs
    ]
    theirs = ranx.fuse(inputs, norm=None, method="rrf", params={"k": rank_constant})
    assert_same_scores(lb.fuse(runs, rank_constant=rank_constant), theirs, queries)


@pytest.mark.parametrize(("method", "norm"), [("minmax", "min-max"), ("zscore", "zmuv")])
def test_weighted_sums(runs, method, norm):
    ranx = support.library("ranx")
    dicts = [run.to_dict() for run in runs]
    # A list of equal scores counts for nothing in ranx, and in full here.
    queries = [query for query in runs[0] if all(len({*run[query].values()}) > 1 for run in dicts)]
    inputs = [ranx.Run({query: run[query] for query in queries}) for run in dicts]
    theirs = ranx.fuse(inputs, norm=norm, method="wsum", params={"weights": WEIGHTS})
    assert_same_scores(lb.fuse(runs, method, weights=WEIGHTS), theirs, queries)
