"""An exported index answers on its cluster as it does locally."""

import logging
import random
from itertools import permutations

import pytest
import support

import lucene_bm25 as lb

pytestmark = pytest.mark.servers

OPTIONS = [
    {},
    {"fields": {"title": 2.5, "text": 0.7}},
    {"fields": {"title": 3, "text": 1}, "combine": "best", "tie_breaker": 0.4},
    {"minimum_should_match": "40%"},
    {"minimum_should_match": 3, "fields": ["text"]},
    {"where": {"year": {"$gte": 1955}, "odd": True}},
]


@pytest.fixture(scope="module")
def index(cranfield):
    return lb.Index.build(cranfield[0], analyzer="english", fields=["title", "text"])


@pytest.fixture(scope="module")
def remote(server, index):
    server.export(index, "connected", shards=3, overwrite=True)
    with lb.connect(server.url, "connected") as connected:
        yield connected


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_runs_are_equal_across_shards(server, index, remote, cranfield, options):
    queries = dict(list(cranfield[1].items())[:60])
    expected = index.search_many(queries, 50, scoring=server.scoring, **options)
    assert any(expected.values())
    assert remote.search_many(queries, 50, **options) == expected


@pytest.mark.parametrize(
    ("query", "options"),
    [
        ("heat heat transfer", {"offset": 5, "highlight": True}),
        ("supersonic wing flutter", {"operator": "and", "load": False}),
        (["heat", "transfer", "heat"], {}),
        ({"heat": 0.3, "wing": 2}, {"fields": {"title": 1.7}}),
        ("+heat -transfer title:wing^2 superson*", {"syntax": True}),
        ("-heat", {"syntax": True}),
        ("heat", {"where": {"$id": ["5", "6", "nobody"]}}),
    ],
    ids=str,
)
def test_hits_are_equal(server, index, remote, query, options):
    expected = index.search(query, scoring=server.scoring, **options)
    assert expected
    assert remote.search(query, **options) == expected


def test_combined_fields_on_one_shard_only(server, index, remote, cranfield, name):
    options = {"fields": {"title": 3, "text": 1}, "combine": "combined"}
    with pytest.raises(lb.UnsupportedError, match="one shard"):
        remote.search("heat", **options)
    server.export(index, name)
    whole, queries = lb.connect(server.url, name), list(cranfield[1].values())[:60]
    if server.name == "opensearch2":
        with pytest.raises(lb.ServerError, match="combined_fields"):
            whole.search("heat", **options)
    else:
        expected = index.search_many(queries, 50, scoring=server.scoring, **options)
        assert whole.search_many(queries, 50, **options) == expected


def test_nothing_to_find(remote):
    assert remote.search("the of") == remote.search("zzzz") == remote.search("heat", 0) == []
    assert not remote.search_many([])


def test_reading(index, remote):
    assert (len(remote), remote.count("heat")) == (len(index), index.count("heat"))
    assert (remote.get(7), remote.get("nobody")) == (index.get(7), None)
    assert 7 in remote
    assert "nobody" not in remote


def test_phrases_where_the_server_analyzes(server, cranfield, name):
    analyzer = "english" if server.has_english else "standard"
    index = lb.Index.build(cranfield[0][:400], analyzer=analyzer)
    server.export(index, name, shards=2)
    remote = lb.connect(server.url, name)
    for query in ['"angle of attack" wing', '"boundary layers"^2', '"heat transfer"~3', '"wings"']:
        expected = index.search(query, syntax=True, scoring=server.scoring)
        assert expected
        assert remote.search(query, syntax=True) == expected


def test_chinese_is_cut_with_the_saved_analyzer(server, name):
    analyzer = lb.Analyzer("mixed", user_words=["iPhone 15 Pro"], synonyms=["tv, 电视"])
    texts = ["我在北京大学买了iPhone 15 Pro", "北京的电视很大", "大学生看TV"]
    index = lb.Index.build(texts, analyzer=analyzer)
    assert index.export(server.url, name=name, pretokenize=True).pretokenized == ["contents"]
    remote = lb.connect(server.url, name)
    for query in ["北京大学", "iphone 15 pro", "電視"]:
        assert remote.search(query) == index.search(query, scoring=server.scoring) != []
    with pytest.raises(lb.UnsupportedError, match="phrase"):
        remote.search('"北京大学"', syntax=True)


