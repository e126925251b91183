"""The drop-in classes beside rank_bm25's own."""

import pickle
import random

import pytest
import support

import lucene_bm25 as lb
from lucene_bm25.integrations import rank_bm25 as ours

theirs = support.library("rank_bm25")

pytestmark = [
    pytest.mark.frameworks,
    pytest.mark.parametrize("name", ["BM25Okapi", "BM25L", "BM25Plus"]),
]


def test_the_same_bits_on_scifact(name):
    texts = [document.contents for document in lb.read_corpus(support.data("scifact"))]
    corpus = [text.lower().split() for text in texts]
    mine, reference = getattr(ours, name)(corpus), getattr(theirs, name)(corpus)
    for text in list(lb.read_queries(support.data("scifact")).values())[::6]:
        query = text.lower().split()
        scores = reference.get_scores(query)
        assert mine.get_scores(query).tolist() == scores.tolist()
        assert mine.get_top_n(query, texts, 10) == [texts[n] for n in scores.argsort()[::-1][:10]]


@pytest.mark.parametrize("size", [1, 2, 5, 700])
def test_tiny_corpora_ties_and_empty_documents(name, size):
    rng = random.Random(size)
    corpus = [["w1", 7], *(support.zipf_words(rng, rng.randrange(4), 40) for _ in range(size - 1))]
    mine, reference = (
        getattr(each, name)(iter(corpus), None, 1.1, 0.6, 0.3) for each in (ours, theirs)
    )
    assert {key: getattr(mine, key) for key in vars(reference)} == vars(reference)
    for query in [[], ["unknown"], [7], *(support.zipf_words(rng, 4, 40) for _ in range(20))]:
        assert mine.get_scores(query).tolist() == reference.get_scores(query).tolist()
        for places in ([], [size - 1, 0, -1]):
            assert mine.get_batch_scores(query, places) == reference.get_batch_scores(query, places)
        for n in (0, 1, 5, 1000):
            assert mine.get_top_n(query, range(size), n) == reference.get_top_n(
                query, range(size), n
            )
        mine.k1 = reference.k1 = rng.random()
        mine = pickle.loads(pickle.dumps(mine)) if len(query) == 1 else mine


def test_a_tokenizer_and_refusals(name):
    model = getattr(ours, name)(["A b", "c", "d"], tokenizer=lambda text: text.lower().split())
    assert model.get_top_n(["a"], "xyz", 1) == ["x"]
    with pytest.raises(AssertionError, match="2 documents"):
        model.get_top_n(["a"], "xy")
    with pytest.raises(AssertionError, match="only 3"):
        model.get_batch_scores(["a"], [3])
    with pytest.raises(lb.InputError, match="no documents"):
        getattr(ours, name)([])
