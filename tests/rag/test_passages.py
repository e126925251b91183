"""Long documents as passages."""

import random
import textwrap
from itertools import islice, pairwise

import numpy as np
import pytest
import support
from hypothesis import given, settings
from hypothesis import strategies as st

import lucene_bm25 as lb

pytestmark = pytest.mark.frameworks

ENGLISH = [
    "Dr. Smith flew to Washington on Monday.",
    "The fare was 3.50 dollars, e.g. a third less than in May.",
    "Did the café 😀 open?",
    'She said, "It never closed."',
    "Nobody asked Prof. Jones about Fig. 2 of the report!",
]
CHINESE = [
    "北京是中国的首都。",
    "上海是最大的城市，人口很多！",
    "广州在南方吗？",
    "他说：“深圳很年轻。”",
    "𠮷野家在東京開了三年。",
]
LIBRARY = [
    {"id": "sea", "title": "Logs", "text": "Whales sing. Ships sail far. Whales dive.", "year": 1},
    {"id": "air", "text": "Birds fly high. Whales cannot ever fly.", "year": 2},
    {"id": "a#b", "text": "Stones lie still.", "year": 3},
]


@pytest.fixture(autouse=True)
def splitter():
    support.library("semantic_text_splitter")


@pytest.fixture
def index():
    with lb.Index.build(LIBRARY, passages=24) as index:
        yield index


def passages_of(text, size, overlap=0):
    with lb.Index.build([text], passages=lb.Passages(size, overlap)) as index:
        found = sorted(index.documents(), key=lambda each: each.passage.start)
    for each in found:
        assert text[each.passage.start : each.passage.end] == each.text
        assert len(each.text) <= size
    return found


def bare(text):
    return "".join(text.split())


@pytest.mark.parametrize("overlap", [0, 40])
@pytest.mark.parametrize("newline", [None, "\n", "\r\n"])
@pytest.mark.parametrize("sentences", [ENGLISH, CHINESE, ENGLISH + CHINESE])
def test_splits_fall_between_sentences_also_in_wrapped_text(sentences, newline, overlap):
    chosen = random.Random(0).choices(sentences, k=200)
    text = "".join(each + " " * (each in ENGLISH) for each in chosen)
    if newline:
        text = newline.join(textwrap.wrap(text, 33, break_long_words=sentences is CHINESE))
    ends = {0, *np.cumsum([len(bare(each)) for each in chosen]).tolist()}
    found = passages_of(text, 90, overlap)
    assert len(found) > 20
    for each in found:
        assert len(bare(text[: each.passage.start])) in ends, each.text
        assert len(bare(text[: each.passage.end])) in ends, each.text
    shared = [left.passage.end - right.passage.start for left, right in pairwise(found)]
    assert 0 < max(shared) <= overlap if overlap else max(shared) <= 0


@pytest.mark.parametrize(("name", "size"), [("scifact", 700), ("cmrc2018", 300), ("drcd", 300)])
def test_real_texts_are_cut_at_sentence_ends(name, size):
    originals = {each.id: each for each in islice(lb.read_corpus(support.data(name)), 300)}
    with lb.Index.build(originals.values(), passages=size) as index:
        cuts = []
        for each in index.documents():
            text, place = originals[each.passage.parent].text, each.passage
            assert text[place.start : place.end] == each.text
            if text[place.end :].strip():
                cuts.append(each.text.rstrip("\"'”’」』）)]》")[-1] in ".!?。！？")
        assert len(cuts) > 200
        assert sum(cuts) / len(cuts) > 0.98  # the rest are in sentences longer than a passage
        assert all(index.get(id) == original for id, original in originals.items())


@pytest.mark.parametrize("line", ["- item number {}", "{0}. Step number {0}", "GET /page/{} 200"])
def test_lists_and_logs_are_cut_between_lines(line):
    lines = [line.format(number) for number in range(60)]
    found = passages_of("\n".join(lines), 70)
    assert [line for each in found for line in each.text.split("\n")] == lines


@pytest.mark.parametrize("unit", ["word ", "好"])
def test_a_long_text_without_sentences_loses_nothing(unit):
    text = unit * 50_000
    found = passages_of(text, 500)
    assert "".join(bare(each.text) for each in found) == bare(text)
    assert len(found) == len(text) // 500


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.text("ab Z#\f.。好😀\u0301\n\r\t\u3000", max_size=80), min_size=1, max_size=8),
    st.integers(1, 30),
    st.integers(0, 29),
)
def test_get_gives_back_the_whole_document(texts, size, overlap):
    with lb.Index.build(texts, passages=lb.Passages(size, overlap % size)) as index:
        assert [index.get(id).text for id in range(len(texts))] == texts


def test_a_passage_has_its_documents_title_and_metadata(index):
    (hit,) = index.search("ships", where={"year": 1})
    assert (hit.id, hit.text, hit.title) == ("sea#1", "Ships sail far.", "Logs")
    assert hit.metadata == {"year": 1}
    place = hit.document.passage
    assert (place.parent, place.start, place.end) == ("sea", 13, 28)


def test_best_passage_gives_each_document_once(index):
    every = index.search("whales dive")
    assert [hit.id for hit in every] == ["sea#2", "sea#0", "air#1"]
    best = index.search("whales dive", best_passage=True)
    assert [(hit.id, hit.rank, hit.score, hit.text) for hit in best] == [
        ("sea", 1, every[0].score, "Whales dive."),
        ("air", 2, every[2].score, "Whales cannot ever fly."),
    ]
    assert index.search("whales dive", offset=1, best_passage=True) == best[1:]
    assert index.search("whales", 0, best_passage=True) == []
    run = index.search_many(["whales dive"], best_passage=True)
    assert [(hit.id, hit.score) for hit in run["0"]] == [(hit.id, hit.score) for hit in best]