@pytest.mark.parametrize(
    "options",
    [
        {"scoring": "bm25l"},
        {"scoring": "pyserini"},
        {"syntax": True},
        {"best_passage": True},
        {"feedback": lb.RM3()},
    ],
    ids=str,
)
def test_what_the_server_cannot_answer_alike_is_refused(remote, options):
    with pytest.raises(lb.UnsupportedError):
        remote.search("heet~1", **options)
    with pytest.raises(lb.UnsupportedError):
        remote.search_many(["heet~1"], **options)


def test_more_hits_than_the_servers_window(server, name):
    index = lb.Index.build(["a " * (1 + n % 3) for n in range(45)], analyzer="standard")
    server.export(index, name, shards=2)
    server("PUT", f"{name}/_settings", {"max_result_window": 10})
    remote = lb.connect(server.url, name)
    for k, offset in [(100, 0), (20, 0), (5, 5), (7, 18)]:
        assert remote.search("a", k, offset=offset) == index.search(
            "a", k, offset=offset, scoring=server.scoring
        )


def test_a_ready_client_is_used_and_left_open(server, index, remote):
    if server.name.startswith("opensearch"):
        client = support.library("opensearchpy").OpenSearch(server.url)
    else:
        client = support.library("elasticsearch").Elasticsearch(server.url)
    for _ in range(2):
        with lb.connect(client, "connected") as lent:
            assert lent.search("heat") == remote.search("heat")


def test_an_unknown_index(server):
    with pytest.raises(lb.IndexNotFoundError):
        lb.connect(server.url, "nothing")


@pytest.mark.parametrize("server", ["elasticsearch8"], indirect=True)
def test_a_password_is_never_shown_or_stored(server, remote, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(lb.ServerError, match="401") as wrong:
        lb.connect(server.url.replace("loopback-only", "loopback-wrong"), "connected")
    with pytest.raises(lb.IndexNotFoundError) as unknown:
        lb.connect(server.url, "nothing")
    shown = [wrong.value, unknown.value, remote, caplog.text, server("GET", "connected")]
    assert "loopback-" not in str(shown)


@pytest.fixture(scope="module")
def sparse(server):
    """So few documents that most shards lack most terms and values."""
    draw, words = random.Random(0), "abcdefgh"
    documents = [
        lb.Document(
            text=" ".join(draw.choices(words, k=draw.randint(0, 4))),
            title=" ".join(draw.choices(words, k=draw.randint(0, 2))),
            metadata={"n": n, "day": f"2020-01-{n + 1:02}"},
        )
        for n in range(16)
    ]
    index = lb.Index.build(documents, analyzer="standard", fields=["title", "text"])
    server.export(index, "sparse", shards=6, overwrite=True)
    return index, lb.connect(server.url, "sparse")


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("{} {}", {}),
        ("{} {}", {"where": {"n": {"$gte": 13}}}),
        ("{} {}", {"where": {"day": {"$lt": "2020-01-04"}}}),
        ("{} {}", {"where": {"n": 3, "$id": [3, 4]}}),
        ("{} {}", {"operator": "and", "combine": "best"}),
        ('"{} {}"', {"syntax": True}),
        ('+title:{} +{}* "a b"~2', {"syntax": True}),
    ],
    ids=str,
)
def test_shards_without_a_match_still_count(server, sparse, form, options):
    index, remote = sparse
    queries = [form.format(*pair) for pair in permutations("abcdefgh", 2)]
    expected = index.search_many(queries, scoring=server.scoring, **options)
    assert any(expected.values())
    assert remote.search_many(queries, **options) == expected
