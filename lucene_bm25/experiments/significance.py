"""Two-sided paired tests on per-query differences, and corrections for making several."""

from collections.abc import Sequence

from ..errors import import_extra

TESTS = {
    "randomization": "paired randomization test",
    "t": "paired t-test",
    "wilcoxon": "Wilcoxon signed-rank test",
}
CORRECTIONS = {"holm": "Holm's", "bonferroni": "Bonferroni's", "none": "no"}

_RESAMPLES = 100_000
_MOST_TO_ENUMERATE = 20


def p_value(differences: Sequence[float], test: str, seed: int) -> float:
    """The chance of differences this one-sided, in either direction, between equally good runs."""
    if test == "randomization":
        return _randomization([value for value in differences if value], seed)
    stats = import_extra("scipy.stats", "stats")
    if len(differences) < 2 or not any(differences):
        return 1.0
    if test == "wilcoxon":
        return float(stats.wilcoxon([value for value in differences if value]).pvalue)
    if min(differences) == max(differences):  # t is infinite, and SciPy would warn
        return 0.0
    return float(stats.ttest_1samp(differences, 0).pvalue)


def corrected(p_values: Sequence[float], correction: str) -> list[float]:
    """P-values that bound the chance of any false finding among them all."""
    if correction == "none":
        return list(p_values)
    if correction == "bonferroni":
        return [min(1.0, p * len(p_values)) for p in p_values]
    result, floor = list(p_values), 0.0
    for done, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        result[place] = floor = min(1.0, max(floor, p_values[place] * (len(p_values) - done)))
    return result


def _randomization(differences: list[float], seed: int) -> float:
    """Fisher's test: how often flipping signs at random gives a sum at least as far from zero."""
    import numpy as np

    def signed_sums(values: list[float]) -> "np.typing.NDArray[np.float64]":
        sums = np.zeros(1)
        for value in values:
            sums = np.concatenate([sums + value, sums - value])
        return sums

    observed = abs(sum(differences)) - 1e-10 * sum(map(abs, differences))
    if len(differences) <= _MOST_TO_ENUMERATE:
        return float(np.mean(np.abs(signed_sums(differences)) >= observed))
    random = np.random.default_rng(seed)
    totals = np.zeros(_RESAMPLES)
    for start in range(0, len(differences), 12):  # one draw picks the signs of twelve queries
        sums = signed_sums(differences[start : start + 12])
        totals += sums.take(random.integers(len(sums), size=_RESAMPLES, dtype=np.uint16))
    return (int(np.count_nonzero(np.abs(totals) >= observed)) + 1) / (_RESAMPLES + 1)
