"""The self-paced ensemble of Liu and others (2020)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from imbench.methods.base import COUNT
from imbench.methods.ensembles.base import UndersamplingEnsemble
from imbench.methods.sampler import apportion


class SelfPacedEnsemble(UndersamplingEnsemble):
    """An ensemble whose balanced samples move from easy rows towards hard ones.

    A row's hardness is one minus the probability that the members so far give to its class. The
    rows of each class are put in bins by hardness, and each bin supplies rows in proportion to
    1 / (its mean hardness + alpha). Alpha grows from 0 without bound, so the last members draw as
    many rows from the few hard ones as from the many easy ones.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, default=None
        The member. None is an unpruned CART tree.
    n_estimators : int, default=50
        The number of members.
    k_bins : int, default=5
        The number of hardness bins.
    random_state : int, RandomState or None, default=None
        Seeds the samples and the members.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    estimators_ : list of classifiers
        The members, which predict positions in ``classes_``.

    References
    ----------
    Liu, Cao, Gao, Bian, Chen, Chang and Liu, "Self-paced Ensemble for Highly Imbalanced Massive
    Data Classification", 2020.

    Examples
    --------
    >>> X, y = [[i] for i in range(30)], [0] * 26 + [1] * 4
    >>> SelfPacedEnsemble(random_state=0).fit(X, y).predict([[3], [28]]).tolist()
    [0, 1]
    """

    _rules = {"k_bins": COUNT}

    def __init__(
        self,
        estimator: Any = None,
        n_estimators: int = 50,
        k_bins: int = 5,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.k_bins = k_bins
        self.random_state = random_state

    def _grow(
        self, X: np.ndarray, y: np.ndarray, by_class: list[np.ndarray], rng: np.random.RandomState
    ) -> Iterator[tuple[Any, float]]:
        size = min(map(len, by_class))
        own_class_votes = np.zeros(len(y))
        for index, alpha in enumerate(np.tan(np.linspace(0, np.pi / 2, self.n_estimators))):
            # As in the authors' code, the mean counts a first member that is wrong on every row.
            # So no hardness is 0, and no bin takes the whole sample.
            hardness = 1 - own_class_votes / (index + 1)
            sample = np.concatenate(
                [
                    own[draw_by_hardness(hardness[own], size, alpha, self.k_bins, rng)]
                    for own in by_class
                ]
            )
            member = self._new_member(DecisionTreeClassifier(), rng).fit(X[sample], y[sample])
            own_class_votes += member.predict_proba(X)[np.arange(len(y)), y]
            yield member, 1.0


def draw_by_hardness(
    hardness: np.ndarray, size: int, alpha: float, k_bins: int, rng: np.random.RandomState
) -> np.ndarray:
    """The positions of ``size`` rows of one class, drawn with replacement.

    The larger the self-paced factor ``alpha``, the more equal the bins' shares.
    """
    if size == len(hardness):
        return rng.choice(size, size)
    edges = np.linspace(hardness.min(), hardness.max(), k_bins + 1)
    bin_of = np.searchsorted(edges[1:-1], hardness, side="right")
    bins = [np.flatnonzero(bin_of == number) for number in np.unique(bin_of)]
    quotas = apportion([1 / (hardness[rows].mean() + alpha) for rows in bins], size)
    return np.concatenate(
        [rng.choice(rows, quota) for rows, quota in zip(bins, quotas, strict=True)]
    )
