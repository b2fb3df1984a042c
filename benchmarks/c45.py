"""C4.5 beside scikit-learn's entropy tree."""

import numpy as np
from measure import Comparison, timed
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import minmax_scale
from sklearn.tree import DecisionTreeClassifier

from imbench.methods import C45Classifier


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


def c45_small() -> Comparison:
    return _fit(1_000, repeats=20)


def c45_large() -> Comparison:
    return _fit(100_000, repeats=2)


CASES = [c45_small, c45_large]
