"""Pick an option from fold scores, and estimate its score without the luck of the picking.

Scores are arrays [option, seed, fold], higher for better, with the simplest option first.
"""

from dataclasses import dataclass

import numpy as np

from imbench.reports.statistics import MeanDifference, corrected_resampled_t

CHANCE_AUC = 0.5
# Five folds give the test little power: at the 5% level it would pass options that are far worse.
STANDARD_ERRORS = 1.0


@dataclass(frozen=True)
class Selection:
    pick: int
    best: int
    has_signal: bool
    expected: MeanDifference
    expected_auc: MeanDifference
    shortfall: MeanDifference
    gain_over_simplest: MeanDifference


def select(scores: np.ndarray, aucs: np.ndarray, test_to_train: float) -> Selection:
    def estimate(values: np.ndarray) -> MeanDifference:
        return corrected_resampled_t(values.ravel(), test_to_train)

    def held_out(values: np.ndarray, tolerance: float) -> np.ndarray:
        """Each fold's score for the option that its seed's other folds pick."""
        picked = np.empty(values.shape[1:])
        for seed, fold in np.ndindex(picked.shape):
            others = np.delete(values[:, seed], fold, axis=1)
            picked[seed, fold] = values[
                simplest_near_best(others, test_to_train, tolerance), seed, fold
            ]
        return picked

    by_option = scores.reshape(len(scores), -1)
    best = int(by_option.mean(axis=1).argmax())
    # On labels that cannot be predicted, balancing still lifts the G-mean, from 0 to a coin's 0.5.
    ranking_power = estimate(held_out(aucs, tolerance=0))
    has_signal = ranking_power.low > CHANCE_AUC
    pick = simplest_near_best(by_option, test_to_train, STANDARD_ERRORS) if has_signal else 0
    expected = min(scores[pick], held_out(scores, STANDARD_ERRORS), key=np.mean)
    return Selection(
        pick,
        best,
        has_signal,
        estimate(expected),
        ranking_power,
        estimate(scores[best] - scores[pick]),
        estimate(scores[pick] - scores[0]),
    )


def simplest_near_best(scores: np.ndarray, test_to_train: float, tolerance: float) -> int:
    """The first option within ``tolerance`` corrected standard errors of the best mean."""
    best = scores[scores.mean(axis=1).argmax()]
    return next(
        option
        for option, own in enumerate(scores)
        if corrected_resampled_t(best - own, test_to_train).statistic <= tolerance
    )
