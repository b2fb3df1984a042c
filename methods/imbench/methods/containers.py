"""Give a sampler's output the container, column names and types of its input."""

from typing import Any

import numpy as np
import pandas as pd


def features_like(given: Any, rows: np.ndarray) -> Any:
    """Put resampled rows into the kind of container that the input came in.

    Parameters
    ----------
    given : array-like of shape (n_samples, n_features)
        The sampler's input.
    rows : ndarray of shape (n_resampled, n_features)
        The resampled rows.

    Returns
    -------
    DataFrame, list or ndarray of shape (n_resampled, n_features)
        Float columns keep their precision. Other columns become float64.
    """
    if isinstance(given, pd.DataFrame):
        floats = {name: dtype for name, dtype in given.dtypes.items() if dtype.kind == "f"}
        return pd.DataFrame(rows, columns=given.columns).astype(floats)
    if isinstance(given, list):
        return rows.tolist()
    if isinstance(given, np.ndarray) and given.dtype.kind == "f":
        return rows.astype(given.dtype, copy=False)
    return rows


def labels_like(given: Any, labels: np.ndarray) -> Any:
    """Put resampled labels into the kind of container that the target came in.

    Parameters
    ----------
    given : array-like of shape (n_samples,) or (n_samples, n_classes)
        The sampler's target.
    labels : ndarray of shape (n_resampled,)
        The resampled labels; for a one-hot target, column positions.

    Returns
    -------
    Series, DataFrame, list or ndarray
        The labels, one-hot encoded if the target was.
    """
    if is_one_hot(given):
        labels = np.eye(given.shape[1], dtype=np.asarray(given).dtype)[labels]
    if isinstance(given, pd.Series):
        return pd.Series(labels, name=given.name).astype(given.dtype)
    if isinstance(given, pd.DataFrame):
        return pd.DataFrame(labels, columns=given.columns).astype(given.dtypes)
    return labels.tolist() if isinstance(given, list) else labels


def is_one_hot(y: Any) -> bool:
    """Say whether a target has one column per class.

    Parameters
    ----------
    y : array-like
        The sampler's target.

    Returns
    -------
    bool
        True for an array or DataFrame of more than one column.
    """
    return isinstance(y, np.ndarray | pd.DataFrame) and y.ndim == 2 and y.shape[1] > 1
