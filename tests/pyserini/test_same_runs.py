"""Each library opens the other's indexes of public collections, and writes the same runs."""

import json
from pathlib import Path

import pytest
from support import data

import lucene_bm25 as lb

pytestmark = [pytest.mark.pyserini, pytest.mark.filterwarnings("error::UserWarning")]
QUERIES = {"scifact": 300, "cacm": 64}


def lines(path):
    """A run file without its tags, to the six places that Pyserini prints."""
    rows = map(str.split, path.read_text().splitlines())
    return [(query, id, rank, f"{float(score):.6f}") for query, _, id, rank, score, _ in rows]


@pytest.fixture(scope="module")
def root(tmp_path_factory, python):
    root = tmp_path_factory.mktemp("runs")
    for name in QUERIES:
        folder, queries = root / name, lb.read_queries(data(name))
        with lb.Index.build(data(name), folder / "ours", scoring="pyserini") as index:
            index.search_many(queries, 1000).write(folder / "ours.run")
        (folder / "queries.json").write_text(json.dumps(queries))
        (folder / "corpus").mkdir()
        records = ({"id": one.id, "contents": one.contents} for one in lb.read_corpus(data(name)))
        (folder / "corpus" / "documents.jsonl").write_text("\n".join(map(json.dumps, records)))
    script = Path(__file__).with_name("reference_runs.py")
    python(script, *(root / name for name in QUERIES), jdk=True)
    return root


@pytest.fixture(params=list(QUERIES))
def folder(request, root):
    return root / request.param


def test_pyserini_on_our_index(folder):
    ours = lines(folder / "ours.run")
    assert len({query for query, *_ in ours}) == QUERIES[folder.name]
    assert lines(folder / "on-ours.run") == ours


def test_we_on_pyserinis_index(folder):
    index = lb.Index.open(folder / "theirs")
    assert index._latest().engine is lb.engine.NEWEST
    index.search_many(lb.read_queries(data(folder.name)), 1000).write(folder / "foreign.run")
    assert lines(folder / "foreign.run") == lines(folder / "on-theirs.run")
    assert lines(folder / "foreign.run") == lines(folder / "ours.run")


@pytest.mark.parametrize("run", ["joined.run", "via.run"])
def test_in_a_jvm_that_pyserini_started(folder, run):
    assert lines(folder / run) == lines(folder / "ours.run")


def test_crosscheck_against_pyserinis_run_file(folder):
    index, queries = lb.Index.open(folder / "ours"), lb.read_queries(data(folder.name))
    assert lb.crosscheck(index, queries, folder / "on-theirs.run", 1000).identical
    assert not lb.crosscheck(
        index, dict([*queries.items()][:9]), folder / "on-theirs.run", scoring="qld"
    ).identical


def test_the_command_builds_via_pyserini_in_silence_and_without_java(root, python, tmp_path):
    def command(*arguments):
        done = python("-m", "lucene_bm25", *arguments, "--json")
        assert done.stderr == ""
        return json.loads(done.stdout)

    index, scifact = tmp_path / "index", data("scifact")
    built = command("index", index, scifact, "--via", "pyserini", "--scoring", "pyserini")
    assert built == {"indexed": 5183}
    command("run", index, scifact, "-o", tmp_path / "via.run")
    assert lines(tmp_path / "via.run") == lines(root / "scifact" / "on-ours.run")
    report = command("crosscheck", index, scifact, "--against", "pyserini")
    assert report["identical_queries"] == 300
