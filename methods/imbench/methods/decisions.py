"""From scores to decisions: the one place that calibrates, and that chooses a cut.

With two classes a rule is a threshold on the second class's score. With more it is a weight for
each class, and the class with the highest weighted probability is predicted.

Every model is aimed in the same way. Its ``metric`` is the name of a built-in metric, whose
positive class is its ``pos_label``, or a function ``(y, predicted)`` that is higher for better.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from imbench.methods.metrics import METRICS, Counts, Metric, confusion, hits_by_threshold
from imbench.methods.two_classes import minority_position

MAX_THRESHOLDS = 256
MAX_WEIGHTS_PER_CLASS = 32
MAX_SWEEPS = 3
# The usual cut stays unless another is expected to gain more than this.
WORTHWHILE_GAIN = 0.002
# Strengths of Gaussian priors, beside a log-likelihood that is summed over the rows. With few rows
# of a class they keep each model's own scale and an equal say; with many, the data decide.
PULL_TO_OWN_SCALE = 1.0
PULL_TO_EQUAL_WEIGHTS = 10.0
# Where no model shows any skill, this still leaves the rows ranked.
SMALLEST_FACTOR = 0.01

SYNONYMS = {"balanced_accuracy": "auc_point"}

Aim = str | Callable[[np.ndarray, np.ndarray], float]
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
        """From ``predict_proba`` or ``decision_function``, each row's place among the classes."""
        if self.log_weights is None:
            return (_second_class(scores) > self.threshold).astype(np.intp)
        return np.argmax(_log_scores(scores, self.on_probabilities) + self.log_weights, axis=1)


def check_aim(metric: object) -> None:
    names = [*METRICS, *SYNONYMS]
    if not (callable(metric) or (isinstance(metric, str) and metric in names)):
        raise ValueError(
            f"metric must be a function of (y, predicted) or one of {', '.join(names)}; "
            f"not {metric!r}."
        )


def best_rule(
    metric: Aim,
    pos_label: Any,
    y: np.ndarray,
    scores: np.ndarray,
    *,
    on_probabilities: bool = True,
    are_calibrated: bool = False,
) -> DecisionRule:
    """Find the rule that is best on validation scores.

    Parameters
    ----------
    metric : str or callable
        A function is maximised as it stands. A name is first replaced by its entry's ``aim``.
    pos_label : label or None
        For a named metric, the positive one of two classes. None is the rarer.
    y : ndarray of shape (n_samples,)
        The true labels, with a row of every class.
    scores : ndarray of shape (n_samples,) or (n_samples, n_classes)
        The output of ``predict_proba`` or ``decision_function``.
    on_probabilities : bool
        Whether it is that of ``predict_proba``.
    are_calibrated : bool
        If so, a named metric is maximised on the counts that the probabilities lead one to expect.
        Those use every row, and so are steadier than the few labels of a rare class.

    Returns
    -------
    DecisionRule
    """
    classes, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
    if callable(metric):
        return _rule_on_labels(codes, scores, on_probabilities, lambda c: metric(y, classes[c]))
    named = METRICS[SYNONYMS.get(metric, metric)]
    named = METRICS[named.aim] if named.aim else named
    positive = _positive_place(classes, sizes, pos_label)
    if are_calibrated:
        return _rule_on_expectation(named, positive, codes, scores)

    def merit(chosen: np.ndarray) -> float:
        return float(_worth(named, Counts.of(confusion(codes, chosen, len(classes)), positive)))

    return _rule_on_labels(codes, scores, on_probabilities, merit)


def _positive_place(classes: np.ndarray, sizes: np.ndarray, pos_label: Any) -> int:
    if pos_label is None or len(classes) > 2:
        return minority_position(sizes)
    if pos_label not in (labels := classes.tolist()):
        raise ValueError(f"pos_label={pos_label!r} is not one of the labels {labels}.")
    return int(labels.index(pos_label))


def _worth(metric: Metric, counts: Counts) -> np.ndarray:
    assert metric.of_counts, f"{metric.label} is no metric of counts, so it needs an aim."
    return metric.sign * metric.of_counts(counts)


def _rule_on_labels(
    codes: np.ndarray, scores: np.ndarray, on_probabilities: bool, merit: Merit
) -> DecisionRule:
    """Of equally good thresholds, it has the nearest to the usual one."""
    if codes.max() > 1:
        log_weights = _best_log_weights(codes, _log_scores(scores, on_probabilities), merit)
        return DecisionRule(on_probabilities, log_weights=log_weights)
    scores = _second_class(scores)
    cuts = _candidate_thresholds(codes == 1, scores, MAX_THRESHOLDS)
    usual = usual_threshold(on_probabilities)
    return DecisionRule(on_probabilities, _best_cut(cuts, usual, lambda cut: scores > cut, merit))


def _rule_on_expectation(
    metric: Metric, positive: int, codes: np.ndarray, probabilities: np.ndarray
) -> DecisionRule:
    n_classes, actual = probabilities.shape[1], probabilities.sum(axis=0)
    sizes = np.bincount(codes) if metric.cut_at_base_rate else np.ones(n_classes)
    prior = sizes / sizes.sum()
    usual = DecisionRule(True, float(prior[1]))
    if n_classes > 2:
        usual = DecisionRule(True, log_weights=-np.log(prior))
    if metric.usual_cut_is_best:
        return usual

    def merit(chosen: np.ndarray) -> float:
        hits = np.bincount(chosen, probabilities[np.arange(len(codes)), chosen], n_classes)
        called = np.bincount(chosen, minlength=n_classes)
        return float(_worth(metric, Counts(hits, called, actual, positive)))

    if n_classes > 2:
        best = _rule_on_labels(codes, probabilities, True, merit)
    else:
        best = DecisionRule(True, _best_expected_threshold(metric, positive, probabilities))
    gain = merit(best.choose(probabilities)) - merit(usual.choose(probabilities))
    return best if gain > WORTHWHILE_GAIN else usual


