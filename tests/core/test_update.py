"""`update` changes the keys that it is given, and nothing else."""

import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ids

import lucene_bm25 as lb
from lucene_bm25.cli import main

METADATA = {"price": 10, "maker": {"name": "Acme", "city": "Rome"}, "parts": [{"n": 1}], "a.b": 1}


@pytest.fixture
def index():
    with lb.Index.build([lb.Document("7", "steel pump", "Pump", METADATA)]) as index:
        yield index


@pytest.mark.parametrize(
    ("changes", "changed"),
    [
        ({"price": 99, "id": 7}, {"price": 99}),
        ({"price": None, "new": [1]}, {"price": None, "new": [1]}),
        ({"metadata": {"body": "round", "title": "Dr"}}, {"body": "round", "title": "Dr"}),
        ({"maker.city": "Oslo"}, {"maker": {"name": "Acme", "city": "Oslo"}}),
        ({"maker": {"city": "Oslo"}}, {"maker": {"city": "Oslo"}}),
        ({"a.b": 2}, {"a.b": 2}),
    ],
)
def test_metadata_changes_and_the_rest_stays(index, changes, changed):
    expected = lb.Document("7", "steel pump", "Pump", METADATA | changed)
    assert index.update(7, changes) == lb.Index.open(index.path).get(7) == expected
    assert (len(index), ids(index.search("steel"))) == (1, ["7"])


def test_searches_and_filters_see_the_change(index):
    on = datetime.date(2024, 3, 1)
    index.update("7", {"text": "brass valve", "on": on}, remove=["price", "maker.city", "absent"])
    assert (index.count("steel"), index.count("brass pump", operator="and")) == (0, 1)
    gone = {"price": {"$exists": False}, "maker.city": {"$exists": False}}
    assert index.ids({"on": {"$gte": on}, "maker.name": "Acme", **gone}) == ["7"]


@pytest.mark.parametrize(
    ("id", "changes", "remove", "message"),
    [
        ("8", {"price": 1}, (), "no document '8'"),
        ("7", {"id": "8"}, (), "cannot change an id"),
        ("7", {"body": "new"}, (), "could be the document's text"),
        ("7", {"parts.n": 2}, (), "is a list"),
        ("7", {"price": float("nan")}, (), "document '7': metadata 'price'"),
        ("7", {"text": ["a"]}, (), "must be text"),
        ("7", {"$set": {"price": 3}}, (), "no operators"),
        ("7", {"price": {"$inc": 1}}, (), "no operators"),
        ("7", {1: 2}, (), "a key is a string"),
        ("7", [("price", 1)], (), "changes are a dict"),
        ("7", {}, "text", "only metadata can be removed"),
        ("7", {}, {"price": False}, "list of keys"),
    ],
)
def test_a_bad_update_is_refused(index, id, changes, remove, message):
    with pytest.raises(lb.InputError, match=message):
        index.update(id, changes, remove=remove)
    assert list(index.documents()) == [lb.Document("7", "steel pump", "Pump", METADATA)]


def test_a_remembered_column_is_the_text():
    record = {"id": "a", "description": "steel", "text": "ad copy"}
    with lb.Index.build(lb.read_corpus([record], text_column="description")) as index:
        changed = index.update("a", {"description": "brass", "text": "new copy"})
        assert changed == lb.Document("a", "brass", metadata={"text": "new copy"})


@pytest.mark.parametrize("column", ["name+about.long", ["name", "about.long"]])
def test_a_part_of_a_joined_text_is_refused(column):
    record = {"id": "a", "name": "pump", "about": {"long": "steel"}}
    with lb.Index.build(lb.read_corpus([record], text_column=column)) as index:
        for changes in ({"name": "fan"}, {"about.long": "brass"}, {"about": {"long": "brass"}}):
            with pytest.raises(lb.InputError, match="give the whole 'text'"):
                index.update("a", changes)
        assert index.update("a", {"text": "fan brass"}).text == "fan brass"


def test_ready_tokens_and_text_change_together():
    with lb.Index.build([["a", "b"]]) as index:
        with pytest.raises(lb.InputError, match="give 'tokens'"):
            index.update(0, {"text": "c"})
        index.update(0, {"n": 1})
        assert index.count(["a"]) == 1
        index.update(0, {"text": "c", "tokens": ["c"]})
        assert (index.count(["a"]), index.count(["c"])) == (0, 1)


def test_it_needs_the_stored_text():
    with lb.Index.build(["a"], store=False) as index, pytest.raises(lb.UnsupportedError):
        index.update(0, {"n": 1})


def test_updates_at_the_same_time_lose_no_key(index):
    def update(n):
        lb.Index.open(index.path).update("7", {f"k{n}": n})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(update, range(12)))
    assert index.get("7").metadata == METADATA | {f"k{n}": n for n in range(12)}


def test_updates_in_a_batch_write_one_segment():
    with lb.Index.build(["a"] * 1000) as index:
        with index.batch():
            for id in range(30):
                index.update(id, {"n": id})
        assert (index.info().segments, len(index.ids({"n": {"$gte": 0}}))) == (2, 30)


def test_the_command(index, capsys):
    for changes, status in [('{"price": 5}', "0"), ("price=5", "1")]:
        with pytest.raises(SystemExit, match=status):
            main(["update", str(index.path), "7", changes, "--remove", "maker", "--json"])
    out, error = capsys.readouterr()
    assert (out.replace(" ", ""), "JSON object" in error) == ('{"updated":1}\n', True)
    assert index.get("7").metadata == {"price": 5, "parts": [{"n": 1}], "a.b": 1}
