"""The figures of Anserini's regressions, to four places."""

import json

import pytest
import support

import lucene_bm25 as lb
from lucene_bm25.cli import main

PUBLISHED = pytest.mark.parametrize(
    ("collection", "fields", "figures", "counts"),
    [
        (
            "scifact",
            None,
            {"nDCG@10": "0.6789", "R@100": "0.9253", "R@1000": "0.9767"},
            {("contents", "tokens"): 838_128},
        ),
        (
            "scifact",
            ["title", "text"],
            {"nDCG@10": "0.6647", "R@100": "0.9076", "R@1000": "0.9800"},
            {("text", "tokens"): 784_591},
        ),
        (
            "cacm",
            None,
            {"AP": "0.3123", "P@30": "0.1942"},
            {("contents", "tokens"): 320_968, ("contents", "terms"): 14_363},
        ),
    ],
    ids=["scifact-flat", "scifact-multifield", "cacm"],
)


@PUBLISHED
def test_through_the_library(collection, fields, figures, counts):
    folder = support.data(collection)
    with lb.Index.build(folder / "corpus.jsonl", scoring="pyserini", fields=fields) as index:
        run = index.search_many(lb.read_queries(folder / "queries.jsonl"), 1000, drop_self=True)
        found = index.info().fields
    assert {(field, name): getattr(found[field], name) for field, name in counts} == counts
    measured = lb.evaluate(run, lb.read_qrels(folder / "qrels" / "test.tsv"), list(figures))
    assert {name: f"{value:.4f}" for name, value in measured.items()} == figures


@PUBLISHED
def test_through_the_command(collection, fields, figures, counts, tmp_path, capsys):
    def command(*arguments):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(list(map(str, arguments)))
        return capsys.readouterr().out

    folder, index, run = support.data(collection), tmp_path / "index", tmp_path / "bm25.run"
    apart = ["--fields", ",".join(fields)] if fields else []
    command("index", index, folder / "corpus.jsonl", "--scoring", "pyserini", *apart)
    found = json.loads(command("info", index, "--json"))["fields"]
    assert {(field, name): found[field][name] for field, name in counts} == counts
    command("run", index, folder / "queries.jsonl", "-o", run, "--drop-self")
    measures = [f"--measure={name}" for name in figures]
    printed = command("eval", run, folder / "qrels" / "test.tsv", *measures)
    assert dict(map(str.split, printed.splitlines())) == figures


def test_the_other_baselines_on_scifact():
    """What Pyserini 2.3.0's runs score."""
    folder = support.data("scifact")
    queries, qrels = lb.read_queries(folder), lb.read_qrels(folder)
    with lb.Index.build(folder, scoring="pyserini") as index:
        for figure, options in {
            "0.6702": {"scoring": lb.Scoring("qld", mu=1000)},
            "0.6708": {"scoring": "bm25qs"},
            "0.6278": {"feedback": lb.Rocchio()},
        }.items():
            run = index.search_many(queries, 100, **options)
            assert f"{lb.evaluate(run, qrels, 'nDCG@10')['nDCG@10']:.4f}" == figure
