"""Rules that turn scores into classes, and the search for the best rule under a metric.

With two classes a rule is a threshold on the second class's score. With more it is a weight for
each class, and the class with the highest weighted probability is predicted.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

MAX_THRESHOLDS = 256
MAX_WEIGHTS_PER_CLASS = 32
MAX_SWEEPS = 3

LabelMetric = Callable[[np.ndarray, np.ndarray], float]
# How good a prediction is, from the position of each row's predicted class. Higher is better.
Merit = Callable[[np.ndarray], float]


@dataclass(frozen=True)
class DecisionRule:
    """A threshold for two classes, or a weight for each of more.

    Attributes
    ----------
    on_probabilities : bool
        Whether the scores are probabilities. Other scores count as their logarithms.
    threshold : float or None
        A score above it predicts the second class.
    log_weights : ndarray of shape (n_classes,) or None
        What is added to the logarithm of each class's probability.
    """

    on_probabilities: bool
    threshold: float | None = None
    log_weights: np.ndarray | None = None

    def choose(self, scores: np.ndarray) -> np.ndarray:
        """Apply the rule.

        Parameters
        ----------
        scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
            The output of ``predict_proba`` or ``decision_function``.

        Returns
        -------
        ndarray of shape (n_samples,)
            The position of each row's class among the sorted labels.
        """
        if self.log_weights is None:
            return (_second_class(scores) > self.threshold).astype(np.intp)
        return np.argmax(log_scores(scores, self.on_probabilities) + self.log_weights, axis=1)


def tune_rule(
    y: np.ndarray, scores: np.ndarray, on_probabilities: bool, metric: LabelMetric | None = None
) -> DecisionRule:
    """Find the rule that is best on validation scores.

    Parameters
    ----------
    y : ndarray of shape (n_samples,)
        The true labels, with a row of every class.
    scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
        The output of ``predict_proba`` or ``decision_function``.
    on_probabilities : bool
        Whether it is that of ``predict_proba``.
    metric : callable or None, default=None
        ``metric(y, predicted)``, higher for better. None is the G-mean.

    Returns
    -------
    DecisionRule
        Of equally good thresholds, it has the nearest to the usual one.
    """
    classes, codes, counts = np.unique(y, return_inverse=True, return_counts=True)

    def merit(chosen: np.ndarray) -> float:
        if metric is not None:
            return metric(y, classes[chosen])
        recalls = np.bincount(codes, chosen == codes) / counts
        return float(recalls.prod() ** (1 / len(recalls)))

    if len(classes) > 2:
        log_weights = best_log_weights(codes, log_scores(scores, on_probabilities), merit)
        return DecisionRule(on_probabilities, log_weights=log_weights)
    scores = _second_class(scores)
    cuts = _candidate_thresholds(codes == 1, scores, MAX_THRESHOLDS)
    usual = usual_threshold(on_probabilities)
    return DecisionRule(on_probabilities, _best_cut(cuts, usual, lambda cut: scores > cut, merit))


def best_log_weights(codes: np.ndarray, scores: np.ndarray, merit: Merit) -> np.ndarray:
    """The offsets of the columns of log-``scores`` with the most merit, by coordinate ascent.

    It starts from equal weights or from the inverse class frequencies, whichever is better.

    Parameters
    ----------
    codes : ndarray of shape (n_samples,)
        Each row's class, numbered from 0.
    scores : ndarray of shape (n_samples, n_classes)
    merit : callable
        Takes the predicted codes; higher is better.

    Returns
    -------
    ndarray of shape (n_classes,)
    """
    counts = np.bincount(codes)
    # The G-mean is 0 until every class is found. On a tie, start where the rare ones can be.
    starts = [np.log(counts.max() / counts), np.zeros(len(counts))]
    offsets = max(starts, key=lambda start: merit(np.argmax(scores + start, axis=1)))
    for _ in range(MAX_SWEEPS):
        before = offsets.copy()
        for label in np.argsort(counts, kind="stable"):
            offsets[label] = _best_offset(codes, scores, offsets, int(label), merit)
        if np.array_equal(before, offsets):
            break
    return offsets


def _best_offset(
    codes: np.ndarray, scores: np.ndarray, offsets: np.ndarray, label: int, merit: Merit
) -> float:
    """With the other classes' offsets fixed, this class's is a threshold on its lead over them."""
    others = scores + offsets
    others[:, label] = -np.inf
    rival, lead = others.argmax(axis=1), scores[:, label] - others.max(axis=1)
    # No weight moves a row whose probability is 0 or 1.
    movable = np.isfinite(lead)
    if not movable.any():
        return offsets[label]
    cuts = _candidate_thresholds(codes[movable] == label, lead[movable], MAX_WEIGHTS_PER_CLASS)
    # The extremes lie on or next to a row's lead, where rounding would decide that row.
    cuts[-2:] += [-1e-6, 1e-6]
    return -_best_cut(cuts, -offsets[label], lambda cut: np.where(lead > cut, label, rival), merit)


def _best_cut(
    cuts: np.ndarray, usual: float, predict: Callable[[float], np.ndarray], merit: Merit
) -> float:
    cuts = np.append(usual, cuts)
    cuts = cuts[np.argsort(np.abs(cuts - usual), kind="stable")]
    return float(cuts[np.nanargmax([merit(predict(cut).astype(np.intp)) for cut in cuts])])


def _candidate_thresholds(is_second: np.ndarray, scores: np.ndarray, at_most: int) -> np.ndarray:
    """The cuts with a first-class row just below and a second-class just above, then both extremes.

    Any other cut can be moved to one of these with no new error.
    """
    values, rank = np.unique(scores, return_inverse=True)
    has_first = np.bincount(rank, weights=~is_second) > 0
    has_second = np.bincount(rank, weights=is_second) > 0
    cuts = ((values[:-1] + values[1:]) / 2)[has_first[:-1] & has_second[1:]]
    if len(cuts) > at_most:
        cuts = cuts[np.linspace(0, len(cuts) - 1, at_most).astype(np.intp)]
    return np.append(cuts, [np.nextafter(values[0], -np.inf), values[-1]])


def usual_threshold(on_probabilities: bool) -> float:
    """Where a classifier itself cuts its scores."""
    return 0.5 if on_probabilities else 0.0


def _second_class(scores: np.ndarray) -> np.ndarray:
    """Of scores for two classes, those of the second."""
    return scores[:, 1] if scores.ndim == 2 else scores


def log_scores(scores: np.ndarray, on_probabilities: bool) -> np.ndarray:
    """Scores on the scale where a class's weight is an offset."""
    with np.errstate(divide="ignore"):
        return np.log(scores, dtype=np.float64) if on_probabilities else scores.astype(np.float64)
