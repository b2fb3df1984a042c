"""The decision rule that calibrated probabilities lead one to expect to be best for a metric.

Expected counts use every row's probability, so they are steadier than the few labels of a rare
class. Each metric takes the hits, the predicted rows and the true rows, by class in the last axis.
"""

from collections.abc import Callable

import numpy as np

from imbench.methods.decisions import DecisionRule, best_log_weights, log_scores
from imbench.methods.two_classes import minority_position

CountMetric = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

# The plain rule stays unless another is expected to gain more than this.
WORTHWHILE_GAIN = 0.002


def _gmean(hits: np.ndarray, called: np.ndarray, actual: np.ndarray) -> np.ndarray:
    return np.prod((hits / actual) ** (1 / len(actual)), axis=-1)


def _f1(hits: np.ndarray, called: np.ndarray, actual: np.ndarray) -> np.ndarray:
    by_class = 2 * hits / (called + actual)
    return by_class[..., minority_position(actual)] if len(actual) == 2 else by_class.mean(axis=-1)


def _mcc(hits: np.ndarray, called: np.ndarray, actual: np.ndarray) -> np.ndarray:
    rows = actual.sum()
    spread = (rows**2 - (called**2).sum(axis=-1)) * (rows**2 - actual @ actual)
    return (hits.sum(axis=-1) * rows - called @ actual) / np.sqrt(np.maximum(spread, 1))


# By name: whether the plain rule divides by the class frequencies, and what to maximise from there.
# Precision, recall or specificity alone is best when almost no row, or every row, is flagged, so
# each gets the rule of a metric that weighs it against its counterpart.
RULES: dict[str, tuple[bool, CountMetric | None]] = {
    "gmean": (True, _gmean),
    "f1": (False, _f1),
    "precision": (False, _f1),
    "average_precision": (False, _f1),
    "mcc": (False, _mcc),
    "auc": (True, None),
    "auc_point": (True, None),
    "balanced_accuracy": (True, None),
    "recall": (True, None),
    "specificity": (True, None),
    "accuracy": (False, None),
    "brier": (False, None),
}


def expected_best_rule(name: str, codes: np.ndarray, probabilities: np.ndarray) -> DecisionRule:
    """Choose the rule for a metric.

    Parameters
    ----------
    name : str
        A key of ``RULES``.
    codes : ndarray of shape (n_samples,)
        Each row's class, as a column of ``probabilities``.
    probabilities : ndarray of shape (n_samples, n_classes)
        Calibrated out-of-fold probabilities.

    Returns
    -------
    DecisionRule
    """
    by_frequency, metric = RULES[name]
    counts = np.bincount(codes)
    prior = counts / len(codes) if by_frequency else np.full(len(counts), 1 / len(counts))
    is_binary = len(counts) == 2
    plain = DecisionRule(True, float(prior[1])) if is_binary else _weighted(-np.log(prior))
    if metric is None:
        return plain
    rows, actual = np.arange(len(codes)), probabilities.sum(axis=0)

    def merit(chosen: np.ndarray) -> float:
        hits = np.bincount(chosen, probabilities[rows, chosen], len(counts))
        return float(metric(hits, np.bincount(chosen, minlength=len(counts)), actual))

    if is_binary:
        best = DecisionRule(True, _best_threshold(probabilities, metric))
    else:
        best = _weighted(best_log_weights(codes, log_scores(probabilities, True), merit))
    gain = merit(best.choose(probabilities)) - merit(plain.choose(probabilities))
    return best if gain > WORTHWHILE_GAIN else plain


def _weighted(log_weights: np.ndarray) -> DecisionRule:
    return DecisionRule(True, log_weights=log_weights)


def _best_threshold(probabilities: np.ndarray, metric: CountMetric) -> float:
    """Try the cut between each two neighbouring rows, all at once."""
    ordered = probabilities[np.argsort(probabilities[:, 1])]
    below, actual = ordered.cumsum(axis=0)[:-1], ordered.sum(axis=0)
    hits = np.column_stack([below[:, 0], np.maximum(actual[1] - below[:, 1], 0)])
    n_below = np.arange(1.0, len(ordered))
    merits = metric(hits, np.column_stack([n_below, len(ordered) - n_below]), actual)
    last = np.argmax(np.where(np.diff(ordered[:, 1]) > 0, merits, -np.inf))
    return float(ordered[last : last + 2, 1].mean())
