"""SVMs that delete some training rows by a rule, then fit: NN-SVM, KCNN-SVM and ESVM."""

from abc import abstractmethod
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from imbench.methods.base import COUNT, real
from imbench.methods.svm.base import PairwiseSVM, decide, shuffled_neighbors, warn_restored


class EditedSVM(PairwiseSVM):
    """A subclass implements ``_keep``. A class left with under 2 rows gets all its rows back."""

    @abstractmethod
    def _keep(self, X: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
        """Which rows to fit on."""

    def _fit(self, X: np.ndarray, is_minority: np.ndarray) -> None:
        self.kept_ = self._keep(X, is_minority)
        for minority in (True, False):
            if self.kept_[is_minority == minority].sum() < 2:
                self.kept_[is_minority == minority] = True
                warn_restored(minority)
        self.svc_ = self._svc().fit(X[self.kept_], is_minority[self.kept_])


class NNSVM(EditedSVM):
    """An SVM on the rows whose nearest neighbour has their own label.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on margin violations, in every fit.
    gamma : "scale" or float, default="scale"
        The RBF coefficient. "scale" is SVC's rule, applied to the input before any row is deleted.
    random_state : int, RandomState or None, default=None
        Breaks ties between neighbours.

    Attributes
    ----------
    kept_ : ndarray of bool
        Which input rows the final fit, ``svc_``, saw.
    one_vs_one_ : OneVsOneClassifier
        Only with more than two classes, in place of the attributes above. Its ``estimators_``
        hold one fitted copy for each pair of classes.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.

    Examples
    --------
    >>> NNSVM().fit([[0], [1], [3], [8], [9], [11]], [0, 0, 1, 1, 1, 0]).kept_.tolist()
    [True, True, False, True, True, False]
    """

    def __init__(self, C: float = 1.0, gamma: float | str = "scale", random_state: Any = None):
        self.C = C
        self.gamma = gamma
        self.random_state = random_state

    def _keep(self, X: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
        nearest = shuffled_neighbors(X, 1, check_random_state(self.random_state))[1][:, 0]
        return is_minority == is_minority[nearest]


class KCNNSVM(EditedSVM):
    """Of a row and a nearest neighbour with another label, delete the one farther from its class.

    On a tie the majority row goes.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on margin violations, in every fit.
    gamma : "scale" or float, default="scale"
        The RBF coefficient. "scale" is SVC's rule, applied to the input before any row is deleted.
    n_neighbors : int, default=5
        A row's distance from its class is the mean distance to this many nearest rows of the
        class, or to all there are.
    random_state : int, RandomState or None, default=None
        Breaks ties between neighbours.

    Attributes
    ----------
    kept_ : ndarray of bool
        Which input rows the final fit, ``svc_``, saw.
    one_vs_one_ : OneVsOneClassifier
        Only with more than two classes, in place of the attributes above. Its ``estimators_``
        hold one fitted copy for each pair of classes.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.

    Examples
    --------
    >>> KCNNSVM().fit([[0], [2], [3], [8], [9]], [0, 0, 1, 1, 1]).kept_.tolist()
    [True, True, False, True, True]
    """

    _rules = {"n_neighbors": COUNT}

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | str = "scale",
        n_neighbors: int = 5,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _keep(self, X: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
        rng = check_random_state(self.random_state)
        nearest = shuffled_neighbors(X, 1, rng)[1][:, 0]
        from_class = np.empty(len(X))
        for members in (is_minority, ~is_minority):
            distances = shuffled_neighbors(X[members], self.n_neighbors, rng)[0]
            from_class[members] = distances.mean(axis=1)

        rows = np.flatnonzero(is_minority != is_minority[nearest])
        minority = np.where(is_minority[rows], rows, nearest[rows])
        majority = np.where(is_minority[rows], nearest[rows], rows)
        keep = np.ones(len(X), dtype=bool)
        keep[np.where(from_class[minority] > from_class[majority], minority, majority)] = False
        return keep


class ESVM(EditedSVM):
    """Fit an SVM, delete the rows that it misclassifies or leaves in its margin, and fit again.

    Parameters
    ----------
    C : float, default=1.0
        The penalty on margin violations, in every fit.
    gamma : "scale" or float, default="scale"
        The RBF coefficient. "scale" is SVC's rule, applied once to the input for both fits.
    margin : float, default=0.99
        Rows with y f(x) below it are deleted. The default leaves room for the solver's tolerance;
        0 deletes only the misclassified rows.

    Attributes
    ----------
    kept_ : ndarray of bool
        Which input rows the final fit, ``svc_``, saw.
    one_vs_one_ : OneVsOneClassifier
        Only with more than two classes, in place of the attributes above. Its ``estimators_``
        hold one fitted copy for each pair of classes.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.

    Examples
    --------
    >>> X, y = [[0], [1], [1], [2], [8], [9], [10]], [0, 0, 1, 0, 1, 1, 1]
    >>> ESVM(margin=0).fit(X, y).kept_.tolist()
    [True, True, False, True, True, True, True]
    """

    _rules = {"margin": real}

    def __init__(self, C: float = 1.0, gamma: float | str = "scale", margin: float = 0.99):
        self.C = C
        self.gamma = gamma
        self.margin = margin

    def _keep(self, X: np.ndarray, is_minority: np.ndarray) -> np.ndarray:
        scores = decide(self._svc().fit(X, is_minority), X)
        return np.where(is_minority, scores, -scores) >= self.margin
