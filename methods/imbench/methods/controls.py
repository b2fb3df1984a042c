"""Ways to handle imbalance without resampling, as wrappers around a classifier."""

import warnings
from collections.abc import Callable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, check_scalar, get_tags
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    has_fit_parameter,
    validate_data,
)

from imbench.methods.decisions import Aim, DecisionRule, best_rule, check_aim, usual_threshold
from imbench.methods.folds import Folds, fewest_groups, stratified_folds
from imbench.methods.notices import AdjustedWarning, FallbackWarning, NotApplicableError
from imbench.methods.two_classes import count_classes, refuse_multilabel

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
        """Give the classifier's own probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    @available_if(_inner_has("decision_function"))
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Give the classifier's own scores.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
        """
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

    Parameters
    ----------
    estimator : classifier
        It gets the weights by its ``class_weight`` parameter, or else by ``sample_weight`` in
        ``fit``. Of a pipeline, the last step gets them.

    Attributes
    ----------
    estimator_ : classifier
        The fitted copy of ``estimator``.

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
        """Fit a weighted copy of the classifier.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)

        Returns
        -------
        self

        Raises
        ------
        NotApplicableError
            If the classifier takes no weights.
        """
        refuse_multilabel(y)
        estimator, fit_params = with_balanced_weights(self.estimator, y)
        estimator.fit(X, y, **fit_params)
        self.estimator_ = estimator
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict a label for each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self)
        return self.estimator_.predict(X)


def with_balanced_weights(estimator: Any, y: ArrayLike) -> tuple[Any, dict[str, np.ndarray]]:
    """An unfitted copy, and the keywords for its ``fit``, that give each class the same weight."""
    estimator = clone(estimator)
    if isinstance(estimator, Pipeline):
        # The last step weighs the rows that reach it: a sampler before it may have changed them.
        name, last = estimator.steps[-1]
        return estimator.set_params(**{name: ClassWeighted(last)}), {}
    if "class_weight" in estimator.get_params(deep=False):
        return estimator.set_params(class_weight="balanced"), {}
    if has_fit_parameter(estimator, "sample_weight"):
        return estimator, {"sample_weight": compute_sample_weight("balanced", y)}
    raise NotApplicableError(f"{type(estimator).__name__} takes no class or row weights.")


