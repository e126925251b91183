"""Cross-checks against run files."""

import json
import random

import pytest

import lucene_bm25 as lb
from lucene_bm25.cli import main

RNG = random.Random(2)
WORDS = [f"w{number}" for number in range(60)]
TEXTS = [" ".join(RNG.choices(WORDS, k=RNG.randint(3, 30))) for _ in range(200)]
QUERIES = {str(number): " ".join(TEXTS[number].split()[:4]) for number in range(25)}


@pytest.fixture(scope="module")
def index():
    return lb.Index.build(TEXTS, scoring="pyserini")


def printed(path, rankings, decimals):
    lines = (
        f"{query} Q0 {id} {rank} {score:.{decimals}f} other\n"
        for query, scores in rankings.items()
        for rank, (id, score) in enumerate(scores.items(), 1)
    )
    path.write_text("".join(lines))
    return path


def causes(report):
    return {cause.name: cause.queries for cause in report.causes}


@pytest.mark.parametrize(("adjusted", "decimals"), [(True, 6), (False, 4), (False, 6), (False, 12)])
def test_scores_agree_to_the_files_last_decimal(index, tmp_path, adjusted, decimals):
    rankings = index.search_many(QUERIES, 20).to_dict(adjusted=adjusted)
    report = lb.crosscheck(index, QUERIES, printed(tmp_path / "run", rankings, decimals))
    assert (report.identical, report.k, report.identical_scores) == (True, 20, 500)


def test_one_score_off_in_its_last_decimal_is_found(index, tmp_path):
    rankings = index.search_many(QUERIES, 20).to_dict()
    rankings["3"][next(iter(rankings["3"]))] += 2e-6
    report = lb.crosscheck(index, QUERIES, str(printed(tmp_path / "run", rankings, 6)))
    assert [difference.query_id for difference in report.differences] == ["3"]
    assert causes(report) == {"unexplained": 1}


def test_whole_number_scores_are_not_taken_for_rounded_ones(index, tmp_path):
    rankings = index.search_many(QUERIES, 5).to_dict()
    assert not lb.crosscheck(index, QUERIES, printed(tmp_path / "run", rankings, 0)).identical


def test_causes(index):
    report = lb.crosscheck(index, QUERIES, index.search_many(QUERIES, scoring="elasticsearch"))
    assert causes(report) == {"scoring": 25}
    assert "--scoring elasticsearch" in report.causes[0].remedy
    dropped = index.search_many(QUERIES, 50, drop_self=True).to_dict()
    assert set(causes(lb.crosscheck(index, QUERIES, dropped))) == {"self matches"}
    rankings = index.search_many(QUERIES).to_dict()
    del rankings["1"]
    rankings["2"] = {"stranger": 9.0}
    found = causes(lb.crosscheck(index, QUERIES, rankings))
    assert found == {"missing queries": 1, "other documents": 1}


def test_a_target_that_is_nothing(index):
    with pytest.raises(lb.InputError, match="not a run file"):
        lb.crosscheck(index, QUERIES, "no-such.run")


def test_command(index, tmp_path, capsys):
    queries = tmp_path / "queries.tsv"
    queries.write_text("".join(f"{id}\t{text}\n" for id, text in QUERIES.items()))
    index.search_many(QUERIES).write(tmp_path / "run")
    arguments = ["crosscheck", str(index.path), str(queries), "--against", str(tmp_path / "run")]
    for more, code in (([], 0), (["--k1", "2"], 1)):
        with pytest.raises(SystemExit) as exit:
            main([*arguments, "--json", *more])
        assert exit.value.code == code
        assert json.loads(capsys.readouterr().out)["identical"] == (code == 0)