def _best_expected_threshold(metric: Metric, positive: int, probabilities: np.ndarray) -> float:
    """Try the cut between each two neighbouring rows, all at once."""
    ordered = probabilities[np.argsort(probabilities[:, 1])]
    below, actual = ordered.cumsum(axis=0)[:-1], ordered.sum(axis=0)
    hits = np.column_stack([below[:, 0], np.maximum(actual[1] - below[:, 1], 0)])
    n_below = np.arange(1.0, len(ordered))
    called = np.column_stack([n_below, len(ordered) - n_below])
    merits = _worth(metric, Counts(hits, called, actual, positive))
    last = np.argmax(np.where(np.diff(ordered[:, 1]) > 0, merits, -np.inf))
    return float(ordered[last : last + 2, 1].mean())


def _best_log_weights(codes: np.ndarray, scores: np.ndarray, merit: Merit) -> np.ndarray:
    """The offsets of the columns of log-``scores`` with the most merit, by coordinate ascent."""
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


def precise_threshold(is_positive: np.ndarray, risk: np.ndarray, wanted: float) -> float:
    """The lowest threshold whose precision is a standard error above the wanted one.

    Without that margin, the lowest would be one that reached it by luck. If there is none, it is
    the threshold whose precision is surest.
    """
    false, true = hits_by_threshold(is_positive, risk)
    flagged = true + false
    # The lower end of Wilson's interval, at one standard error.
    surely = (true + 0.5 - np.sqrt(true * false / flagged + 0.25)) / (flagged + 1)
    reaching = np.flatnonzero(surely >= wanted)
    last = reaching[true[reaching].argmax()] if len(reaching) else surely.argmax()
    levels = np.append(np.unique(risk)[::-1], 0)
    return float(levels[last : last + 2].mean())


def usual_threshold(on_probabilities: bool) -> float:
    """Where a classifier itself cuts its scores."""
    return 0.5 if on_probabilities else 0.0


def _second_class(scores: np.ndarray) -> np.ndarray:
    """Of scores for two classes, those of the second."""
    return scores[:, 1] if scores.ndim == 2 else scores


def _log_scores(scores: np.ndarray, on_probabilities: bool) -> np.ndarray:
    """Scores on the scale where a class's weight is an offset."""
    with np.errstate(divide="ignore"):
        return np.log(scores, dtype=np.float64) if on_probabilities else scores.astype(np.float64)


def log_probabilities(scores: np.ndarray) -> np.ndarray:
    """From scores of shape (n_outputs, n_samples) to the shape (n_classes, n_samples)."""
    if len(scores) == 1:
        scores = np.vstack([np.zeros_like(scores), scores])
    return log_softmax(np.ascontiguousarray(scores), axis=0)


def calibrate(scores: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit the weighted sum of models' scores whose softmax is the calibrated probability.

    Parameters
    ----------
    scores : ndarray of shape (n_models, n_outputs, n_samples)
        Out-of-fold scores.
    codes : ndarray of shape (n_samples,)
        Each row's class.

    Returns
    -------
    weights : ndarray of shape (n_models,)
    offsets : ndarray of shape (n_outputs,)
    """
    targets = _softened_targets(codes)
    alone = np.array([[PULL_TO_OWN_SCALE]])
    scales = np.array([_regress(own[None], targets, alone)[0][0] for own in scores])
    n_models = len(scores)
    # The weights' differences are held firmly, and their sum only lightly.
    together = PULL_TO_EQUAL_WEIGHTS * (np.eye(n_models) - 1 / n_models) + PULL_TO_OWN_SCALE
    weights, offsets = _regress(scores * scales[:, None, None], targets, together)
    return weights * scales, offsets


def _softened_targets(codes: np.ndarray) -> np.ndarray:
    """Platt's targets: they keep probabilities off 0 and 1 even where the classes are separated."""
    counts = np.bincount(codes)
    doubt = 1 / (counts[codes] + 2)
    is_own = np.arange(len(counts))[:, None] == codes
    return np.where(is_own, 1 - doubt, doubt / (len(counts) - 1))


def _regress(
    scores: np.ndarray, targets: np.ndarray, precision: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Multinomial regression with one positive weight for each model, drawn towards the mean."""
    n_models, n_outputs, _ = scores.shape
    equal = np.full(n_models, 1 / n_models)
    means = scores.mean(axis=2)
    centred = (scores - means[:, :, None]).reshape(n_models, -1)

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, offsets = parameters[:n_models], parameters[n_models:]
        logs = log_probabilities((weights @ centred).reshape(n_outputs, -1) + offsets[:, None])
        errors = (np.exp(logs) - targets)[-n_outputs:]
        pull = precision @ (weights - equal)
        loss = (weights - equal) @ pull / 2 - np.vdot(targets, logs)
        return loss, np.concatenate([centred @ errors.ravel() + pull, errors.sum(axis=1)])

    log_prior = np.log(targets.sum(axis=1))
    found = minimize(
        loss_and_gradient,
        np.concatenate([equal, (log_prior - log_prior[0])[-n_outputs:]]),
        jac=True,
        method="L-BFGS-B",
        bounds=[(SMALLEST_FACTOR, None)] * n_models + [(None, None)] * n_outputs,
        options={"ftol": 1e-7},
    ).x
    return found[:n_models], found[n_models:] - found[:n_models] @ means
