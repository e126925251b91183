import pickle
import random
import statistics
import sys

import pytest
import support

import lucene_bm25 as lb
from lucene_bm25.errors import IndexExistsError, InputError, UnsupportedError

pytestmark = pytest.mark.filterwarnings("error")

GRID = {"k1": [0, 0.9, 3], "b": [0, 0.4, 1]}
_rng = random.Random(6)
WORDS = [f"w{number}" for number in range(12)]
TEXTS = [" ".join(_rng.choices(WORDS, k=_rng.randrange(1, 9))) for _ in range(150)]
QUERIES = {str(query): " ".join(_rng.sample(WORDS, 2)) for query in range(23)}
QRELS = {query: {str(id): 1 for id in _rng.sample(range(150), 40)} for query in QUERIES}


@pytest.fixture(scope="module")
def index():
    with lb.Index.build(TEXTS, analyzer="whitespace") as index:
        yield index


@pytest.fixture(scope="module")
def tuning(index):
    return lb.tune(index, QUERIES, QRELS, **GRID)


@pytest.mark.parametrize(
    ("name", "measure", "options"),
    [
        ("lucene", "nDCG@3", {}),
        ("lucene", "AP", {"k": 20}),
        ("lucene", "P@30", {"k": 10}),
        ("lucene", "P(judged_only=True)@2", {}),
        ("pyserini", "nDCG@3", {"drop_self": True}),
        ("elasticsearch", "R@5", {"operator": "and"}),
    ],
)
def test_each_cell_is_what_a_full_run_gives_despite_ties(index, name, measure, options):
    def figure(scoring):
        run = index.search_many(QUERIES, scoring=scoring, **{"k": 1000} | options)
        return lb.evaluate(run, QRELS, measure)[measure]

    result = lb.tune(index, QUERIES, QRELS, measure, scoring=name, **GRID, **options)
    expected = [[figure(lb.Scoring(name, k1, b)) for b in GRID["b"]] for k1 in GRID["k1"]]
    assert result.grid == [pytest.approx(row) for row in expected]
    assert result.default == pytest.approx(figure(name))
    assert result.best == pytest.approx(figure(result.scoring))
    assert result.best == pytest.approx(max(map(max, expected)))


def test_each_fold_is_scored_with_parameters_chosen_without_it(index, tuning):
    figures = {}
    for cell in ((k1, b) for k1 in GRID["k1"] for b in GRID["b"]):
        run = index.search_many(QUERIES, 1000, scoring=lb.Scoring("lucene", *cell))
        figures[cell] = lb.evaluate(run, QRELS, "nDCG@10", per_query=True)

    def mean(cell, queries):
        return statistics.mean(figures[cell][query]["nDCG@10"] for query in queries)

    assert sorted(query for fold in tuning.folds for query in fold.query_ids) == sorted(QUERIES)
    assert [len(fold.query_ids) for fold in tuning.folds] == [5, 5, 5, 4, 4]
    for fold in tuning.folds:
        others, chosen = QUERIES.keys() - fold.query_ids, (fold.k1, fold.b)
        assert mean(chosen, others) == pytest.approx(max(mean(cell, others) for cell in figures))
        assert fold.held_out == pytest.approx(mean(chosen, fold.query_ids))
    total = sum(fold.held_out * len(fold.query_ids) for fold in tuning.folds)
    assert tuning.held_out == pytest.approx(total / len(QUERIES))
    assert tuning.held_out < tuning.best  # the judgments are random, so the best cell is luck


def test_the_seed_alone_decides_the_folds(index, tuning):
    reordered = [dict(reversed(each.items())) for each in (QUERIES, QRELS)]
    assert lb.tune(index, *reordered, **GRID) == pickle.loads(pickle.dumps(tuning))
    other = lb.tune(index, QUERIES, QRELS, seed=1, **GRID)
    assert other.grid == tuning.grid
    assert other.folds[0].query_ids != tuning.folds[0].query_ids


def test_the_measure_may_be_in_a_list_as_for_evaluate(index, tuning):
    assert lb.tune(index, QUERIES, QRELS, ["nDCG@10"], **GRID) == tuning


def test_only_given_queries_with_judgments_take_part(index):
    queries = [*list(QUERIES.values())[:4], "nothing matches"]
    result = lb.tune(index, queries, {1: QRELS["1"], 4: QRELS["4"], 9: QRELS["9"]}, folds=2, **GRID)
    assert sorted(fold.query_ids for fold in result.folds) == [["1"], ["4"]]


def test_equally_good_cells_give_way_to_the_one_nearest_the_default(index):
    result = lb.tune(index, QUERIES, QRELS, "R@1000", **GRID)
    assert (result.scoring, result.p) == (lb.Scoring("lucene", 0.9, 1), 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k1": []}, "at least one value of k1"),
        ({"b": [0.5, 1.5]}, "b must be a number from 0 to 1"),
        ({"k1": range(101), "b": [step / 100 for step in range(101)]}, "the limit is 10,000"),
        ({"measure": ["AP", "RR"]}, "one measure, not AP and RR"),
        ({"folds": 1}, "folds must be"),
        ({"folds": 24}, "there are 23"),
        ({"scoring": "tfidf"}, "no k1 or b"),
        ({"queries": {"x": "w1"}}, "share no query ids"),
        ({"queries": "queries.tsv"}, "read_queries"),
        ({"qrels": {query: {"doc": 1} for query in QUERIES}}, "share no document ids"),
    ],
)
def test_bad_requests_are_refused(index, options, message):
    with pytest.raises(InputError, match=message):
        lb.tune(index, **{"queries": QUERIES, "qrels": QRELS} | options)


def test_a_heat_map_needs_a_png_name_and_the_extra(tuning, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(InputError, match=r"must end in \.png"):
        tuning.plot(tmp_path / "grid.jpg")
    with pytest.raises(UnsupportedError, match="'plot' extra"):
        tuning.plot(tmp_path / "grid.png")


@pytest.mark.frameworks
def test_the_heat_map_has_k1_upward_and_b_to_the_right(index, tmp_path):
    image = support.library("matplotlib.image")
    result = lb.tune(index, QUERIES, QRELS, k1=[0.5, 2], b=[0, 1])
    result.grid[:] = [[0.1, 0.1], [0.9, 0.1]]
    result.plot(tmp_path / "grid.png")
    pixels = image.imread(tmp_path / "grid.png")
    height, width, _ = pixels.shape
    green = [[pixels[int(height * y), int(width * x), 1] for x in (0.2, 0.6)] for y in (0.8, 0.2)]
    assert [[value > 0.5 for value in row] for row in green] == [[False, False], [True, False]]
    with pytest.raises(IndexExistsError):
        result.plot(tmp_path / "grid.png")


def test_a_folder_serves_as_the_index(index, tuning):
    assert lb.tune(index.path, QUERIES, QRELS, **GRID) == tuning
    assert lb.tune(str(index.path), QUERIES, QRELS, **GRID) == tuning
    with pytest.raises(lb.IndexNotFoundError):
        lb.tune(index.path / "nothing", QUERIES, QRELS)
    with pytest.raises(InputError, match="an index or its folder"):
        lb.tune(QUERIES, QUERIES, QRELS)
