"""Imputing and encoding, to be fitted on training rows only."""

from typing import Literal

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, TargetEncoder

from imbench.datasets.dataset import as_floats, kind_of
from imbench.datasets.limits import MAX_CATEGORIES

# A category's class rates are shrunk towards the overall rates as if by this many more rows.
# scikit-learn's "auto" does not shrink a category whose rows all have one class, even a single row.
_PRIOR_ROWS = 10.0


def make_encoder(
    X: pd.DataFrame,
    many_categories: Literal["pool", "target"] = "pool",
    random_state: int | None = None,
) -> TransformerMixin:
    """Make an unfitted transformer from frames like `X` to dense float64 arrays.

    Numbers, booleans and dates come first, in their order, with missing values replaced by the
    median. Text columns follow, one-hot: missing is a category of its own, and the rarest
    categories share one column if there are more than `MAX_CATEGORIES`.

    Parameters
    ----------
    X : DataFrame
        Only the names and types of its columns are read, so it may have no rows.
    many_categories : {"pool", "target"}
        With "target", a column that has more than `MAX_CATEGORIES` categories when the transformer
        is fitted is target-encoded instead, and comes last. Then call ``fit_transform(X, y)``,
        which cross-fits.
    random_state : int, optional
        Seeds the folds of that cross-fitting.

    Returns
    -------
    transformer
    """
    if many_categories not in ("pool", "target"):
        raise ValueError(f"many_categories must be 'pool' or 'target', not {many_categories!r}")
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
    categories = make_pipeline(FunctionTransformer(to_objects), one_hot)
    if many_categories == "pool":
        return ColumnTransformer([("ordered", impute, ordered), ("text", categories, text)])
    rates = make_pipeline(FunctionTransformer(to_objects), _target_encoder(random_state))
    return ColumnTransformer(
        [
            ("ordered", impute, ordered),
            ("text", categories, columns_with_few_categories),
            ("many", rates, columns_with_many_categories),
        ]
    )


def columns_with_few_categories(X: pd.DataFrame) -> list[str]:
    """The text columns that have at most `MAX_CATEGORIES` values, counting missing as one."""
    text = [name for name, dtype in X.dtypes.items() if kind_of(dtype) == "text"]
    return [name for name in text if X[name].nunique(dropna=False) <= MAX_CATEGORIES]


def columns_with_many_categories(X: pd.DataFrame) -> list[str]:
    """The other text columns."""
    few = set(columns_with_few_categories(X))
    return [
        name for name, dtype in X.dtypes.items() if kind_of(dtype) == "text" and name not in few
    ]


def _target_encoder(random_state: int | None) -> TargetEncoder:
    if TargetEncoder().shuffle is True:  # before scikit-learn 1.9, `cv` took no splitter
        return TargetEncoder(smooth=_PRIOR_ROWS, random_state=random_state)
    # Stratified folds would warn about a class of fewer than five rows.
    return TargetEncoder(smooth=_PRIOR_ROWS, cv=KFold(5, shuffle=True, random_state=random_state))


def to_floats(X: pd.DataFrame) -> np.ndarray:
    """Number, boolean and date columns as one array."""
    frame = pd.DataFrame(X)
    if all(dtype == np.float64 for dtype in frame.dtypes):
        return frame.to_numpy()
    return np.column_stack([as_floats(column) for _, column in frame.items()])


def to_objects(X: pd.DataFrame) -> np.ndarray:
    """Text columns as one array, in which every kind of missing value is the empty string."""
    return np.column_stack([_as_objects(column) for _, column in X.items()])


def _as_objects(column: pd.Series) -> np.ndarray:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype("str").fillna("").to_numpy(dtype=object)
    # Each name follows its lower-case form, so that capitals do not reorder the encoded columns.
    names = column.cat.categories.astype("str")
    keys = (names.str.lower() + "\t" + names).to_numpy(dtype=object)
    return np.append(keys, "")[column.cat.codes]
