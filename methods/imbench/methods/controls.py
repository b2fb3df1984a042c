"""Ways to handle imbalance without resampling, as wrappers around a classifier."""

import warnings
from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_predict
from sklearn.utils import check_random_state, check_scalar, get_tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    has_fit_parameter,
    validate_data,
)

from imbench.methods.notices import AdjustedWarning, FallbackWarning, NotApplicableError
from imbench.methods.two_classes import find_minority, gmean

MAX_THRESHOLDS = 256
# With fewer, some fold would train on a single row of the class.
FEWEST_TO_TUNE = 3


def _inner_has(method: str) -> Callable[[Any], bool]:
    return lambda wrapper: hasattr(getattr(wrapper, "estimator_", wrapper.estimator), method)


class _Wrapper(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Answers with the scores and probabilities of the fitted ``estimator_``."""

    estimator: Any
    estimator_: Any

    @available_if(_inner_has("predict_proba"))
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    @available_if(_inner_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.estimator_.decision_function(X)

    @property
    def classes_(self) -> np.ndarray:
        return self.estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        return self.estimator_.feature_names_in_

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags.sparse = inner.input_tags.sparse
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        return tags


class ClassWeighted(_Wrapper):
    """Fit a classifier with weights that give each class the same total.

    It uses the classifier's ``class_weight`` parameter, or else ``sample_weight`` in ``fit``.
    With neither, ``fit`` raises ``NotApplicableError``.

    Parameters
    ----------
    estimator : classifier

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> model = ClassWeighted(GaussianNB()).fit([[0], [1], [2], [9]], [0, 0, 0, 1])
    >>> model.estimator_.class_prior_.tolist()
    [0.5, 0.5]
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        estimator = clone(self.estimator)
        if "class_weight" in estimator.get_params(deep=False):
            estimator.set_params(class_weight="balanced").fit(X, y)
        elif has_fit_parameter(estimator, "sample_weight"):
            estimator.fit(X, y, sample_weight=compute_sample_weight("balanced", y))
        else:
            raise NotApplicableError(f"{type(estimator).__name__} takes no class or row weights.")
        self.estimator_ = estimator
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.estimator_.predict(X)


class TunedThreshold(_Wrapper):
    """Predict by the threshold that is best on out-of-fold scores of the training rows.

    Only ``predict`` changes: scores and probabilities are the classifier's own. The candidates
    lie between the scores themselves, so a rare class with tiny probabilities is served as well as
    a common one. Of equally good thresholds, the nearest to the usual one wins.

    Parameters
    ----------
    estimator : classifier with ``predict_proba`` or ``decision_function``
        The threshold applies to the first of these that it has.
    metric : callable or None, default=None
        ``metric(y, predicted)``, higher for better. None is the G-mean.
    cv : int, default=3
        Stratified folds. With under three rows (or groups) of a class the threshold stays the
        usual one, with a ``FallbackWarning``.
    random_state : int, RandomState or None, default=None
        Seeds the folds.

    Attributes
    ----------
    threshold_ : float
        A score above it predicts ``classes_[1]``.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[i / 100] for i in range(100)], [0] * 91 + [1] * 9
    >>> TunedThreshold(LogisticRegression(), random_state=0).fit(X, y).predict([[0.99]]).tolist()
    [1]
    """

    def __init__(
        self,
        estimator: Any,
        metric: Callable[[np.ndarray, np.ndarray], float] | None = None,
        cv: int = 3,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.metric = metric
        self.cv = cv
        self.random_state = random_state

    def check_params(self) -> None:
        """Raise ValueError or TypeError if a parameter is invalid whatever the data."""
        check_scalar(self.cv, "cv", Integral, min_val=2)
        if self.metric is not None and not callable(self.metric):
            raise ValueError(f"metric must be a function of (y, predicted), not {self.metric!r}.")

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Tune the threshold, then fit on all rows. Rows of one group stay in one fold."""
        self.check_params()
        labels = validate_data(self, y=y, reset=False)
        check_consistent_length(X, labels, groups)
        _, is_minority = find_minority(labels)
        if hasattr(self.estimator, "predict_proba"):
            method, threshold = "predict_proba", 0.5
        elif hasattr(self.estimator, "decision_function"):
            method, threshold = "decision_function", 0.0
        else:
            raise NotApplicableError(f"{type(self.estimator).__name__} gives no scores.")

        folds = self._folds(is_minority, groups)
        if folds is not None:
            scores = cross_val_predict(self.estimator, X, labels, cv=folds, method=method)
            threshold = self._best_threshold(labels, _second_class(scores), threshold)
        self.estimator_ = clone(self.estimator).fit(X, labels)
        self.response_method_, self.threshold_ = method, threshold
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        scores = _second_class(getattr(self.estimator_, self.response_method_)(X))
        return self.classes_[(scores > self.threshold_).astype(np.intp)]

    def _folds(self, is_minority: np.ndarray, groups: ArrayLike | None) -> Any:
        """A splitter with both classes in every fold, or None where the rows are too few."""
        group = np.arange(len(is_minority))
        if groups is not None:
            group = np.unique(groups, return_inverse=True)[1]
        has_minority = np.bincount(group, weights=is_minority) > 0
        has_majority = np.bincount(group, weights=~is_minority) > 0
        fewest = int(min(has_minority.sum(), has_majority.sum()))
        shortage = f"A class has only {fewest} {'rows' if groups is None else 'groups'}"
        if fewest < FEWEST_TO_TUNE:
            warnings.warn(f"{shortage}; kept the usual threshold.", FallbackWarning, stacklevel=3)
            return None
        if fewest < self.cv:
            warnings.warn(f"{shortage}; used as many folds.", AdjustedWarning, stacklevel=3)
        n_folds = min(self.cv, fewest)
        if groups is None:
            return StratifiedKFold(n_folds, shuffle=True, random_state=self.random_state)
        # Deal out the majority's groups, the mixed ones, then the minority's. StratifiedGroupKFold
        # can leave a fold without a class, and loops over the groups in Python.
        shuffled = check_random_state(self.random_state).permutation(len(has_minority))
        fold = np.empty_like(shuffled)
        fold[np.lexsort([shuffled, ~has_majority, has_minority])] = np.arange(len(fold)) % n_folds
        return PredefinedSplit(fold[group])

    def _best_threshold(self, y: np.ndarray, scores: np.ndarray, usual: float) -> float:
        classes, is_second = np.unique(y, return_inverse=True)
        candidates = np.append(usual, _candidate_thresholds(is_second, scores))
        candidates = candidates[np.argsort(np.abs(candidates - usual), kind="stable")]
        if self.metric is None:
            merits = [gmean(is_second == 1, scores > cut) for cut in candidates]
        else:
            merits = [self.metric(y, classes[(scores > cut).astype(np.intp)]) for cut in candidates]
        return float(candidates[np.nanargmax(merits)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _second_class(scores: np.ndarray) -> np.ndarray:
    return scores[:, 1] if scores.ndim == 2 else scores


def _candidate_thresholds(is_second: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Both extremes, and the cuts with a first-class row just below and a second-class just above.

    Any other cut can be moved to one of these with no new error.
    """
    values, rank = np.unique(scores, return_inverse=True)
    has_first = np.bincount(rank, weights=1 - is_second) > 0
    has_second = np.bincount(rank, weights=is_second) > 0
    cuts = ((values[:-1] + values[1:]) / 2)[has_first[:-1] & has_second[1:]]
    if len(cuts) > MAX_THRESHOLDS:
        cuts = cuts[np.linspace(0, len(cuts) - 1, MAX_THRESHOLDS).astype(np.intp)]
    return np.append(cuts, [np.nextafter(values[0], -np.inf), values[-1]])
