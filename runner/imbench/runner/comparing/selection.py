"""Pick an option from fold scores, and estimate its score without the luck of the picking.

Scores are arrays [option, seed, fold], higher for better, with the simplest option first.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from imbench.reports.analysis.statistics import MeanDifference, corrected_resampled_t

CHANCE_AUC = 0.5
# Five folds give the test little power: at the 5% level it would pass options that are far worse.
STANDARD_ERRORS = 1.0
# With few positives even a large gap lies within the error, and is too much to pay for simplicity.
NEGLIGIBLE = 0.01
# The one-sided p-value below which an option displaces the favourite.
CLEAR_LEAD = 0.1


@dataclass(frozen=True)
class Selection:
    """``luck`` is the part of the pick's own mean that does not survive picking on other folds."""

    pick: int
    best: int
    has_signal: bool
    expected: MeanDifference
    expected_auc: MeanDifference
    luck: float
    shortfall: MeanDifference
    gain_over_simplest: MeanDifference


def select(
    scores: np.ndarray,
    aucs: np.ndarray,
    resamples: np.ndarray,
    test_to_train: float,
    favourite: int | None = None,
    useful: np.ndarray | None = None,
) -> Selection:
    """``resamples`` says of each option whether it changes the training rows.

    The ``favourite`` stays unless another option beats it clearly. Only ``useful`` ones are picked.
    """

    def estimate(values: np.ndarray) -> MeanDifference:
        return corrected_resampled_t(values.ravel(), test_to_train)

    # On labels that cannot be predicted, balancing still lifts the G-mean, from 0 to a coin's 0.5.
    beats_chance = np.array([estimate(own).low > CHANCE_AUC for own in aucs])
    any_signal = estimate(_held_out(aucs, _best)).low > CHANCE_AUC
    # The favourite was named before the scores were seen, so there is no luck in its own test.
    any_signal |= favourite is not None and bool(beats_chance[favourite])
    allowed = np.ones(len(scores), dtype=bool)
    for wanted in (useful, beats_chance if any_signal else ~resamples):
        if wanted is not None and (allowed & wanted).any():
            allowed &= wanted
    places = np.flatnonzero(allowed)

    def choose(folds: np.ndarray) -> int:
        if favourite is not None and allowed[favourite]:
            leads = (estimate(own - folds[favourite]) for own in folds[places])
            rivals = places[[lead.mean > 0 and lead.p_value / 2 < CLEAR_LEAD for lead in leads]]
            return int(rivals[_best(folds[rivals])]) if len(rivals) else favourite
        return int(places[simplest_near_best(folds[places], resamples[places], test_to_train)])

    by_option = scores.reshape(len(scores), -1)
    pick = choose(by_option)
    best = int(places[_best(by_option[places])]) if any_signal else _best(by_option)
    expected = min(scores[pick], _held_out(scores, choose), key=np.mean)
    has_signal = bool(any_signal and beats_chance[pick])
    # Where the pick itself fails the test, its own AUC is the evidence to show.
    evidence = aucs[pick] if any_signal or not beats_chance[pick] else _held_out(aucs, _best)
    return Selection(
        pick,
        best,
        has_signal,
        estimate(expected),
        estimate(evidence),
        float(scores[pick].mean() - expected.mean()),
        estimate(scores[best] - scores[pick]),
        estimate(scores[pick] - scores[0]),
    )


def simplest_near_best(scores: np.ndarray, resamples: np.ndarray, test_to_train: float) -> int:
    """Return the simplest option within one standard error, and 0.01, of the best.

    One that resamples counts only if all within a standard error do. ``scores`` are [option, fold].
    """
    leads = (corrected_resampled_t(lead, test_to_train) for lead in scores[_best(scores)] - scores)
    near = np.array([lead.statistic <= STANDARD_ERRORS for lead in leads])
    if (near & ~resamples).any():
        near &= ~resamples
    means = scores.mean(axis=1)
    return int(np.argmax(near & (means >= means[near].max() - NEGLIGIBLE)))


def _best(scores: np.ndarray) -> int:
    return int(scores.mean(axis=1).argmax())


def _held_out(scores: np.ndarray, choose: Callable[[np.ndarray], int]) -> np.ndarray:
    """Each fold's score for the option that its seed's other folds pick."""
    picked = np.empty(scores.shape[1:])
    for seed, fold in np.ndindex(picked.shape):
        picked[seed, fold] = scores[choose(np.delete(scores[:, seed], fold, axis=1)), seed, fold]
    return picked
