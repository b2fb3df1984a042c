"""What the undersampling ensembles share: checking the input, and the members' weighted vote."""

from abc import ABCMeta, abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import ClassifierMixin, clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from imbench.methods.base import COUNT, CheckedEstimator
from imbench.methods.two_classes import count_classes, refuse_multilabel


class UndersamplingEnsemble(ClassifierMixin, CheckedEstimator, metaclass=ABCMeta):
    """A weighted mean of the probabilities of members. A subclass implements ``_grow``."""

    estimator: Any
    n_estimators: int
    random_state: Any
    _rules = {"n_estimators": COUNT}

    def check_params(self) -> None:
        """Raise ValueError or TypeError if a parameter is invalid whatever the data."""
        super().check_params()
        if self.estimator is not None and not hasattr(self.estimator, "predict_proba"):
            raise ValueError(f"estimator must have predict_proba, and {self.estimator!r} has not.")

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the members one after another.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite, numeric features.
        y : array-like of shape (n_samples,)
            Labels of two or more classes.

        Returns
        -------
        self
        """
        self.check_params()
        refuse_multilabel(y)
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        self.classes_, _ = count_classes(labels)
        codes = np.searchsorted(self.classes_, labels)
        # In order of first appearance, so that renaming the classes changes no sample.
        by_class = sorted((np.flatnonzero(labels == label) for label in self.classes_), key=np.min)
        with config_context(assume_finite=True):
            grown = list(self._grow(rows, codes, by_class, check_random_state(self.random_state)))
        self.estimators_ = [member for member, _ in grown]
        self.estimator_weights_ = np.array([weight for _, weight in grown])
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Average the members' probabilities. They overstate a rare class, as its samples do.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        votes = np.zeros((len(rows), len(self.classes_)))
        with config_context(assume_finite=True):
            for member, weight in zip(self.estimators_, self.estimator_weights_, strict=True):
                votes += weight * member.predict_proba(rows)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the class with the largest vote.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    @abstractmethod
    def _grow(
        self, X: np.ndarray, y: np.ndarray, by_class: list[np.ndarray], rng: np.random.RandomState
    ) -> Iterator[tuple[Any, float]]:
        """Yield each fitted member and its weight. ``by_class`` holds each class's row numbers."""

    def _new_member(self, default: Any, rng: np.random.RandomState) -> Any:
        member = default if self.estimator is None else clone(self.estimator)
        seed = rng.randint(2**31 - 1)
        seeded = [name for name in member.get_params() if name.split("__")[-1] == "random_state"]
        return member.set_params(**dict.fromkeys(seeded, seed))
