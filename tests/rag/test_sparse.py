"""Sparse vectors, and features for learning to rank."""

import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import support

import lucene_bm25 as lb
from lucene_bm25.rag import sparse

WORDS = ["heat", "flow", "wing", "lift", "北京", "大学", "the", *(f"w{n}" for n in range(30))]
QUERIES = [
    "heat heat flow",
    "北京大学 the wing unknown",
    ["lift", "w1"],
    {"w2": 0.5, "heat": 3},
    "",
]
SCORINGS = ["elasticsearch", "textbook", "robertson", "atire", "bm25l", "bm25+", "bm25f", "tfidf"]


def dot(left, right):
    values = dict(zip(*left, strict=True))
    return sum(values.get(index, 0) * value for index, value in zip(*right, strict=True))


@pytest.fixture(scope="module")
def index():
    """Several segments, with replaced, deleted and empty documents."""
    chance = random.Random(0)

    def documents(numbers):
        for number in numbers:
            title, text = (" ".join(chance.choices(WORDS, k=chance.randrange(n))) for n in (4, 90))
            yield {"id": number, "title": title, "text": text, "odd": number % 2}

    with lb.Index.build(documents(range(80)), fields=["title", "text"]) as index:
        index.add(documents(range(75, 120)))
        index.add({"empty": ""})
        index.delete([0, 7, 119])
        yield index


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fields": ["title"]},
        {"fields": {"title": 2.5, "text": 0.5}},
        {"fields": {"title": 3, "text": 1}, "combine": "combined"},
        {"fields": {"title": 3}, "combine": "combined"},
        {"fields": {"title": 3}, "scoring": "bm25f"},
        {"scoring": lb.Scoring("lucene", 2, 0.3, k3=1)},
        *({"scoring": name, "fields": {"title": 2, "text": 1}} for name in SCORINGS),
    ],
    ids=str,
)
def test_the_dot_product_is_the_score(index, tmp_path, options):
    encoder = lb.SparseEncoder(index, tmp_path / "terms", **options)
    vectors = dict(encoder.documents())
    assert sorted(vectors) == index.ids()
    assert all(each.indices == sorted(set(each.indices)) for each in vectors.values())
    for query in QUERIES:
        products = [dot(encoder.query(query), vector) for vector in vectors.values()]
        assert products == pytest.approx(index.score(query, vectors, **options), rel=1e-6)


def test_pages_and_filters_change_no_vector(index, tmp_path, monkeypatch):
    encoder = lb.SparseEncoder(index, tmp_path / "terms")
    whole = dict(encoder.documents())
    monkeypatch.setattr(sparse, "_PAGE_ENTRIES", 200)
    assert list(encoder.documents()) == list(whole.items())
    for where in ({"odd": 1}, {"$id": [100]}, {"odd": 5}):
        assert dict(encoder.documents(where)) == {id: whole[id] for id in index.ids(where)}


def test_numbers_are_distinct_and_outlive_the_index(tmp_path):
    terms = [f"t{number}" for number in range(5000)] + ["1", "01", "T1", "a\0b", "a\0c"]
    with lb.Index.build([terms]) as first:
        encoder = lb.SparseEncoder(first, tmp_path / "terms")
        ((_, vector),) = encoder.documents()
        assert vector.indices == list(range(1, len(terms) + 1))
        before = encoder.query(["t42"])
    with lb.Index.build([["a", "t42"]]) as second:
        encoder = lb.SparseEncoder(second, tmp_path / "terms")
        assert encoder.query(["a", "t42"]) == before
        ((_, vector),) = encoder.documents()
        assert vector.indices == [*before.indices, len(terms) + 1]


def test_lean_and_empty_indexes(tmp_path):
    with lb.Index.build([], store=False, positions=False) as index:
        encoder = lb.SparseEncoder(index, tmp_path / "terms")
        assert list(encoder.documents()) == []
        assert encoder.query("heat") == ([], [])
        index.add(["heat"])
        assert list(encoder.documents()) == [("0", ([1], index.score("heat", "0")))]


def test_refusals_leave_files_alone(index, tmp_path):
    with pytest.raises(lb.InputError, match="dot product"):
        lb.SparseEncoder(index, tmp_path / "terms", combine="best")
    with pytest.raises(lb.InputError, match="encode the documents first"):
        lb.SparseEncoder(index, tmp_path / "terms").query("heat")
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "notes").write_text("my notes " * 50)
    with closing(sqlite3.connect(tmp_path / "shop")) as database:
        database.execute("CREATE TABLE orders (id)")
    for path in tmp_path.iterdir():
        before = path.read_bytes()
        with pytest.raises(lb.InputError, match="cannot be used as a vocabulary"):
            next(lb.SparseEncoder(index, path).documents())
        assert path.read_bytes() == before


@pytest.mark.frameworks
def test_qdrant_returns_our_top_10_on_scifact(tmp_path):
    qdrant = support.library("qdrant_client")
    models, folder = qdrant.models, support.data("scifact")
    with lb.Index.build(folder) as index, closing(qdrant.QdrantClient(":memory:")) as client:
        encoder = lb.SparseEncoder(index, tmp_path / "terms")
        client.create_collection("c", sparse_vectors_config={"bm25": models.SparseVectorParams()})
        points = [
            models.PointStruct(id=int(id), vector={"bm25": vector._asdict()})
            for id, vector in encoder.documents()
        ]
        client.upsert("c", points)
        queries = lb.read_queries(folder)
        assert (len(points), len(queries)) == (5183, 300)
        for text in queries.values():
            vector = models.SparseVector(**encoder.query(text)._asdict())
            # Qdrant breaks ties its own way, so it is asked for a few more.
            found = client.query_points("c", vector, using="bm25", limit=15).points
            theirs = sorted(found, key=lambda point: (-point.score, str(point.id)))[:10]
            ours = index.search(text, load=False)
            assert [str(point.id) for point in theirs] == [hit.id for hit in ours]
            assert [point.score for point in theirs] == pytest.approx(
                [hit.score for hit in ours], rel=1e-6
            )


def test_features_are_the_scores_of_one_field_searches(index):
    ids = [*reversed(index.ids()), "5"]
    table = index.features("heat wing", ids, scoring=["lucene", "tfidf"])
    assert (table.shape, table.dtype) == ((len(ids), 4), np.float32)
    columns = [("lucene", "title"), ("lucene", "text"), ("tfidf", "title"), ("tfidf", "text")]
    for column, (scoring, field) in zip(table.T, columns, strict=True):
        hits = index.search("heat wing", 1000, fields=[field], scoring=scoring)
        scores = {hit.id: hit.score for hit in hits}
        assert 0 < len(scores) < len(index)
        assert column.tolist() == [scores.get(id, 0) for id in ids]


def test_features_take_hits_and_chosen_fields(index):
    hits = index.search("heat", fields=["text"])
    table = index.features("heat", hits, fields=["text", "title"])
    assert table[:, 0].tolist() == [hit.score for hit in hits]
    assert index.features("heat", []).shape == (0, 2)
    assert index.features("heat", "100", fields="text").shape == (1, 1)
    with pytest.raises(lb.InputError, match="no document 'nobody'"):
        index.features("heat", ["nobody"])
    with pytest.raises(lb.InputError, match="no field 'body'"):
        index.features("heat", hits, fields=["body"])
