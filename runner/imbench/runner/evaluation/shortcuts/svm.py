"""RBF SVC: one kernel serves every C and, on wide data, one matrix of products every gamma."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from imbench.runner.evaluation.shortcuts import smo

PARAMETERS = {"C", "gamma", "class_weight", "tol", "cache_size", "random_state"}
MEMORY_BUDGET = 256 * 2**20  # bytes for the products, and again for the kernel rows
WIDE = 24  # with fewer features, a product is quicker to redo than to fetch from memory
BLOCK_ENTRIES = 2**16


def predict_grid(
    settings: list[dict[str, Any]], X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray
) -> np.ndarray | None:
    """Predictions for each setting. A row too near a boundary to call gets SVC's arithmetic."""
    problem = _Problem(X_train, y_train, X_test)
    if not all(problem.knows(setting) for setting in settings):
        return None
    predictions = np.empty((len(settings), len(X_test)), dtype=np.int64)
    gammas = np.array([problem.gamma(setting) for setting in settings])
    for gamma in np.unique(gammas):
        members = np.flatnonzero(gammas == gamma)
        coefficients, offsets = problem.fit(gamma, [settings[member] for member in members])
        decisions = problem.expand_quickly(gamma, coefficients) + offsets[:, None]
        doubt = problem.error(gamma) * np.abs(coefficients).sum(axis=1)
        for k in range(len(members)):
            unsure = np.abs(decisions[k]) <= doubt[k]
            if unsure.any():
                decisions[k, unsure] = problem.expand(gamma, coefficients[k], unsure) + offsets[k]
        predictions[members] = decisions <= 0
    return predictions


def predict_with_scores(
    setting: dict[str, Any], X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """One fit's predictions and decision function."""
    problem = _Problem(X_train, y_train, X_test)
    if not problem.knows(setting):
        return None
    gamma = problem.gamma(setting)
    coefficients, offsets = problem.fit(gamma, [setting])
    scores = -(problem.expand(gamma, coefficients[0], slice(None)) + offsets[0])
    return (scores >= 0).astype(np.int64), scores


class _Problem:
    """What all fits on one training set share. As inside SVC, class 0 is first and positive."""

    def __init__(self, X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray) -> None:
        order = np.argsort(y_train, kind="stable")
        self.X_train = np.ascontiguousarray(X_train)
        self.X, self.y = self.X_train[order], y_train[order].astype(np.int64)
        self.X_test = np.array(X_test, order="C")
        self.norms, self.test_norms = np.empty(len(self.X)), np.empty(len(X_test))
        smo.squared_norms(self.X, self.norms)
        smo.squared_norms(self.X_test, self.test_norms)
        self.largest_norm = float(max(self.norms.max(), self.test_norms.max()))
        n = len(self.X)
        self.columns = smo.aligned(X_train.shape[1], n)
        self.columns[:, :n], self.columns[:, n:] = self.X.T, 0
        keep_products = X_train.shape[1] >= WIDE and 8 * n * n <= MEMORY_BUDGET
        self.products = self.X[: n if keep_products else 0] @ self.columns
        self.rows = smo.aligned(min(n, max(2, MEMORY_BUDGET // (4 * n))), n, np.float32)

    def knows(self, setting: dict[str, Any]) -> bool:
        """Whether the setting is valid, and in the range where the solver's error bounds hold."""
        gamma, weights, seed = setting["gamma"], setting["class_weight"], setting["random_state"]
        if weights is None or (isinstance(weights, str) and weights == "balanced"):
            weights = {}
        return (
            _within(setting["C"], 1e-8, 1e8)
            and _within(setting["tol"], 1e-8, 1)
            and _within(setting["cache_size"], 1, 1e9)
            and (seed is None or (isinstance(seed, Integral) and _within(seed, 0, 2**32 - 1)))
            and (gamma in ("scale", "auto") if isinstance(gamma, str) else _within(gamma, 0, 1e300))
            and self.error(self.gamma(setting)) < 1e-3
            and isinstance(weights, dict)
            and weights.keys() <= {0, 1}
            and all(_within(weight, 1e-6, 1e6) for weight in weights.values())
        )

    def gamma(self, setting: dict[str, Any]) -> float:
        if setting["gamma"] == "auto":
            return 1 / self.X.shape[1]
        if setting["gamma"] == "scale":
            variance = float(self.X_train.var())
            return 1 / (self.X.shape[1] * variance) if variance else 1.0
        return float(setting["gamma"])

    def error(self, gamma: float) -> float:
        """A bound on the relative error of a kernel entry computed from matrix products."""
        cancelled = 2 * gamma * self.largest_norm * (self.X.shape[1] + 6)
        return smo.EXP_ERROR + smo.ROUNDING * cancelled

    def fit(self, gamma: float, settings: list[dict[str, Any]]) -> tuple[np.ndarray, np.ndarray]:
        """A row of coefficients and an offset for each setting."""
        kernel = smo.Kernel(
            self.X,
            self.columns,
            self.norms,
            self.products,
            float(gamma),
            float(self.error(gamma)),
            self.rows,
            np.full(len(self.X), smo.NO_ROW),
            np.full(len(self.rows) + 1, smo.NO_ROW),
        )
        signs = 1.0 - 2 * self.y
        fits = []
        unbounded: dict[float, smo.Solution] = {}  # by tolerance: fits that no cost held back
        for setting in settings:
            costs, tol = self._costs(setting), setting["tol"]
            # Unequal costs take other branches, which may round differently.
            cost = costs[0] if costs[0] == costs[-1] else 0.0
            fit = unbounded.get(tol)
            if fit is None or fit.reach >= cost:
                fit = smo.solve(kernel, signs, costs, tol)
                if fit.reach < cost:
                    unbounded[tol] = fit
            fits.append(fit)
        return np.array([fit.coefficients for fit in fits]), np.array([fit.offset for fit in fits])

    def _costs(self, setting: dict[str, Any]) -> np.ndarray:
        weights = np.ones(2)
        if setting["class_weight"] is not None:
            weights = compute_class_weight(setting["class_weight"], classes=np.arange(2), y=self.y)
        return (float(setting["C"]) * weights)[self.y]

    def expand_quickly(self, gamma: float, coefficients: np.ndarray) -> np.ndarray:
        """The kernel expansions of several fits at the test rows, to within `error`."""
        used = coefficients.any(axis=0)
        # With these extra columns, one product gives -gamma times the squared distances.
        vectors = gamma * np.column_stack(
            [2 * self.X[used], -self.norms[used], -np.ones(used.sum())]
        )
        tests = np.column_stack([self.X_test, np.ones(len(self.X_test)), self.test_norms])
        vectors, weights = vectors.T.copy(), coefficients[:, used].T.copy()
        sums = np.empty((len(tests), len(coefficients)))
        size = max(16, BLOCK_ENTRIES // len(weights))
        for start in range(0, len(tests), size):
            block = tests[start : start + size] @ vectors
            sums[start : start + size] = np.exp(block, out=block) @ weights
        return sums.T

    def expand(
        self, gamma: float, coefficients: np.ndarray, which: np.ndarray | slice
    ) -> np.ndarray:
        """One fit's kernel expansion at some test rows, to the last bit."""
        used, tests = coefficients != 0, self.X_test[which]
        sums = np.empty(len(tests))
        smo.expand(self.X[used], coefficients[used], gamma, tests, np.empty(tests.shape[1]), sums)
        return sums


def _within(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high
