"""An index of each released format must open, whole, with the results that it had.

A folder under fixtures/ is never changed. For a new format, run this file to add one.
"""

import json
import shutil
from pathlib import Path

import pytest

import lucene_bm25 as lb
from lucene_bm25.cli import main
from lucene_bm25.storage import settings
from lucene_bm25.storage.settings import FORMAT

FIXTURES = Path(__file__).with_name("fixtures")
# The release that wrote format 1 fails on any other.
FORMAT_1_KEYS = {
    "format",
    "fields",
    "scoring",
    "store",
    "positions",
    "passages",
    "metadata",
    "next_id",
}
SEARCHES = [
    ("heat transfer", {}),
    ("機器學習 C++ television GPT-4o", {"scoring": "textbook"}),
    ("今天的天气", {"fields": ["notes"], "scoring": "lucene"}),
    ('"heat transfer" OR "机器学习"', {"syntax": True}),
    ("heat 学习", {"where": {"year": {"$gt": 2020}, "on": {"$lt": "2022-01-01"}}}),
    ("heat 学习", {"where": {"$or": [{"ok": True}, {"by.name": "李"}, {"year": "n/a"}]}}),
]


def results(index):
    found = [
        [[hit.id, hit.score] for hit in index.search(query, **options)]
        for query, options in SEARCHES
    ]
    documents = sorted([d.id, d.title, d.text, d.metadata] for d in index.documents())
    return {"hits": found, "documents": documents, "deleted": index.info().deleted}


def test_format_2_keeps_what_it_added():
    with lb.Index.open(FIXTURES / "format-2" / "index") as index:
        assert (index.settings.format, index.settings.attachment is None) == (2, False)
        assert index.suggest("transf")[0] == "transfer"
        assert index.ids({"year": {"$lt": 2000}, "on": {"$lt": "2000-01-01"}}) == ["d"]
        assert [index.count(f'"{two}"', syntax=True) for two in ("wine glass", "red wine")] == [
            1,
            0,
        ]


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_it_opens_with_the_same_results_and_takes_changes(version, tmp_path):
    fixture = FIXTURES / f"format-{version}"
    with lb.Index.open(shutil.copytree(fixture / "index", tmp_path / "index")) as index:
        index.verify()
        assert results(index) == json.loads((fixture / "results.json").read_text("utf-8"))
        assert index.add(["a new television"]) == ["20"]
        index.compact()
        assert {hit.id for hit in index.search("电视")} == {"20", "b"}


def test_an_index_of_format_1_keeps_its_format_until_it_is_upgraded(tmp_path, capsys):
    old = FIXTURES / "format-1" / "index"
    index = lb.Index.open(shutil.copytree(old, tmp_path / "index"))
    compacted = lb.Index.open(shutil.copytree(old, tmp_path / "compacted"))
    for each in (index, compacted):
        each.delete(each.add(["counted"]))
    compacted.compact()
    assert (index.info().format, json.loads(index.settings.to_json()).keys()) == (1, FORMAT_1_KEYS)
    for _ in range(2):
        with pytest.raises(SystemExit, match="0"):
            main(["upgrade", str(index.path)])
    assert capsys.readouterr().out == f"upgraded to format {FORMAT}\nalready in format {FORMAT}\n"
    index.verify()
    assert (index.info().format, index.settings.words) == (FORMAT, True)
    assert (results(index), index.add(["next"])) == (results(compacted), ["21"])


@pytest.mark.frameworks
def test_an_upgrade_keeps_passages_as_they_are(tmp_path, monkeypatch):
    documents = [lb.Document(f"d#{n}", " Long sentence here.\n" * 3000) for n in range(20)]
    with monkeypatch.context() as patch:
        patch.setattr(settings, "FORMAT", 1)
        lb.Index.build(documents, tmp_path / "split", passages=500).close()
        lb.Index.build(["a"], tmp_path / "lean", store=False).close()
    index = lb.Index.open(tmp_path / "split")
    before = {passage.id: passage for passage in index.documents()}
    assert index.upgrade()
    assert {passage.id: passage for passage in index.documents()} == before
    assert [index.get(document.id) for document in documents] == documents
    with pytest.raises(lb.UnsupportedError, match="does not store its text"):
        lb.Index.open(tmp_path / "lean").upgrade()


def write_fixture(folder):
    words = ["C++", *(f"a-list-too-long-for-the-commit-{number}" for number in range(500))]
    analyzer = lb.Analyzer(user_words=words, synonyms=["tv, television, 电视"], codes=True)
    fields = {"title": "english", "text": analyzer, "notes": lb.Analyzer("jieba", mode="search")}
    scoring = lb.Scoring("elasticsearch", k1=1.5)
    fillers = [f"filler {'heat ' * number}" for number in range(20)]
    first = [{"text": text, "notes": "今天天气很好"} for text in fillers]
    index = lb.Index.build(first, folder / "index", fields=fields, scoring=scoring)
    index.add(
        [
            lb.Document("a", "Heat transfer in C++", "Heat", {"year": 2021, "on": "2021-05-06"}),
            lb.Document(
                "b",
                "用GPT-4o看TV，机器学习😀",
                "學習",
                {"year": 2020.5, "on": "2021-01-01T08:00:00+08:00"},
            ),
            lb.Document(
                "c", "heat 學習", metadata={"year": "n/a", "ok": True, "by": {"name": ["李"]}}
            ),
        ]
    )
    index.add({"id": "d", "year": "１９９９", "on": "1999/3/1", "notes": ["red", "wine glass"]})
    index.delete("7")
    (folder / "index" / "write.lock").unlink()
    (folder / "results.json").write_text(json.dumps(results(index), ensure_ascii=False), "utf-8")


if __name__ == "__main__":
    write_fixture(FIXTURES / f"format-{FORMAT}")
