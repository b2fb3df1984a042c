"""C4.5 beside scikit-learn's entropy tree, and each tuning shortcut beside plain fits."""

from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from measure import Comparison, timed
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import make_classification
from sklearn.model_selection import ParameterGrid, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from imbench.methods import C45Classifier
from imbench.runner.shortcuts.lookup import predict_grid


def _split(n_train: int, n_test: int) -> list[np.ndarray]:
    X, y = make_classification(n_train + n_test, 10, n_informative=6, weights=[0.9], random_state=7)
    return train_test_split(minmax_scale(X), y, train_size=n_train, random_state=7)


def _fit(n_rows: int, repeats: int) -> Comparison:
    X_train, X_test, y_train, y_test = _split(n_rows, 5_000)
    ours, peer = C45Classifier(), DecisionTreeClassifier(criterion="entropy", random_state=0)
    ours.fit(X_train[:50], y_train[:50])
    seconds, _ = timed(lambda: ours.fit(X_train, y_train), repeats)
    peer_seconds, _ = timed(lambda: peer.fit(X_train, y_train), repeats)
    return Comparison(
        f"C45Classifier fit, {n_rows:,} x 10",
        seconds,
        "scikit-learn's entropy tree",
        peer_seconds,
        at_most=0.5,
        check="held-out accuracy at most 0.02 below the peer's",
        agrees=bool(ours.score(X_test, y_test) >= peer.score(X_test, y_test) - 0.02),
    )


def _grid(name: str, estimator: BaseEstimator, **grid: list[Any]) -> Comparison:
    X_train, X_test, y_train, _ = _split(1_000, 500)
    X, y = SMOTE(random_state=0).fit_resample(X_train, y_train)
    candidates = list(ParameterGrid(grid))
    seconds, found = timed(lambda: predict_grid(estimator, candidates, X, y, X_test), 5)
    peer_seconds, expected = timed(
        lambda: [clone(estimator).set_params(**c).fit(X, y).predict(X_test) for c in candidates], 2
    )
    return Comparison(
        f"{name} grid on one fold, {len(X):,} x 10",
        seconds,
        "one plain fit per candidate",
        peer_seconds,
        check="same predictions",
        agrees=np.array_equal(found, expected),
    )


def c45_small() -> Comparison:
    return _fit(1_000, repeats=20)


def c45_large() -> Comparison:
    return _fit(100_000, repeats=2)


def c45_grid() -> Comparison:
    return _grid(
        "C4.5", C45Classifier(), confidence=[0.05, 0.1, 0.25, 0.5], min_samples_leaf=[1, 2, 5]
    )


def knn_grid() -> Comparison:
    return _grid("KNN", KNeighborsClassifier(), n_neighbors=[1, 3, 5, 7, 9, 11])


def svm_grid() -> Comparison:
    return _grid("SVM", SVC(), C=[0.1, 1, 10, 100], gamma=[0.1, 1, 10])


CASES = [c45_small, c45_large, c45_grid, knn_grid, svm_grid]
