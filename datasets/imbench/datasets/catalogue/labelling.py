"""From a shipped table to a Dataset, with none of the cleaning that users' files get."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from imbench.datasets.dataset import Dataset


def labelled(
    table: pd.DataFrame,
    *,
    target: str,
    positive: Sequence[object] | None = None,
    negative: Sequence[object] | None = None,
    group: str | None = None,
    drop: Sequence[str] = (),
) -> Dataset:
    """Split a table into features, labels and groups. Rows without a label are left out.

    Parameters
    ----------
    table : DataFrame of shape (n_rows, n_columns)
        It is not changed.
    target : str
        The column of labels.
    positive, negative : sequence, optional
        The labels of each class. Without `negative`, all other labels are negative. Without
        `positive`, each label is a class.
    group : str, optional
        A column that marks rows which belong together.
    drop : sequence of str
        Columns to leave out.

    Returns
    -------
    Dataset
        With the rows in the table's order.
    """
    table = table.dropna(subset=target)
    if negative is not None:
        table = table[table[target].isin([*(positive or ()), *negative])]
    X = table.drop(columns=list(drop)).reset_index(drop=True)
    labels = X.pop(target)
    groups = None if group is None else pd.factorize(X.pop(group))[0]
    if positive is not None:
        return Dataset(X, labels.isin(positive).to_numpy(dtype=np.int64), groups, grouped_by=group)
    if labels.dtype == np.float64 and (labels % 1 == 0).all():
        labels = labels.astype(np.int64)
    y, classes = pd.factorize(labels, sort=True)
    return Dataset(X, y.astype(np.int64), groups, classes=tuple(classes.tolist()), grouped_by=group)
