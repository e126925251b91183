"""An export with no options, used as another team would: by plain requests alone."""

import json
from array import array
from itertools import islice
from urllib.parse import quote

import pytest
import support

import lucene_bm25 as lb
from lucene_bm25.cli import main

pytestmark = pytest.mark.servers
opensearch3 = pytest.mark.parametrize("server", ["opensearch3"], indirect=True)

SHOP = [
    {"id": "1", "title": "Running shoes", "text": "Lightweight running shoes", "price": 120},
    {"id": "2", "title": "机器学习", "text": "机器学习需要 GPU", "price": 9},
    {"id": "3", "title": "รองเท้า", "text": "รองเท้าวิ่งน้ำหนักเบา", "price": 50},
]


def ranked(answer):
    hits = answer["hits"]["hits"]
    scores = array("f", [hit["_score"] for hit in hits])
    return list(zip([hit["_id"] for hit in hits], scores, strict=True))


def search(server, name, query, **body):
    return server("POST", f"{name}/_search", {"query": query, "sort": ["_score", "id"]} | body)


@pytest.fixture
def best(server):
    """The default analyzer, on the test nodes that have its parts."""
    return None if server.has_english else "standard"


@pytest.mark.parametrize("collection", ["scifact", "cmrc2018", "xquad/th"])
def test_plain_requests_give_our_scores(server, name, send, best, collection):
    corpus = lb.read_corpus(support.data(f"{collection}/corpus.jsonl"))
    index = lb.Index.build(list(islice(corpus, 400)), analyzer=best)
    queries = list(lb.read_queries(support.data(f"{collection}/queries.jsonl")).values())[:100]
    send(index)
    bodies = [
        {"query": query, "sort": ["_score", "id"], "size": 100, "_source": False}
        for number, text in enumerate(queries)
        for query in [
            {"match": {"contents": text}} if number % 4 else {"multi_match": {"query": text[:60]}}
        ]
    ]
    lines = "".join(f"{{}}\n{json.dumps(body)}\n" for body in bodies).encode()
    answers = server("POST", f"{name}/_msearch", lines)["responses"]
    for number, (text, answer) in enumerate(zip(queries, answers, strict=True)):
        ours = index.search(
            text if number % 4 else text[:60], 100, scoring=server.scoring, load=False
        )
        assert ranked(answer) == [(hit.id, hit.score) for hit in ours], text
    server("DELETE", next(iter(server("GET", name))))


@pytest.mark.parametrize("fields", [None, ["title", "text"]])
def test_all_three_fields_are_searched_and_highlighted(server, name, send, best, fields):
    send(lb.Index.build(SHOP, analyzer=best, fields=fields))
    words = {"1": "Shoes", "2": "学习", "3": "รองเท้า" if best is None else None}
    for id, word in filter(all, words.items()):
        for field in ("title", "text", "contents"):
            query, marked = {"match": {field: word}}, {"fields": {field: {}}}
            (hit,) = search(server, name, query, highlight=marked)["hits"]["hits"]
            assert (hit["_id"], "<em>" in hit["highlight"][field][0]) == (id, True)
        everywhere = {"highlight": {"fields": {"title": {}, "text": {}, "contents": {}}}}
        for answer in [
            search(server, name, {"multi_match": {"query": word}}, **everywhere),
            server("POST", f"{name}/_search?q={quote(word)}", everywhere),
        ]:
            (hit,) = answer["hits"]["hits"]
            assert (hit["_id"], len(hit["highlight"])) == (id, 3)


