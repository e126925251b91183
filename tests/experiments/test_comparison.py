import itertools
import math
import pickle
import random
import statistics
import sys

import pytest
import support
from markdown_it import MarkdownIt

from lucene_bm25.errors import InputError, UnsupportedError
from lucene_bm25.experiments.comparison import compare
from lucene_bm25.experiments.significance import corrected, p_value

pytestmark = pytest.mark.filterwarnings("error")

QRELS = {query: {"yes": 1} for query in range(6)}


def found_at(*ranks):
    """A run whose queries have their relevant document at these ranks."""
    return {
        query: {"yes": -rank} | {f"no{above}": -above for above in range(1, rank)}
        for query, rank in enumerate(ranks)
    }


RUNS = {
    "base": found_at(2, 2, 2, 4, 4, 2),
    "better": found_at(1, 1, 1, 1, 2, 1),
    "mixed": found_at(1, 2, 4, 4, 4),
}


def test_figures_counts_and_p_values_by_hand():
    result = compare(RUNS, QRELS, ["RR", "P@1"])
    assert result.figures["base"] == {"RR": pytest.approx(2.5 / 6), "P@1": 0}
    better, mixed = result.contrasts["better"]["RR"], result.contrasts["mixed"]["RR"]
    assert (better.wins, better.ties, better.losses) == (6, 0, 0)
    assert (mixed.wins, mixed.ties, mixed.losses) == (1, 3, 2)
    assert (better.difference, mixed.difference) == pytest.approx((3 / 6, -0.25 / 6))
    assert (better.p, better.p_corrected) == (2 / 2**6, 4 / 2**6)
    assert result.per_query["mixed"]["5"] == {"RR": 0, "P@1": 0}
    assert pickle.loads(pickle.dumps(result)) == result
    assert "| RR | better | 0.9167 | +0.5000 | 0.0625 | 6 | 0 | 0 |" in result.markdown()


def test_the_baseline_can_be_named_and_lists_are_numbered():
    result = compare(list(RUNS.values()), QRELS, "RR", baseline="run 2")
    assert list(result.contrasts) == ["run 1", "run 3"]
    assert result.contrasts["run 1"]["RR"].losses == 6


def test_few_differences_are_tested_exactly():
    tenths = [3, -1, 2, 2, 0, 5, -3, 1, 1, 4]
    sums = [sum(signed) for signed in itertools.product(*((each, -each) for each in tenths))]
    expected = sum(abs(total) >= sum(tenths) for total in sums) / len(sums)
    assert p_value([each / 10 for each in tenths], "randomization", 0) == expected
    assert p_value([0.0] * 30, "randomization", 0) == 1


def test_many_differences_are_sampled_by_seed_and_match_the_binomial():
    differences = [0.1] * 60 + [-0.1] * 40
    exact = 2 * sum(math.comb(100, wins) for wins in range(60, 101)) / 2**100
    first, again, other = (p_value(differences, "randomization", seed) for seed in (0, 0, 1))
    assert first == again != other
    assert [first, other] == pytest.approx([exact, exact], abs=0.003)
    assert p_value([1.0] * 100, "randomization", 0) == 1 / 100_001


def test_corrections_by_hand():
    raw = [0.04, 0.01, 0.03, 0.6]
    assert corrected(raw, "holm") == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert corrected(raw, "bonferroni") == pytest.approx([0.16, 0.04, 0.12, 1])
    assert corrected(raw, "none") == raw


@pytest.mark.frameworks
def test_t_and_wilcoxon_against_their_definitions():
    support.library("scipy")
    differences = [0.31, -0.12, 0.25, 0.44, 0.07]
    t = statistics.mean(differences) / statistics.stdev(differences) * math.sqrt(5)
    angle = math.atan(t / 2)  # Student's distribution has a closed form at 4 degrees of freedom
    expected = 1 - math.sin(angle) * (1 + math.cos(angle) ** 2 / 2)
    assert p_value(differences, "t", 0) == pytest.approx(expected)
    # The one loss has rank 2, and three of the 32 sets of ranks sum to 2 or less.
    assert p_value([*differences, 0], "wilcoxon", 0) == pytest.approx(2 * 3 / 32)
    for test in ("t", "wilcoxon"):
        same = compare([RUNS["base"]] * 2, QRELS, test=test)
        assert same.contrasts["run 2"]["nDCG@10"].p == 1
        assert p_value([0.5] * 8, test, 0) < 0.01


@pytest.mark.frameworks
def test_the_randomization_test_agrees_with_scipys():
    stats = support.library("scipy.stats")
    rng = random.Random(4)
    differences = [rng.gauss(0.03, 0.2) for _ in range(70)]
    theirs = stats.permutation_test(
        [differences],
        lambda values, axis: values.mean(axis),
        permutation_type="samples",
        n_resamples=50_000,
        rng=0,
    )
    assert p_value(differences, "randomization", 0) == pytest.approx(theirs.pvalue, abs=0.01)


