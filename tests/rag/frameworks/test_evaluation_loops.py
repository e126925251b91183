"""PyTerrier, BEIR and MTEB each give the figure that `evaluate` gives."""

# ruff: noqa: E402
import socket

import pytest
import support

pt = support.library("pyterrier")

import pandas as pd

import lucene_bm25 as lb
from lucene_bm25.integrations import beir, mteb, pyterrier

pytestmark = pytest.mark.frameworks


@pytest.fixture(autouse=True)
def _offline(monkeypatch):
    asked = []

    def refuse(*address, **_):
        asked.append(address)
        raise OSError("the tests use no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    yield
    assert asked == []


@pytest.fixture(scope="module")
def scifact():
    folder = support.data("scifact")
    queries, qrels = lb.read_queries(folder), lb.read_qrels(folder)
    queries["none"], qrels["none"] = "zzzzzz", {"4983": 1}  # counts as zero
    return list(lb.read_corpus(folder)), queries, qrels


@pytest.fixture(scope="module")
def built(scifact):
    rows = ({"docno": one.id, "title": one.title, "text": one.text} for one in scifact[0])
    with pyterrier.Indexer(scoring="pyserini").index(rows) as index:
        yield index


@pytest.fixture(scope="module")
def figures(scifact, built):
    _, queries, qrels = scifact
    found = lb.evaluate(built.search_many(queries, 1000), qrels, ["nDCG@10", "AP", "R@100"])
    assert found["nDCG@10"] * 301 / 300 == pytest.approx(0.6789, abs=5e-5)
    return list(found.values())


@pytest.fixture(scope="module")
def topics(scifact):
    return pd.DataFrame(scifact[1].items(), columns=["qid", "query"])


@pytest.fixture(scope="module")
def labels(scifact):
    rows = [(qid, *pair) for qid, grades in scifact[2].items() for pair in grades.items()]
    return pd.DataFrame(rows, columns=["qid", "docno", "label"])


def test_pyterriers_experiment(built, topics, labels, figures):
    measures = ["ndcg_cut_10", "map", "recall_100"]
    table = pt.Experiment([pyterrier.Retriever(built.path)], topics, labels, measures)
    assert table.loc[0, measures].tolist() == pytest.approx(figures, abs=1e-12)


def test_pyterriers_columns_ranks_and_operators(built):
    topics = pd.DataFrame({"qid": [7, 3], "query": ["cancer cells", "the heart?"], "by": "me"})
    retriever = pyterrier.Retriever(built, metadata=["title"])
    found = (retriever % 10)(topics)
    assert list(found) == ["qid", "query", "by", "docno", "rank", "score", "title"]
    assert found["qid"].tolist() == [7] * 10 + [3] * 10
    assert found["rank"].tolist() == [*range(10)] * 2
    hits = built.search("cancer cells")
    assert found[["docno", "title"]][:10].values.tolist() == [[one.id, one.title] for one in hits]
    assert list(retriever(topics[:0])) == list(retriever.search("zzzzzz").assign(by=0)[list(found)])
    assert len((retriever % 10).compile()(topics)) == 20
    weighted = retriever(pd.DataFrame({"qid": ["1"], "query_toks": [{"cancer": 1, "cell": 1}]}))
    assert weighted["docno"][:10].tolist() == support.ids(hits)

    reranked = (retriever % 10 >> pyterrier.Retriever(built, scoring="tfidf"))(topics)[:10]
    assert set(reranked["docno"]) == set(support.ids(hits)) and reranked["rank"].tolist() == [
        *range(10)
    ]
    expected = built.score("cancer cells", reranked["docno"], scoring="tfidf")
    assert reranked["score"].tolist() == expected == sorted(expected, reverse=True)
    with pytest.raises(lb.InputError, match="twice"):
        retriever(topics.assign(qid="1"))


def test_pyterriers_indexer_takes_weights_and_goes_by_docno():
    frame = pd.DataFrame({"docno": ["a", "b"], "id": [7, 8], "toks": [{"x": 3}, {"y": 1}]})
    with pyterrier.Indexer().index(frame) as index:
        assert support.pairs(index.search({"x": 2})) == [("a", 6)]


def test_pyterriers_grid_search(built, scifact, topics, labels):
    retriever = pyterrier.Retriever(built, 20)
    grid = {"k1": [0.3, 2.0], "b": [0.1, 0.9]}
    pt.GridSearch(retriever, {retriever: grid}, topics, labels, "ndcg_cut_10")
    assert retriever.scoring == lb.tune(built, *scifact[1:], **grid).scoring


@pytest.mark.parametrize("is_built", [False, True])
def test_beirs_loop(scifact, built, figures, is_built):
    documents, queries, qrels = scifact
    corpus = {one.id: {"title": one.title, "text": one.text} for one in documents}
    retriever = beir.Retriever(built) if is_built else beir.Retriever(scoring="pyserini")
    loop = support.library("beir.retrieval.evaluation").EvaluateRetrieval(retriever)
    ndcg, ap, recall, _ = loop.evaluate(qrels, loop.retrieve(corpus, queries), loop.k_values)
    found = [ndcg["NDCG@10"], ap["MAP@1000"], recall["Recall@100"]]
    assert found == [round(figure, 5) for figure in figures]


def local_task(scifact, top_ranked=None):
    """MTEB's SciFact, with its data from here."""
    documents, queries, qrels = scifact
    table = support.library("datasets").Dataset.from_list
    task = support.library("mteb").get_task("SciFact")
    split = {
        "corpus": table(
            [{"id": one.id, "title": one.title, "text": one.text} for one in documents]
        ),
        "queries": table([{"id": id, "text": text} for id, text in queries.items()]),
        "relevant_docs": qrels,
        "top_ranked": top_ranked,
    }
    task.dataset, task.data_loaded = {"default": {"test": split}}, True
    return task


def mteb_scores(model, task, cache):
    library = support.library("mteb")
    results = library.evaluate(model, task, cache=library.ResultCache(cache), co2_tracker=False)
    return results[0].scores["test"][0]


def test_an_mteb_task(scifact, figures, tmp_path):
    scores = mteb_scores(mteb.Retriever(scoring="pyserini"), local_task(scifact), tmp_path)
    found = [scores["ndcg_at_10"], scores["map_at_1000"], scores["recall_at_100"]]
    assert found == pytest.approx(figures, abs=6e-6)
    # Other options must not get the first model's results from MTEB's cache.
    apart = mteb.Retriever(scoring="pyserini", fields={"title": 1, "text": 1})
    scores = mteb_scores(apart, local_task(scifact), tmp_path)
    assert scores["ndcg_at_10"] * 301 / 300 == pytest.approx(0.6647, abs=6e-5)


def test_an_mteb_reranking_task(scifact, built, tmp_path):
    _, queries, qrels = scifact
    run = built.search_many(queries, 20)
    candidates = {id: sorted(support.ids(run[id])) for id in run}
    scores = mteb_scores(
        mteb.Retriever(scoring="pyserini"), local_task(scifact, candidates), tmp_path
    )
    expected = lb.evaluate(run, qrels, "AP")["AP"]
    assert scores["map_at_1000"] == pytest.approx(expected, abs=6e-6)
