"""Find the shortcut for a classifier and its grid, or give way to the plain search."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from imbench.methods.c45.classifier import C45Classifier
from imbench.runner.evaluation.shortcuts import c45, knn, svm

# Each module has `predict_grid`, and names in `PARAMETERS` what may differ from the defaults.
SHORTCUTS = {C45Classifier: c45, KNeighborsClassifier: knn, SVC: svm}
DEFAULTS = {kind: kind().get_params() for kind in SHORTCUTS}


def predict_grid(
    estimator: BaseEstimator,
    candidates: Sequence[dict[str, Any]],
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
) -> np.ndarray | None:
    """What the estimator would predict under each candidate, one row per candidate.

    The arrays hold finite float64 features and 0/1 labels. The answer is None for an estimator
    (a subclass included) or a parameter that no shortcut knows, and wherever a fit would raise.
    """
    settings = _settings(estimator, candidates)
    if not settings or not _is_ordinary(X_train, y_train, X_test):
        return None
    return SHORTCUTS[type(estimator)].predict_grid(settings, X_train, y_train, X_test)


def predict_with_scores(
    estimator: BaseEstimator, X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray
) -> tuple[np.ndarray, ...] | None:
    """One fit's predictions, scores and, if it has them, probabilities; or None."""
    settings = _settings(estimator, [{}])
    final_fit = getattr(SHORTCUTS.get(type(estimator)), "predict_with_scores", None)
    if not settings or not final_fit or not _is_ordinary(X_train, y_train, X_test):
        return None
    return final_fit(settings[0], X_train, y_train, X_test)


def _is_ordinary(X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray) -> bool:
    return (
        X_train.ndim == X_test.ndim == 2
        and X_train.shape == (len(y_train), X_test.shape[1])
        and X_test.size > 0
        and 0 < int(np.count_nonzero(y_train)) < len(y_train)
    )


def _settings(
    estimator: BaseEstimator, candidates: Sequence[dict[str, Any]]
) -> list[dict[str, Any]] | None:
    """All parameters of each candidate, if a shortcut knows those that are not at their default."""
    kind = type(estimator)
    if kind not in SHORTCUTS:
        return None
    known, defaults = SHORTCUTS[kind].PARAMETERS, DEFAULTS[kind]
    base = {name: getattr(estimator, name) for name in defaults}
    settings = [base | candidate for candidate in candidates]
    for setting in settings:
        for name, value in setting.items():
            if name not in defaults or not (name in known or _is_same(value, defaults[name])):
                return None
    return settings


def _is_same(value: object, default: object) -> bool:
    return type(value) is type(default) and value == default
