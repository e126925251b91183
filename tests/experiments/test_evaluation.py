import math
import random
import sys

import pytest
import support

from lucene_bm25.errors import InputError, UnsupportedError
from lucene_bm25.experiments.evaluation import evaluate
from lucene_bm25.results.run import Run

pytestmark = pytest.mark.filterwarnings("error")

RUN = {"q1": {"a": 3, "b": 2, "c": 1}, "q2": {}, "unjudged": {"a": 1}}
QRELS = {"q1": {"b": 2, "c": 1, "z": 1}, "q2": {"a": 1}, "q3": {"a": 1}, "q4": {}}


def test_figures_by_hand_with_unanswered_queries_as_zero(capfd):
    ndcg = (2 / math.log2(3) + 1 / 2) / (2 + 1 / math.log2(3) + 1 / 2)
    first = {"nDCG@10": ndcg, "AP": (1 / 2 + 2 / 3) / 3, "RR@10": 1 / 2, "Judged@3": 2 / 3}
    zero = dict.fromkeys(first, 0)
    by_query = evaluate(RUN, QRELS, first, per_query=True)
    assert by_query == {"q1": pytest.approx(first), "q2": zero, "q3": zero}
    assert evaluate(RUN, QRELS, first) == pytest.approx({k: v / 3 for k, v in first.items()})
    assert capfd.readouterr() == ("", "")


def test_counts_are_summed_over_all_judged_queries():
    figures = evaluate(RUN, QRELS, ["NumQ", "NumRel", "NumRet"])
    assert figures == {"NumQ": 3, "NumRel": 5, "NumRet": 3}
    assert evaluate({"q1": []}, QRELS, "AP") == {"AP": 0}


def test_measures_keep_the_names_they_were_given():
    names = ["MAP", "AP", "map", "ndcg@10", "ndcg_cut.10", "nDCG@10"]
    figures = evaluate(RUN, QRELS, names)
    assert figures["MAP"] == figures["AP"] == figures["map"] > 0
    assert figures["ndcg@10"] == figures["ndcg_cut.10"] == figures["nDCG@10"] > 0


@pytest.mark.frameworks
@pytest.mark.parametrize("scoring", [None, "pyserini"])
def test_every_figure_is_its_reference_programs_to_the_bit_even_with_many_ties(scoring):
    ir_measures = support.library("ir_measures")
    rng = random.Random(3)
    documents = [f"d{number}" for number in range(60)]
    rankings = {
        str(query): {
            id: rng.randrange(1, 9) * rng.choice([1, 1 + 1e-9, 11])
            for id in rng.sample(documents, rng.randrange(1, 50))
        }
        for query in range(300)
    }
    qrels = {
        str(query): {id: rng.randrange(-1, 5) for id in rng.sample(documents, rng.randrange(40))}
        | {"other": rng.randrange(2)}
        for query in range(5, 310)
    }
    run = Run(rankings, scoring)
    names = """nDCG@5 nDCG nDCG(gains={1:9,3:0})@5 nDCG(judged_only=True)@3 nDCG(dcg="exp-log2")@9
        AP AP@7 AP(rel=2) AP(judged_only=True) RR RR@3 RR(rel=3)@5 RR(judged_only=True) ERR@20
        P@1 P@100 P(judged_only=True)@2 R@5 R(rel=2)@20 Success@2 Rprec Rprec(rel=4)
        Bpref Bpref(rel=2) infAP infAP(rel=3) IPrec@0.0 IPrec@0.3 IPrec@0.55 IPrec@1.0
        SetP SetRelP SetR SetF SetF(beta=0.5) SetAP SetP(judged_only=True) NumRet NumRelRet
        NumRet(rel=2) Judged Judged@5 Compat(p=0.8)"""
    together = evaluate(run, qrels, names.split(), per_query=True)
    for name in names.split():
        measure = eval(name, dict(ir_measures.measures.registry))  # the names are Python
        whole = ir_measures.iter_calc([measure], qrels, run.to_dict(adjusted=True))
        expected = {metric.query_id: metric.value for metric in whole}
        for figures in (together, evaluate(run, qrels, name, per_query=True)):
            assert {query: row[name] for query, row in figures.items()} == expected, name
        assert list(evaluate(run, qrels, [measure]).values()) == [evaluate(run, qrels, name)[name]]