def test_best_passage_looks_past_a_document_that_fills_the_top():
    texts = {"long": "Whale whale. " * 500, "z": "A whale swims.", "y": "A whale swims."}
    with lb.Index.build(texts, passages=15) as index:
        assert [hit.id for hit in index.search("whale", 2, best_passage=True)] == ["long", "y"]


def test_a_documents_id_works_wherever_an_id_does(index):
    best = index.search("whales dive", best_passage=True)
    assert index.score("whales dive", ["sea", "air", "a#b", "sea#1"]) == [
        *(hit.score for hit in best),
        0,
        0,
    ]
    explanation = index.explain("whales dive", "sea")
    assert (explanation.id, explanation.score) == ("sea#2", best[0].score)
    assert index.explain("whales", "a#b").score == 0
    assert index.get("sea") == lb.Document("sea", LIBRARY[0]["text"], "Logs", {"year": 1})
    assert index.get("sea#1").text == "Ships sail far."
    assert index.ids({"$id": ["air"]}) == ["air#0", "air#1"]
    assert all(id in index for id in ("sea", "sea#2", "a#b"))
    assert not any(id in index or index.get(id) for id in ("a", "sea#3"))
    with pytest.raises(lb.InputError, match="no document 'land'"):
        index.score("whales", ["land"])


def test_replacing_a_document_replaces_all_its_passages(tmp_path):
    lb.Index.build(LIBRARY, tmp_path / "index", passages=np.int64(24)).close()
    with lb.Index.open(tmp_path / "index") as index:
        assert index.add({"sea": "Crabs walk."}) == ["sea"]
        assert index.ids() == ["a#b#0", "air#0", "air#1", "sea#0"]
        assert index.get("sea").text == "Crabs walk."
        assert index.search("ships dive") == []


def test_the_last_replacement_in_a_batch_wins(index):
    with index.batch():
        for length in (400, 30, 200, 1):
            index.add({"sea": "Crabs walk sideways. " * length})
    assert index.ids({"$id": ["sea"]}) == ["sea#0"]


@pytest.mark.parametrize(
    "how", [{"ids": "sea"}, {"where": {"year": 1}}, {"where": {"$id": ["sea"]}}]
)
def test_deleting_a_document_deletes_all_its_passages(index, how):
    assert index.delete(**how) == 3
    assert index.ids() == ["a#b#0", "air#0", "air#1"]
    assert "sea" not in index
    assert index.get("sea") is None


def test_numbered_documents_keep_their_numbers_apart():
    with lb.Index.build(["One here. Two here.", ""], passages=10) as index:
        assert index.add(["Three."]) == ["2"]
        assert index.ids() == ["0#0", "0#1", "1#0", "2#0"]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: lb.Passages(0), "size must be"),
        (lambda: lb.Passages(10, 10), "overlap must be less"),
        (lambda: lb.Index.build([["a", "b"]], passages=10), "ready tokens"),
        (lambda: lb.Index.build([LIBRARY[0]] * 2, passages=10), "'sea' is given more than once"),
        (lambda: lb.Index.build(["a"]).search("a", best_passage=True), "built with passages"),
    ],
)
def test_refusals(attempt, message):
    with pytest.raises(lb.InputError, match=message):
        attempt()


GUIDE = """---
title: front matter
---
Before any heading.

# Pumps

## Why **prime** it?

{long}

```sh
# a comment
```

Seals
-----
Replace the gasket.

# Valves
Turn the wheel.
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_passages_start_at_headings_and_carry_them(newline):
    text = GUIDE.format(long="Fill the casing with water. " * 8).replace("\n", newline)
    original = lb.Document("g", text, "Guide", {"path": "g.md", "folder": [], "type": "md"})
    with lb.Index.build([original], passages=120) as index:
        found = sorted(index.documents(), key=lambda each: each.passage.start)
        assert [(each.text.split()[0], each.metadata["headings"]) for each in found] == [
            ("---", []),
            ("#", ["Pumps", "Why prime it?"]),
            ("Fill", ["Pumps", "Why prime it?"]),
            ("Fill", ["Pumps", "Why prime it?"]),
            ("Seals", ["Pumps", "Seals"]),
            ("#", ["Valves"]),
        ]
        assert "Fill" in found[1].text
        (hit,) = index.search("pumps gasket", operator="and")
        assert hit.title == "Guide > Pumps > Seals"
        assert index.get("g") == original


def test_no_heading_of_the_manual_ends_a_passage():
    with lb.Index.build(support.ROOT / "docs", passages=1000) as index:
        endings = [each.text.rpartition("\n")[2] for each in index.documents()]
    assert len(endings) > 50
    assert [line for line in endings if line.startswith("##")] == []


def test_what_counts_as_a_heading_depends_on_the_type(tmp_path):
    (tmp_path / "a.py").write_text("# comment\nheat = 1")
    (tmp_path / "b.rst").write_text("===\nTop\n===\n\nPart\n====\n\nheat")
    with lb.Index.build(tmp_path, passages=100) as index:
        index.add([{"id": "c", "text": "One.\f# Two\nheat", "page": "mine"}])
        found = {hit.id[0]: hit.metadata for hit in index.search("heat")}
        assert (found["a"]["headings"], found["b"]["headings"]) == ([], ["Top", "Part"])
        assert found["c"] == {"page": "mine", "headings": ["Two"]}
        assert index.get("c").metadata == {"page": "mine"}
