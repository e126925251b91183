"""Query likelihood, query-side BM25, impact and bm25s scoring. tests/pyserini has the same bits."""

import math
import random
from collections import Counter

import numpy as np
import pytest
import support
from support import ids, library, pairs, zipf_words

import lucene_bm25 as lb

_rng = random.Random(3)
# Below 41 tokens, Lucene's lengths are exact.
DOCUMENTS = [[], *(zipf_words(_rng, _rng.randint(1, 40)) for _ in range(120))]
QUERIES = [zipf_words(_rng, _rng.randint(1, 9)) for _ in range(12)]
OCCURRENCES = Counter(word for words in DOCUMENTS for word in words)
HOLDERS = Counter(word for words in DOCUMENTS for word in set(words))


def share(term):
    return (OCCURRENCES[term] + 1) / (OCCURRENCES.total() + 1)


def bm25(term, words, k1, b, documents):
    idf = math.log(1 + (documents - HOLDERS[term] + 0.5) / (HOLDERS[term] + 0.5))
    tf, relative = words.count(term), len(words) * documents / OCCURRENCES.total()
    return idf * tf / (tf + k1 * (1 - b + b * relative))


def dirichlet(term, words):
    return max(0, math.log((1 + words.count(term) / (20 * share(term))) * 20 / (len(words) + 20)))


def jelinek_mercer(term, words):
    return math.log(1 + 0.7 * words.count(term) / len(words) / (0.3 * share(term)))


def counted(score):
    return lambda term, words, query: query.count(term) * score(term, words)


MODELS = {
    lb.Scoring("qld", mu=20): counted(dirichlet),
    lb.Scoring("qljm", lambda_=0.3): counted(jelinek_mercer),
    lb.Scoring("impact"): counted(lambda term, words: words.count(term)),
    lb.Scoring("bm25s"): counted(lambda term, words: bm25(term, words, 1.5, 0.75, 121)),
    lb.Scoring("bm25qs", 1.1, 0.6): lambda term, words, query: (
        bm25(term, words, 1.1, 0.6, 120) * bm25(term, query, 1.1, 0.6, 120)
    ),
}


@pytest.fixture(scope="module")
def index():
    with lb.Index.build(DOCUMENTS) as index:
        yield index


@pytest.mark.parametrize("scoring", MODELS, ids=str)
def test_each_model_follows_its_formula_on_every_route(index, scoring):
    run = index.search_many(QUERIES * 20, 1000, scoring=scoring)
    with lb.Index.open(index.path, cache=False) as stock:
        for number, query in enumerate(QUERIES):
            expected = {
                str(id): sum(MODELS[scoring](term, words, query) for term in held)
                for id, words in enumerate(DOCUMENTS)
                if (held := set(words) & set(query))
            }
            hits = stock.search(query, 1000, scoring=scoring, load=False)
            assert dict(pairs(hits)) == pytest.approx(expected, rel=1e-5, abs=1e-6)
            assert hits == run[number + 19 * len(QUERIES)]
            assert hits[:7] == index.search(query, 7, scoring=scoring, load=False)
            every = dict(
                zip(index.ids(order="added"), index.scores(query, scoring=scoring), strict=True)
            )
            assert every == dict.fromkeys(every, 0) | dict(pairs(hits))
            for hit in hits[:1]:
                explained = index.explain(query, hit.id, scoring=scoring)
                assert explained.score == hit.score
                assert sum(term.score for term in explained.terms) == pytest.approx(hit.score)
                words = DOCUMENTS[int(hit.id)]
                assert all(term.tf == words.count(term.term) for term in explained.terms)


@pytest.mark.parametrize(
    "wrong",
    [
        {"name": "qld", "mu": 0},
        {"name": "qld", "k1": 1},
        {"name": "qljm", "lambda_": 1.5},
        {"name": "lucene", "mu": 5},
        {"name": "bm25qs", "k3": 1},
        {"name": "bm25f", "field_b": "ab"},
    ],
)
def test_parameters_that_do_not_apply_are_refused(wrong):
    with pytest.raises(lb.InputError):
        lb.Scoring(**wrong)


