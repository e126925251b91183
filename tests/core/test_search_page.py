"""Browsing, sorting, collapsing, paging and facets, against plain Python."""

import json
import pickle
import random
from collections import Counter
from datetime import UTC, date, datetime
from functools import cmp_to_key

import pytest
from support import ids, pairs, zipf_words

import lucene_bm25 as lb

SHOP = [
    {"id": "a", "text": "red shoes", "brand": "Acme", "price": 30, "tags": ["sale", "new"]},
    {"id": "b", "text": "shoes shoes", "brand": "Bolt", "price": 9.5, "on": "2024-03-01"},
    {"id": "c", "text": "blue shoes for rain", "brand": "Acme", "price": "n/a", "by": {"n": 1}},
    {"id": "d", "text": "hat", "brand": "Acme", "price": "100", "on": "2023-12-31T23:00:00-05:00"},
    {"id": "e", "text": "old shoes", "tags": ["sale", "sale"], "on": "0001-01-01T00:00:00+01:00"},
]
# Each value, with the kind and the value that it is sorted as.
VALUES = [
    *((n, 0, n) for n in (0, 2, 2.0, 2.5, -1, -1e300, 2**53, 2**53 + 1, 2.0**53, 2**63 - 1)),
    (2**64 + 1, 0, 2.0**64),
    (2**64 + 2, 0, 2.0**64),
    ("2", 0, 2),
    ("10", 0, 10),
    ("2021-03-04", 1, datetime(2021, 3, 4, tzinfo=UTC)),
    ("2021-03-04T01:00:00+01:00", 1, datetime(2021, 3, 4, tzinfo=UTC)),
    ("1969/12/1", 1, datetime(1969, 12, 1, tzinfo=UTC)),
    *(
        (t, 2, t)
        for t in ("", "Z", "a", "é", "\uffee", "😀", "b" * 300, "b" * 299 + "a", "z" * 999)
    ),
    (f"sha256:{'0' * 64}", 2, f"sha256:{'0' * 64}"),
    (True, 3, True),
]
SORTED_AS = {(type(value), value): (kind, place) for value, kind, place in VALUES}


@pytest.fixture(scope="module")
def shop():
    with lb.Index.build(SHOP) as built:
        yield built


def test_none_matches_every_document(shop):
    assert pairs(shop.search(None)) == [(id, 1.0) for id in "abcde"]
    assert ids(shop.search(None, 1, offset=1, where={"brand": "Acme"})) == ["c"]
    assert shop.count(None, where={"brand": "Acme"}) == 3
    assert shop.search(None, highlight=True)[0].highlights["text"].spans == []
    assert shop.explain(None, "a").score == 1
    assert shop.search("") == []


def test_words_and_missing_values_come_last_in_both_directions(shop):
    assert ids(shop.search(None, sort="price")) == list("badce")
    hits = shop.search(None, sort="-price")
    assert [hit.sort for hit in hits] == [[100], [30], [9.5], ["n/a"], [None]]
    assert ids(shop.search(None, sort="on")) == list("edbac")
    assert ids(shop.search("shoes", sort=["brand", "_score"])) == list("acbe")
    assert ids(shop.search(None, sort="-_id")) == list("edcba")


def test_true_is_not_counted_as_one():
    with lb.Index.build({"text": "", "n": n} for n in (1, 1.0, True, False)) as index:
        assert index.facets(None, "n") == {"n": {1: 2, False: 1, "true": 1}}


def test_titles_sort_as_text():
    titles = {"a": "Zebra", "b": "2024-01-01", "c": "", "d": "Apple", "e": "10"}
    with lb.Index.build(lb.Document(id, '"title"', title) for id, title in titles.items()) as index:
        hits = index.search(None, sort="title")
        assert ids(hits) == list("ebdac")
        assert ids(index.search(None, sort="title", after=hits[1])) == list("dac")
        assert ids(index.search(None, sort="-title")) == list("adbec")


def test_the_first_day_of_the_calendar_is_a_cursor(shop):
    (first,) = shop.search(None, 1, sort="on")
    assert ids(shop.search(None, 1, sort="on", after=first)) == ["d"]