def test_only_the_rare_measures_need_ir_measures(monkeypatch):
    monkeypatch.setitem(sys.modules, "ir_measures", None)
    monkeypatch.setitem(sys.modules, "pytrec_eval", None)
    assert evaluate(RUN, QRELS)["RR@10"] == 0.5 / 3
    with pytest.raises(UnsupportedError, match="'ir-measures' extra"):
        evaluate(RUN, QRELS, "Compat")


def test_ties_are_read_as_trec_eval_does_unless_pyserini_has_parted_them():
    tied, qrels = {"q": {"a": 1, "b": 1}}, {"q": {"a": 1}}
    assert evaluate(tied, qrels, "P@1") == {"P@1": 0}
    assert evaluate(Run(tied, "pyserini"), qrels, "P@1") == {"P@1": 1}


@pytest.mark.parametrize("ids", [(1, 2), ("a\0b", "a\0c"), ("a b", "a c"), ("文", "\ud83d")])
def test_any_id_can_be_evaluated(ids):
    first, second = ids
    assert evaluate({7: {first: 2, second: 1}}, {"7": {str(second): 1.0}}, "RR") == {"RR": 0.5}
    assert evaluate({"7": {str(first): 2, str(second): 1}}, {7: {second: 1}}, "RR") == {"RR": 0.5}


def test_a_query_with_only_negative_grades_counts_as_zero():
    run, qrels = {"q": {"a": 2}, "r": {"a": 1}}, {"q": {"a": -2}, "r": {"a": 1}}
    assert evaluate(run, qrels, ["nDCG", "Bpref", "AP"]) == {"nDCG": 0.5, "Bpref": 0.5, "AP": 0.5}


def test_err_works_with_query_ids_that_are_not_numbers(capfd):
    assert evaluate({"q-x": {"a": 1}}, {"q-x": {"a": 3}}, "ERR@5") == {"ERR@5": 7 / 16}
    with pytest.raises(InputError, match=r"ERR@5 takes whole numbers .* to 4"):
        evaluate({"q": {"a": 1}}, {"q": {"a": 5}}, "ERR@5")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("run", "qrels", "message"),
    [
        ({"1": {"a": 1}}, {"q1": {"a": 1}}, "share no query ids.*'1' in the run and 'q1'"),
        ({}, QRELS, "share no query ids"),
        ({"q": {"7": 1}}, {"q": {"doc7": 1}}, "share no document ids.*'7'.*'doc7'"),
        (QRELS, Run(RUN), "the run comes first"),
        (RUN, {}, "no judgments"),
        (RUN, "qrels.txt", "read_qrels"),
        (RUN, {"q1": {"a": 0.5}}, "whole numbers"),
        (RUN, {"q1": {"a": "1"}}, "whole numbers"),
        (RUN, {"q1": {"a": math.nan}}, "whole numbers"),
        (RUN, {"q1": {"a": 10**12}}, "whole numbers"),
        (RUN, {"q1": {1: 1, "1": 0}}, "two different grades"),
    ],
)
def test_mismatched_or_bad_input_is_refused(run, qrels, message):
    with pytest.raises(InputError, match=message):
        evaluate(run, qrels)


@pytest.mark.parametrize("name", ["nDGC@10", "P@0", "P@1.5", "AP(rel=0)", "AP(x=1)", "", []])
def test_bad_measures_are_refused(name):
    with pytest.raises(InputError, match=r"measure|must be from 1"):
        evaluate(RUN, QRELS, name)


@pytest.mark.parametrize("name", ["P", "recall", "Success(rel=2)"])
def test_a_measure_without_its_cutoff_says_so(name):
    with pytest.raises(InputError, match="needs a cutoff"):
        evaluate(RUN, QRELS, name)


@pytest.mark.frameworks
def test_a_measure_without_its_provider_says_what_to_install():
    with pytest.raises(UnsupportedError, match="pyndeval"):
        evaluate(RUN, QRELS, "alpha_nDCG@10")
