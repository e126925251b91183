"""Factor and Decay. tests/servers/test_search_page.py holds them to a server's scores."""

import json
import math
from datetime import UTC, datetime, timedelta

import pytest
from support import ids, pairs

import lucene_bm25 as lb
from lucene_bm25.integrations.shared import restored, saved

DOCUMENTS = [
    {"id": "a", "text": "shoes shoes", "sales": 9, "on": "2026-12-02", "gain": -3},
    {"id": "b", "text": "red shoes", "sales": [999.0, 5000], "on": ["2020-01-01", "2027-01-01"]},
    {"id": "c", "text": "blue shoes", "sales": "99", "brand": "Acme"},
    {"id": "d", "text": "old shoes", "sales": "n/a"},
]


@pytest.fixture(scope="module")
def index():
    with lb.Index.build(DOCUMENTS) as built:
        yield built


@pytest.mark.parametrize(
    ("boost", "factors"),
    [
        (lb.Factor("sales"), [9, 999, 99, 1]),
        (lb.Factor("sales", modifier="log1p", missing=0), [1, 3, 2, 0]),
        (lb.Factor("sales", 4, "sqrt"), [6, math.sqrt(3996), math.sqrt(396), 1]),
        (lb.Decay("on", origin="2027-01-01", scale="30d"), [0.5, 1, 1, 1]),
        (lb.Decay("on", "2027-01-01", timedelta(10), "10d", shape="exp"), [0.25, 1, 1, 1]),
        (lb.Decay("sales", 9, 90, decay=0.75, shape="linear"), [1, 0, 0.75, 1]),
        ([lb.Factor("sales"), lb.Decay("on", "2027-01-01", "30d")], [4.5, 999, 99, 1]),
    ],
)
def test_a_boost_multiplies_the_score_on_every_route(index, boost, factors):
    plain = index.score("shoes", list("abcd"))
    scores = index.score("shoes", list("abcd"), boost=boost)
    assert scores == pytest.approx([a * b for a, b in zip(plain, factors, strict=True)])
    expected = sorted(zip("abcd", scores, strict=True), key=lambda pair: -pair[1])
    assert pairs(index.search("shoes", boost=boost)) == expected
    assert pairs(index.search("shoes", boost=boost, sort="_score")) == expected
    assert pairs(index.search_many(["shoes"] * 300, boost=boost)["299"]) == expected
    assert index.count("shoes", boost=boost) == 4
    assert sorted(pairs(index.search(None, boost=boost))) == [
        (id, pytest.approx(factor)) for id, factor in zip("abcd", factors, strict=True)
    ]


def test_explain_shows_each_boost(index):
    boosts = [lb.Factor("sales"), lb.Decay("on", "2027-01-01", "30d")]
    explanation = index.explain("shoes", "a", boost=boosts)
    assert explanation.score == index.score("shoes", "a", boost=boosts)[0]
    assert explanation.terms == index.explain("shoes", "a").terms
    assert [(b.key, b.factor) for b in explanation.boosts] == [
        ("sales", 9),
        ("on", pytest.approx(0.5)),
    ]
    assert "× 0.5 for 'on'" in str(explanation)


def test_boosts_are_saved_with_a_frameworks_options(index):
    options = {"boost": [lb.Factor("sales"), lb.Decay("on", datetime(2027, 1, 1), timedelta(30))]}
    again = restored(json.loads(json.dumps(saved(options))))
    assert index.search("shoes", **again) == index.search("shoes", **options)


def test_the_origin_can_be_now():
    now = datetime.now(UTC)
    with lb.Index.build({"text": "x", "on": now - timedelta(n)} for n in (9, 0, 3)) as index:
        assert ids(index.search("x", boost=lb.Decay("on", "now", "2d"))) == ["1", "2", "0"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "sales", "boost takes"),
        (lambda: lb.Factor("slaes"), "boost: .*'sales'"),
        (lambda: lb.Factor("brand"), "needs numbers"),
        (lambda: lb.Factor("gain"), "'gain'"),
        (lambda: lb.Factor("sales", modifier="cube"), "modifier"),
        (lambda: lb.Factor("sales", missing=math.nan), "missing"),
        (lambda: lb.Decay("sales", "2027-01-01", "1d"), "needs dates"),
        (lambda: lb.Decay("on", "soon", "1d"), "origin"),
        (lambda: lb.Decay("on", "now", 30), "like '30d'"),
        (lambda: lb.Decay("sales", 0, 0), "scale"),
        (lambda: lb.Decay("sales", 0, 1, decay=1), "decay"),
    ],
)
def test_a_bad_boost_is_refused_by_name(index, make, message):
    with pytest.raises(lb.InputError, match=message):
        index.search("shoes", boost=make())
