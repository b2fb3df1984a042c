"""Calibrating the members' out-of-fold scores, and weighing them into one probability."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

# Strengths of Gaussian priors, beside a log-likelihood that is summed over the rows. With few rows
# of a class they keep each member's own scale and an equal say; with many, the data decide.
PULL_TO_OWN_SCALE = 1.0
PULL_TO_EQUAL_WEIGHTS = 10.0
# Where no member shows any skill, this still leaves the rows ranked.
SMALLEST_FACTOR = 0.01


def log_probabilities(scores: np.ndarray) -> np.ndarray:
    """From scores of shape (n_outputs, n_samples) to the shape (n_classes, n_samples)."""
    if len(scores) == 1:
        scores = np.vstack([np.zeros_like(scores), scores])
    return log_softmax(np.ascontiguousarray(scores), axis=0)


def fit_stack(scores: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit the weighted sum of the members' scores whose softmax is the calibrated probability.

    Parameters
    ----------
    scores : ndarray of shape (n_members, n_outputs, n_samples)
        Out-of-fold scores.
    codes : ndarray of shape (n_samples,)
        Each row's class.

    Returns
    -------
    weights : ndarray of shape (n_members,)
    offsets : ndarray of shape (n_outputs,)
    """
    targets = _softened_targets(codes)
    alone = np.array([[PULL_TO_OWN_SCALE]])
    scales = np.array([_regress(own[None], targets, alone)[0][0] for own in scores])
    n_members = len(scores)
    # The weights' differences are held firmly, and their sum only lightly.
    together = PULL_TO_EQUAL_WEIGHTS * (np.eye(n_members) - 1 / n_members) + PULL_TO_OWN_SCALE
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
    """Multinomial regression with one positive weight for each member, drawn towards the mean."""
    n_members, n_outputs, _ = scores.shape
    equal = np.full(n_members, 1 / n_members)
    means = scores.mean(axis=2)
    centred = (scores - means[:, :, None]).reshape(n_members, -1)

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, offsets = parameters[:n_members], parameters[n_members:]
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
        bounds=[(SMALLEST_FACTOR, None)] * n_members + [(None, None)] * n_outputs,
        options={"ftol": 1e-7},
    ).x
    return found[:n_members], found[n_members:] - found[:n_members] @ means
