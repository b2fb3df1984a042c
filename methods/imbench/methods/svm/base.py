"""The base SVM that DP-SVM and its baselines share."""

import warnings
from abc import ABCMeta, abstractmethod
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, clone
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import SVC
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from imbench.methods.base import POSITIVE, CheckedEstimator, must_be
from imbench.methods.neighbors import SearchTree
from imbench.methods.notices import AdjustedWarning
from imbench.methods.two_classes import count_classes, find_minority, refuse_multilabel


class PairwiseSVM(ClassifierMixin, CheckedEstimator, metaclass=ABCMeta):
    """A classifier built from soft-margin SVMs that all have one ``C`` and one RBF coefficient.

    A subclass implements ``_fit`` for two classes. Its SVMs see the minority as True, so their
    decision value is positive for the minority; ``decision_function`` turns that to
    scikit-learn's convention.

    With more classes, one copy of the classifier is fitted to each pair of classes, in which the
    smaller class is the minority, and the copies vote. They are in ``one_vs_one_.estimators_``.
    """

    C: float
    gamma: float | str
    svc_: SVC
    _rules = {
        "C": POSITIVE,
        "gamma": must_be(
            "'scale' or a positive number",
            lambda v: v == "scale" or (isinstance(v, Real) and float(v) > 0),
        ),
    }

    @abstractmethod
    def _fit(self, X: np.ndarray, is_minority: np.ndarray) -> None:
        """Set ``svc_``, or whatever the subclass's ``_minority_score`` reads."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the classifier.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite features. Scale them first.
        y : array-like of shape (n_samples,)
            Labels of two or more classes. Of two classes, each needs at least two rows. With more
            classes, a class's only row is counted twice, with an ``AdjustedWarning``.

        Returns
        -------
        self
            The fitted classifier.
        """
        self._begin_fit()
        refuse_multilabel(y)
        rows, targets = validate_data(self, X, y, dtype=np.float64, order="C")
        self.classes_, counts = count_classes(targets)
        self.gamma_ = _scale_gamma(rows) if self.gamma == "scale" else float(self.gamma)
        if len(self.classes_) > 2:
            self._fit_pairs(rows, targets, self.classes_[counts == 1])
            return self
        labels, is_minority = find_minority(targets)
        if is_minority.sum() < 2:
            raise ValueError(f"Each class needs 2 rows or more; class {labels[1]} has 1 sample.")
        self.minority_class_ = labels[1]
        self._fit(rows, is_minority)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Score each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, a score that is positive for ``classes_[1]``, whichever class is the
            minority. With more, each class's votes, plus under a third of a vote that grows with
            its summed scores and breaks ties.
        """
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        if len(self.classes_) > 2:
            return self.one_vs_one_.decision_function(rows)
        scores = self._minority_score(rows)
        return scores if self.minority_class_ == self.classes_[1] else -scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the class of each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to classify.

        Returns
        -------
        ndarray of shape (n_samples,)
            The class with the highest score. Of two classes, the majority wins a tie.
        """
        scores = self.decision_function(X)
        if scores.ndim == 2:
            return self.classes_[scores.argmax(axis=1)]
        is_second = scores > 0 if self.minority_class_ == self.classes_[1] else scores >= 0
        return self.classes_[is_second.astype(np.intp)]

    def _fit_pairs(self, X: np.ndarray, y: np.ndarray, single_row_classes: np.ndarray) -> None:
        for label in single_row_classes:
            message = f"Class {label} has only one row, which was counted twice."
            warnings.warn(message, AdjustedWarning, stacklevel=3)
        rows = np.append(np.arange(len(X)), np.flatnonzero(np.isin(y, single_row_classes)))
        # As in SVC, all pairs share one kernel.
        pair_model = clone(self).set_params(gamma=self.gamma_)
        self.one_vs_one_ = OneVsOneClassifier(pair_model).fit(X[rows], y[rows])

    def _minority_score(self, X: np.ndarray) -> np.ndarray:
        # Not `decide`: its rounding gives equal rows unequal scores, and so moves the AUC.
        return self.svc_.decision_function(X)

    def _svc(self, kernel: str = "rbf") -> SVC:
        # The seed only stops SVC from drawing on NumPy's global generator.
        return SVC(C=self.C, kernel=kernel, gamma=self.gamma_, random_state=0)


def _scale_gamma(X: np.ndarray) -> float:
    return 1 / (X.shape[1] * float(X.var())) if np.ptp(X, axis=0).any() else 1.0


def decide(svc: SVC, X: np.ndarray) -> np.ndarray:
    """``svc.decision_function(X)`` by matrix products, several times faster than libsvm's loop."""
    if svc.kernel == "linear":
        return X @ svc.coef_[0] + svc.intercept_[0]
    return rbf_sums(X, svc.support_vectors_, svc.dual_coef_[0], svc.gamma) + svc.intercept_[0]


def rbf_sums(X: np.ndarray, centres: np.ndarray, weights: np.ndarray, gamma: float) -> np.ndarray:
    """For each row x, the weighted sum over the centres c of exp(-gamma |x - c|^2)."""
    middle = centres.mean(axis=0)
    X, centres = X - middle, centres - middle
    left = np.column_stack([X, (X**2).sum(axis=1), np.ones(len(X))])
    right = -gamma * np.vstack([-2 * centres.T, np.ones(len(centres)), (centres**2).sum(axis=1)])
    sums = np.empty(len(X))
    for batch in gen_batches(len(X), 128):
        exponents = left[batch] @ right
        sums[batch] = np.exp(np.minimum(exponents, 0, out=exponents), out=exponents) @ weights
    return sums


def shuffled_neighbors(
    X: np.ndarray, k: int, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    """Distances to, and positions of, each row's ``k`` nearest others, or all there are.

    The search runs on shuffled rows. Otherwise, in a file sorted by class, one class would win
    every tie between duplicates.
    """
    order = rng.permutation(len(X))
    distances, found = SearchTree(X[order]).nearest_others(min(k, len(X) - 1))
    back = np.argsort(order)
    return distances[back], order[found[back]]


def warn_restored(minority: bool) -> None:
    name = "minority" if minority else "majority"
    message = f"Editing left the {name} with under 2 rows, so all its rows were restored."
    warnings.warn(message, AdjustedWarning, stacklevel=5)
