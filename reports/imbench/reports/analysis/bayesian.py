"""The Bayesian signed-rank test of Benavoli, Corani, Demšar and Zaffalon (2017)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from imbench.reports.analysis.statistics import differences, without_noise

# The weight of the prior's one observation, a difference of zero.
PRIOR_STRENGTH = 0.5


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
