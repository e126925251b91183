"""Indexes that Anserini wrote, read without Pyserini."""

import json
import shutil

import pytest
from support import data

import lucene_bm25 as lb
from lucene_bm25 import engine
from lucene_bm25.analysis import Preparer, as_analyzer
from lucene_bm25.cli import main
from lucene_bm25.external.anserini import external_document
from lucene_bm25.storage.compatibility import opens_in
from lucene_bm25.storage.settings import Settings
from lucene_bm25.writing.columns import preparing

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ENGLISH = [
    "The engineers were measuring heated boundary layers during repeated supersonic flights.",
    "Libraries catalogued thousands of scientific journals, newspapers and unpublished letters.",
    "Farmers planted apples, cherries and potatoes before the autumn rains arrived.",
    "Researchers are comparing ranking functions using judged queries and shared collections.",
    "Musicians rehearsed symphonies while audiences waited patiently outside the theatres.",
]
CHINESE = ["我爱北京天安门", "上海是中国最大的城市", "搜索引擎使用倒排索引"]
GERMAN = [
    "Die Häuser der alten Städte wurden nach den Kriegen wieder aufgebaut.",
    "Kinder spielen mit ihren Freunden in den großen Gärten der Schulen.",
]


def contents_of(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


def written(path, texts, analyzer, *, store=True, fields=("contents",), on=engine.CURRENT):
    """An index in Anserini's layout that, like Anserini's, records no settings."""
    analyzer = as_analyzer(analyzer)
    settings = Settings(dict.fromkeys(fields, analyzer), lb.Scoring(), store)
    documents = lb.read_corpus(texts).batches()
    writer = engine.Handle(on)
    number = writer.number
    on.call("writer", writer=number, path=path, create=True, threads=1)
    handle = Preparer(analyzer).handle(on)
    with preparing(settings, 1) as columns:
        for batch in documents:
            for id, document in enumerate(batch.documents):
                document.id = str(id)
            packed = columns.pack(batch)
            packed["fields"] = [
                {
                    "name": name,
                    "analyzer": handle.number,
                    "texts": [settings.texts(document)[name] for document in batch.documents],
                }
                for name in fields
            ]
            on.call("add", writer=number, positions=True, **packed)
    on.call("flush", writer=number)
    on.call("commit", writer=number, data={})
    writer.release()
    return path


def test_lucene_9_3_gives_the_published_figures():
    index = lb.Index.open(data("indexes/cacm-lucene9.3"))
    run = index.search_many(lb.read_queries(data("cacm")), 1000)
    figures = lb.evaluate(run, lb.read_qrels(data("cacm")), ["AP", "P@30"])
    assert {name: round(value, 4) for name, value in figures.items()} == {
        "AP": 0.3123,
        "P@30": 0.1942,
    }
    info = index.info()
    assert (info.lucene_version, info.writable) == ("9.3.0", False)
    assert (info.fields["contents"].tokens, info.fields["contents"].terms) == (320_968, 14_363)
    assert "Preliminary Report" in index.get("CACM-0001").text


def test_beir_json_gives_title_text_and_metadata():
    (hit,) = lb.Index.open(data("indexes/beir-sample-lucene9.9")).search("Finland")
    original = next(iter(lb.read_corpus(data("formats/sample_docs/beir-nfcorpus/corpus.jsonl"))))
    assert hit.document == original
    assert hit.title.startswith("Statin Use")
    assert "url" in hit.metadata


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ('{"id": 1, "contents": "a", "year": 2020}', lb.Document("7", "a", "", {"year": 2020})),
        ('{"id": "7", "contents": "T\\na", "title": "T"}', lb.Document("7", "a", "T")),
        ('{"pid": "7", "passage": "a"}', lb.Document("7", "a")),
        ('{"vector": {"a": 1}}', lb.Document("7", vector={"a": 1})),
        ("<TEXT>a</TEXT>", lb.Document("7", "<TEXT>a</TEXT>")),
        ("42", lb.Document("7", "42")),
        (['{"text": "a"}'], lb.Document("7", '{"text": "a"}')),
        (None, lb.Document("7")),
    ],
)
def test_stored_forms(stored, expected):
    assert external_document("7", stored) == expected


def test_lucene_8_is_refused():
    with pytest.raises(lb.UnsupportedError, match="Lucene 8"):
        lb.Index.open(data("indexes/trec-sample-lucene8.11"))


def test_is_never_written_to(tmp_path):
    path = shutil.copytree(data("indexes/beir-sample-lucene9.9"), tmp_path / "index")
    before = contents_of(path)
    index = lb.Index.open(path)
    index.verify()
    assert index.search("cancer", scoring="textbook", highlight=True)
    for change in (lambda: index.add(["a"]), lambda: index.delete("MED-10"), index.compact):
        with pytest.raises(lb.UnsupportedError, match="read-only"):
            change()
    with pytest.raises(lb.IndexExistsError, match="never overwritten"):
        lb.Index.build(["a"], path, overwrite=True)
    assert contents_of(path) == before


