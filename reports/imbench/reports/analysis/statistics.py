"""Tests for comparing methods, as functions of arrays.

In a score matrix a row is one independent unit (a data set or a family), a column is a method, and
higher is better. Minus infinity stands for a method that gave no score: it loses to every score.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

ALPHA = 0.05
# Means of the same numbers, summed in another order, must still tie.
TIE_DECIMALS = 12
# The weight of the Bayesian test's one prior observation, a difference of zero.
PRIOR_STRENGTH = 0.5


class Significance(NamedTuple):
    """The statistic of a test, and its p-value.

    Attributes
    ----------
    statistic : float
        The value of the test's statistic.
    p_value : float
        The probability of a value at least as extreme if the methods do not differ.
    """

    statistic: float
    p_value: float


class MeanDifference(NamedTuple):
    """A mean difference with the ends of its confidence interval, and the test that it is zero.

    Attributes
    ----------
    mean : float
        The mean difference.
    low, high : float
        The ends of its confidence interval.
    statistic : float
        The t statistic.
    p_value : float
        The two-sided p-value.
    """

    mean: float
    low: float
    high: float
    statistic: float
    p_value: float


def without_noise(values: ArrayLike, scale: ArrayLike | None = None) -> np.ndarray:
    """Round away the last digits, in which equal means can differ.

    Values along the last axis are rounded alike. They keep fewer decimals if they are large, or if
    ``scale``, the scores from which they were computed, is.
    """
    values = np.asarray(values, dtype=float)
    size = np.abs(values if scale is None else np.asarray(scale, dtype=float))
    largest = np.max(size, axis=-1, keepdims=True, where=np.isfinite(size), initial=1)
    unit = 10 ** np.ceil(np.log10(largest))
    return np.round(values / unit, TIE_DECIMALS) * unit


def is_best(scores: np.ndarray) -> np.ndarray:
    """Along the second axis. Exact ties are all best, and a missing score never is."""
    rounded = without_noise(scores.swapaxes(1, -1)).swapaxes(1, -1)
    return np.isfinite(rounded) & (rounded == np.fmax.reduce(rounded, axis=1, keepdims=True))


def ranks(scores: ArrayLike) -> np.ndarray:
    """Rank methods on each unit.

    Parameters
    ----------
    scores : array-like of shape (..., n_methods)
        Higher is better.

    Returns
    -------
    ndarray of shape (..., n_methods)
        1 is the highest score, and ties share their mean rank.
    """
    return _ascending_ranks(-without_noise(scores))


def _ascending_ranks(values: np.ndarray) -> np.ndarray:
    # Every report needs ranks, and scipy.stats.rankdata would add half a second of imports.
    rows = values.reshape(math.prod(values.shape[:-1]), values.shape[-1])
    return pd.DataFrame(rows).rank(axis=1).to_numpy(copy=True).reshape(values.shape)


def mean_ranks(scores: ArrayLike) -> np.ndarray:
    """Average each method's rank over the units.

    Parameters
    ----------
    scores : array-like of shape (n_units, n_methods)
        Higher is better.

    Returns
    -------
    ndarray of shape (n_methods,)
        1 is best.
    """
    return ranks(scores).mean(axis=0)


def differences(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """Subtract paired scores, so that equal and equally missing scores give exactly zero."""
    left, right = np.broadcast_arrays(np.asarray(first, float), np.asarray(second, float))
    lead = np.subtract(left, right, out=np.zeros_like(left), where=left != right)
    return without_noise(lead, scale=np.maximum(abs(left), abs(right)))


def win_tie_loss(first: ArrayLike, second: ArrayLike) -> tuple[int, int, int]:
    """Count the units on which one method is ahead of, level with and behind another.

    Parameters
    ----------
    first, second : array-like of shape (n_units,)
        The scores of two methods.

    Returns
    -------
    wins, ties, losses : int
        The record of the first.
    """
    lead = differences(first, second)
    return int((lead > 0).sum()), int((lead == 0).sum()), int((lead < 0).sum())


def friedman(scores: ArrayLike) -> Significance:
    """Test that all methods rank alike, by Friedman's chi-squared test, corrected for ties.

    Parameters
    ----------
    scores : array-like of shape (n_units, n_methods)
        Higher is better.

    Returns
    -------
    Significance
        The statistic has ``n_methods - 1`` degrees of freedom.
    """
    from scipy import stats

    ranked = ranks(scores)
    if not np.ptp(ranked):
        return Significance(0.0, 1.0)
    if ranked.shape[1] == 2:  # SciPy refuses two methods, for which this is the sign test
        wins, _, losses = win_tie_loss(*ranked.T)
        return Significance(*map(float, stats.chisquare([wins, losses])))
    return Significance(*map(float, stats.friedmanchisquare(*ranked.T)))


def iman_davenport(scores: ArrayLike) -> Significance:
    """Test that all methods rank alike, by Iman and Davenport's F form of Friedman's test.

    Parameters
    ----------
    scores : array-like of shape (n_units, n_methods)
        Higher is better. It takes at least two units.

    Returns
    -------
    Significance
        The statistic has ``n_methods - 1`` and ``(n_methods - 1) * (n_units - 1)`` degrees of
        freedom. It is infinite if every unit ranks the methods in the same order.
    """
    from scipy.special import fdtrc

    units, methods = np.shape(scores)
    chi_squared = friedman(scores).statistic
    disagreement = round(units * (methods - 1) - chi_squared, 9)
    statistic = (units - 1) * chi_squared / disagreement if disagreement > 0 else math.inf
    p_value = fdtrc(methods - 1, (methods - 1) * (units - 1), statistic)
    return Significance(statistic, float(p_value))


def nemenyi(scores: ArrayLike) -> np.ndarray:
    """Compare the mean ranks of all pairs of methods by Nemenyi's test.

    Parameters
    ----------
    scores : array-like of shape (n_units, n_methods)
        Higher is better.

    Returns
    -------
    ndarray of shape (n_methods, n_methods)
        The p-values, which allow for the number of pairs, with ones on the diagonal.
    """
    from scipy.stats import studentized_range

    units, methods = np.shape(scores)
    means = mean_ranks(scores)
    gaps, places = np.unique(abs(means[:, None] - means).round(TIE_DECIMALS), return_inverse=True)
    p_values = studentized_range.sf(gaps / _rank_error(units, methods), methods, np.inf)
    return p_values[places].reshape(methods, methods)


def critical_difference(units: int, methods: int, alpha: float = ALPHA) -> float:
    """Give the gap between two mean ranks beyond which Nemenyi's test is significant.

    Parameters
    ----------
    units, methods : int
        The shape of the score matrix.
    alpha : float, default=0.05
        The significance level.

    Returns
    -------
    float
        The critical difference, in ranks.
    """
    from scipy.stats import studentized_range

    return float(studentized_range.isf(alpha, methods, np.inf)) * _rank_error(units, methods)


def _rank_error(units: int, methods: int) -> float:
    return math.sqrt(methods * (methods + 1) / (12 * units))


def _signed_ranks(leads: np.ndarray) -> np.ndarray:
    """Zero differences take no rank, and are 0."""
    zeros = (leads == 0).sum(axis=-1, keepdims=True)
    return np.sign(leads) * (_ascending_ranks(abs(leads)) - zeros)


def wilcoxon(first: ArrayLike, second: ArrayLike) -> Significance:
    """Compare two methods by the two-sided signed-rank test, without zero differences.

    The p-value is exact, also with tied ranks. There SciPy enumerates every sign pattern or
    approximates; this counts them in cubic time.

    Parameters
    ----------
    first, second : array-like of shape (n_units,)
        The scores of two methods.

    Returns
    -------
    Significance
        The statistic is the smaller of the two rank sums.
    """
    return _exact_test(_signed_ranks(differences(first, second)))


def _exact_test(signed: np.ndarray) -> Significance:
    doubled = (2 * signed[signed != 0]).astype(int)
    smaller_sum = int(min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum()))
    at_most = _chance_of_at_most(tuple(np.sort(abs(doubled)).tolist()))
    return Significance(smaller_sum / 2, min(1.0, 2 * float(at_most[smaller_sum])))


@functools.lru_cache(maxsize=64)
def _chance_of_at_most(doubled_ranks: tuple[int, ...]) -> np.ndarray:
    """The lower half of the distribution of a sum that takes each rank with probability 1/2."""
    chance_of_sum = np.zeros(sum(doubled_ranks) // 2 + 1)
    chance_of_sum[0] = 1
    for rank in doubled_ranks:
        chance_of_sum[rank:] += chance_of_sum[:-rank]
        chance_of_sum /= 2
    return chance_of_sum.cumsum()


def holm(p_values: ArrayLike) -> np.ndarray:
    """Adjust p-values for their number, by Holm's step-down method.

    Parameters
    ----------
    p_values : array-like of shape (n_tests,)
        The unadjusted p-values.

    Returns
    -------
    ndarray of shape (n_tests,)
        The adjusted p-values, in the order given.
    """
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)


def wilcoxon_holm(leads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of differences, the side that it leans to and its adjusted p-value.

    NaN is left out. The test weighs each difference, so a count of wins may lean the other way.
    """
    signed = _signed_ranks(np.where(np.isnan(leads), 0, leads))
    leans = np.sign(signed.sum(axis=1)).astype(int)
    return leans, holm([_exact_test(row).p_value for row in signed])


