"""The index beside another retriever."""

import subprocess
import sys

import numpy as np
import pytest
import support

import lucene_bm25 as lb

DOCUMENTS = [
    {"id": "cat", "text": "a cat sleeps", "lang": "en"},
    {"id": "cats", "text": "a cat and a dog sleep all day", "lang": "en"},
    {"id": "kitten", "text": "a kitten naps", "lang": "en"},
    {"id": "mao", "text": "猫在睡觉", "lang": "zh"},
]
DENSE = [("mao", 0.9), ("cats", 0.8), ("kitten", 0.7)]


def dense(query, k):
    return DENSE[:k]


def ids(hits):
    return [hit.id for hit in hits]


@pytest.fixture(scope="module")
def index():
    with lb.Index.build(DOCUMENTS) as index:
        yield index


def test_hits_of_either_arm_have_text_and_parts(index):
    hits = lb.Hybrid(index, dense).search("cat")
    assert [(hit.id, hit.rank, hit.score) for hit in hits] == [
        ("cats", 1, 2 / 62),
        ("cat", 2, 1 / 61),
        ("mao", 3, 1 / 61),
        ("kitten", 4, 1 / 63),
    ]
    assert [hit.document for hit in hits] == [index.get(hit.id) for hit in hits]
    assert hits[0].parts[0].score == index.score("cat", "cats")[0]
    assert (hits[2].parts[0], hits[2].parts[1].score) == (None, 0.9)


def test_fusion_and_search_options_are_passed_on(index):
    hybrid = lb.Hybrid(index, dense, method="zscore", weights=iter([1, 3]), depth=2)
    keyword = index.search("cat", 2, scoring="bm25+")
    expected = lb.fuse([keyword, DENSE[:2]], "zscore", weights=[1, 3], k=2)
    found = hybrid.search("cat", 2, scoring="bm25+")
    assert [(hit.id, hit.parts) for hit in found] == [(hit.id, hit.parts) for hit in expected]
    run = hybrid.search_many({"q": "cat"}, 2, scoring="bm25+")
    assert [(hit.id, hit.score) for hit in run["q"]] == [(hit.id, hit.score) for hit in found]


@pytest.mark.parametrize(
    "retriever",
    [
        lambda query: DENSE,
        lambda query, limit: iter(DENSE[:limit]),
        lambda query, k, /: DENSE[:k],
        lambda query, where=None, top_k=1: DENSE[:top_k],
        lambda query, *, k: dict(DENSE[:k]),
        lambda query, where: [(id, np.float32(score)) for id, score in reversed(DENSE)],
        lambda *arguments: [lb.Hit(id, score, 0) for id, score in DENSE[: arguments[1]]],
    ],
)
def test_any_callable_will_do(index, retriever):
    assert ids(lb.Hybrid(index, retriever).search("cat")) == ["cats", "cat", "mao", "kitten"]


def test_a_filter_holds_even_if_the_dense_arm_ignores_it(index):
    given = []

    def careless(query, k, where):
        given.append(where)
        return DENSE

    hits = lb.Hybrid(index, careless).search("cat", where={"lang": "en"})
    assert ids(hits) == ["cats", "cat", "kitten"]
    assert hits[0].parts[1].rank == 1
    assert given == [{"lang": "en"}]
    assert ids(lb.Hybrid(index, dense).search("cat", where={"lang": "zh"})) == ["mao"]


def test_the_dense_arm_is_asked_for_more_until_enough_pass():
    asked = []

    def by_number(query, k):
        asked.append(k)
        return [(number, -number) for number in range(min(k, 500))]

    with lb.Index.build({"text": "x", "n": number} for number in range(500)) as index:
        late = {"n": {"$gte": 100}}
        assert ids(lb.Hybrid(index, by_number, depth=2).search("y", 2, where=late)) == [
            "100",
            "101",
        ]
        assert asked == [2, 8, 32, 128]
        assert lb.Hybrid(index, by_number, depth=2, max_depth=50).search("y", 2, where=late) == []
        assert asked[4:] == [2, 8, 32, 50]
        assert ids(lb.Hybrid(index, by_number).search("y", where={"n": 499})) == ["499"]
        assert asked[8:] == [100, 400, 1600]