def test_an_index_remembers_the_model_and_a_run_names_it(tmp_path):
    scoring = lb.Scoring("qld", mu=500)
    lb.Index.build(["running dogs"], tmp_path / "index", scoring=scoring).close()
    with lb.Index.open(tmp_path / "index") as index:
        assert index.settings.scoring == scoring
        assert "qld_mu=500_" in repr(index.search_many(["dog"]))


def test_query_likelihood_is_tuned_on_its_own_parameter(index):
    qrels = {str(n): {str(id): 1 for id in range(n, 120, 7)} for n in range(len(QUERIES))}
    tuning = lb.tune(index, QUERIES, qrels, scoring="qld", mu=[5, 2000])
    runs = (index.search_many(QUERIES, 1000, scoring=lb.Scoring("qld", mu=mu)) for mu in tuning.mu)
    figures = [lb.evaluate(run, qrels, "nDCG@10")["nDCG@10"] for run in runs]
    assert tuning.grid == [[pytest.approx(figure)] for figure in figures]
    assert tuning.scoring.mu == tuning.mu[np.argmax(figures)] and len(set(figures)) == 2
    assert str(tuning).split()[:3] == ["qld", "mu", "nDCG@10"]
    with pytest.raises(lb.InputError, match="qld has no k1; it is tuned on mu"):
        lb.tune(index, QUERIES, qrels, scoring="qld", k1=[1])


def test_impact_search_is_the_dot_product_through_changes():
    rng = random.Random(0)

    def vector(size, weight):
        return {word: weight() for word in zipf_words(rng, size)}

    vectors = {str(id): vector(30, lambda: rng.randint(1, 300)) for id in range(400)}
    records = [{"id": id, "vector": each, "odd": int(id) % 2} for id, each in vectors.items()]
    with lb.Index.build(records[:300]) as index:
        index.add(records[250:])
        index.delete(["7", "399"])
        queries = [vector(15, lambda: rng.randint(1, 400) / 8) for _ in range(100)]
        for where, k in ((None, 1000), (None, 5), ({"odd": 1}, 20)):
            run = index.search_many(queries, k, where=where)
            for number, query in list(enumerate(queries))[::10]:
                scores = {
                    id: sum(weight * each.get(term, 0) for term, weight in query.items())
                    for id, each in vectors.items()
                    if id not in ("7", "399") and (int(id) % 2 or not where)
                }
                ranked = sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))
                assert pairs(run[number]) == [pair for pair in ranked if pair[1]][:k]
        assert index.document_vector("8") == vectors["8"]


def test_scores_come_in_the_order_of_adding():
    with lb.Index.build({"text": "heat " * (n + 1), "n": n} for n in range(12)) as index:
        index.add({"id": "3", "text": "heat " * 50, "n": 3})
        index.delete("5")
        order = [0, 1, 2, 4, 6, 7, 8, 9, 10, 11, 3]
        for _ in range(2):
            assert index.ids(order="added") == list(map(str, order))
            assert index.scores("heat", scoring="impact").tolist() == [
                *(n + 1 for n in order[:-1]),
                50,
            ]
            index.compact()
        assert index.ids({"n": {"$in": [3, 10]}}, order="added") == ["10", "3"]
        assert index.scores("heat", where={"n": 2}).nonzero()[0].tolist() == [2]


@pytest.mark.frameworks
def test_bm25s_default_scores_on_scifact():
    bm25s, folder = support.library("bm25s"), support.data("scifact")
    texts = [*(document.contents for document in lb.read_corpus(folder)), "", "the"]
    peer = bm25s.BM25()
    peer.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    queries = list(lb.read_queries(folder).values())
    tokens = bm25s.tokenize(queries, return_ids=False, show_progress=False)
    with lb.Index.build(texts, scoring="bm25s") as index:
        for query, cut in zip(queries, tokens, strict=True):
            np.testing.assert_allclose(index.scores(query), peer.get_scores(cut), rtol=1e-6)


