"""Builds by Pyserini's indexer."""

import pytest

import lucene_bm25 as lb
from lucene_bm25.writing.replacing import read_commit

pytestmark = pytest.mark.pyserini

DOCUMENTS = [
    lb.Document("a", "The dogs were running 😀 home", "Dogs", {"year": 2020, "tags": ["x", "y"]}),
    lb.Document("b", "我爱北京天安门 and the Häuser"),
    lb.Document("empty", ""),
    lb.Document("blank", " \n\0"),
    lb.Document("title", "", "Only a title"),
    lb.Document("\ufeff文 档", "\ufeffrunning in 北京"),
]


def via(source, path=None, **options):
    return lb.Index.build(source, path, via="pyserini", **options)


def failing():
    yield from (f"text {number}" for number in range(5000))
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "analyzer",
    [None, "english", "standard", "whitespace", "cjk", "german", "jieba", {"stopwords": []}],
)
def test_equals_our_own_build_and_remembers_its_analyzer(tmp_path, analyzer, capfd):
    if isinstance(analyzer, dict):
        analyzer = lb.Analyzer("english", **analyzer)
    options = {"analyzer": analyzer, "scoring": lb.Scoring("lucene", 1.7, 0.3)}
    via(DOCUMENTS, tmp_path, **options).close()
    index, ours = lb.Index.open(tmp_path), lb.Index.build(DOCUMENTS, **options)
    assert index.info().lucene_version != ours.info().lucene_version
    assert index.info().fields == ours.info().fields
    assert [index.get(document.id) for document in DOCUMENTS] == DOCUMENTS
    for query in ("the running dogs", "北京 and", "Häuser title"):
        assert index.search(query) == ours.search(query) != []
        assert index.search(query, scoring="textbook") == ours.search(query, scoring="textbook")
    assert capfd.readouterr() == ("", "")


def test_ready_tokens_and_numbering():
    index = via([["New", "york"], ["new"]])
    assert [(hit.id, hit.document.tokens) for hit in index.search(["New"])] == [
        ("0", ["New", "york"])
    ]
    with pytest.raises(lb.UnsupportedError, match=r"document 2: .*'new york'"):
        via([["a"], ["new york"]])


def test_phrases_work_or_are_refused():
    assert via(DOCUMENTS, analyzer="english").count('"running 😀 home"', syntax=True) == 1
    with pytest.raises(lb.Error, match="positions"):
        via(DOCUMENTS).search('"running home"', syntax=True)


def test_a_lean_index_and_an_empty_one():
    info = via(DOCUMENTS, analyzer="english", store=False, positions=False).info()
    assert (info.documents, info.store, info.positions) == (6, False, False)
    assert via([]).search("a") == []


@pytest.mark.parametrize("options", [{"fields": ["title", "text"]}, {"passages": 100}])
def test_options_that_it_cannot_honour(tmp_path, options):
    with pytest.raises(lb.UnsupportedError, match=next(iter(options))):
        via(DOCUMENTS, tmp_path / "index", **options)
    assert not any(tmp_path.iterdir())


def test_is_read_only_and_has_no_filters():
    index = via(DOCUMENTS)
    with pytest.raises(lb.UnsupportedError, match="read-only"):
        index.add(["a"])
    with pytest.raises(lb.UnsupportedError, match="no metadata"):
        index.search("dogs", where={"year": 2020})


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        (lambda: [*DOCUMENTS, DOCUMENTS[0]], lb.InputError, "document 7: the id 'a'"),
        (lambda: ["a", "\ud83d"], lb.InputError, "document 2"),
        (lambda: ["a", "b " * 10_100_000], lb.UnsupportedError, "20 million"),
        (failing, KeyboardInterrupt, None),
    ],
)
def test_a_failed_build_changes_nothing(tmp_path, source, error, message):
    via(["kept"], tmp_path / "old")
    before = sorted(tmp_path.rglob("*"))
    for name in ("new/index", "old"):
        with pytest.raises(error, match=message):
            via(source(), tmp_path / name, analyzer="english", overwrite=True)
    assert sorted(tmp_path.rglob("*")) == before
    assert lb.Index.open(tmp_path / "old").count("kept") == 1


@pytest.mark.parametrize(
    "routes", [("pyserini", "pyserini"), (None, "pyserini"), ("pyserini", None)]
)
def test_overwriting(tmp_path, routes):
    old, new = routes
    index = lb.Index.build(["old"], tmp_path, via=old)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(lb.IndexExistsError, match="overwrite"):
        lb.Index.build(["new"], tmp_path, via=new)
    with pytest.raises(KeyboardInterrupt):
        lb.Index.build(failing(), tmp_path, via=new, overwrite=True)
    assert index.count("old") == 1
    (tmp_path / "_notes.txt").write_text("mine")
    if new:
        with pytest.raises(lb.IndexExistsError, match=r"_notes\.txt"):
            lb.Index.build(["new"], tmp_path, via=new, overwrite=True)
        (tmp_path / "_notes.txt").unlink()
    replaced = lb.Index.build(["new", "newer"], tmp_path, via=new, overwrite=True)
    assert (index.count("old"), index.count("new"), len(replaced)) == (0, 1, 2)
    assert replaced.info().lucene_version == lb.Index.build(["a"], via=new).info().lucene_version
    others = {path.name for path in tmp_path.iterdir()} - set(read_commit(tmp_path)[1])
    assert others == {"notes.txt", "write.lock"} | (set() if new else {"_notes.txt"})
    if new is None:
        replaced.add(["newest"])
        assert index.count("newest") == 1


def test_never_overwrites_another_folder_or_a_locked_index(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(lb.IndexExistsError, match="not an index"):
        via(["a"], tmp_path, overwrite=True)
    index = lb.Index.build(["a"], tmp_path / "index")
    with index.batch(), pytest.raises(lb.LockedError):
        via(["b"], index.path, overwrite=True)
