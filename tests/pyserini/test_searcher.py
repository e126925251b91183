"""Pyserini's searcher on our indexes, in a JVM that we started."""

import gc

import pytest

import lucene_bm25 as lb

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
