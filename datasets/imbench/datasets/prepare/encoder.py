"""Imputing and encoding, to be fitted on training rows only."""

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from imbench.datasets.dataset import as_floats, kind_of
from imbench.datasets.limits import MAX_CATEGORIES


def make_encoder(X: pd.DataFrame) -> TransformerMixin:
    """An unfitted transformer from frames like `X` to dense float64 arrays.

    Only the names and types of the columns are read. Numbers, booleans and dates come first, in
    their order, with gaps filled by the median. Text columns follow, one-hot: missing is a category
    of its own, and the rarest share one column if there are more than `MAX_CATEGORIES`.
    """
    text = [name for name, dtype in X.dtypes.items() if kind_of(dtype) == "text"]
    ordered = [name for name, dtype in X.dtypes.items() if kind_of(dtype) != "text"]
    impute = make_pipeline(
        FunctionTransformer(to_floats), SimpleImputer(strategy="median", keep_empty_features=True)
    )
    if not text:
        return make_union(impute)  # imbalanced-learn refuses a Pipeline inside its own
    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_CATEGORIES, sparse_output=False
    )
    return ColumnTransformer(
        [
            ("ordered", impute, ordered),
            ("text", make_pipeline(FunctionTransformer(to_objects), one_hot), text),
        ]
    )


def to_floats(X: pd.DataFrame) -> np.ndarray:
    """Number, boolean and date columns as one array."""
    frame = pd.DataFrame(X)
    if all(dtype == np.float64 for dtype in frame.dtypes):
        return frame.to_numpy()
    return np.column_stack([as_floats(column) for _, column in frame.items()])


def to_objects(X: pd.DataFrame) -> np.ndarray:
    """Text columns as one array, in which every kind of missing value is the empty string."""
    return X.astype("str").fillna("").to_numpy(dtype=object)