def test_plain_writes_are_found(server, name, send, best):
    documents = [lb.Document(d["id"], d["text"], d["title"], {"tags": ["red"]}) for d in SHOP]
    remote = send(lb.Index.build(documents, analyzer=best, fields=["contents", "tags"]))
    server("POST", f"{name}/_doc/4", {"title": "Boots", "text": "冬季靴子"})
    change = {"title": "Sandals", "text": "beach", "metadata": {"tags": ["blue"]}}
    server("POST", f"{name}/_update/1?refresh=true", {"doc": change})
    for word, ids in {"boots": ["4"], "靴子": ["4"], "sandals": ["1"], "running": []}.items():
        assert [hit.id for hit in remote.search(word)] == ids
        assert [id for id, _ in ranked(search(server, name, {"match": {"contents": word}}))] == ids
    assert [hit.id for hit in remote.search("blue")] == ["1"]
    assert [hit.id for hit in remote.search("red")] == ["2", "3"]


@opensearch3
def test_a_snapshots_source_is_a_bulk_exports(server, name, repository):
    index = lb.Index.build(SHOP)
    index.export(server.url, name=f"{name}-bulk")
    lb.build_snapshot(SHOP, repository, name=name)
    server.restore(repository, name)
    ours, theirs = (server("GET", f"{one}/_source/1") for one in (name, f"{name}-bulk"))
    assert list(ours.items()) == list(theirs.items())
    assert list(ours)[:3] == ["id", "title", "text"]


@pytest.mark.parametrize("server", ["opensearch2"], indirect=True)
@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("persian", "کتابهای دانشجویان ایرانی"),
        ("estonian", "faili asukoht dokument"),
        ("romanian", "Universitatea Naţională din Bucureşti și științele"),
        ("swedish", "han tog sitt liv"),
    ],
)
def test_an_older_lucenes_analyzer_is_refused(server, name, language, text):
    index = lb.Index.build([text, "x y"], analyzer=language)
    with pytest.raises(lb.UnsupportedError, match=r"cuts text differently.*pretokenize=True"):
        index.export(server.url, name=name)
    assert not server("GET", f"{name}*")
    index.export(server.url, name=name, pretokenize=True)
    assert lb.connect(server.url, name).search(text) == index.search(text, scoring=server.scoring)


@pytest.mark.parametrize("server", ["opensearch2"], indirect=True)
def test_one_document_outside_the_sample_is_enough(server, name):
    texts = ["han tog sitt liv" if number == 777 else "ett liv" for number in range(1000)]
    with pytest.raises(lb.UnsupportedError, match=r"document '777'.*\['sitt'\]"):
        lb.Index.build(texts, analyzer="swedish").export(server.url, name=name, shards=3)


def test_a_template_cannot_redefine_our_analyzer(server, name):
    theirs = {"type": "standard", "stopwords": ["heat"]}
    analyzers = dict.fromkeys(["standard", "whitespace", "default", "default_search"], theirs)
    template = {"settings": {"analysis": {"analyzer": analyzers}}}
    server("PUT", f"_index_template/{name}", {"index_patterns": [f"{name}*"], "template": template})
    index = lb.Index.build(["Heat flow"], analyzer="standard")
    index.export(server.url, name=name)
    assert len(ranked(search(server, name, {"match": {"contents": "heat"}}))) == 1
    with pytest.raises(lb.UnsupportedError, match="redefines the analyzer 'whitespace'"):
        index.export(server.url, name=name, pretokenize=True, overwrite=True)


@pytest.mark.parametrize("server", ["elasticsearch8", "elasticsearch9"], indirect=True)
@pytest.mark.parametrize("analyzer", ["mixed", "english"])
def test_a_server_that_lacks_the_analyzer_names_both_ways_out(server, name, analyzer):
    with pytest.raises(lb.UnsupportedError, match=r"build the index with.*pretokenize=True"):
        lb.Index.build(SHOP, analyzer=analyzer).export(server.url, name=name)


