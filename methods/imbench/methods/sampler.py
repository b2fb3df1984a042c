"""The base classes of the samplers, which extend a two-class method to any number of classes."""

import warnings
from abc import abstractmethod
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from imblearn.base import BaseSampler
from imblearn.utils import check_sampling_strategy, check_target_type
from numpy.typing import ArrayLike
from sklearn.utils.validation import validate_data

from imbench.methods.base import CheckedEstimator
from imbench.methods.notices import AdjustedWarning
from imbench.methods.two_classes import count_classes, minority_position


def apportion(weights: ArrayLike, total: int) -> np.ndarray:
    """Split a total into whole numbers in proportion to weights, by largest remainder.

    Of equal remainders, the first is rounded up. Weights that are all zero count as equal.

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


class Sampler(CheckedEstimator, BaseSampler):
    """An imbalanced-learn sampler for dense numeric features and two or more classes.

    A subclass implements ``_resample``, and lists ``_rules`` for its parameters.
    """

    _sampling_type = "bypass"
    # Input of any other type is converted to the first of these.
    _working_dtypes: ClassVar[tuple[type, ...]] = (np.float64,)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Resample the rows, but keep only the fitted attributes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite, numeric features.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            Labels of two or more classes, or their one-hot encoding.

        Returns
        -------
        self
            The fitted sampler.
        """
        self.fit_resample(X, y)
        return self

    def fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        """Resample the rows. The input is not changed.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite, numeric features.
        y : array-like of shape (n_samples,) or (n_samples, n_classes)
            Labels of two or more classes, or their one-hot encoding.

        Returns
        -------
        X_resampled : array-like of shape (n_resampled, n_features)
            The rows, in the container of ``X`` and with its column names. An oversampler returns
            integer and boolean features as floats, because new rows lie between old ones.
        y_resampled : array-like of shape (n_resampled,) or (n_resampled, n_classes)
            Their labels, in the container and encoding of ``y``.
        """
        self._begin_fit()
        rows, targets = self._validate(X, check_target_type(y) if _is_one_hot(y) else y)
        self.sampling_strategy_: dict[Any, int] = {}
        return self._as_given(X, y, *self._resample(rows, targets))

    @abstractmethod
    def _resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The new rows and labels. ``X`` may be the caller's own array: never write to it."""

    def _fit_resample(self, X: ArrayLike, y: ArrayLike) -> tuple[Any, Any]:
        # Abstract in imbalanced-learn, whose own wrapper would truncate new rows to integers.
        return self.fit_resample(X, y)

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
        return np.ascontiguousarray(X), y

    def _as_given(self, X: Any, y: Any, rows: np.ndarray, labels: np.ndarray) -> tuple[Any, Any]:
        return _features_like(X, rows), _labels_like(y, labels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags


class ClassRun(NamedTuple):
    """One class to resample, the number of rows that it should have, and the sampler to do it."""

    label: Any
    size: int
    sampler: Any


class _ClassByClassSampler(Sampler):
    """Turns ``sampling_strategy`` into one run of a two-class method for each class to resample.

    With two classes, the sampler makes that run itself and holds its fitted attributes. Otherwise
    each class has its own copy of the sampler, and ``samplers_`` maps the labels to the copies.
    """

    _named_strategies: ClassVar[tuple[str, ...]]

    def check_params(self) -> None:
        """Raise ValueError or TypeError if a parameter is invalid whatever the data."""
        strategy = self.sampling_strategy
        if isinstance(strategy, Real):
            is_valid = 0 < float(strategy) <= 1
        elif isinstance(strategy, str):
            is_valid = strategy in self._named_strategies
        else:
            is_valid = isinstance(strategy, dict) or callable(strategy)
        if not is_valid:
            raise ValueError(
                f"sampling_strategy must be one of {self._named_strategies}, a ratio in (0, 1], "
                f"{{label: rows}} or a function that returns such a dict, not {strategy!r}."
            )
        super().check_params()

    def _plan(self, y: np.ndarray) -> list[ClassRun]:
        """Set ``sampling_strategy_`` and list the classes to resample, by label."""
        labels, counts = count_classes(y)
        adds_rows = self._sampling_type == "over-sampling"
        sizes = self._wanted_sizes(y, labels, counts)
        self.sampling_strategy_ = {
            labels[c]: max(0, size - int(counts[c])) if adds_rows else size
            for c, size in sizes.items()
        }
        changing = [c for c, size in sizes.items() if size != counts[c]]
        if len(labels) == 2:
            # The class that the two-class method is about. It runs even if no size changes.
            usual = minority_position(counts) if adds_rows else 1 - minority_position(counts)
            if changing in ([], [usual]):
                return [ClassRun(labels[usual], sizes.get(usual, int(counts[usual])), self)]
        params = self.get_params(deep=False)
        self.samplers_ = {labels[c]: type(self)(**params) for c in changing}
        return [ClassRun(labels[c], sizes[c], self.samplers_[labels[c]]) for c in changing]

    def _wanted_sizes(
        self, y: np.ndarray, labels: np.ndarray, counts: np.ndarray
    ) -> dict[int, int]:
        """The size that the strategy asks for, by position in ``labels``."""
        strategy, adds_rows = self.sampling_strategy, self._sampling_type == "over-sampling"
        if len(labels) == 2 and (strategy == "auto" or isinstance(strategy, Real)):
            # imbalanced-learn raises where a ratio is already met, which would fail a whole grid.
            ratio = 1.0 if strategy == "auto" else float(strategy)
            minority = minority_position(counts)
            if adds_rows:
                return {minority: int(counts.max() * ratio)}
            return {1 - minority: min(int(counts.min() / ratio), int(counts.max()))}
        if isinstance(strategy, Real):
            raise ValueError(
                f"sampling_strategy can be a ratio only for two classes, and y has {len(labels)}. "
                "Give 'auto' or {label: rows}."
            )
        asked = check_sampling_strategy(strategy, y, self._sampling_type)
        return {
            c: int(asked[label] + (counts[c] if adds_rows else 0))
            for c, label in enumerate(labels)
            if label in asked
        }


class Changes(NamedTuple):
    """What oversampling one class does: the positions of the rows it deletes, and its new rows."""

    deleted: np.ndarray
    made: np.ndarray


class OverSampler(_ClassByClassSampler):
    """A sampler that grows each class in turn, as the minority against all the other rows.

    A subclass implements ``_oversample``. Every run sees only the input rows. The output is the
    surviving input rows in their order, then the new rows of each class in the order of the labels.

    Some methods also delete rows. A class that is oversampled loses only the rows that its own run
    deletes, so that one small class cannot erase another. Any other class loses the rows that any
    run deletes.
    """

    _sampling_type = "over-sampling"
    _named_strategies = ("auto", "minority", "not minority", "not majority", "all")

    @abstractmethod
    def _oversample(self, X: np.ndarray, is_minority: np.ndarray, size: int) -> Changes:
        """Bring the minority up to ``size`` rows. It may have more already."""

    def _resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        runs = self._plan(y)
        is_grown = np.isin(y, [run.label for run in runs])
        kept = np.ones(len(X), dtype=bool)
        rows, labels = [], []
        for label, size, sampler in runs:
            is_minority = y == label
            deleted, made = sampler._oversample(X, is_minority, size)
            kept[deleted[is_minority[deleted] | ~is_grown[deleted]]] = False
            rows.append(made)
            labels.append(np.full(len(made), label, dtype=y.dtype))
        if not kept.all():
            _restore_lost_classes(kept, y, ~is_grown)
            X, y = X.compress(kept, axis=0), y[kept]
        return np.vstack([X, *rows]), np.concatenate([y, *labels])


def _restore_lost_classes(kept: np.ndarray, y: np.ndarray, is_at_risk: np.ndarray) -> None:
    """No single run deletes a whole class, but several runs together can."""
    for label in np.unique(y[is_at_risk & ~kept]):
        if not kept[y == label].any():
            kept[y == label] = True
            message = f"Filtering would delete all of class {label}; it was kept."
            warnings.warn(message, AdjustedWarning, stacklevel=4)


class UnderSampler(_ClassByClassSampler):
    """A sampler that shrinks each class in turn, and returns the kept rows as they were given.

    A subclass implements ``_select``. The positions of the kept rows are in ``sample_indices_``.
    """

    _sampling_type = "under-sampling"
    _named_strategies = ("auto", "majority", "not minority", "not majority", "all")

    @abstractmethod
    def _select(self, X: np.ndarray, majority: np.ndarray, size: int) -> np.ndarray:
        """Which ``size`` of the positions in ``majority`` to keep. It may hold just that many."""

    def _resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        kept = np.ones(len(X), dtype=bool)
        for label, size, sampler in self._plan(y):
            majority = np.flatnonzero(y == label)
            kept[majority] = False
            if size:
                kept[sampler._select(X, majority, size)] = True
        self.sample_indices_ = np.flatnonzero(kept)
        return X[kept], y[kept]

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
    """The rows in the container of ``given``. Float columns keep their precision."""
    if isinstance(given, pd.DataFrame):
        floats = {name: dtype for name, dtype in given.dtypes.items() if dtype.kind == "f"}
        return pd.DataFrame(rows, columns=given.columns).astype(floats)
    if isinstance(given, list):
        return rows.tolist()
    if isinstance(given, np.ndarray) and given.dtype.kind == "f":
        return rows.astype(given.dtype, copy=False)
    return rows


def _labels_like(given: Any, labels: np.ndarray) -> Any:
    """The labels in the container of ``given``, and one-hot encoded if that is."""
    if _is_one_hot(given):
        labels = np.eye(given.shape[1], dtype=np.asarray(given).dtype)[labels]
    if isinstance(given, pd.Series):
        return pd.Series(labels, name=given.name).astype(given.dtype)
    if isinstance(given, pd.DataFrame):
        return pd.DataFrame(labels, columns=given.columns).astype(given.dtypes)
    return labels.tolist() if isinstance(given, list) else labels


def _is_one_hot(y: Any) -> bool:
    return isinstance(y, np.ndarray | pd.DataFrame) and y.ndim == 2 and y.shape[1] > 1
