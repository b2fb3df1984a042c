"""DP-SVM: the demarcation-pruning support vector machine, followed by its three stages."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import linprog, minimize
from sklearn.svm import SVC
from sklearn.utils import check_random_state

from imbench.methods.base import COUNT, FLAG, SHARE, one_of, real
from imbench.methods.baselines.base import towards_neighbors
from imbench.methods.metrics import MetricOfLabels
from imbench.methods.neighbors import SearchTree
from imbench.methods.notices import cap_neighbors
from imbench.methods.svm.base import (
    PairwiseSVM,
    decide,
    rbf_sums,
    shuffled_neighbors,
    warn_restored,
)

OUTSIDE, MAJORITY, MINORITY, MOVED = "outside", "majority", "minority", "moved"
DISCARDED, PROTECTED, RESTORED = "discarded", "protected", "restored"

SMOTE_NEIGHBORS = 5
ATTEMPTS_PER_ROW = 20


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

    _rules = {
        "n_neighbors": COUNT,
        "limit_quantile": SHARE,
        "protect_minority": FLAG,
        "resolve_overlap": FLAG,
        "balance": partial(real, min_val=1),
        "remedy": one_of("best", "smote", "weights"),
    }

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
            self.overlap_ = overlap_set(decide(rough, X), is_minority)
        actions = np.full(len(X), OUTSIDE, dtype="U9")
        if not self.overlap_.any():
            self.majority_limit_ = self.minority_limit_ = np.nan
            self.actions_ = actions
            return X.copy(), is_minority

        k = cap_neighbors("n_neighbors", self.n_neighbors, len(X) - 1)
        in_class, around = survey(X, is_minority, self.overlap_, k, rng.permutation(len(X)))
        self.majority_limit_ = float(np.quantile(in_class[~is_minority], self.limit_quantile))
        self.minority_limit_ = float(np.quantile(in_class[is_minority], self.limit_quantile))
        actions[self.overlap_] = choose_actions(
            around, is_minority, self.majority_limit_, self.minority_limit_
        )
        if self.protect_minority:
            actions = protect(actions, is_minority)
        self.actions_ = restore_lost_classes(actions, is_minority)
        return apply_actions(self.actions_, X, is_minority, around)

    def _prune(
        self, X: np.ndarray, is_minority: np.ndarray, rng: np.random.RandomState
    ) -> dict[str | None, SVC]:
        """The final fit; in case 2, one for each remedy tried."""
        unpruned = self._svc(self.kernel_).fit(X, is_minority)
        is_vector = np.isin(np.arange(len(X)), unpruned.support_)
        minority, vectors = X[is_minority], X[is_vector & ~is_minority]
        self.case_ = pruning_case(len(minority), len(vectors), self.balance)
        self.n_accepted_ = 0
        if self.case_ == 1:
            return {None: self._fit_sides(minority, vectors)}
        if self.case_ == 3:
            kept = nearest_to_boundary(minority, is_vector[is_minority], len(vectors), unpruned)
            return {None: self._fit_sides(kept, vectors)}

        fits: dict[str | None, SVC] = {}
        if self.remedy != "weights":
            made = verified_smote(minority, len(vectors) - len(minority), unpruned, rng)
            self.n_accepted_ = len(made)
            fits["smote"] = self._fit_sides(np.vstack([minority, made]), vectors)
        if self.remedy != "smote":
            kept = heaviest_vectors(vectors, X[~is_minority], len(minority), self.gamma_)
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


# Stage 1: find the rows where the classes overlap, and resolve each.


@dataclass(frozen=True)
class Neighborhoods:
    """For each overlap row, the distances to its nearest rows and their positions."""

    distances: np.ndarray
    neighbors: np.ndarray

    @property
    def fluctuation(self) -> np.ndarray:
        """Sigma."""
        return self.distances.std(axis=1)


def overlap_set(scores: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    """AS: the rows between the farthest that each class reaches toward the other."""
    rounding = 1e-10  # copies of the farthest row belong too
    lowest, highest = scores[is_minority].min(), scores[~is_minority].max()
    return (lowest - rounding <= scores) & (scores <= highest + rounding)


def survey(
    X: np.ndarray, is_minority: np.ndarray, in_overlap: np.ndarray, k: int, order: np.ndarray
) -> tuple[np.ndarray, Neighborhoods]:
    """Each row's fluctuation within its class, and each overlap row's neighbours among all rows.

    One search within each class serves both. Ties go by ``order``, a random permutation.
    """
    in_class = np.empty(len(X))
    distances, neighbors = np.empty((len(X), k)), np.empty((len(X), k), dtype=np.intp)
    rank = np.argsort(order)
    classes = [
        (rows, SearchTree(X[rows]))
        for rows in (order[is_minority[order]], order[~is_minority[order]])
    ]
    for (own, own_tree), (others, other_tree) in (classes, classes[::-1]):
        to_own, found_own = own_tree.nearest_others(min(k, len(own) - 1))
        in_class[own] = to_own.std(axis=1)

        asked = in_overlap[own]
        to_others, found_others = other_tree.nearest(X[own[asked]], min(k, len(others)))
        to_any = np.hstack([to_own[asked], to_others])
        found = np.hstack([own[found_own[asked]], others[found_others]])
        best = np.lexsort([rank[found], to_any])[:, :k]
        distances[own[asked]] = np.take_along_axis(to_any, best, axis=1)
        neighbors[own[asked]] = np.take_along_axis(found, best, axis=1)
    return in_class, Neighborhoods(distances[in_overlap], neighbors[in_overlap])


def choose_actions(
    around: Neighborhoods, is_minority: np.ndarray, majority_limit: float, minority_limit: float
) -> np.ndarray:
    """The overlap table: what becomes of each overlap row."""
    k = around.neighbors.shape[1]
    votes = is_minority[around.neighbors].sum(axis=1)
    table = [
        ((votes == 0) & (around.fluctuation <= majority_limit), MAJORITY),
        ((votes == k) & (around.fluctuation <= minority_limit), MINORITY),
        ((votes < k) & (2 * votes >= k), MOVED),
    ]
    conditions, actions = zip(*table, strict=True)
    return np.select(conditions, actions, default=DISCARDED)


def protect(actions: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    """Leave as they are the minority rows that would be lost to their class."""
    return np.where(is_minority & np.isin(actions, [DISCARDED, MAJORITY]), PROTECTED, actions)


def restore_lost_classes(actions: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    # The minority is checked again, as restoring the majority takes back rows that it had gained.
    for minority in (True, False, True):
        remaining = (_new_classes(actions, is_minority) == minority) & (actions != DISCARDED)
        if remaining.sum() < 2:
            actions = np.where((is_minority == minority) & (actions != OUTSIDE), RESTORED, actions)
            warn_restored(minority)
    return actions


def apply_actions(
    actions: np.ndarray, X: np.ndarray, is_minority: np.ndarray, around: Neighborhoods
) -> tuple[np.ndarray, np.ndarray]:
    """TA: the rows and classes after all actions, each taken from the original positions."""
    moved = actions == MOVED
    neighbors = around.neighbors[moved[actions != OUTSIDE]]
    # (1 - w) x + w c, with w = p / k and c the mean of the p minority neighbours.
    pulls = (X[neighbors] - X[moved, None]) * is_minority[neighbors][:, :, None]
    rows = X.copy()
    rows[moved] += pulls.mean(axis=1)
    kept = actions != DISCARDED
    return rows[kept], _new_classes(actions, is_minority)[kept]


def _new_classes(actions: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
    return np.isin(actions, [MINORITY, MOVED]) | (is_minority & (actions != MAJORITY))


# Stage 2: choose the kernel.


def is_linearly_separable(X: np.ndarray, is_minority: np.ndarray) -> bool:
    """Whether some w, b give y (w . x + b) >= 1 on every row. False if the solver cannot tell.

    A quick descent either finds such a plane or shows which rows are hardest. The linear programme
    starts on those, and takes in more only while its solution fails on the rest.
    """
    spread = np.ptp(X, axis=0)
    scaled = (X - X.mean(axis=0))[:, spread > 0] / spread[spread > 0]
    signed = np.where(is_minority, 1.0, -1.0)[:, None] * np.column_stack([scaled, np.ones(len(X))])
    margins = signed @ _descend(signed)

    n_unknowns = signed.shape[1]
    is_in_play = np.zeros(len(X), dtype=bool)
    while margins.min() <= 1e-9:
        waiting = np.flatnonzero(~is_in_play)
        if len(waiting) == 0:
            return False
        how_many = max(100, 2 * n_unknowns, int(is_in_play.sum()))
        is_in_play[waiting[np.argsort(margins[waiting])[:how_many]]] = True
        constraints = signed[is_in_play]
        result = linprog(
            np.zeros(n_unknowns), -constraints, -np.ones(len(constraints)), bounds=(None, None)
        )
        if not result.success:
            return False
        margins = signed @ result.x
    # Every margin is positive, so scaling w and b brings all to 1.
    return True


def _descend(signed: np.ndarray) -> np.ndarray:
    """A plane with a low squared hinge loss, which is 0 only for one that separates."""

    def loss(plane: np.ndarray) -> tuple[float, np.ndarray]:
        shortfall = np.maximum(1 - signed @ plane, 0)
        return shortfall @ shortfall, -2 * shortfall @ signed

    start = np.zeros(signed.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 300}).x


# Stage 3: choose the rows of the final fit, so that the classes are balanced.


def pruning_case(n_minority: int, n_majority_vectors: int, balance: float) -> int:
    """1: balanced; 2: too many majority support vectors; 3: too many minority rows."""
    if n_majority_vectors > balance * n_minority:
        return 2
    return 3 if n_minority > balance * n_majority_vectors else 1


def verified_smote(
    minority: np.ndarray, count: int, svc: SVC, rng: np.random.RandomState
) -> np.ndarray:
    """Case 2a: up to ``count`` SMOTE rows that ``svc`` calls minority."""
    neighbors = shuffled_neighbors(minority, SMOTE_NEIGHBORS, rng)[1]
    accepted = minority[:0]
    for _ in range(ATTEMPTS_PER_ROW):
        sources = rng.randint(len(minority), size=count)
        candidates = towards_neighbors(minority, sources, neighbors, rng)
        accepted = np.vstack([accepted, candidates[decide(svc, candidates) > 0]])
        if len(accepted) >= count:
            break
    return accepted[:count]


def heaviest_vectors(
    vectors: np.ndarray, majority: np.ndarray, count: int, gamma: float
) -> np.ndarray:
    """Case 2b: the ``count`` majority support vectors with the highest Parzen score."""
    parzen = rbf_sums(vectors, majority, np.full(len(majority), 1 / len(majority)), gamma)
    return vectors[np.sort(np.argsort(-parzen, kind="stable")[:count])]


def nearest_to_boundary(
    minority: np.ndarray, is_vector: np.ndarray, count: int, svc: SVC
) -> np.ndarray:
    """Case 3: the minority's support vectors, topped up to ``count`` with the next closest rows."""
    order = np.lexsort([decide(svc, minority), ~is_vector])
    return minority[np.sort(order[: max(count, int(is_vector.sum()))])]