def pairwise_wilcoxon_holm(scores: ArrayLike, involving: list[int] | None = None) -> np.ndarray:
    """Compare pairs of methods by Wilcoxon's test, with Holm's adjustment over those pairs.

    Parameters
    ----------
    scores : array-like of shape (n_units, n_methods)
        Higher is better.
    involving : list of int, optional
        Test only the pairs that have one of these columns. By default all pairs are tested.

    Returns
    -------
    ndarray of shape (n_methods, n_methods)
        The symmetric matrix of adjusted p-values, with ones where no test was made.
    """
    columns = np.asarray(scores, dtype=float).T
    pairs = np.array(np.triu_indices(len(columns), 1))
    first, second = pairs[:, np.isin(pairs, involving).any(axis=0)] if involving else pairs
    adjusted = np.ones((len(columns), len(columns)))
    adjusted[first, second] = wilcoxon_holm(differences(columns[first], columns[second]))[1]
    return np.minimum(adjusted, adjusted.T)


def units_needed(comparisons: int, alpha: float = ALPHA) -> int:
    """Give the fewest units on which Wilcoxon's test can pass Holm's adjustment.

    Parameters
    ----------
    comparisons : int
        The number of tests.
    alpha : float, default=0.05
        The significance level.

    Returns
    -------
    int
        With fewer units, not even a win on every one of them is significant.
    """
    return math.floor(math.log2(2 * comparisons / alpha)) + 1


