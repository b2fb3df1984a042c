"""KNN: one neighbour search serves every k."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from imbench.methods.neighbors import Tree

PARAMETERS = {"n_neighbors"}
# Neighbours past the largest k, to see where a run of tied distances ends.
LOOK_AHEAD = 4
LARGEST_VALUE = 1e60


def predict_grid(
    settings: list[dict[str, Any]], X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray
) -> np.ndarray | None:
    """Predictions for each setting.

    Tied distances: rows as far as the k-th neighbour, to within rounding, may fill the last
    places in any way. Where every such choice gives the same vote, that is the prediction.
    Where not, scikit-learn's own search for that k decides.
    """
    ks = [setting["n_neighbors"] for setting in settings]
    if (votes := _vote_ranges(ks, X_train, y_train, X_test)) is None:
        return None
    predictions = np.empty((len(ks), len(X_test)), dtype=np.int64)
    for predicted, k, (fewest, most) in zip(predictions, ks, votes, strict=True):
        predicted[:] = 2 * fewest > k
        if (undecided := predicted != (2 * most > k)).any():
            predicted[undecided] = _ask_plainly(k, X_train, y_train, X_test, undecided)
    return predictions


def predict_with_scores(
    setting: dict[str, Any], X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray
) -> tuple[np.ndarray, ...] | None:
    """Predictions, scores and probabilities, unless a tie leaves some row's vote open."""
    k = setting["n_neighbors"]
    votes = _vote_ranges([k], X_train, y_train, X_test)
    if votes is None or not np.array_equal(*votes[0]):
        return None
    positives = votes[0][0]
    return (2 * positives > k).astype(np.int64), positives / k, positives / k


def _vote_ranges(
    ks: list[Any], X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]] | None:
    if not all(isinstance(k, Integral) and 1 <= int(k) <= len(X_train) for k in ks):
        return None
    if max(np.abs(X).max() for X in (X_train, X_test)) > LARGEST_VALUE:
        return None
    # The most that rounding moves a squared distance, however it is computed.
    scale = 4 * max(np.square(X).sum(axis=1).max() for X in (X_train, X_test))
    slack = 2 * (X_train.shape[1] + 4) * np.finfo(np.float64).eps * scale
    distances, found = Tree(X_train).nearest(X_test, min(max(ks) + LOOK_AHEAD, len(X_train)))
    squared, positive = distances**2, y_train[found] == 1
    return [_positive_votes(squared, positive, k, slack) for k in ks]


def _positive_votes(
    squared: np.ndarray, positive: np.ndarray, k: int, slack: float
) -> tuple[np.ndarray, np.ndarray]:
    """The fewest and the most positive votes that the k nearest rows can cast."""
    past_kth = squared - squared[:, k - 1, None]
    inside, tied = past_kth < -slack, np.abs(past_kth) <= slack
    certain, places = (inside & positive).sum(axis=1), k - inside.sum(axis=1)
    # A tie that reaches the last row found may go on, through rows of either class.
    unseen = k * tied[:, -1]
    negatives, positives = ((tied & side).sum(axis=1) + unseen for side in (~positive, positive))
    return certain + np.maximum(places - negatives, 0), certain + np.minimum(places, positives)


def _ask_plainly(
    k: int, X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    model = KNeighborsClassifier(k).fit(X_train, y_train)
    # A tree answers each row on its own. Brute force, which takes over on wide data or for a
    # large k, rounds a row's distances by its place in the batch, so it needs the same batch.
    if X_train.shape[1] > 15 or k >= len(X_train) // 2:
        return model.predict(X_test)[rows]
    return model.predict(X_test[rows])