def test_without_scipy_only_its_tests_are_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.stats", None)
    assert compare(RUNS, QRELS).test == "randomization"
    with pytest.raises(UnsupportedError, match="'stats' extra"):
        compare(RUNS, QRELS, test="t")


@pytest.mark.parametrize(
    "name", ["a|b", "a\\|b", "<img src=x>", "[a](b)", "*a* _b_ `c` ~~d~~", "&amp;", "a\n# b\x1b[2J"]
)
def test_names_stay_text_in_markdown(name):
    text = compare({name: RUNS["base"], "other": RUNS["better"]}, QRELS).markdown()
    tokens = MarkdownIt("js-default", {"html": True}).parse(text)
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    cells = ["".join(child.content for child in children) for children in inlines]
    shown = name.replace("\n", " ").replace("\x1b", "\ufffd")
    assert len(cells) == 3 * 8 + 1
    assert cells[9] == shown
    assert f"against {shown} on 6 queries" in cells[-1]


@pytest.mark.parametrize(
    ("runs", "options", "message"),
    [
        ([RUNS["base"]], {}, "two or more runs"),
        (RUNS, {"baseline": "x"}, "unknown baseline 'x'; choose from base, better, mixed"),
        (RUNS, {"test": "z"}, "unknown test"),
        (RUNS, {"correction": "fdr"}, "unknown correction"),
        (RUNS, {"seed": -1}, "seed must be"),
        (RUNS | {"stray": {"x": {"yes": 1}}}, {}, "stray: .* share no query ids"),
    ],
)
def test_bad_requests_are_refused(runs, options, message):
    with pytest.raises(InputError, match=message):
        compare(runs, QRELS, **options)


WORSE = found_at(5, 5, 5, 5, 5, 5)
SEVERAL = {"one": RUNS, "two": {"worse": WORSE, "base": RUNS["better"]}}


def test_several_collections_are_each_compared_with_the_first_ones_baseline():
    result = compare(SEVERAL, {"two": QRELS, "one": QRELS}, iter(["RR"]))
    assert result["one"] == compare(RUNS, QRELS, "RR")
    assert result["two"] == compare(SEVERAL["two"], QRELS, "RR", baseline="base")
    assert pickle.loads(pickle.dumps(result)) == result
    assert result.latex(alpha=0.1, places=2).splitlines()[1:] == [
        r"\begin{tabular}{llll}",
        r"\hline",
        r" & \multicolumn{1}{c}{one} & \multicolumn{1}{c}{two} & \multicolumn{1}{c}{Mean of 2} \\",
        r"Run & RR & RR & RR \\",
        r"\hline",
        r"base & 0.42 & \textbf{0.92} & \textbf{0.67} \\",
        r"better & \textbf{0.92}$^{\uparrow}$ & n/a & n/a \\",
        r"mixed & 0.38 & n/a & n/a \\",
        r"worse & n/a & 0.20$^{\downarrow}$ & n/a \\",
        r"\hline",
        r"\end{tabular}",
    ]
    # Its p is 0.03 alone, and 0.06 once corrected.
    assert "uparrow" not in result.latex() and "downarrow" in result.latex()
    assert "| worse | n/a | 0.2000 ↓ | n/a |" in result.markdown()
    assert str(result).splitlines()[5].split() == ["worse", "n/a", "0.2000", "-", "n/a"]


def test_collections_must_pair_up():
    with pytest.raises(InputError, match="'two' has no qrels"):
        compare(SEVERAL, {"one": QRELS})
    with pytest.raises(InputError, match="by collection too"):
        compare(list(RUNS.values()), {"one": QRELS})
    with pytest.raises(InputError, match="two: unknown baseline 'mixed'"):
        compare(SEVERAL, {"one": QRELS, "two": QRELS}, baseline="mixed")


def test_names_stay_text_in_latex():
    name = "[a]*&%$#_{}~^\\input<|>--\n`"
    latex = compare({name: {name: WORSE, "b": WORSE}}, {name: QRELS}, "RR").latex()
    escaped = (
        r"{[}a{]}{*}\&\%\$\#\_\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}input"
        r"\textless{}\textbar{}\textgreater{}-{}- {`}"
    )
    assert latex.count(escaped) == 3 and "\\input" not in latex
    assert len(latex.splitlines()) == 10
    assert "multicolumn" not in compare(RUNS, QRELS).latex()


@pytest.mark.frameworks
def test_the_frame_has_a_row_for_each_figure():
    support.library("pandas")
    frame = compare(SEVERAL, {"one": QRELS, "two": QRELS}, ["RR", "P@1"]).to_frame()
    rows = frame.set_index(["collection", "measure", "run"])
    assert len(rows) == 10 and rows["p"].isna().sum() == 4
    better = rows.loc["one", "RR", "better"]
    assert (better["value"], better["p_corrected"], better["wins"]) == (5.5 / 6, 4 / 2**6, 6)
    assert list(compare(RUNS, QRELS).to_frame())[:3] == ["measure", "run", "value"]