def test_users_add_settings_and_mappings(server, name, tmp_path):
    documents = [lb.Document("a", "wing", "Big Wing", {"at": {"lat": 1.5, "lon": 2.5}, "n": 3})]
    index = lb.Index.build(documents, analyzer="standard")
    added = {
        "settings": {"index.refresh_interval": "7s", "index": {"max_result_window": 50}},
        "mappings": {
            "_meta": {"owner": "search"},
            "properties": {
                "title": {"fields": {"exact": {"type": "keyword"}}},
                "metadata.at": {"type": "geo_point"},
                "metadata": {"properties": {"n": {"type": "keyword"}}},
            },
        },
    }
    command = ["export", str(index.path), server.url, "--name", name]
    for option, value in added.items():
        (tmp_path / option).write_text(json.dumps(value), encoding="utf-8")
        command += [f"--{option}", str(tmp_path / option)]
    with pytest.raises(SystemExit, match="0"):
        main(command)
    (made,) = server("GET", name).values()
    assert made["settings"]["index"]["refresh_interval"] == "7s"
    assert made["mappings"]["_meta"]["owner"] == "search"
    near = {"geo_distance": {"distance": "1km", "metadata.at": {"lat": 1.5, "lon": 2.5}}}
    for query in [{"term": {"title.exact": "Big Wing"}}, near, {"prefix": {"metadata.n": "3"}}]:
        assert server("POST", f"{name}/_count", {"query": query})["count"] == 1
    where = {"at.lat": {"$gt": 1}, "n": {"$lt": 10}}
    assert [hit.id for hit in lb.connect(server.url, name).search("wing", where=where)] == ["a"]


@opensearch3
def test_a_snapshot_takes_settings_and_new_fields(server, name, repository):
    settings = {"refresh_interval": "7s", "query": {"default_field": ["title"]}}
    mappings = {"properties": {"stock": {"type": "long"}}}
    lb.build_snapshot(SHOP, repository, name=name, settings=settings, mappings=mappings)
    server.restore(repository, name)
    server("POST", f"{name}/_update/1?refresh=true", {"doc": {"stock": 4}})
    counts = [server("GET", f"{name}/_count?q={q}")["count"] for q in ("stock:4", "shoe", "gpu")]
    assert counts == [1, 1, 0]


@pytest.mark.parametrize(
    "analyzer", [None, lb.Analyzer("standard", stopwords=["red"])], ids=["own", "other"]
)
def test_a_copy_goes_back_with_its_names_and_types(server, name, analyzer):
    properties = {
        "name": {"type": "text", "fields": {"keyword": {"type": "keyword"}}},
        "about": {"properties": {"body": {"type": "text", "analyzer": "own"}}},
        "at": {"type": "geo_point"},
        "price": {"type": "float"},
    }
    sources = {
        str(n): {
            "name": "Red shoe",
            "about": {"body": "A shoe " * n},
            "at": "1.5,2.5",
            "price": "3",
        }
        for n in range(1, 4)
    }
    analysis = {"analyzer": {"own": {"type": "standard", "stopwords": ["a"]}}}
    server.load(name, sources, properties, analysis=analysis)
    copy = lb.Index.build(f"{server.url}/{name}", analyzer=analyzer)
    done = copy.export(server.url, name=f"{name}-new")
    assert sorted(done.fields.values()) == ["about.body", "name"]
    assert server("GET", f"{name}-new/_source/2") == sources["2"]
    assert lb.crosscheck(copy, ["Red A shoe"], f"{server.url}/{name}-new").identical
    if analyzer is None:
        (made,) = server("GET", f"{name}-new").values()
        assert made["mappings"] == server("GET", name)[name]["mappings"]


@opensearch3
def test_connect_takes_phrases_and_fuzzy_terms(server, send):
    index = lb.Index.build([*SHOP, {"id": "4", "text": "shoes for running, 学习机器, GPT-4o"}])
    remote = send(index)
    for query in ['"running shoes"', '"机器学习"', '"shoes running"~2', '"gpt-4o"']:
        assert remote.search(query, syntax=True) == index.search(query, syntax=True) != []
    with pytest.raises(lb.UnsupportedError, match="phrase"):
        remote.search('"รองเท้าวิ่ง"', syntax=True)
    assert {hit.id for hit in remote.search("shoo~1", syntax=True)} == {"1", "4"}
