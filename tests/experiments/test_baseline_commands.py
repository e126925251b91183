"""The baselines through the command."""

import json
from pathlib import Path

import pytest

import lucene_bm25 as lb
from lucene_bm25.cli import main

TEXTS = ["apple cider press", "apple orchard cider", "cider vinegar", "steel bridge", "river bank"]
QUERIES = {"q1": "apple", "q2": "cider"}


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("queries.tsv").write_text("q1\tapple\nq2\tcider\n")

    def call(line, status=0):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        out, err = capsys.readouterr()
        assert stopped.value.code == status, err
        return err if status else out

    return call


@pytest.fixture
def index(command):
    with lb.Index.build(TEXTS, "index", analyzer="standard") as index:
        yield index


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--scoring qld --mu 5", {"scoring": lb.Scoring("qld", mu=5)}),
        ("--scoring qljm --lambda 0.5", {"scoring": lb.Scoring("qljm", lambda_=0.5)}),
        ("--scoring bm25qs", {"scoring": "bm25qs"}),
        ("--rocchio", {"feedback": lb.Rocchio()}),
        ("--rocchio-gamma 0.5 --rocchio-docs 1", {"feedback": lb.Rocchio(1, gamma=0.5)}),
    ],
)
def test_models_and_feedback(command, index, flags, options):
    command(f"run index queries.tsv -o out.run {flags}")
    run = index.search_many(QUERIES, **options)
    assert lb.read_run("out.run") == lb.Run(run.to_dict(adjusted=True))
    assert json.loads(command(f"explain index apple 0 {flags} --json"))["score"] == next(
        hit.score for hit in run["q1"] if hit.id == "0"
    )
    assert "not of both" in command("search index apple --rm3 --rocchio", 2)


@pytest.mark.parametrize(
    "excluded",
    [
        "q1 0 0 1\n",
        '{"q1": ["0"]}',
        '{"q1": {"0": 1}}',
        '{"id": "q1", "excluded_ids": ["0"]}\n{"id": "q2", "excluded_ids": ["N/A"]}\n',
    ],
)
def test_hard_negatives(command, index, excluded):
    Path("excluded").write_text(excluded)
    command("run index queries.tsv -k 1 --exclude excluded --load -o hits.jsonl")
    lines = map(json.loads, Path("hits.jsonl").read_text().splitlines())
    found = {line["query_id"]: [hit["text"] for hit in line["hits"]] for line in lines}
    assert found == {"q1": ["apple orchard cider"], "q2": ["cider vinegar"]}


def test_tune_takes_mu_and_feedback(command, index):
    Path("qrels").write_text("q1 0 1 1\nq2 0 0 1\n")
    line = "tune index queries.tsv qrels --scoring qld --mu 1,50 --rocchio --folds 2 --json"
    options = {"scoring": "qld", "mu": [1, 50], "feedback": lb.Rocchio(), "folds": 2}
    tuning, found = (
        lb.tune(index, QUERIES, lb.read_qrels("qrels"), **options),
        json.loads(command(line)),
    )
    assert (found["mu"], found["grid"]) == ([1, 50], tuning.grid)


def test_reading_the_index_out(command, index):
    assert json.loads(command("scores index apple --scoring impact --json")) == dict(
        zip("01234", [1, 1, 0, 0, 0], strict=True)
    )
    assert command("terms index --prefix b") == "bank\t1\t1\nbridge\t1\t1\n"
    postings = list(map(json.loads, command("postings index apple --json").splitlines()))
    assert postings == [{"id": id, "frequency": 1, "positions": [0]} for id in "01"]
    assert json.loads(command("document-vector index 2 --json")) == {"cider": 1, "vinegar": 1}


def test_pyserinis_stemmers(command):
    for stemmer, term in {"porter": "studi", "krovetz": "study", "none": "studies"}.items():
        assert term in command(f"analyze studies --stemmer {stemmer}").split()
    assert "for English" in command("analyze studies --stemmer none --analyzer de", 1)
