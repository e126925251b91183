"""`Index.build(URL)`: what a copy keeps, and what it refuses."""

from array import array

import pytest
from support import ids

import lucene_bm25 as lb

pytestmark = pytest.mark.servers

TEXT, KEYWORD = {"type": "text"}, {"type": "keyword"}
SHOP = {
    "title": TEXT | {"fields": {"exact": KEYWORD, "spaced": TEXT | {"analyzer": "whitespace"}}},
    "body": TEXT | {"copy_to": "all"},
    "brand": KEYWORD | {"copy_to": "all", "null_value": "none", "normalizer": "lowercase"},
    "author": {"properties": {"name": TEXT | {"copy_to": "all"}}},
    "price": {"type": "float"},
    "stock": {"type": "short", "ignore_malformed": True},
    "at": {"type": "date", "format": "dd/MM/yyyy HH:mm||epoch_millis"},
    "place": {"type": "geo_point"},
    "maker": {"type": "alias", "path": "brand"},
    "all": TEXT,
}
SOURCES = {
    "1": {"title": "Red Shoes", "body": "light shoes", "brand": "Nike", "price": "19.99"}
    | {"author": {"name": "Ann Lee"}, "at": 1767225600000, "stock": "many", "place": [1.5, 2.5]},
    "2": {"title": ["red", "wine glass"], "body": ["", "glass"], "brand": None, "price": 25}
    | {"author.name": "Bob", "at": "01/02/2026 10:00", "stock": 3.7},
}
BODIES = [
    {"match": {"all": "nike lee bob glass boots none"}},
    {"multi_match": {"query": "Red wine Boots", "fields": ["title*"], "type": "most_fields"}},
    {"bool": {"must_not": {"match_phrase": {"title": "red wine"}}}},
    {"terms": {"maker": ["NIKE", "None"]}},
    {"term": {"title.exact": "Red Shoes"}},
    {"range": {"price": {"lte": 19.99}}},
    {"range": {"at": {"gte": "15/01/2026 00:00"}}},
    {"term": {"stock": 3}},
    {"exists": {"field": "author"}},
    {"match": {"all": {"query": "Nike", "analyzer": "simple"}}},
    {"query_string": {"query": "ann OR 25"}},
]


def url(server, name):
    return f"{server.url}/{name}"


def assert_agrees(copy, address, queries, **options):
    report = lb.crosscheck(copy, queries, address, **options)
    assert report.identical, report
    assert not report.empty_queries


def test_no_key_is_dropped_and_values_take_their_types(server, name, tmp_path):
    server.load(name, SOURCES, SHOP)
    lb.Index.build(url(server, name), tmp_path / "copy").close()
    copy = lb.Index.open(tmp_path / "copy")
    assert {id: copy.settings.mapping.source(copy.get(id)) for id in SOURCES} == SOURCES
    assert (copy.get("1").title, copy.get("1").text) == ("Red Shoes", "light shoes")
    assert copy.ids({"price": {"$lte": 20}, "at": {"$gte": "2025-12-31"}, "brand": "Nike"}) == ["1"]
    assert copy.ids({"title.exact": "wine glass", "author.name": "Bob"}) == ["2"]
    assert ids(copy.search(None, sort="-price")) == ["2", "1"]
    assert ids(copy.search("glas", prefix=True, fields=["all"])) == ["2"]
    marked = copy.search(lb.Dsl({"match": {"author.name": "lee"}}), highlight=True)[0].highlights
    assert marked["author.name"] == lb.Highlight("Ann Lee", [(4, 7)])
    assert_agrees(copy, url(server, name), BODIES)
    copy.verify()


def test_later_changes_fill_the_same_fields(server, name):
    server.load(name, {"1": SOURCES["1"] | {"body": "heavy"}}, SHOP)
    copy = lb.Index.build(url(server, name))
    new = {"title": "Boots", "body": "warm boots", "brand": "Puma", "author": {"name": "Bob"}}
    copy.add([new | {"id": "3"}, lb.Document("2", metadata=SOURCES["2"])])
    copy.update("1", {"body": "light shoes"})
    copy.compact()
    server.load(f"{name}-after", SOURCES | {"3": new}, SHOP)
    assert_agrees(copy, url(server, f"{name}-after"), BODIES)
    assert copy.get("3").text == "warm boots"
    assert copy.settings.mapping.source(copy.get("1")) == SOURCES["1"]
    with pytest.raises(lb.InputError, match="'price' is a float field"):
        copy.add([{"id": "4", "body": "a", "price": "cheap"}])


