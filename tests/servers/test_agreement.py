import pickle

from lucene_bm25.checking.agreement import compare_runs
from lucene_bm25.checking.report import Cause, Mismatch, with_causes
from lucene_bm25.results.hits import Hit


def compare(ours, theirs, k, held=None):
    def run(scores):
        return {"q": [Hit(id, score, 0) for id, score in scores.items()]}

    def rescore(_, ids):
        return {id: held[id] for id in ids if id in held}

    return compare_runs(run(ours), run(theirs), k, rescore)


def test_scores_are_compared_as_float32():
    assert compare({"a": 0.10000000149011612}, {"a": 0.1}, 10).identical
    assert not compare({"a": 0.10000000149011612}, {"a": 0.10000001}, 10).identical


def test_ties_are_sets():
    report = compare({"a": 2, "b": 1, "c": 1}, {"a": 2, "c": 1, "b": 1}, 10)
    assert (report.identical_queries, report.identical_scores, report.scores) == (1, 3, 3)


def test_a_tie_cut_at_k_may_keep_other_members_if_we_score_them_alike():
    ours, theirs = {"a": 2, "b": 1}, {"a": 2, "c": 1}
    assert compare(ours, theirs, 2, held={"c": 1}).identical_scores == 2
    assert not compare(ours, theirs, 2, held={"c": 0.5}).identical
    assert not compare(ours, theirs, 2, held={}).identical
    assert not compare(ours, theirs, 3, held={"c": 1}).identical


def test_a_short_ranking_differs():
    report = compare({"a": 2, "b": 1}, {"a": 2}, 2)
    assert report.differences[0].mismatches == [Mismatch("b", 1, None)]
    assert (report.identical_scores, report.scores) == (1, 2)


def test_a_difference_without_a_cause_is_unexplained():
    report = compare({"a": 2}, {"a": 3}, 2)
    assert [cause.name for cause in with_causes(report, {}).causes] == ["unexplained"]
    explained = with_causes(report, {"q": [Cause("luck", "seen", "retry")] * 2})
    assert explained.causes == [Cause("luck", "seen", "retry", 1)]
    assert "remedy:   retry" in str(explained)
    assert pickle.loads(pickle.dumps(explained)) == explained
