"""What every two-class sampler shares: checking the input, and giving its form to the output."""

from abc import abstractmethod
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from imblearn.base import BaseSampler
from imblearn.utils import check_sampling_strategy
from numpy.typing import ArrayLike
from sklearn.utils import ClassifierTags
from sklearn.utils.validation import validate_data

from imbench.methods.two_classes import find_minority


def apportion(weights: ArrayLike, total: int) -> np.ndarray:
    """Split ``total`` into whole numbers in proportion to ``weights``, by largest remainder.

    Of equal remainders the first wins. Weights that are all zero count as equal.

    >>> apportion([5, 3, 2], 7).tolist()
    [4, 2, 1]
    """
    weights = np.asarray(weights, dtype=np.float64)
    if not weights.any():
        weights = np.ones_like(weights)
    exact = weights / weights.sum() * total
    counts = exact.astype(np.int64)
    counts[np.argsort(counts - exact, kind="stable")[: total - counts.sum()]] += 1
    return counts


class BinarySampler(BaseSampler):
    """An imbalanced-learn sampler for two classes and dense numeric features.

    A subclass implements ``_resample``, and ``check_params`` if it has parameters. The output
    has the input's container, column names and labels. Integer and boolean features come back as
    floats, since new rows lie between old ones.
    """

    _sampling_type = "bypass"
    # Input of any other type is converted to the first of these.
    _working_dtypes: ClassVar[tuple[type, ...]] = (np.float64,)

    def check_params(self) -> None:
        """Raise ValueError or TypeError if a parameter is invalid whatever the data."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Resample and keep only the fitted attributes."""
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        """Return the resampled rows and their labels."""
        self.check_params()
        rows, targets = self._validate(X, y)
        labels, is_minority = find_minority(targets)
        self.sampling_strategy_ = self._plan(targets, labels, is_minority)
        rows, is_minority = self._resample(rows, is_minority)
        return self._as_given(X, y, rows, labels[is_minority.astype(np.intp)])

    @abstractmethod
    def _resample(self, X: np.ndarray, is_minority: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The new rows and classes. ``X`` may be the caller's own array: never write to it."""

    def _fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        # Abstract in imbalanced-learn, whose own wrapper would truncate new rows to integers.
        return self.fit_resample(X, y)

    def _plan(self, y: np.ndarray, labels: np.ndarray, is_minority: np.ndarray) -> dict[Any, int]:
        """The value of ``sampling_strategy_``, which imbalanced-learn expects of a sampler."""
        return {}

    def _validate(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        # On small folds scikit-learn's full check costs as much as the sampling.
        is_clean = (
            type(X) is type(y) is np.ndarray
            and X.dtype == np.float64
            and X.ndim == 2
            and X.size > 0
            and y.shape == X.shape[:1]
            and y.dtype.kind in "biu"
            and np.isfinite(X).all()
        )
        if not is_clean:
            return validate_data(self, X, y, dtype=list(self._working_dtypes), order="C")
        self.n_features_in_ = X.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        return np.ascontiguousarray(X), y

    def _as_given(self, X: Any, y: Any, rows: np.ndarray, labels: np.ndarray) -> tuple[Any, Any]:
        return _features_like(X, rows), _labels_like(y, labels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        # The only tag by which an estimator can say that it takes two classes.
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags


class BinaryOverSampler(BinarySampler):
    """A sampler that adds minority rows, as many as ``sampling_strategy`` asks for.

    That is "auto" for equal classes, the wanted ratio of minority to majority in (0, 1], or any
    other form of imbalanced-learn's that leaves the majority alone. Where a ratio is already met,
    no row is added.
    """

    _sampling_type = "over-sampling"

    def check_params(self) -> None:
        strategy = self.sampling_strategy
        if isinstance(strategy, Real):
            is_valid = 0 < float(strategy) <= 1
        elif isinstance(strategy, str):
            is_valid = strategy in ("auto", "minority", "not majority", "all")
        else:
            is_valid = isinstance(strategy, dict) or callable(strategy)
        if not is_valid:
            raise ValueError(
                "sampling_strategy must be 'auto', a ratio in (0, 1] or {minority label: rows}, "
                f"not {strategy!r}."
            )

    def _plan(self, y: np.ndarray, labels: np.ndarray, is_minority: np.ndarray) -> dict[Any, int]:
        majority, minority = labels
        n_minority = int(np.count_nonzero(is_minority))
        if not isinstance(self.sampling_strategy, str | Real):
            asked = check_sampling_strategy(self.sampling_strategy, y, self._sampling_type)
            if asked.get(majority):
                raise ValueError(
                    f"sampling_strategy may add rows only to the minority, {minority}."
                )
            self._minority_asked_for = n_minority + int(asked.get(minority, 0))
        return {minority: self._rows_to_make(n_minority, len(y) - n_minority)}

    def _rows_to_make(self, n_minority: int, n_majority: int) -> int:
        if isinstance(self.sampling_strategy, str):
            wanted = n_majority
        elif isinstance(self.sampling_strategy, Real):
            wanted = int(n_majority * float(self.sampling_strategy))
        else:
            wanted = self._minority_asked_for
        return max(0, wanted - n_minority)


class BinaryUnderSampler(BinarySampler):
    """A sampler that keeps some of the rows, exactly as they were given.

    A subclass implements ``_select``. The positions of the kept rows are in ``sample_indices_``.
    """

    _sampling_type = "under-sampling"

    @abstractmethod
    def _select(self, X: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
        """The positions of the rows to keep, of both classes."""

    def _resample(self, X: np.ndarray, is_minority: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self.sample_indices_ = np.asarray(self._select(X, is_minority), dtype=np.intp)
        return X[self.sample_indices_], is_minority[self.sample_indices_]

    def _plan(self, y: np.ndarray, labels: np.ndarray, is_minority: np.ndarray) -> dict[Any, int]:
        return {labels[0]: int(np.count_nonzero(is_minority))}

    def _as_given(self, X: Any, y: Any, rows: np.ndarray, labels: np.ndarray) -> tuple[Any, Any]:
        kept = self.sample_indices_
        kept_y = _labels_like(y, labels)
        if not isinstance(X, pd.DataFrame):
            return X[kept] if isinstance(X, np.ndarray) else _features_like(X, rows), kept_y
        if isinstance(kept_y, pd.Series | pd.DataFrame):
            kept_y.index = X.index[kept]
        return X.iloc[kept], kept_y

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.sampler_tags.sample_indices = True
        return tags


def _features_like(given: Any, rows: np.ndarray) -> Any:
    if isinstance(given, pd.DataFrame):
        floats = {name: dtype for name, dtype in given.dtypes.items() if dtype.kind == "f"}
        return pd.DataFrame(rows, columns=given.columns).astype(floats)
    if isinstance(given, list):
        return rows.tolist()
    if isinstance(given, np.ndarray) and given.dtype.kind == "f":
        return rows.astype(given.dtype, copy=False)
    return rows


def _labels_like(given: Any, labels: np.ndarray) -> Any:
    if isinstance(given, pd.Series):
        return pd.Series(labels, name=given.name).astype(given.dtype)
    if isinstance(given, pd.DataFrame):
        return pd.DataFrame(labels, columns=given.columns).astype(given.dtypes)
    return labels.tolist() if isinstance(given, list) else labels
