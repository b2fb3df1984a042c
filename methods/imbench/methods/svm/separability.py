"""Stage 2 of DP-SVM: whether a hyperplane separates the classes."""

import numpy as np
from scipy.optimize import linprog, minimize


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
