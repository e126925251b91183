"""Anserini's sample files, and whole public collections."""

import json

import pytest
from support import data, library

from lucene_bm25.errors import InputError
from lucene_bm25.inputs import read_corpus, read_qrels, read_queries, read_run

IDS = {
    "beir-nfcorpus": "MED-10 MED-14",
    "beir/collection1": "doc1 doc2 doc3",
    "beir/collection2": "doc1 doc2 doc3",
    **{f"json/collection{n}{gz}": "doc1 doc2" for n in "123" for gz in ("", "_gz")},
    "json/collection4": "doc3 doc4",
    "json/collection_huggingfacetokenizer": "7187163 7546327",
    "json/collection_tokenized": "2000000 2000001",
    "json/collection_zh": "doc1 doc2 doc3",
    "msmarco-v1-passage": "0 1 1000000 1000001",
}
NEEDS = {
    "cacm": "unpack",
    "cacm/cacm.tar.gz": "unpack",
    "json/collection_errors": "line 2: no text",
    "json/collection_geo": "text_column=",
    "clean_trec/collection1": "'pyserini' extra",
    "trecweb/collection1": "'pyserini' extra",
    **{f"trec/collection{n}": "'pyserini' extra" for n in "123"},
}


@pytest.mark.parametrize("name", IDS)
def test_sample_corpora(name):
    documents = list(read_corpus(data("formats/sample_docs") / name))
    assert [document.id for document in documents] == IDS[name].split()
    assert all(document.text for document in documents)


@pytest.mark.parametrize("name", NEEDS)
def test_sample_corpora_that_need_something(name):
    with pytest.raises(InputError, match=NEEDS[name]):
        list(read_corpus(data("formats/sample_docs") / name))


def test_sample_topics():
    folder = data("formats/sample_topics")
    topics = {path.name: read_queries(path) for path in folder.iterdir()}
    assert topics.pop("Trec") == {"1": "simple text"}
    assert topics.pop("topics.cacm.txt") == read_queries(data("cacm"))
    assert topics.pop("stringID_topics.jsonl")["topic2"] == "this is the contents 2."
    robust = topics.pop("topics.robust04.txt")
    assert (len(robust), robust["301"]) == (250, "International Organized Crime")
    for name, queries in topics.items():
        lines = (folder / name).read_text("utf-8").splitlines()
        assert queries == dict(line.strip().split("\t") for line in lines)


@pytest.mark.parametrize("part", ["title", "description", "narrative"])
def test_every_robust_topic_has_each_part_without_its_label(part):
    texts = read_queries(data("formats/sample_topics/topics.robust04.txt"), text_column=part)
    assert len(texts) == 250
    assert all(text and not text.lower().startswith(part) for text in texts.values())


@pytest.mark.frameworks
def test_sample_qrels_and_runs_agree_with_ir_measures():
    ir_measures = library("ir_measures")
    for name in ["Trec", "cacm/qrels.cacm.txt"]:
        path = data("formats/sample_qrels") / name
        ours = {(q, *pair) for q, judged in read_qrels(path).items() for pair in judged.items()}
        assert ours == {qrel[:3] for qrel in ir_measures.read_trec_qrels(str(path))}
    for path in data("formats/sample_runs").rglob("*.txt"):
        ours = [(q, hit.id, hit.score) for q, hits in read_run(path).items() for hit in hits]
        assert ours == list(map(tuple, ir_measures.read_trec_run(str(path))))


@pytest.mark.parametrize(
    ("name", "queries"), [("scifact", 300), ("cranfield", 225), ("drcd", 7017)]
)
def test_beir_collections(name, queries):
    with data(f"{name}/corpus.jsonl").open(encoding="utf-8") as lines:
        expected = [(r["_id"], r["title"], r["text"]) for r in map(json.loads, lines)]
    assert [(d.id, d.title, d.text) for d in read_corpus(data(name))] == expected
    assert len(read_queries(data(name))) == len(read_qrels(data(name))) == queries
