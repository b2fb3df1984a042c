"""Finding data sets that were cut from the same source."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from imbench.datasets.dataset import Dataset, as_floats, kind_of

# A column in which one value fills this share of the rows may be constant in another cut.
_NEARLY_CONSTANT = 0.9
_FEWEST_SHARED_ROWS = 10
_FEW_VALUES = 20


def find_families(datasets: Mapping[str, Dataset]) -> dict[str, str]:
    """Join the data sets that share most of their rows, whatever their labels.

    Two sets are related if over half of the smaller one's distinct rows occur in the other. The
    columns' names and order do not matter, nor do columns that are constant or nearly so.

    Parameters
    ----------
    datasets : mapping of str to Dataset
        The data sets, by name.

    Returns
    -------
    dict of str to str
        For each set that has a relative, the name of its family's first member.
    """
    names = list(datasets)
    if len(names) < 2:
        return {}
    keys, sizes = zip(*(_row_keys(dataset.X) for dataset in datasets.values()), strict=True)
    rows, distinct = pd.factorize(np.concatenate(keys))
    owners = np.repeat(np.arange(len(names)), [len(own) for own in keys])
    holds = csr_array((np.ones(len(rows)), (owners, rows)), shape=(len(names), len(distinct)))
    shared = (holds @ holds.T).toarray()
    are_related = (shared > np.minimum.outer(sizes, sizes) / 2) & (shared >= _FEWEST_SHARED_ROWS)
    family = connected_components(are_related, directed=False)[1].tolist()
    return {
        name: names[family.index(number)]
        for name, number in zip(names, family, strict=True)
        if family.count(number) > 1
    }


def _row_keys(X: pd.DataFrame) -> tuple[np.ndarray, int]:
    """Hashes of the rows, with and without the nearly constant columns, and how many rows differ.

    A row's hash is the sum of its values' hashes, so a column is easily taken out of it.
    """
    whole, core = np.zeros((2, len(X)), dtype=np.uint64)
    columns = []
    most_values = 0
    for name, column in X.items():
        values = _value_hashes(column)
        counts = np.bincount(pd.factorize(values)[0])
        most_values = max(most_values, len(counts))
        if len(counts) > 1:
            columns.append((name, counts.max() >= _NEARLY_CONSTANT * len(X)))
            whole += values
            if not columns[-1][1]:
                core += values
    if most_values <= _FEW_VALUES or len(columns) <= 2:
        whole = core = _named_row_hashes(X[[name for name, _ in columns]])
    return pd.unique(np.concatenate([whole, core])), len(pd.unique(whole))


def _named_row_hashes(X: pd.DataFrame) -> np.ndarray:
    """Unrelated tables of few columns or values share rows by chance, so there names count."""
    hashes = np.zeros(len(X), dtype=np.uint64)
    for name, column in X.items():
        salt = pd.util.hash_array(np.array([str(name).lower()], dtype=object))
        hashes += pd.util.hash_array(_value_hashes(column) ^ salt)
    return hashes


def _value_hashes(column: pd.Series) -> np.ndarray:
    if kind_of(column.dtype) == "text":
        return pd.util.hash_array(column.astype("str").fillna("").str.lower().to_numpy(object))
    # Only the leading digits count: that forgives rounding in an export, and the decimal points
    # that several of KEEL's files have lost (49 for 0.49).
    values = as_floats(column)
    with np.errstate(all="ignore"):
        digits = np.round(values / 10 ** np.floor(np.log10(np.abs(values)) + 1e-9), 5)
    return pd.util.hash_array(np.where(values == 0, 0.0, np.nan_to_num(digits, nan=np.inf)))