def test_facets_count_values_and_ranges(shop):
    assert shop.facets("shoes", ["brand", "tags"]) == {
        "brand": {"Acme": 2, "Bolt": 1},
        "tags": {"sale": 2, "new": 1},
    }
    assert shop.facets(None, "brand", k=1) == {"brand": {"Acme": 3}}
    ranges = {"price": [10, 100], "on": {"2024": {"$gte": date(2024, 1, 1)}}}
    assert shop.facets(None, ranges=ranges) == {
        "price": {"*..10": 1, "10..100": 1, "100..*": 1},
        "on": {"2024": 2},
    }
    assert shop.facets("zebra", ["brand"], ranges={"on": ["2024-01-02"]}) == {
        "brand": {},
        "on": {"*..2024-01-02": 0, "2024-01-02..*": 0},
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sort": "-prcie"}, "sort: .*'price'"),
        ({"sort": {"price": "desc"}}, "sort takes"),
        ({"sort": [("price", "desc")]}, "sort takes"),
        ({"sort": "by"}, "'by.n'"),
        ({"sort": ["price"] * 100}, "limit"),
        ({"collapse": ["brand"]}, "collapse takes"),
        ({"after": "a"}, "after takes"),
        ({"after": {"id": "a", "score": "high"}}, "same sort"),
        ({"after": lb.Hit("a", 1.0, 1), "sort": "price"}, "same sort"),
        ({"after": lb.Hit("a", 1.0, 1, sort=[3])}, "same sort"),
        ({"sort": "price", "best_passage": True}, "built with passages"),
    ],
)
def test_a_bad_order_is_refused_by_name(shop, options, message):
    with pytest.raises(lb.InputError, match=message):
        shop.search("shoes", **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a key"),
        ({"keys": ["brnad"]}, "facets: .*'brand'"),
        ({"keys": {"price": [10]}}, "ranges apart"),
        ({"ranges": {"price": [50, 10]}}, "rising"),
        ({"ranges": {"price": "12"}}, "rising"),
        ({"ranges": {"price": [1, "2024-01-01"]}}, "rising"),
        ({"ranges": {"price": {"$gte": 3}}}, "a name"),
        ({"ranges": {"brand": [1]}}, "holds only text"),
        ({"keys": "brand", "k": 0}, "k must"),
    ],
)
def test_bad_facets_are_refused_by_name(shop, options, message):
    with pytest.raises(lb.InputError, match=message):
        shop.facets("shoes", **options)


def test_a_lean_index_sorts_and_counts_unless_it_has_only_a_hash():
    documents = [{"text": "x", "n": n, "long": "y" * 300} for n in (2.0, 1.0)]
    with lb.Index.build(documents, store=False) as lean:
        assert ids(lean.search("x", sort="n")) == ["1", "0"]
        assert repr(lean.facets("x", "n")) == "{'n': {1.0: 1, 2.0: 1}}"
        with pytest.raises(lb.UnsupportedError, match="'long'"):
            lean.facets("x", "long")


def test_split_documents_are_sorted_and_counted_once_with_best_passage():
    pytest.importorskip("semantic_text_splitter")
    text = "One cat sat here. Cat and cat met. No dog came by."
    documents = [{"id": id, "text": text, "n": n} for id, n in [("a", 2), ("a!", 2), ("b", 1)]]
    with lb.Index.build(documents, passages=20) as index:
        hits = index.search("cat", sort="n", best_passage=True)
        assert [(hit.id, hit.text) for hit in hits] == [
            (id, "Cat and cat met.") for id in ("b", "a", "a!")
        ]
        assert ids(index.search("cat", sort="n", best_passage=True, after=hits[1])) == ["a!"]
        by_score = index.search("cat", best_passage=True)
        assert index.search("cat", best_passage=True, after=by_score[0]) == by_score[1:]
        assert index.facets("cat", "n") == {"n": {2: 4, 1: 2}}
        assert index.facets("cat", "n", best_passage=True) == {"n": {2: 2, 1: 1}}


def listed(value):
    return [] if value is None else value if isinstance(value, list) else [value]


def sorted_as(value, descending):
    """The first kind that a document has, and its least or greatest value of that kind."""
    places = [SORTED_AS[type(item), item] for item in listed(value)] or [(9, 0)]
    kind = min(kind for kind, _ in places)
    return kind, (max if descending else min)(place for own, place in places if own == kind)


