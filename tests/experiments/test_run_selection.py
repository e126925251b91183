"""MaxP, dropping hits, and reading run files the quick way."""

import random

import pytest

import lucene_bm25 as lb
from lucene_bm25.results.trec_reading import read_regular_run

COLUMNS = ["query_id", "Q0", "doc_id", "rank", "score", "tag"]


def test_max_passage():
    hits = {"b#1": 9, "u#top#0": 8, "b#0": 7, "plain": 6, "#": 5, "u#end#3": 4, "plain#2": 3}
    run = lb.Run({"q": hits, "none": {}})
    best = {"b": 9, "u#top": 8, "plain": 6, "#": 5, "u#end": 4}
    assert run.max_passage("#") == lb.Run({"q": best, "none": {}})
    assert [(hit.id, hit.rank) for hit in run.max_passage(k=2)["q"]] == [("b", 1), ("u#top", 2)]
    assert run.max_passage("::") == run
    with pytest.raises(lb.InputError, match="delimiter"):
        run.max_passage("")


def test_pyserinis_steps_between_ties_come_before_hits_are_dropped():
    run = lb.Run({"q": {"a#0": 1.00001, "a#1": 1.00001, "b#0": 1.00001}}, "pyserini")
    for fewer in (run.max_passage(), run.without({"q": "a#1"}), run.max_passage().without({})):
        assert [hit.score for hit in fewer["q"]] == [1.00001, 1.00001]
        written = fewer.to_dict(adjusted=True)["q"].values()
        assert [f"{score:.6f}" for score in written] == ["1.000000", "0.999998"]


@pytest.mark.parametrize("ids", ["17", 17, [17, "gone"], {"17": 1}, [lb.Hit("17", 1, 1)]])
def test_without_takes_ids_in_any_usual_form(ids):
    run = lb.Run({1: {"17": 3, "1": 2, "7": 1}, 2: {"17": 1}})
    assert run.without({1: ids, 3: ["1"]}) == lb.Run({1: {"1": 2, "7": 1}, 2: {"17": 1}})
    with pytest.raises(lb.InputError, match="dict by query id"):
        run.without(["17"])


def outcome(path, **options):
    try:
        return list(lb.read_run(path, **options).items())
    except lb.InputError as error:
        return str(error)


@pytest.mark.parametrize("seed", range(60))
def test_the_quick_reader_agrees_with_the_general_one(seed, tmp_path):
    rng = random.Random(seed)
    pairs = [(f"q{query}", id) for query in range(3) for id in ("d1", "文档", "007", "x" * 40)]
    scores = ["1", "2.5", "-3e-2", "2.50", "0.1234567890123456789"]
    rows = [[query, "Q0", id, "1", rng.choice(scores), "tag"] for query, id in pairs]
    if seed % 2:
        rng.shuffle(rows)
    odd = [(4, "nan"), (4, "1e999"), (4, "+1"), (4, "1,2"), (2, "d1"), (2, "a\u3000b"), (2, "")]
    odd += [(2, "y" * 300), (0, "\ufeffq0"), (2, '"d9"'), (5, "two words"), (2, "\u00a0z")]
    if is_odd := seed >= 60 - 2 * len(odd):
        column, rows[-1][column] = odd[seed % len(odd)]
    delimiter, end = rng.choice(" \t"), rng.choice(["\n", "\r\n"])
    content = "".join(delimiter.join(row) + end for row in rows).encode()
    (tmp_path / "run").write_bytes(content)
    general = outcome(tmp_path / "run", columns=COLUMNS)
    assert outcome(tmp_path / "run") == general
    if not is_odd:
        assert list(read_regular_run(content.splitlines(True), delimiter).items()) == general
