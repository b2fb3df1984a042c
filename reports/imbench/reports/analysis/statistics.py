"""Tests for comparing methods, as functions of arrays.

In a score matrix a row is one independent unit (a data set or a family), a column is a method, and
higher is better. Minus infinity stands for a method that gave no score: it loses to every score.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

ALPHA = 0.05
# Means of the same numbers, summed in another order, must still tie.
TIE_DECIMALS = 12


class Significance(NamedTuple):
    statistic: float
    p_value: float


class MeanDifference(NamedTuple):
    mean: float
    low: float
    high: float
    statistic: float
    p_value: float


def ranks(scores: ArrayLike) -> np.ndarray:
    """Ranks along the last axis: 1 is the highest score, and ties share their mean rank."""
    rounded = np.round(np.asarray(scores, dtype=float), TIE_DECIMALS)
    own, others = rounded[..., :, None], rounded[..., None, :]
    return (others > own).sum(axis=-1) + ((others == own).sum(axis=-1) + 1) / 2


def mean_ranks(scores: ArrayLike) -> np.ndarray:
    return ranks(scores).mean(axis=0)


def win_tie_loss(first: ArrayLike, second: ArrayLike) -> tuple[int, int, int]:
    """On how many units the first method is ahead of, level with and behind the second."""
    lead = _differences(first, second)
    return int((lead > 0).sum()), int((lead == 0).sum()), int((lead < 0).sum())


def friedman(scores: ArrayLike) -> Significance:
    """Friedman's chi-squared test that all methods rank alike, corrected for ties."""
    from scipy.special import chdtrc

    ranked = ranks(scores)
    methods = ranked.shape[1]
    centred = ranked - (methods + 1) / 2
    if not centred.any():
        return Significance(0.0, 1.0)
    statistic = (methods - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    return Significance(float(statistic), float(chdtrc(methods - 1, statistic)))


def wilcoxon(first: ArrayLike, second: ArrayLike) -> Significance:
    """The two-sided signed-rank test, without zero differences. Exact, also with tied ranks.

    With ties SciPy enumerates every sign pattern or approximates; this counts them in cubic time.
    """
    lead = _differences(first, second)
    lead = lead[lead != 0]
    doubled_ranks = (2 * ranks(-np.abs(lead))).astype(int)
    smaller_sum = int(min(doubled_ranks[lead > 0].sum(), doubled_ranks[lead < 0].sum()))
    chance_of_sum = np.zeros(smaller_sum + 1)
    chance_of_sum[0] = 1
    for rank in doubled_ranks:
        chance_of_sum[rank:] += chance_of_sum[:-rank]
        chance_of_sum /= 2
    return Significance(smaller_sum / 2, min(1.0, 2 * float(chance_of_sum.sum())))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment, in the order given."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)


def pairwise_wilcoxon_holm(scores: ArrayLike) -> np.ndarray:
    """The symmetric matrix of p-values, adjusted over all pairs, with ones on the diagonal."""
    columns = np.asarray(scores, dtype=float).T
    adjusted = np.ones((len(columns), len(columns)))
    raw = [wilcoxon(*pair).p_value for pair in itertools.combinations(columns, 2)]
    adjusted[np.triu_indices(len(columns), 1)] = holm(raw)
    return np.minimum(adjusted, adjusted.T)


def units_needed(comparisons: int, alpha: float = ALPHA) -> int:
    """The fewest units on which a clean sweep passes Wilcoxon's test after Holm's adjustment."""
    return math.floor(math.log2(2 * comparisons / alpha)) + 1


def indistinct_runs(differs: np.ndarray) -> list[tuple[int, int]]:
    """The ends of each longest run of methods, in rank order, that holds no differing pair."""
    runs: list[tuple[int, int]] = []
    for first in range(len(differs)):
        last = first
        while last + 1 < len(differs) and not differs[first : last + 1, last + 1].any():
            last += 1
        if last > first and (not runs or last > runs[-1][1]):
            runs.append((first, last))
    return runs


def corrected_resampled_t(
    differences: ArrayLike, test_to_train: float, alpha: float = ALPHA
) -> MeanDifference:
    """Nadeau and Bengio's (2003) t-test and interval for paired fold scores on one data set.

    ``test_to_train`` is test rows over training rows: 1 / (k - 1) for k folds. It widens the
    variance to allow for the overlap between training sets.
    """
    from scipy.special import stdtr, stdtrit

    lead = np.asarray(differences, dtype=float)
    mean, freedom = float(lead.mean()), len(lead) - 1
    if freedom < 1:
        return MeanDifference(mean, -math.inf, math.inf, 0.0, 1.0)
    error = math.sqrt((1 / len(lead) + test_to_train) * lead.var(ddof=1))
    statistic = mean / error if error else (math.copysign(math.inf, mean) if mean else 0.0)
    margin = float(stdtrit(freedom, 1 - alpha / 2)) * error
    p_value = 2 * float(stdtr(freedom, -abs(statistic)))
    return MeanDifference(mean, mean - margin, mean + margin, statistic, p_value)


def _differences(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    left, right = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    lead = np.subtract(left, right, out=np.zeros_like(left), where=left != right)
    return np.round(lead, TIE_DECIMALS)