def test_a_deleted_document_never_comes_back_through_the_dense_arm():
    with lb.Index.build(DOCUMENTS) as index:
        index.delete("mao")
        with pytest.warns(UserWarning, match="'mao', which is not in the index"):
            assert ids(lb.Hybrid(index, dense).search("cat")) == ["cats", "cat", "kitten"]


def test_the_reranker_sees_texts_and_decides_the_order(index):
    def shortest_first(query, hits):
        assert query == "cat"
        return np.array([-len(hit.text) for hit in hits])

    hits = lb.Hybrid(index, dense, rerank=shortest_first).search("cat", 2)
    assert [(hit.id, hit.score, hit.rank) for hit in hits] == [("mao", -4, 1), ("cat", -12, 2)]
    shallow = lb.Hybrid(index, dense, rerank=shortest_first, rerank_depth=2)
    assert ids(shallow.search_many(["cat"], 1)["0"]) == ["cat"]


def test_highlights_and_an_index_without_text(index):
    hits = lb.Hybrid(index, dense).search("cat", highlight=True)
    assert [hit.highlights["text"].spans for hit in hits] == [[(2, 5)], [(2, 5)], [], []]
    with lb.Index.build(DOCUMENTS, store=False) as lean:
        assert ids(lb.Hybrid(lean, dense).search("cat", where={"lang": "zh"})) == ["mao"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dense": DENSE}, "must be functions"),
        ({"dense": lambda query: ["cat"]}, "dense retriever's hits: a hit is"),
        ({"weights": [1]}, "need 2 weights"),
        ({"method": "sum"}, "unknown method"),
        ({"depth": 0}, "depth must be"),
        ({"rerank": lambda query, hits: [1]}, "1 scores for 4 hits"),
        ({"rerank": lambda query, hits: [float("nan")] * 4}, "finite"),
    ],
)
def test_refusals(index, options, message):
    with pytest.raises(lb.InputError, match=message):
        lb.Hybrid(index, **{"dense": dense} | options).search("cat")


@pytest.mark.frameworks
def test_the_dense_arm_may_rank_passages_or_documents():
    support.library("semantic_text_splitter")
    texts = {"a": "Cats sleep. Dogs bark.", "b": "Fish swim. Kittens nap."}
    with lb.Index.build(texts, passages=12) as index:
        by_passage = lb.Hybrid(index, lambda query: [("b#1", 3), ("b#0", 2), ("a#1", 1)])
        assert ids(by_passage.search("cat")) == ["a#0", "b#1", "b#0", "a#1"]
        hits = by_passage.search("cat", best_passage=True)
        assert [(hit.id, hit.text) for hit in hits] == [("a", "Cats sleep."), ("b", "Kittens nap.")]
        by_document = lb.Hybrid(index, lambda query: [("b", 2), ("a", 1)])
        hits = by_document.search("cat", best_passage=True)
        assert [hit.text for hit in hits] == ["Cats sleep.", texts["b"]]
        assert ids(by_document.search("cat", best_passage=True, where={"$id": ["b"]})) == ["b"]
        with pytest.raises(lb.InputError, match="best_passage=True"):
            by_document.search("cat")


@pytest.mark.frameworks
def test_the_example_finds_by_meaning_and_by_keyword(tmp_path):
    support.library("onnxruntime")
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels" / "test.tsv").write_text("query-id\tcorpus-id\tscore\nq\tc\t1\nr\tb\t1\n")
    (tmp_path / "queries.jsonl").write_text(
        '{"_id": "q", "text": "physician"}\n{"_id": "r", "text": "volcano"}\n'
    )
    texts = {"a": "Stock prices fell.", "b": "The volcano erupted.", "c": "Doctors treat patients."}
    (tmp_path / "corpus.jsonl").write_text(
        "".join(f'{{"_id": "{id}", "text": "{text}"}}\n' for id, text in texts.items())
    )
    command = [sys.executable, support.ROOT / "examples" / "hybrid.py", tmp_path]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split(
        "\n"
    )
    assert {line[:16].strip(): float(line.split()[-2]) for line in lines[1:5]} == {
        "BM25": 0.5,
        "dense": 1,
        "hybrid, rrf": 1,
        "hybrid, minmax": 1,
    }
    assert "1. BM25 -, dense 1: 'Doctors treat patients.'" in lines


def test_a_folder_serves_as_the_index(index):
    expected = lb.Hybrid(index, dense).search("cat")
    assert expected and lb.Hybrid(str(index.path), dense).search("cat") == expected
