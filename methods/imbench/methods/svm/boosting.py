"""Boosting-SVM: cost-sensitive SVMs, combined by boosting."""

from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from imbench.methods.base import COUNT
from imbench.methods.metrics import MetricOfLabels
from imbench.methods.svm.base import PairwiseSVM, decide

# A held-out quarter of a smaller minority would be empty.
FEWEST_TO_HOLD_OUT = 4


class BoostingSVM(PairwiseSVM):
    """A weighted vote of class-weighted SVMs, each stressing the errors of those before it.

    The number of rounds is the first with the best G-mean on a held-out quarter of the rows.
    ``decision_function`` is the vote, so after one round it has only two values.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on margin violations, in every fit.
    gamma : "scale" or float, default="scale"
        The RBF coefficient. "scale" is SVC's rule, applied once to the input for all fits.
    max_rounds : int, default=10
        The largest number of rounds that is tried.
    random_state : int, RandomState or None, default=None
        Chooses the held-out rows.

    Attributes
    ----------
    estimators_ : list of SVC
        One per round. In each the minority is True.
    estimator_weights_ : ndarray of shape (n_rounds,)
        The weight of each round's vote.
    one_vs_one_ : OneVsOneClassifier
        Only with more than two classes, in place of the attributes above. Its ``estimators_``
        hold one fitted copy for each pair of classes.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.

    Examples
    --------
    >>> BoostingSVM().fit([[0], [1], [2], [8], [9]], [0, 0, 0, 1, 1]).predict([[7]]).tolist()
    [1]
    """

    _rules = {"max_rounds": COUNT}

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        max_rounds: int = 10,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.max_rounds = max_rounds
        self.random_state = random_state

    def _fit(self, X: np.ndarray, is_minority: np.ndarray) -> None:
        n_rounds = self._choose_rounds(X, is_minority)
        self.estimators_, self.estimator_weights_ = self._boost(X, is_minority, n_rounds)

    def _minority_score(self, X: np.ndarray) -> np.ndarray:
        return _running_votes(self.estimators_, self.estimator_weights_, X)[-1]

    def _choose_rounds(self, X: np.ndarray, is_minority: np.ndarray) -> int:
        if is_minority.sum() < FEWEST_TO_HOLD_OUT or self.max_rounds == 1:
            return 1
        rows, held_rows, classes, held_classes = train_test_split(
            X, is_minority, test_size=0.25, stratify=is_minority, random_state=self.random_state
        )
        votes = _running_votes(*self._boost(rows, classes, self.max_rounds), held_rows)
        gmean = MetricOfLabels("gmean")
        return 1 + int(np.argmax([gmean(held_classes, vote > 0) for vote in votes]))

    def _boost(
        self, X: np.ndarray, is_minority: np.ndarray, n_rounds: int
    ) -> tuple[list[SVC], np.ndarray]:
        costs = compute_sample_weight("balanced", is_minority)
        weights = np.ones(len(X))
        models: list[SVC] = []
        says: list[float] = []
        for _ in range(n_rounds):
            penalties = weights * costs
            model = self._svc().fit(X, is_minority, sample_weight=penalties / penalties.mean())
            is_wrong = (decide(model, X) > 0) != is_minority
            error = weights[is_wrong].sum() / weights.sum()
            if error == 0 or error >= 0.5:
                return (models, np.array(says)) if models else ([model], np.ones(1))
            models.append(model)
            says.append(0.5 * np.log((1 - error) / error))
            weights[is_wrong] *= np.exp(says[-1])
        return models, np.array(says)


def _running_votes(models: list[SVC], says: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The weighted vote after each round, one line per round."""
    votes = np.array([np.where(decide(model, X) > 0, 1.0, -1.0) for model in models])
    return np.cumsum(says[:, None] * votes, axis=0)
