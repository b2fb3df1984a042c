"""A calibrated blend of five different models, with a decision rule for the user's metric."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from imbench.methods.blend.boosting import Boosting
from imbench.methods.blend.forest import Forest
from imbench.methods.blend.logistic import Additive, Kernel, Linear
from imbench.methods.blend.member import Member, draw_seeds
from imbench.methods.decisions import Aim, best_rule, calibrate, check_aim, log_probabilities
from imbench.methods.folds import Folds, rarest_first, stratified_folds
from imbench.methods.notices import AdjustedWarning
from imbench.methods.two_classes import count_classes, refuse_multilabel

# In standard deviations. It keeps the squares of any input finite in float32.
FARTHEST = 1e6
MANY_ROWS = 5_000


class BlendClassifier(ClassifierMixin, BaseEstimator):
    """A calibrated blend of boosted trees, extra trees and three logistic regressions.

    Each member is fitted once for each fold. The out-of-fold scores are calibrated and then summed
    with positive weights that are drawn towards equal, and new rows are scored by the mean of the
    folds' fits. Nothing is resampled: imbalance is handled by the decision rule.

    Parameters
    ----------
    metric : str or callable, default="gmean"
        What ``predict`` aims at; the probabilities do not depend on it. For the name of a built-in
        metric, the rule is the one that the probabilities lead one to expect to be best. A callable
        ``metric(y, predicted)``, higher for better, is maximised on the out-of-fold predictions.
    random_state : int, RandomState or None, default=None
        Seeds the folds and the members.
    cv : int or None, default=None
        The number of folds. None is 5, or 3 from 5,000 rows on.
    pos_label : label or None, default=None
        The positive one of two classes, for a named metric. None is the rarer.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    weights_ : dict of str to float
        The factor of each member's scores.
    threshold_ : float or None
        With two classes, a probability of ``classes_[1]`` above it predicts that class.
    rule_ : DecisionRule
        That threshold, or with more classes a weight for each.
    oof_proba_ : ndarray of shape (n_samples, n_classes)
        Each training row's probabilities from the members that were not fitted on it.

    Examples
    --------
    >>> X, y = [[i / 100] for i in range(100)], [0] * 91 + [1] * 9
    >>> BlendClassifier(random_state=0).fit(X, y).predict([[0.5], [0.99]]).tolist()
    [0, 1]
    """

    pos_label: Any = None  # a saved model may lack it

    def __init__(
        self,
        metric: Aim = "gmean",
        random_state: Any = None,
        *,
        cv: int | None = None,
        pos_label: Any = None,
    ) -> None:
        self.metric = metric
        self.random_state = random_state
        self.cv = cv
        self.pos_label = pos_label

    def check_params(self) -> None:
        """Raise ValueError or TypeError if a parameter is invalid whatever the data."""
        if self.cv is not None:
            check_scalar(self.cv, "cv", Integral, min_val=2)
        check_aim(self.metric)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the members, their weights and the decision rule.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite numbers on any scale.
        y : array-like of shape (n_samples,)
            Labels of two or more classes.
        groups : array-like of shape (n_samples,), default=None
            Rows of one group stay in one fold.

        Returns
        -------
        self
        """
        self.check_params()
        refuse_multilabel(y)
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        check_consistent_length(rows, groups)
        self.classes_, _ = count_classes(labels)
        positions = np.searchsorted(self.classes_, labels)
        # Classes are numbered by size, so that renaming them changes nothing.
        self.codes_ = np.argsort(rarest_first(positions)[::-1])
        codes = self.codes_[positions]

        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        n_folds = self.cv or (5 if len(rows) < MANY_ROWS else 3)
        folds = _folds_with_every_class(codes, groups, n_folds, rng)
        self.scaler_ = StandardScaler().fit(rows)
        rows = self._standardise(rows)
        self.members_: dict[str, Member] = {
            "boosting": Boosting(),
            "forest": Forest(),
            "linear": Linear(),
            "additive": Additive(),
            "kernel": Kernel(),
        }
        scores = np.array([m.cross_fit(rows, codes, folds, rng).T for m in self.members_.values()])
        weights, self.offsets_ = calibrate(scores, codes)
        self.weights_ = dict(zip(self.members_, weights.tolist(), strict=True))

        self.oof_proba_ = self._probabilities(np.tensordot(weights, scores, 1).T)
        self.rule_ = best_rule(
            self.metric, self.pos_label, labels, self.oof_proba_, are_calibrated=True
        )
        self.threshold_ = self.rule_.threshold
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Estimate each class's probability, at the class frequencies of the training rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        check_is_fitted(self)
        rows = self._standardise(validate_data(self, X, dtype=np.float64, reset=False))
        scores = sum(self.weights_[name] * m.scores(rows) for name, m in self.members_.items())
        return self._probabilities(np.asarray(scores))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict by the rule for ``metric``, which need not give the most probable class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        probabilities = self.predict_proba(X)
        return self.classes_[self.rule_.choose(probabilities)]

    def _standardise(self, X: np.ndarray) -> np.ndarray:
        scaled = self.scaler_.transform(X)
        return np.clip(scaled, -FARTHEST, FARTHEST, out=scaled).astype(np.float32, order="C")

    def _probabilities(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(log_probabilities((scores + self.offsets_).T))[self.codes_].T


def _folds_with_every_class(
    codes: np.ndarray, groups: ArrayLike | None, n_folds: int, rng: np.random.Generator
) -> Folds:
    """Folds whose training rows hold every class, even one that has a single row or group."""
    rows = np.arange(len(codes))
    group = rows if groups is None else np.unique(groups, return_inverse=True)[1]
    confined = [code for code in np.unique(codes) if np.ptp(group[codes == code]) == 0]
    if confined:
        warnings.warn(
            f"A class has only one {'row' if groups is None else 'group'}, so it could not be "
            "held out whole; its probabilities are less reliable.",
            AdjustedWarning,
            stacklevel=3,
        )
        group = np.where(np.isin(codes, confined), len(rows) + rows, group)
    folds = stratified_folds(codes, group, n_folds, draw_seeds(rng, 1)[0])
    return [
        (np.union1d(train, rows[~np.isin(codes, codes[train])]), validation)
        for train, validation in folds
    ]
