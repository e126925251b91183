"""Snapshots that a Ray cluster builds, restored on a real server."""

import json
import runpy
from functools import partial
from importlib.util import find_spec

import pytest
import support

import lucene_bm25 as lb

pytestmark = [
    pytest.mark.servers,
    pytest.mark.parametrize("server", ["opensearch3"], indirect=True),
]

ray_cluster = runpy.run_path(str(support.ROOT / "scripts/benchmarks/ray_cluster.py"))
build = partial(lb.build_snapshot, analyzer="english")


@pytest.fixture(scope="module")
def cluster(server):
    if not find_spec("ray"):  # which must not be imported yet
        support.missing("ray")
    with ray_cluster["two_nodes"]() as started:
        yield started


@pytest.fixture
def data(cluster):
    return support.library("ray.data")


def test_the_results_are_those_of_one_process_though_a_worker_dies(
    server, cluster, data, name, repository, tmp_path, monkeypatch
):
    monkeypatch.setattr("lucene_bm25.export.on_ray.PART_BYTES", 1_500_000)
    rows = list(map(json.loads, support.data("scifact/corpus.jsonl").read_bytes().splitlines()))
    (tmp_path / "parts").mkdir()
    for part in range(4):
        some = rows[part::4]
        for number, row in enumerate(some):  # only some workers see a float
            row["metadata"] = {"n": number + (0.5 if part == 3 else 0)}
        text = "".join(json.dumps(row) + "\n" for row in some)
        (tmp_path / "parts" / f"{part}.jsonl").write_text(text, encoding="utf-8")
    dataset = data.read_json(str(tmp_path / "parts"), lines=True)
    with ray_cluster["killing_a_writer"](cluster, repository) as killed:
        done = build(dataset, repository / "ray", name=name, shards=3)
    assert len(killed) == 1
    alone = build(rows, repository / "alone", name=f"{name}-alone", shards=3)
    assert (done.documents, done.fields) == (alone.documents, alone.fields)
    server.restore(repository / "ray", name)
    server.restore(repository / "alone", f"{name}-alone")
    spread, whole = lb.connect(server.url, name), lb.connect(server.url, f"{name}-alone")
    queries = list(lb.read_queries(support.data("scifact/queries.jsonl")).values())[:40]
    for options in [{}, {"where": {"n": {"$gt": 600.2}}}]:
        expected = whole.search_many(queries, 20, **options)
        assert any(expected.values())
        assert spread.search_many(queries, 20, **options) == expected
    ids = [row["_id"] for row in rows[::50]]
    found = server("POST", f"{name}/_mget", {"ids": ids})["docs"]
    server.write(name, {one["_id"]: one["_source"] for one in found})
    assert len(spread) == len(rows)
    assert not list(repository.rglob("parts"))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"id": str(n % 40), "text": "a"} for n in range(41)], "'0' is given more than once"),
        ([{"text": "a"}], "id column"),
    ],
)
def test_bad_input_leaves_no_snapshot(server, data, repository, rows, message):
    with pytest.raises(lb.InputError, match=message):
        build(data.from_items(rows, override_num_blocks=2), repository, name="a")
    assert not repository.exists()


def test_shards_without_documents(server, data, name, repository):
    build(data.from_items([{"id": 7, "text": "wing"}]), repository, name=name, shards=3)
    server.restore(repository, name)
    assert [hit.id for hit in lb.connect(server.url, name).search("wing")] == ["7"]
