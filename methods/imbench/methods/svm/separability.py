"""Stage 2 of DP-SVM: whether a hyperplane separates the classes."""

import numpy as np
from scipy.optimize import linprog


def is_linearly_separable(X: np.ndarray, is_minority: np.ndarray) -> bool:
    """Whether some w, b give y (w . x + b) >= 1 on every row. False if the solver cannot tell.

    The programme starts on the rows that the line between the class means serves worst, and takes
    in more only while a solution fails on the rest. That is exact, and most rows never enter.
    """
    spread = np.ptp(X, axis=0)
    scaled = (X - X.mean(axis=0))[:, spread > 0] / spread[spread > 0]
    signed = np.where(is_minority, 1.0, -1.0)[:, None] * np.column_stack([scaled, np.ones(len(X))])
    plus, minus = scaled[is_minority].mean(axis=0), scaled[~is_minority].mean(axis=0)
    margins = signed @ np.append(plus - minus, (minus @ minus - plus @ plus) / 2)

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