def in_order(hits, sort, collapse):
    def compare(one, other):
        for key in sort:
            descending = key[0] in "-_"
            a, b = (
                (0, hit.score)
                if key == "_score"
                else sorted_as(hit.metadata.get(key.lstrip("-")), descending)
                for hit in (one, other)
            )
            if a != b:
                return -1 if (a > b if descending and a[0] == b[0] else a < b) else 1
        return -1 if one.id < other.id else 1

    first = {}
    for hit in sorted(hits, key=cmp_to_key(compare)):
        group = hit.metadata.get(collapse)
        first.setdefault((hit.id,) if group is None else group, hit)
    return pairs(first.values())


def random_document(rng):
    def value():
        return rng.choice(VALUES)[0]

    metadata = {
        "one": value(),
        "many": [value() for _ in range(rng.randrange(4))],
        "few": rng.choice([0, 2, None]),
        "n": rng.uniform(0, 100),
    }
    kept = {key: value for key, value in metadata.items() if rng.random() < 0.85}
    return lb.Document(f"d{rng.randrange(150)}", " ".join(zipf_words(rng, 4, 8)), metadata=kept)


@pytest.mark.parametrize("seed", range(3))
def test_pages_and_facets_equal_plain_python_through_changes(seed):
    rng = random.Random(seed)

    def some(count):
        return list({d.id: d for d in (random_document(rng) for _ in range(count))}.values())

    with lb.Index.build(some(100)) as index:
        for step in range(6):
            index.add(some(15))
            index.delete([f"d{rng.randrange(150)}" for _ in range(8)])
            if step == 4:
                index.compact()
            for _ in range(6):
                query = rng.choice([None, "w1", "w2 w5", "w7"])
                where = rng.choice([None, {"n": {"$lt": 60}}])
                matches = index.search(query, 1000, where=where)
                assert len(matches) == index.count(query, where=where) > 0
                check_pages(index, rng, matches, query, where)
                check_facets(index, matches, query, where)


def check_pages(index, rng, matches, query, where):
    sort = rng.sample(["one", "-one", "many", "-many", "few", "-few", "_score"], rng.randrange(3))
    options = {"sort": sort, "collapse": rng.choice([None, "one", "few"]), "where": where}
    expected = in_order(matches, sort or ["_score"], options["collapse"])
    assert pairs(index.search(query, 5, offset=2, **options)) == expected[2:7]
    found, size = [], rng.choice([3, 11])
    after = None
    while page := index.search(query, size, after=after, load=False, **options):
        found += page
        assert len(found) <= len(expected)
        as_sent = json.loads(json.dumps(page[-1].to_dict()))
        after = rng.choice([as_sent, pickle.loads(pickle.dumps(page[-1]))])
    assert pairs(found) == expected
    assert [hit.rank for hit in found] == list(range(1, len(found) + 1))


def check_facets(index, matches, query, where):
    counts = index.facets(query, ["one", "many"], ranges={"n": [25, 50.5]}, where=where)
    for key in ("one", "many"):
        held = (set(listed(hit.metadata.get(key))) for hit in matches)
        assert counts[key] == Counter(value for values in held for value in values)
        assert list(counts[key].values()) == sorted(counts[key].values(), reverse=True)
        assert index.facets(query, key, k=3, where=where)[key] == dict([*counts[key].items()][:3])
    numbers = [hit.metadata["n"] for hit in matches if "n" in hit.metadata]
    ends = [(-1, 25), (25, 50.5), (50.5, 101)]
    assert [*counts["n"].values()] == [sum(a <= n < b for n in numbers) for a, b in ends]


def test_a_cursor_outlives_its_document():
    with lb.Index.build({"text": "x", "n": n // 2} for n in range(6)) as index:
        page = index.search("x", 3, sort="n")
        index.delete(ids(page))
        index.compact()
        index.add([{"id": "early", "text": "x", "n": 0}, {"id": "late", "text": "x", "n": 1.5}])
        assert ids(index.search("x", sort="n", after=page[-1])) == ["3", "late", "4", "5"]
