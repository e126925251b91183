"""An index of each released format must open, whole, with the results that it had.

A folder under fixtures/ is never changed. For a new format, run this file to add one.
"""

import json
import shutil
from pathlib import Path

import pytest

import lucene_bm25 as lb
from lucene_bm25.storage.settings import FORMAT

FIXTURES = Path(__file__).with_name("fixtures")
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


@pytest.mark.parametrize("version", [1])
def test_it_opens_with_the_same_results_and_takes_changes(version, tmp_path):
    fixture = FIXTURES / f"format-{version}"
    with lb.Index.open(shutil.copytree(fixture / "index", tmp_path / "index")) as index:
        index.verify()
        assert results(index) == json.loads((fixture / "results.json").read_text("utf-8"))
        assert index.add(["a new television"]) == ["20"]
        index.compact()
        assert {hit.id for hit in index.search("电视")} == {"20", "b"}


def write_fixture(folder):
    analyzer = lb.Analyzer(user_words=["C++"], synonyms=["tv, television, 电视"], codes=True)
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
    index.delete("7")
    (folder / "index" / "write.lock").unlink()
    (folder / "results.json").write_text(json.dumps(results(index), ensure_ascii=False), "utf-8")


if __name__ == "__main__":
    write_fixture(FIXTURES / f"format-{FORMAT}")