def indistinct_runs(differs: np.ndarray) -> list[tuple[int, int]]:
    """Find the bars of a critical-difference diagram.

    Parameters
    ----------
    differs : ndarray of bool, of shape (n_methods, n_methods)
        Which pairs differ significantly, with the methods in the order of their mean ranks.

    Returns
    -------
    list of (int, int)
        The first and last method of each longest run that holds no differing pair.
    """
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
    """Compare two methods on one data set, by Nadeau and Bengio's (2003) t-test.

    Parameters
    ----------
    differences : array-like of shape (n_folds,)
        The first method's score minus the second's, in each fold.
    test_to_train : float
        Test rows over training rows: 1 / (k - 1) for k folds. It widens the variance to allow for
        the overlap between training sets.
    alpha : float, default=0.05
        One minus the confidence level of the interval.

    Returns
    -------
    MeanDifference
        With a single fold, the interval is unbounded.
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


class Posterior(NamedTuple):
    """The probabilities that a method is better than, equivalent to or worse than another.

    Attributes
    ----------
    better, equivalent, worse : float
        The share of ``draws`` in which that outcome is the most likely of the three.
    draws : ndarray of shape (n_draws, 3)
        The probabilities of the outcomes, in the same order, in each draw from the posterior.
    """

    better: float
    equivalent: float
    worse: float
    draws: np.ndarray


def bayesian_signed_rank(
    first: ArrayLike, second: ArrayLike, rope: float, n_draws: int = 50_000, seed: int = 0
) -> Posterior:
    """Estimate how likely one method is to be better than another on further data sets.

    This is the Bayesian signed-rank test of Benavoli, Corani, Demšar and Zaffalon (2017).

    Parameters
    ----------
    first, second : array-like of shape (n_units,)
        The scores of two methods. Higher is better, and minus infinity loses to every score.
    rope : float
        The region of practical equivalence: differences up to this size do not matter.
    n_draws : int, default=50_000
        The number of draws from the posterior.
    seed : int, default=0
        The seed of the draws.

    Returns
    -------
    Posterior
        From the first method's side.
    """
    lead = np.append(0, differences(first, second))
    # A missing score loses by more than any other does, but must cancel against its opposite.
    huge = 4 * (abs(lead[np.isfinite(lead)]).max() + rope) + 1
    lead = lead.clip(-huge, huge)
    pair_means = (lead[:, None] + lead) / 2
    concentration = np.append(PRIOR_STRENGTH, np.ones(len(lead) - 1))
    weights = np.random.default_rng(seed).dirichlet(concentration, n_draws)
    better, worse = (
        ((weights @ np.heaviside(without_noise(side - rope), 0.5)) * weights).sum(axis=1)
        for side in (pair_means, -pair_means)
    )
    draws = np.column_stack([better, (1 - better - worse).clip(min=0), worse])
    likeliest = np.isclose(draws, draws.max(axis=1, keepdims=True), rtol=0, atol=1e-12)
    shares = (likeliest / likeliest.sum(axis=1, keepdims=True)).mean(axis=0)
    return Posterior(float(shares[0]), float(shares[1]), float(shares[2]), draws)