def test_each_field_has_its_own_similarity(server, name):
    sources = {"1": {"title": "heat a", "body": "heat c d"}, "2": {"title": "heat", "body": "heat"}}
    similarity = {"flat": {"type": "BM25", "b": 0.1}}
    server.load(name, sources, {"title": TEXT | {"similarity": "flat"}}, similarity=similarity)
    copy = lb.Index.build(url(server, name))
    assert_agrees(copy, url(server, name), ["heat"] * 300)  # enough for the cache
    (cause,) = lb.crosscheck(
        copy, ["heat"], url(server, name), scoring=lb.Scoring(server.scoring, b=0.1)
    ).causes
    assert (cause.name, "Index.build(URL)" in cause.remedy) == ("k1 or b", True)


def test_an_alias_over_several_indexes(server, name):
    server.load(f"{name}-1", {"1": {"body": "heat a"}, "2": {"body": "cold"}}, {"body": TEXT})
    server.load(f"{name}-2", {"3": {"body": "heat", "note": "hot heat"}}, {"body": TEXT})
    server("PUT", f"{name}-*/_alias/{name}")
    copy = lb.Index.build(url(server, name))
    assert copy.ids() == ["1", "2", "3"]
    assert_agrees(copy, url(server, name), ["heat"], dfs=True)
    assert_agrees(copy, url(server, name), ["heat"], server_statistics=True)
    server.load(f"{name}-3", {"1": {"body": "heat"}}, {"note": TEXT | {"analyzer": "whitespace"}})
    server("PUT", f"{name}-3/_alias/{name}")
    with pytest.raises(lb.UnsupportedError, match=f"'note', as '{name}-3' maps it differently"):
        lb.Index.build(url(server, name))
    with pytest.raises(lb.UnsupportedError, match="hold the id '1'"):
        lb.Index.build(url(server, name), fields=["body"])


def test_a_filtered_alias_gives_only_its_documents(server, name):
    sources = {"1": {"body": "heat a", "of": "a"}, "2": {"body": "heat b b", "of": "b"}}
    server.load(f"{name}-1", sources, {"body": TEXT, "of": KEYWORD})
    server("PUT", f"{name}-1/_alias/{name}", {"filter": {"term": {"of": "a"}}})
    copy = lb.Index.build(url(server, name))
    assert copy.ids() == ["1"]
    assert_agrees(copy, url(server, name), ["heat"], server_statistics=True)
    whole = lb.crosscheck(lb.Index.build(url(server, f"{name}-1")), ["heat"], url(server, name))
    assert [cause.name for cause in whole.causes] == ["alias filter"]


@pytest.mark.parametrize(
    ("other", "extra", "said"),
    [
        (
            {"type": "nested", "properties": {"t": TEXT}},
            {},
            r"'other\.t', as it is inside the nested",
        ),
        (TEXT | {"similarity": "own"}, {}, "'other', as its similarity is DFI"),
        (TEXT, {"_source": {"excludes": ["oth*"]}}, "does not keep 'other' in _source"),
    ],
    ids=["nested", "similarity", "excluded"],
)
def test_what_cannot_be_reproduced_is_refused_unless_left_out(server, name, other, extra, said):
    similarity = {"own": {"type": "DFI", "independence_measure": "saturated"}}
    mappings = {"properties": {"body": TEXT, "other": other, "place": SHOP["place"]}} | extra
    server("PUT", name, {"settings": {"similarity": similarity}, "mappings": mappings})
    server.write(name, {"1": {"body": "heat"}})
    with pytest.raises(lb.UnsupportedError, match=rf"{said}.*fields=\['body'\]"):
        lb.Index.build(url(server, name))
    copy = lb.Index.build(url(server, name), fields=["body"])
    assert_agrees(copy, url(server, name), ["heat"])
    for field in ("other.t" if "nested" in said else "other", "place"):
        with pytest.raises(lb.UnsupportedError, match=f"{field}' cannot be searched"):
            copy.search(lb.Dsl({"exists": {"field": field}}))


def test_an_analyzer_of_ones_own_stands_in(server, name):
    server.load(name, {"1": {"body": ["the wings", "北京大学"]}}, {"body": TEXT})
    for analyzer, query in [("english", "wing"), ("jieba", "北京大学"), ("mixed", "北京")]:
        assert ids(lb.Index.build(url(server, name), analyzer=analyzer).search(query)) == ["1"]


def test_an_export_is_searched_with_the_dsl_too(server, name):
    index = lb.Index.build(["heat flow", "heat"], analyzer="standard", scoring=server.scoring)
    index.export(server.url, name=name)
    body = lb.Dsl({"match": {"contents": {"query": "haet", "fuzziness": 1}}})
    with lb.connect(server.url, name) as remote:
        assert array("f", [hit.score for hit in remote.search(body)]).tolist() == [
            hit.score for hit in index.search(body)
        ]
    assert_agrees(index, url(server, name), [body])