def test_the_newest_lucene_opens_in_the_second_engine(tmp_path):
    path = written(tmp_path, ENGLISH * 60, "english", on=engine.NEWEST)
    with pytest.raises(engine.IndexTooNewError):
        engine.call("open", path=path)
    index, ours = lb.Index.open(path), lb.Index.build(ENGLISH * 60, scoring="pyserini")
    assert index._latest().engine is engine.NEWEST
    assert int(index.info().lucene_version.split(".")[1]) > 3
    index.verify()
    queries = ["heated flights", '"ranking functions" -apples', "librar* journal~1"]
    for options in (
        {},
        {"scoring": "bm25l"},
        {"syntax": True},
        {"operator": "and"},
        {"where": {"$id": ["0", "3"]}},
        {"feedback": lb.RM3()},
    ):
        assert index.search_many(queries * 99, **options) == ours.search_many(
            queries * 99, **options
        )
        found = index.search(queries[0], highlight=True, **options)
        assert found == ours.search(queries[0], highlight=True, **options)
        assert index.explain(queries[0], "0", **options) == ours.explain(queries[0], "0", **options)


def test_an_index_without_text_says_so(tmp_path):
    index = lb.Index.open(written(tmp_path, ENGLISH, "english", store=False))
    assert not index.info().store
    (hit,) = index.search("farmer")
    for read in (lambda: hit.text, lambda: index.get("0"), lambda: index.expand("farmer")):
        with pytest.raises(lb.UnsupportedError, match="store"):
            read()


def test_other_fields_are_searched_only_when_named(tmp_path):
    documents = [{"text": "apples", "author": "smith"}, {"text": "smith", "author": "jones"}]
    index = lb.Index.open(written(tmp_path, documents, "english", fields=("author", "contents")))
    assert [hit.id for hit in index.search("smith")] == ["1"]
    assert [hit.id for hit in index.search("smith", fields=["author"])] == ["0"]
    with pytest.raises(lb.UnsupportedError, match="no metadata"):
        index.search("smith", where={"author": "jones"})


@pytest.mark.parametrize(
    ("texts", "analyzer", "store", "query"),
    [
        (CHINESE, "cjk", True, "北京"),
        (CHINESE, "cjk", False, "北京"),
        (ENGLISH, "whitespace", True, "Farmers"),
        (ENGLISH, "whitespace", False, "Farmers"),
        (ENGLISH, "standard", True, "cherries"),
        (GERMAN, "german", True, "Häusern"),
    ],
)
def test_another_analyzer_is_noticed_and_used(tmp_path, texts, analyzer, store, query):
    path = written(tmp_path, texts, analyzer, store=store)
    with pytest.warns(UserWarning, match=f"fit '{analyzer}'"):
        assert len(lb.Index.open(path).search(query)) == 1
    assert len(lb.Index.open(path, analyzer=analyzer).search(query)) == 1
    assert not lb.Index.open(path, analyzer="english").search(query)


@pytest.mark.parametrize(("texts", "analyzer"), [(ENGLISH, "standard"), (GERMAN * 99, "german")])
def test_an_analyzer_that_cannot_be_named_is_warned_of(tmp_path, texts, analyzer):
    with pytest.warns(UserWarning, match="may miss most matches"):
        lb.Index.open(written(tmp_path, texts, analyzer, store=False))


def test_kept_stop_words_are_noticed(tmp_path):
    path = written(tmp_path, ENGLISH, lb.Analyzer("english", stopwords=[]))
    with pytest.warns(UserWarning, match="without a stop list"):
        assert lb.Index.open(path).count("the") == 3


def test_real_english_without_text_draws_no_warning(tmp_path):
    texts = [document.contents for document in lb.read_corpus(data("cranfield"))][:500]
    index = lb.Index.open(written(tmp_path, texts, "english", store=False))
    assert index.settings.fields["contents"] == lb.Analyzer("english")


@pytest.mark.parametrize(
    ("lucene", "pyserini", "opensearch"),
    [
        ("9.3.0", "1.6 or", "2.19 or"),
        ("9.12.1", "2.1 or", "2.19 or"),
        ("10.3.2", "2.1 or", "3.4 or"),
        ("10.5.0", "2.4 or", "only"),
        ("10.10.0", "only", "only"),
    ],
)
def test_what_opens_an_index(lucene, pyserini, opensearch):
    found = opens_in(lucene)
    assert found["Pyserini"].startswith(pyserini)
    assert found["OpenSearch"].startswith(opensearch)


def test_info_names_the_versions(capsys):
    with pytest.raises(SystemExit) as exit:
        main(["info", str(data("indexes/cacm-lucene9.3")), "--json"])
    assert exit.value.code == 0
    assert json.loads(capsys.readouterr().out)["opens_in"]["Lucene"] == "9.3.0 to 10.x"
