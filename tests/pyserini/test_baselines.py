"""Each baseline writes Pyserini's own run at 1,000 hits, from our index and from Pyserini's."""

import json
import random
from pathlib import Path

import pytest
from support import data

import lucene_bm25 as lb

pytestmark = [pytest.mark.pyserini, pytest.mark.filterwarnings("error::UserWarning")]

COLLECTIONS = ["scifact", "cacm"]
# The corpus, and the options of the search.
BASELINES = {
    "qld": ("texts", {"scoring": lb.Scoring("qld", mu=1000)}),
    "qljm": ("texts", {"scoring": "qljm"}),
    "bm25qs": ("texts", {"scoring": "bm25qs"}),
    "rm3": ("texts", {"feedback": lb.RM3()}),
    "rocchio": ("texts", {"feedback": lb.Rocchio()}),
    "negative": ("texts", {"feedback": lb.Rocchio(gamma=0.15)}),
    "qld-rm3": ("texts", {"scoring": lb.Scoring("qld", mu=500), "feedback": lb.RM3(5, 20, 0.3)}),
    "maxp": ("passages", {}),
    "impact": ("vectors", {}),
}


def seeded_vector(rng, text, most):
    """Weights for the words of a text, with capitals and punctuation as word pieces have."""
    return {word: rng.randint(1, most) for word in text.split()[:60] if word.isascii()}


def records(name):
    rng, documents = random.Random(0), list(lb.read_corpus(data(name)))
    yield "texts", [{"id": one.id, "contents": one.contents} for one in documents]
    yield (
        "passages",
        [
            {"id": f"{one.id}#{start // 500}", "contents": one.contents[start : start + 600]}
            for one in documents
            for start in range(0, len(one.contents) - 20, 500)
        ],
    )
    # Pyserini leaves out a query term that every document has, so one document has none of them.
    vectors = {one.id: seeded_vector(rng, one.contents, 40) for one in documents} | {"x": {"§": 1}}
    yield "vectors", [{"id": id, "contents": "", "vector": each} for id, each in vectors.items()]


@pytest.fixture(scope="module")
def root(tmp_path_factory, python):
    root, rng = tmp_path_factory.mktemp("baselines"), random.Random(1)
    for name in COLLECTIONS:
        for corpus, rows in records(name):
            source = root / name / corpus / "documents.jsonl"
            source.parent.mkdir(parents=True)
            source.write_text("\n".join(map(json.dumps, rows)))
            scoring = None if corpus == "vectors" else "pyserini"
            lb.Index.build(source, root / name / f"our-{corpus}", scoring=scoring).close()
        # Reading Pyserini's hits is slow, so SciFact gives every third of its 300 queries.
        queries = dict([*lb.read_queries(data(name)).items()][:: 3 if name == "scifact" else 1])
        # Pyserini's form of a query's weights is each term so many times.
        encoded = {
            id: " ".join(f"{term} " * count for term, count in seeded_vector(rng, text, 30).items())
            for id, text in queries.items()
        }
        (root / name / "queries.json").write_text(json.dumps(queries))
        (root / name / "encoded.json").write_text(json.dumps(encoded))
    script = Path(__file__).with_name("reference_baselines.py")
    python(script, *(root / name for name in COLLECTIONS), jdk=True)
    return root


def printed(scores):
    return [(id, f"{score:.6f}") for id, score in scores.items()]


@pytest.mark.parametrize("baseline", BASELINES)
@pytest.mark.parametrize("name", COLLECTIONS)
def test_the_same_ids_order_and_scores(root, name, baseline):
    corpus, options = BASELINES[baseline]
    expected = {}
    for line in (root / name / f"{baseline}.run").read_text().splitlines():
        query_id, _, id, _, score, _ = line.split()
        expected.setdefault(query_id, []).append((id, score))
    assert len(expected) >= 40
    file = root / name / ("encoded.json" if corpus == "vectors" else "queries.json")
    queries = {id: text for id, text in json.loads(file.read_text()).items() if id in expected}
    for whose in ("our", "their"):
        with lb.Index.open(root / name / f"{whose}-{corpus}") as index:
            run = index.search_many(queries, 1000, **options)
        written = (run.max_passage("#") if baseline == "maxp" else run).to_dict(adjusted=True)
        assert [id for id in expected if printed(written[id]) != expected[id]] == []


@pytest.mark.parametrize("baseline", ["qld", "bm25qs", "impact"])
def test_crosscheck(root, baseline):
    corpus, options = BASELINES[baseline]
    folder = root / "cacm"
    file = folder / ("encoded.json" if corpus == "vectors" else "queries.json")
    queries = json.loads(file.read_text())
    with lb.Index.open(folder / f"our-{corpus}") as index:
        for other in ("pyserini", folder / f"{baseline}.run"):
            report = lb.crosscheck(index, queries, other, 20, **options)
            assert report.identical and report.scores > 1000