def test_excluded_ids_leave_k_hits(index):
    full = index.search_many(QUERIES, 1000)
    exclude = {id: [*ids(full[id])[: int(id) ** 2 : 2], "unknown"] for id in full} | {"other": "1"}
    del exclude["4"]
    run = index.search_many(QUERIES, 5, exclude=exclude, drop_self=True, load=True)
    assert list(run) == list(full)
    for id in full:
        kept = [hit for hit in full[id] if hit.id not in [*exclude.get(id, ()), id]][:5]
        assert pairs(run[id]) == pairs(kept)
        assert [hit.document for hit in run[id]] == [index.get(hit.id) for hit in kept]


@pytest.mark.frameworks
def test_a_batch_of_passages_with_text_and_exclusions():
    library("semantic_text_splitter")
    texts = {"a": "Whales sing. Whales dive deep.", "b": "Seals nap. Whales eat."}
    with lb.Index.build(texts, passages=20) as index:
        assert ids(index.search_many(["whales"], exclude={0: "a"})[0]) == ["b#1"]
        run = index.search_many(
            ["whales", "seals"], 1, best_passage=True, load=True, exclude={0: "a"}
        )
        assert [(hit.id, hit.text) for id in run for hit in run[id]] == [
            ("b", "Whales eat."),
            ("b", "Seals nap."),
        ]
        assert (
            index.search_many(["deep"], load=True).max_passage()[0][0].text == "Whales dive deep."
        )
    with pytest.raises(lb.UnsupportedError, match="needs the text"):
        lb.Index.build(texts, store=False).search_many(["whales"], load=True)


@pytest.mark.parametrize("lean", [False, True])
def test_terms_postings_and_vectors(lean, monkeypatch):
    monkeypatch.setattr("lucene_bm25.search.postings._PAGE_BYTES", 100)
    with lb.Index.build(DOCUMENTS[:60], store=not lean, positions=not lean) as index:
        index.add(DOCUMENTS[60:])
        terms = [(term, HOLDERS[term], count) for term, count in sorted(OCCURRENCES.items())]
        assert list(index.terms()) == terms
        assert list(index.terms(prefix="w2")) == [row for row in terms if row[0].startswith("w2")]
        index.delete("9")
        places = {
            str(id): [n for n, word in enumerate(words) if word == "w1"]
            for id, words in enumerate(DOCUMENTS)
        }
        expected = [
            (id, len(at), None if lean else at) for id, at in places.items() if at and id != "9"
        ]
        assert sorted(index.postings("w1")) == sorted(expected)
        assert list(index.postings("absent")) == list(index.terms(prefix="x")) == []
        for id in (0, 5, 100):
            assert index.document_vector(id) == Counter(DOCUMENTS[id])
        with pytest.raises(lb.InputError, match="no document '9'"):
            index.document_vector(9)


def test_anserinis_term_vectors_are_read():
    foreign = lb.Index.open(support.data("indexes/cacm-lucene9.3"))
    first = next(iter(lb.read_corpus(support.data("cacm"))))
    assert foreign.document_vector(first.id) == Counter(foreign.analyze(first.contents))
    assert sum(term.occurrences for term in foreign.terms()) == 320_968


def test_the_best_passage_of_a_corpus_that_came_split():
    texts = {f"a#{n}": "heat heat" for n in range(30)} | {
        "b#0": "cold",
        "b#1": "heat pump",
        "0": "heat it up now",
    }
    with lb.Index.build(texts) as index:
        hits = index.search("heat", 3, best_passage=True)
        assert [(hit.id, hit.text) for hit in hits[1:]] == [
            ("b", "heat pump"),
            ("0", "heat it up now"),
        ]
        assert (
            index.search_many(["heat"], 3, best_passage=True)
            == index.search_many(["heat"], 99).max_passage()
        )


def test_the_largest_weights_and_terms_with_spaces():
    with lb.Index.build(
        [{"vector": {"a": 2**24 - 1}}, {"vector": {"a": 2**24, "new york": 2}}]
    ) as index:
        run = index.search_many([{"a": 1, "old york": 1}] * 200)
        assert pairs(run[199]) == [("1", 2**24), ("0", 2**24 - 1)]
