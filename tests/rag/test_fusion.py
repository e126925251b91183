import math
import pickle
import random
import statistics

import pytest

from lucene_bm25.documents import Document
from lucene_bm25.errors import InputError
from lucene_bm25.rag.fusion import METHODS, Part, fuse
from lucene_bm25.results.hits import Highlight, Hit
from lucene_bm25.results.run import Run

KEYWORD = [("a", 9.0), ("b", 5.0), ("c", 1.0)]
DENSE = [("c", 0.9), ("d", 0.8), ("a", -0.1)]


def scores(hits):
    return {hit.id: hit.score for hit in hits}


def test_rrf_counts_from_one_and_gives_nothing_for_absence():
    fused = fuse([KEYWORD, DENSE])
    assert [(hit.id, hit.rank, hit.score) for hit in fused] == [
        ("a", 1, 1 / 61 + 1 / 63),
        ("c", 2, 1 / 63 + 1 / 61),
        ("b", 3, 1 / 62),
        ("d", 4, 1 / 62),
    ]
    assert fused[0].parts == (Part(1, 9.0, 1 / 61), Part(3, -0.1, 1 / 63))
    assert fused[3].parts == (None, Part(2, 0.8, 1 / 62))


def test_weights_rank_constant_and_k():
    fused = fuse([KEYWORD, DENSE], rank_constant=0, weights=[1, 3], k=2)
    assert scores(fused) == {"c": 1 / 3 + 3, "a": 1 + 1}


def test_scaled_sums_by_hand():
    minmax = scores(fuse([KEYWORD, DENSE], "minmax", weights=[0.25, 0.75]))
    assert minmax == pytest.approx({"a": 0.25, "b": 0.125, "c": 0.75, "d": 0.675})
    expected = dict.fromkeys("abcd", 0)
    for hits, weight in ((KEYWORD, 1), (DENSE, 2)):
        values = [score for _, score in hits]
        for id, score in hits:
            expected[id] += weight * (score - statistics.mean(values)) / statistics.pstdev(values)
    assert scores(fuse([KEYWORD, DENSE], "zscore", weights=[1, 2])) == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
def test_a_list_of_weight_zero_changes_nothing(method):
    alone = [(hit.id, hit.score) for hit in fuse([KEYWORD], method)]
    assert [(hit.id, hit.score) for hit in fuse([KEYWORD, DENSE], method, weights=[1, 0])] == alone


@pytest.mark.parametrize("method", ["minmax", "zscore"])
def test_one_hit_equal_scores_and_extreme_scales(method):
    assert scores(fuse([[("a", -3)], {"b": 0.1, "a": 0.1}, []], method)) == {"a": 2, "b": 1}
    assert fuse([[], {}], method) == []
    for scale in (1e-300, 1e300):
        scaled = [(id, score * scale) for id, score in KEYWORD]
        assert scores(fuse([scaled], method)) == pytest.approx(scores(fuse([KEYWORD], method)))


def test_lists_join_on_id_and_keep_loaded_documents():
    marks = {"contents": Highlight("text", [(0, 4)])}
    ours = [Hit("7", 2.0, 1, Document("7", "text", "title", {"year": 2020}), marks)]
    first, second = fuse([iter([(8, 0.1), (7, 0.5)]), [Hit("7", 1.0, 1)], iter(ours)])
    assert (first.id, first.text, first.title, first.highlights) == ("7", "text", "title", marks)
    assert (second.id, second.document) == ("8", None)
    assert ours[0].score == 2.0
    assert pickle.loads(pickle.dumps(first)) == first


@pytest.mark.parametrize("method", METHODS)
def test_runs_fuse_query_by_query_and_parts_add_up(method):
    rng = random.Random(5)
    runs = [
        {
            str(query): {id: rng.randrange(9) for id in rng.sample(range(40), rng.randrange(30))}
            for query in rng.sample(range(12), 9)
        }
        for _ in range(3)
    ]
    options = {"weights": [0.5, 1, 2], "k": 20}
    fused = fuse([Run(runs[0]), *runs[1:]], method, **options)
    assert isinstance(fused, Run)
    assert set(fused) == set().union(*runs)
    for query, hits in pickle.loads(pickle.dumps(fused)).items():
        assert hits == fuse([run.get(query, []) for run in runs], method, **options)
        assert hits == sorted(hits, key=lambda hit: (-hit.score, hit.id))
        for hit in hits:
            assert hit.score == pytest.approx(sum(part.contribution for part in hit.parts if part))


@pytest.mark.parametrize(
    ("rankings", "options", "message"),
    [
        ([], {}, "nothing to fuse"),
        (Run({"q": KEYWORD}), {}, "a list of hit lists"),
        (KEYWORD, {}, "list 1: a hit is"),
        ([KEYWORD, Run({"q": DENSE})], {}, "not some of each"),
        ([KEYWORD, DENSE + DENSE], {}, "list 2: document 'c' is ranked twice"),
        ([[("a", math.nan)]], {}, "finite"),
        ([[("a", 1e308), ("b", -1e308)]], {"method": "minmax"}, "too far apart"),
        ([KEYWORD], {"method": "sum"}, "choose from rrf, minmax, zscore"),
        (KEYWORD, {"method": DENSE}, "in one list"),
        ([KEYWORD, DENSE], {"weights": [1]}, "need 2 weights"),
        ([KEYWORD, DENSE], {"weights": [1, -1]}, "a weight must be"),
        ([KEYWORD, DENSE], {"weights": [0, 0]}, "above 0"),
        ([KEYWORD], {"rank_constant": -1}, "rank_constant must be"),
        ([KEYWORD], {"k": 1.5}, "k must be"),
    ],
)
def test_bad_requests_are_refused(rankings, options, message):
    with pytest.raises(InputError, match=message):
        fuse(rankings, **options)
