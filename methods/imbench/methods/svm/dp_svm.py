"""DP-SVM: the demarcation-pruning support vector machine."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.svm import SVC
from sklearn.utils import check_random_state, check_scalar

from imbench.methods.baselines.base import cap_neighbors
from imbench.methods.metrics import MetricOfLabels
from imbench.methods.svm import overlap, pruning
from imbench.methods.svm.base import PairwiseSVM, decide
from imbench.methods.svm.separability import is_linearly_separable


class DPSVM(PairwiseSVM):
    """Resolve the overlap between the classes, choose a kernel, and prune the support vectors.

    The paper's formulas are reconstructed; docs/dp-svm.md says which parts are its own. Features
    are not scaled here, so scale them first.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on margin violations, in every fit.
    gamma : "scale" or float, default="scale"
        The RBF coefficient. "scale" is SVC's rule, applied once to the input for all fits.
    n_neighbors : int, default=5
        The neighbours that decide the fate of a row in the overlap.
    limit_quantile : float, default=0.95
        The quantile of a class's fluctuations that is its limit.
    protect_minority : bool, default=False
        Keep unchanged each minority row that stage 1 would discard or relabel.
    resolve_overlap : bool, default=True
        False skips stage 1.
    balance : float, default=1.5
        Two counts are balanced if neither exceeds this many times the other.
    remedy : {"best", "smote", "weights"}, default="best"
        In pruning case 2: verified SMOTE, weight pruning, or whichever has the higher G-mean on
        the training rows.
    random_state : int, RandomState or None, default=None
        Breaks ties between neighbours, and seeds verified SMOTE.

    Attributes
    ----------
    overlap_ : ndarray of bool
        Which input rows are in the overlap set.
    majority_limit_, minority_limit_ : float
        The class limits; NaN where the overlap set is empty.
    actions_ : ndarray of str
        For each input row: "outside" (the overlap), "majority" or "minority" (kept with that
        label), "moved", "discarded", "protected" or "restored".
    resolved_X_, resolved_y_ : ndarray
        The training set after stage 1.
    kernel_ : {"linear", "rbf"}
        The kernel chosen in stage 2.
    case_ : {1, 2, 3}
        The pruning case: balanced, too many majority support vectors, or too many minority rows.
    remedy_ : {"smote", "weights"} or None
        What the final fit used in case 2.
    n_accepted_ : int
        The rows that verified SMOTE accepted; 0 where it did not run.
    svc_ : SVC
        The final fit, in which the minority is True.
    one_vs_one_ : OneVsOneClassifier
        Only with more than two classes, in place of the attributes above. Its ``estimators_``
        hold one fitted copy for each pair of classes.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.

    References
    ----------
    Zhou Huaping, Zhang Beibei and Liu Guangzong, 2017 (in Chinese).

    Examples
    --------
    >>> model = DPSVM().fit([[0], [1], [2], [8], [9]], ["no", "no", "no", "yes", "yes"])
    >>> model.kernel_, model.predict([[7]]).tolist()
    ('linear', ['yes'])
    """

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        n_neighbors: int = 5,
        limit_quantile: float = 0.95,
        protect_minority: bool = False,
        resolve_overlap: bool = True,
        balance: float = 1.5,
        remedy: str = "best",
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.n_neighbors = n_neighbors
        self.limit_quantile = limit_quantile
        self.protect_minority = protect_minority
        self.resolve_overlap = resolve_overlap
        self.balance = balance
        self.remedy = remedy
        self.random_state = random_state

    def check_params(self) -> None:
        """Raise ValueError or TypeError if a parameter is invalid whatever the data."""
        super().check_params()
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        check_scalar(self.limit_quantile, "limit_quantile", Real, min_val=0, max_val=1)
        check_scalar(self.protect_minority, "protect_minority", (bool, np.bool_))
        check_scalar(self.resolve_overlap, "resolve_overlap", (bool, np.bool_))
        check_scalar(self.balance, "balance", Real, min_val=1)
        if self.remedy not in ("best", "smote", "weights"):
            raise ValueError(f"remedy must be 'best', 'smote' or 'weights', not {self.remedy!r}.")

    def _fit(self, X: np.ndarray, is_minority: np.ndarray) -> None:
        rng = check_random_state(self.random_state)
        rows, in_minority = self._resolve_overlap(X, is_minority, rng)
        self.kernel_ = "linear" if is_linearly_separable(rows, in_minority) else "rbf"
        candidates = self._prune(rows, in_minority, rng)
        self.remedy_, self.svc_ = _best_on(X, is_minority, candidates)

        labels = self.classes_ if self.minority_class_ == self.classes_[1] else self.classes_[::-1]
        self.resolved_X_, self.resolved_y_ = rows, labels[in_minority.astype(np.intp)]

    def _resolve_overlap(
        self, X: np.ndarray, is_minority: np.ndarray, rng: np.random.RandomState
    ) -> tuple[np.ndarray, np.ndarray]:
        self.overlap_ = np.zeros(len(X), dtype=bool)
        if self.resolve_overlap:
            rough = self._svc().fit(X, is_minority)
            self.overlap_ = overlap.overlap_set(decide(rough, X), is_minority)
        actions = np.full(len(X), overlap.OUTSIDE, dtype="U9")
        if not self.overlap_.any():
            self.majority_limit_ = self.minority_limit_ = np.nan
            self.actions_ = actions
            return X.copy(), is_minority

        k = cap_neighbors("n_neighbors", self.n_neighbors, len(X) - 1)
        in_class, around = overlap.survey(X, is_minority, self.overlap_, k, rng.permutation(len(X)))
        self.majority_limit_ = float(np.quantile(in_class[~is_minority], self.limit_quantile))
        self.minority_limit_ = float(np.quantile(in_class[is_minority], self.limit_quantile))
        actions[self.overlap_] = overlap.choose_actions(
            around, is_minority, self.majority_limit_, self.minority_limit_
        )
        if self.protect_minority:
            actions = overlap.protect(actions, is_minority)
        self.actions_ = overlap.restore_lost_classes(actions, is_minority)
        return overlap.apply_actions(self.actions_, X, is_minority, around)

    def _prune(
        self, X: np.ndarray, is_minority: np.ndarray, rng: np.random.RandomState
    ) -> dict[str | None, SVC]:
        """The final fit; in case 2, one for each remedy tried."""
        unpruned = self._svc(self.kernel_).fit(X, is_minority)
        is_vector = np.isin(np.arange(len(X)), unpruned.support_)
        minority, vectors = X[is_minority], X[is_vector & ~is_minority]
        self.case_ = pruning.pruning_case(len(minority), len(vectors), self.balance)
        self.n_accepted_ = 0
        if self.case_ == 1:
            return {None: self._fit_sides(minority, vectors)}
        if self.case_ == 3:
            kept = pruning.nearest_to_boundary(
                minority, is_vector[is_minority], len(vectors), unpruned
            )
            return {None: self._fit_sides(kept, vectors)}

        fits: dict[str | None, SVC] = {}
        if self.remedy != "weights":
            made = pruning.verified_smote(minority, len(vectors) - len(minority), unpruned, rng)
            self.n_accepted_ = len(made)
            fits["smote"] = self._fit_sides(np.vstack([minority, made]), vectors)
        if self.remedy != "smote":
            kept = pruning.heaviest_vectors(vectors, X[~is_minority], len(minority), self.gamma_)
            fits["weights"] = self._fit_sides(minority, kept)
        return fits

    def _fit_sides(self, minority: np.ndarray, majority: np.ndarray) -> SVC:
        is_minority = np.repeat([True, False], [len(minority), len(majority)])
        return self._svc(self.kernel_).fit(np.vstack([minority, majority]), is_minority)


def _best_on(
    X: np.ndarray, is_minority: np.ndarray, fits: dict[str | None, SVC]
) -> tuple[str | None, SVC]:
    """The first fit with the highest G-mean."""
    if len(fits) == 1:
        return next(iter(fits.items()))
    gmean = MetricOfLabels("gmean")
    return max(fits.items(), key=lambda fit: gmean(is_minority, decide(fit[1], X) > 0))