class TunedThreshold(_Wrapper):
    """Predict by the threshold that is best on out-of-fold scores of the training rows.

    Only ``predict`` changes: scores and probabilities are the classifier's own. The candidates
    lie between the scores themselves, so a rare class with tiny probabilities is served as well as
    a common one. With more than two classes, a weight for each class is tuned instead, and the
    class with the highest weighted probability is predicted.

    If a class has under three rows (or groups), or the classifier gives every row the same score,
    the classifier's own ``predict`` is kept, with a ``FallbackWarning``.

    Parameters
    ----------
    estimator : classifier with ``predict_proba`` or ``decision_function``
        The threshold applies to the first of these that it has.
    metric : str, callable or None, default=None
        The name of a built-in metric, or ``metric(y, predicted)``, higher for better. None is the
        G-mean.
    cv : int, default=3
        The number of stratified folds.
    random_state : int, RandomState or None, default=None
        Seeds the folds.
    pos_label : label or None, default=None
        The positive one of two classes, for a named metric. None is the rarer.

    Attributes
    ----------
    estimator_ : classifier
        A copy of ``estimator``, fitted on all rows.
    rule_ : DecisionRule or None
        The tuned threshold or class weights. None after a fallback.
    threshold_ : float or None
        With two classes, a score above it predicts ``classes_[1]``. With more it is None.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[i / 100] for i in range(100)], [0] * 91 + [1] * 9
    >>> TunedThreshold(LogisticRegression(), random_state=0).fit(X, y).predict([[0.99]]).tolist()
    [1]
    """

    pos_label: Any = None  # a saved model may lack it

    def __init__(
        self,
        estimator: Any,
        metric: Aim | None = None,
        cv: int = 3,
        random_state: Any = None,
        *,
        pos_label: Any = None,
    ) -> None:
        self.estimator = estimator
        self.metric = metric
        self.cv = cv
        self.random_state = random_state
        self.pos_label = pos_label

    def check_params(self) -> None:
        """Raise ValueError or TypeError if a parameter is invalid whatever the data."""
        check_scalar(self.cv, "cv", Integral, min_val=2)
        if self.metric is not None:
            check_aim(self.metric)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Tune the threshold, and fit the classifier on all rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        groups : array-like of shape (n_samples,), default=None
            Rows of one group stay in one fold.

        Returns
        -------
        self

        Raises
        ------
        NotApplicableError
            If the classifier gives no scores.
        """
        self.check_params()
        refuse_multilabel(y)
        self.__dict__.pop("estimator_", None)  # its column names would be checked against no X
        labels = check_array(validate_data(self, y=y, reset=False), ensure_2d=False, dtype=None)
        check_consistent_length(X, labels, groups)
        classes, _ = count_classes(labels)
        method = self.response_method_ = response_method(self.estimator)
        folds = validation_folds(labels, groups, self.cv, self.random_state)
        self.rule_ = None
        if folds is not None:
            scores = cross_val_predict(self.estimator, X, labels, cv=folds, method=method)
            self.rule_ = rule_from_folds(self, labels, scores, folds)
        self.estimator_ = clone(self.estimator).fit(X, labels)
        if self.rule_ is not None and not scores_differ(getattr(self.estimator_, method)(X)):
            self.rule_ = None
        usual = usual_threshold(method == "predict_proba") if len(classes) == 2 else None
        self.threshold_ = usual if self.rule_ is None else self.rule_.threshold
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict a label for each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self)
        if self.rule_ is None:
            return self.estimator_.predict(X)
        return self.classes_[self.rule_.choose(getattr(self.estimator_, self.response_method_)(X))]


def response_method(estimator: Any) -> str:
    """The name of the method whose scores ``TunedThreshold`` cuts."""
    for method in ("predict_proba", "decision_function"):
        if hasattr(estimator, method):
            return method
    raise NotApplicableError(f"{type(estimator).__name__} gives no scores.")


def validation_folds(
    y: np.ndarray, groups: ArrayLike | None, cv: int, random_state: Any
) -> Folds | None:
    """The folds of ``TunedThreshold``, or None with a warning where a class is too small."""
    fewest = fewest_groups(y, groups)
    shortage = f"A class has only {fewest} {'rows' if groups is None else 'groups'}"
    if fewest < FEWEST_TO_TUNE:
        _fall_back(shortage)
        return None
    if fewest < cv:
        warnings.warn(f"{shortage}; used as many folds.", AdjustedWarning, stacklevel=3)
    folds = stratified_folds(y, groups, min(cv, fewest), random_state)
    if groups is not None and not all(np.isin(y, y[train]).all() for train, _ in folds):
        _fall_back("All the groups of a class fell in one fold")
        return None
    return folds


def scores_differ(*batches: np.ndarray) -> bool:
    """Whether two rows in any one fit's batch have different scores. If not, it warns."""
    if any((scores != scores[0]).any() for scores in batches):
        return True
    _fall_back("The classifier gives every row the same score")
    return False


def rule_from_folds(
    model: TunedThreshold, y: np.ndarray, scores: np.ndarray, folds: Folds
) -> DecisionRule | None:
    """The model's rule for out-of-fold scores, or None with a warning if they rank no rows."""
    # Constant scores still differ between folds, as the folds' class frequencies do.
    if not scores_differ(*(scores[validation] for _, validation in folds)):
        return None
    on_probabilities = response_method(model.estimator) == "predict_proba"
    metric = model.metric or "gmean"
    return best_rule(metric, model.pos_label, y, scores, on_probabilities=on_probabilities)


def _fall_back(reason: str) -> None:
    warnings.warn(f"{reason}; kept the usual threshold.", FallbackWarning, stacklevel=4)
