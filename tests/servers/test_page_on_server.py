"""Boosts, sorting, paging and facets: a server's own answers, and `connect`."""

import random
from array import array
from datetime import date, timedelta

import pytest
from support import pairs

import lucene_bm25 as lb
from lucene_bm25.search.boosts import Modifier

pytestmark = pytest.mark.servers
QUERY = "heat transfer in supersonic flow"


@pytest.fixture(scope="module")
def index(cranfield):
    rng = random.Random(0)

    def metadata():
        optional = {
            "sales": rng.randrange(4, 10**6),
            "price": [round(rng.uniform(4, 99), 1) for _ in range(rng.randint(1, 2))],
            "on": date(2026, 1, 1) + timedelta(rng.randrange(400)),
            "tags": rng.sample(["new", "sale", "été", "Z"], 2),
            "good": rng.random() < 0.5,
            "mixed": rng.choice([1, "n/a"]),
        }
        kept = {key: value for key, value in optional.items() if rng.random() < 0.9}
        return kept | {"brand": f"b{rng.randrange(30)}"}

    documents = [lb.Document(d.id, d.text, d.title, metadata()) for d in cranfield[0][:400]]
    return lb.Index.build(documents, analyzer="standard")


@pytest.fixture(scope="module")
def remote(server, index):
    index.export(server.url, name="page", shards=2, overwrite=True)
    with lb.connect(server.url, "page") as connected:
        yield connected


def test_boosted_scores_equal_function_score(server, index, remote):
    cases = [
        (
            lb.Factor(key, 0.3, modifier, missing=7),
            {"field_value_factor": {"field": f"metadata.{key}", "factor": 0.3} | rest},
        )
        for key in ("sales", "price")
        for modifier in Modifier.__args__
        for rest in [{"modifier": modifier, "missing": 7}]
    ]
    curves = {
        "on": {"origin": "2027-01-01", "scale": "30d", "offset": "36h"},
        "price": {"origin": 20.5, "scale": 13, "offset": 1, "decay": 0.3},
    }
    cases += [
        (lb.Decay(key, shape=shape, **curve), {shape: {f"metadata.{key}": curve}})
        for key, curve in curves.items()
        for shape in ("gauss", "exp", "linear")
    ]
    field = remote._layout.field("contents")
    for chosen in [*([case] for case in cases), [cases[2], cases[-1], cases[-6]]]:
        boosts, functions = zip(*chosen, strict=True)
        query = {"function_score": {"query": {"match": {field: QUERY}}, "functions": functions}}
        body = {"query": query, "size": 400, "sort": ["_score", "id"], "_source": False}
        theirs = server("POST", "page/_search?search_type=dfs_query_then_fetch", body)["hits"][
            "hits"
        ]
        ours = index.search(QUERY, 400, boost=boosts, scoring=server.scoring)
        assert len(ours) > 300
        assert pairs(ours) == [(hit["_id"], float32(hit["sort"][0])) for hit in theirs], boosts
        assert remote.search(QUERY, 400, boost=boosts) == ours


def float32(number):
    return array("f", [number])[0]


@pytest.mark.parametrize("query", [None, QUERY, '"boundary layer" flow -heat 27"'])
def test_pages_and_facets_are_equal(server, index, remote, query):
    options = {"syntax": "lenient", "boost": lb.Factor("sales", modifier="log")}
    local = options | {"scoring": server.scoring}
    sorts = [
        None,
        "sales",
        "-price",
        "price",
        ["-on", "_score"],
        "-tags",
        ["good", "-_id"],
        "-good",
    ]
    for sort in [*sorts, "on", "-sales"]:
        expected = index.search(query, 400, sort=sort, **local)
        assert remote.search(query, 400, sort=sort, **options) == expected
        for at in (3, len(expected) - 5):
            found = remote.search(query, 4, sort=sort, after=expected[at], **options)
            assert found == expected[at + 1 : at + 5], sort
        found = remote.search(query, 9, offset=2, sort=sort, collapse="brand", **options)
        assert found == index.search(query, 9, offset=2, sort=sort, collapse="brand", **local)
    keys, ranges = ["brand", "tags", "on", "good", "sales"], {"price": [10, 50], "mixed": [2]}
    counts = index.facets(query, keys, ranges=ranges, k=20, syntax="lenient")
    assert repr(remote.facets(query, keys, ranges=ranges, k=20, syntax="lenient")) == repr(counts)
    assert remote.count(query, **options) == index.count(query, **local)


def test_get_many(index, remote):
    assert remote.get_many(["7", "nobody", "3"]) == index.get_many(["7", "nobody", "3"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prefix": True}, "prefix"),
        ({"fuzzy": True}, "fuzzy"),
        ({"sort": "mixed"}, "sort by 'mixed'"),
        ({"collapse": "sales"}, "every match"),
    ],
)
def test_what_a_server_would_answer_otherwise_is_refused(remote, options, message):
    with pytest.raises(lb.UnsupportedError, match=message):
        remote.search(QUERY, **options)
