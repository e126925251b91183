"""A snapshot on two nodes. LUCENE_BM25_CLUSTER_CORPUS names a larger corpus to try it with."""

import os
import time

import pytest
import support

import lucene_bm25 as lb

pytestmark = pytest.mark.servers


def test_a_snapshot_serves_takes_writes_and_outlives_a_node(nodes, repository):
    first, second = nodes
    corpus = os.environ.get("LUCENE_BM25_CLUSTER_CORPUS") or support.data("scifact/corpus.jsonl")
    queries = lb.read_queries(support.data("scifact/queries.jsonl"))
    index = lb.Index.build(corpus, analyzer="english")
    expected = index.search_many(queries, 100)
    for name in ("docs", "written"):
        index.export(repository / name, name=name, format="snapshot", shards=3, replicas=1)
        first.restore(repository / name, name)
    lb.Index.build(map(str, range(30))).export(first.url, name="fragile", shards=4, replicas=0)
    first("GET", "_cluster/health?wait_for_status=green&wait_for_no_relocating_shards&timeout=5m")
    remote = lb.connect([first.url, second.url], "docs")
    assert len(remote) == len(index)
    assert remote.search_many(queries, 100) == expected
    assert lb.crosscheck(index, queries, remote, dfs=True).identical

    written = lb.connect([first.url, second.url], "written")
    updated, deleted = (hit.id for hit in index.search("cell", 2))
    assert first("GET", f"written/_doc/{updated}")["_source"]["text"] == index.get(updated).text
    assert first("POST", f"written/_update/{updated}", {"doc": {"text": "zzqx"}})["_version"] == 2
    assert first("DELETE", f"written/_doc/{deleted}")["_shards"]["successful"] == 2
    second.write("written", {"new": {"id": "new", "title": "zzqx", "text": "a cell"}})
    first("POST", "written/_refresh")

    def check_writes():
        assert {hit.id for hit in written.search("zzqx")} == {updated, "new"}
        assert (len(written), written.get(deleted)) == (len(index), None)

    check_writes()
    fragile = lb.connect([first.url, second.url], "fragile")
    first.stop()
    for _ in range(2):  # at once, and when the other node has noticed
        assert remote.search_many(queries, 100) == expected
        check_writes()
        with pytest.raises(lb.ServerError, match="2 of 4 shards"):
            fragile.search("7")
        time.sleep(3)
