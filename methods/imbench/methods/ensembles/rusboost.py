"""RUSBoost as Seiffert and others (2010) define it, on AdaBoost.M2."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from imbench.methods.c45.classifier import C45Classifier
from imbench.methods.ensembles.base import UndersamplingEnsemble
from imbench.methods.notices import FallbackWarning

# A member without error gets a large, finite vote.
SMALLEST_LOSS = 1e-10


class RUSBoost(UndersamplingEnsemble):
    """Boosting in which each member is fitted on a random, balanced sample of the weighted rows.

    A member is judged by the pseudo-loss of its probabilities on all rows. One that is no better
    than chance is left out, and boosting goes on with a new sample. (imbalanced-learn's
    ``RUSBoostClassifier`` uses SAMME and stumps, and stops or raises at that point.)

    Parameters
    ----------
    estimator : classifier with ``predict_proba`` and ``sample_weight``, default=None
        The member. None is a C4.5 tree.
    n_estimators : int, default=50
        The number of rounds.
    random_state : int, RandomState or None, default=None
        Seeds the samples and the members.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    estimators_ : list of classifiers
        The members that were kept, which predict positions in ``classes_``.
    estimator_weights_ : ndarray of shape (n_members,)
        The weight of each member's vote.

    References
    ----------
    Seiffert, Khoshgoftaar, Van Hulse and Napolitano, "RUSBoost: A Hybrid Approach to Alleviating
    Class Imbalance", 2010.

    Examples
    --------
    >>> X, y = [[i] for i in range(30)], [0] * 26 + [1] * 4
    >>> RUSBoost(random_state=0).fit(X, y).predict([[3], [28]]).tolist()
    [0, 1]
    """

    def __init__(
        self, estimator: Any = None, n_estimators: int = 50, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.random_state = random_state

    def check_params(self) -> None:
        """Raise ValueError or TypeError if a parameter is invalid whatever the data."""
        super().check_params()
        if self.estimator is not None and not has_fit_parameter(self.estimator, "sample_weight"):
            raise ValueError(f"estimator must take sample_weight, and {self.estimator!r} does not.")

    def _grow(
        self, X: np.ndarray, y: np.ndarray, by_class: list[np.ndarray], rng: np.random.RandomState
    ) -> Iterator[tuple[Any, float]]:
        size = min(map(len, by_class))
        # AdaBoost.M2 keeps a weight for each pair of a row and a class that is not its own.
        weights = (y[:, None] != np.arange(len(by_class))).astype(np.float64)
        any_kept = False
        for _ in range(self.n_estimators):
            weights /= weights.sum()
            sample = np.concatenate([rng.choice(own, size, replace=False) for own in by_class])
            row_weights = weights[sample].sum(axis=1)
            member = self._new_member(C45Classifier(), rng)
            # C4.5 reads weights as numbers of rows, so their mean must be 1.
            member.fit(X[sample], y[sample], sample_weight=row_weights / row_weights.mean())

            probabilities = member.predict_proba(X)
            losses = (1 - probabilities[np.arange(len(y)), y, None] + probabilities) / 2
            loss = max((weights * losses).sum(), SMALLEST_LOSS)
            if loss < 0.5 - SMALLEST_LOSS:
                beta = loss / (1 - loss)
                weights = weights * beta ** (1 - losses)
                any_kept = True
                yield member, -np.log(beta)
        if not any_kept:
            message = "No round of boosting was better than chance; used one undersampled model."
            warnings.warn(message, FallbackWarning, stacklevel=3)
            yield member, 1.0
