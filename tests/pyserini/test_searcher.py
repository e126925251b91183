"""Pyserini's searcher on our indexes, in a JVM that we started."""

import gc
from itertools import islice

import pytest
from support import data

import lucene_bm25 as lb
from lucene_bm25 import pyserini
from lucene_bm25.pyserini.runtime import java

pytestmark = pytest.mark.pyserini

DOCUMENTS = [
    {"title": "Dogs", "text": "The dogs were running home"},
    {"title": "北京", "text": "我爱北京天安门, running"},
    {"title": "Häuser", "text": "Die Häuser of the dogs"},
]
QUERIES = ["the running dogs", "北京 running", "Häuser Die"]


def ranking(hits):
    return [(getattr(hit, "docid", None) or hit.id, round(hit.score, 4)) for hit in hits]


@pytest.mark.parametrize(
    "analyzer",
    [
        "english",
        "standard",
        "whitespace",
        "cjk",
        "german",
        lb.Analyzer("english", stopwords=["Dogs"]),
    ],
)
def test_has_our_analyzer_and_parameters(analyzer):
    index = lb.Index.build(DOCUMENTS, analyzer=analyzer, scoring=lb.Scoring("lucene", 1.9, 0.6))
    searcher = index.to_pyserini()
    assert type(searcher).__name__ == "LuceneSearcher"
    for query in QUERIES:
        assert ranking(searcher.search(query)) == ranking(index.search(query)) != []


def test_says_why_it_cannot():
    mixed = lb.Index.build(DOCUMENTS)
    with pytest.raises(lb.UnsupportedError, match=r"'mixed'.*pretokenized=True"):
        mixed.to_pyserini()
    found = mixed.to_pyserini(pretokenized=True).search(" ".join(mixed.analyze("北京 running")))
    assert ranking(found) == ranking(mixed.search("北京 running"))
    for options, reason in (({"scoring": "bm25l"}, "bm25l"), ({"fields": ["title"]}, "contents")):
        with pytest.raises(lb.UnsupportedError, match=reason):
            lb.Index.build(DOCUMENTS, analyzer="english", **options).to_pyserini()


def test_keeps_a_temporary_index():
    searcher = lb.Index.build(DOCUMENTS, analyzer="english").to_pyserini()
    gc.collect()
    assert len(lb.Index.open(searcher.index_dir)) == 3


@pytest.mark.parametrize(
    ("built", "options"),
    [
        ({}, {}),
        ({"analyzer": "cjk"}, {"scoring": "pyserini"}),
        ({"analyzer": "english", "fields": ["title", "text"]}, {"fields": {"title": 2, "text": 1}}),
    ],
)
def test_crosscheck(built, options, capfd):
    report = lb.crosscheck(lb.Index.build(DOCUMENTS, **built), QUERIES, "pyserini", **options)
    assert report.identical
    assert report.scores > 3
    assert capfd.readouterr() == ("", "")


def test_crosscheck_refuses_what_pyserini_lacks():
    index = lb.Index.build(DOCUMENTS)
    for options in ({"scoring": "textbook"}, {"operator": "and"}):
        with pytest.raises(lb.UnsupportedError, match="Pyserini"):
            lb.crosscheck(index, QUERIES, "pyserini", **options)


def test_start_lets_pyserini_run_without_java(python):
    code = """
import os
before = dict(os.environ)
from lucene_bm25.pyserini import start
start()
from pyserini.analysis import Analyzer, get_lucene_analyzer
assert os.environ == before
print(Analyzer(get_lucene_analyzer()).analyze("running dogs"))
"""
    done = python("-c", code)
    assert (done.stdout, done.stderr) == ("['run', 'dog']\n", "")


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("stemmer", ["porter", "krovetz", "none"])
def test_its_english_settings(stemmer, keep):
    texts = [one.contents for one in islice(lb.read_corpus(data("scifact")), 100)]
    ours = pyserini.analyzer(stemmer=stemmer, keep_stopwords=keep)
    theirs = java("io.anserini.analysis.DefaultEnglishAnalyzer").fromArguments(stemmer, keep, None)
    assert ours.analyze_many(texts) == [anserinis_tokens(theirs, text) for text in texts]
    with lb.Index.build(texts, analyzer=ours, scoring="qld", via="pyserini") as index:
        assert index.settings.positions  # Anserini cut the text itself
        found = index.to_pyserini().search("the patient's studies")
        assert ranking(found) == ranking(index.search("the patient's studies")) != []


def test_its_languages():
    text = "Les Häuser's of книгами الكتب 北京天安门 किताबें evlerinde casas বইগুলো"
    known = java("io.anserini.analysis.AnalyzerMap")
    lacking = []
    for code in sorted(known.analyzerMap.keySet().toArray()):
        try:
            tokens = pyserini.analyzer(code).analyze(text)
        except lb.UnsupportedError:
            lacking.append(code)
        else:
            assert tokens == anserinis_tokens(known.getLanguageSpecificAnalyzer(code), text), code
    assert lacking == ["ja", "ko", "pl", "te", "th", "uk"]


def anserinis_tokens(analyzer, text):
    return list(java("io.anserini.analysis.AnalyzerUtils").analyze(analyzer, text).toArray())


def test_an_impact_index_gets_the_impact_searcher():
    index = lb.Index.build(
        [{"vector": {"A": 120, "##b": 3}}, {"vector": {"##b": 7}}, {"vector": {"c": 1}}]
    )
    assert ranking(index.to_pyserini().search("A A ##b")) == [("0", 243), ("1", 7)]


def test_its_indexer_takes_vectors():
    records = [{"text": "kept", "vector": {"A": 120, "##b": 3}}, {"vector": {"##b": 7}}]
    with lb.Index.build(records, via="pyserini") as index:
        assert ranking(index.search({"A": 2, "##b": 1})) == [("0", 243), ("1", 7)]
        assert (index.get(0).text, index.get(0).vector) == ("kept", records[0]["vector"])
    with pytest.raises(lb.UnsupportedError, match="document 1: the weights are too large"):
        lb.Index.build([{"vector": {"A": 2**24}}], via="pyserini")
