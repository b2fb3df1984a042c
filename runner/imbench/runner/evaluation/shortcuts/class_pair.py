"""The support vector machines between two classes, and their decisions about held-out rows."""

from typing import NamedTuple

import numpy as np

from imbench.runner.evaluation.answers import Need
from imbench.runner.evaluation.shortcuts import smo
from imbench.runner.evaluation.shortcuts.rounding import overlapping

MEMORY_BUDGET = 256 * 2**20  # bytes for the products, and again for the kernel rows
WIDE = 24  # with fewer features, a product is quicker to redo than to fetch from memory
BLOCK_ENTRIES = 2**16
# Below this exponent the kernel counts as its bound, since smaller numbers are slow to compute.
LEAST_EXPONENT = -200.0


class Costs(NamedTuple):
    """The cost of a margin violation in each of the two classes, and the solver's tolerance."""

    first: float
    second: float
    tol: float


def kernel_error(gamma: float, largest_norm: float, n_features: int) -> float:
    """A bound on the relative error of a kernel entry that is computed from matrix products."""
    return smo.EXP_ERROR + smo.ROUNDING * 2 * gamma * largest_norm * (n_features + 6)


class ClassPair:
    """What all fits on the rows of two classes share. As inside SVC, the first is positive."""

    def __init__(self, first: np.ndarray, second: np.ndarray, X_test: np.ndarray) -> None:
        self.X, self.X_test = np.vstack([first, second]), np.array(X_test, order="C")
        self.signs = np.repeat([1.0, -1.0], [len(first), len(second)])
        n_rows, n_features = self.X.shape
        self.norms, self.test_norms = np.empty(n_rows), np.empty(len(X_test))
        smo.squared_norms(self.X, self.norms)
        smo.squared_norms(self.X_test, self.test_norms)
        self.largest_norm = float(max(self.norms.max(), self.test_norms.max()))
        self.columns = smo.aligned(n_features, n_rows)
        self.columns[:, :n_rows], self.columns[:, n_rows:] = self.X.T, 0
        keep_products = n_features >= WIDE and 8 * n_rows**2 <= MEMORY_BUDGET
        self.products = self.X[: n_rows if keep_products else 0] @ self.columns
        self.entries, self.stride, self.slots = smo.room_for_rows(n_rows, MEMORY_BUDGET)

    def decide(
        self, gamma: float, settings: list[Costs], need: Need
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fit each setting, and compute its decision function.

        A row whose sign or, if that is needed, whose rank is in doubt gets SVC's own arithmetic.

        Parameters
        ----------
        gamma : float
            The kernel's coefficient.
        settings : list of Costs
        need : Need

        Returns
        -------
        values, errors : ndarray of shape (n_settings, n_test_rows)
            The decisions, and how far each can be from SVC's.
        """
        coefficients, offsets = self.fit(gamma, settings)
        values, errors = np.zeros((2, len(settings), len(self.X_test)))
        unsure = np.ones(len(self.X_test), dtype=bool)
        if need is not Need.EVERYTHING:
            sums, doubts = self._expand_quickly(gamma, coefficients)
            values = sums + offsets
            errors = (sums + doubts + offsets) - (sums - doubts + offsets)
            unsure = (np.abs(values) <= errors).any(axis=0)
        if need is Need.ORDER:
            unsure |= overlapping(values, errors).any(axis=0)
        if unsure.any():
            values[:, unsure] = self._expand(gamma, coefficients, self.X_test[unsure]) + offsets
            errors[:, unsure] = 0
        return values, errors

    def fit(self, gamma: float, settings: list[Costs]) -> tuple[np.ndarray, np.ndarray]:
        """A row of coefficients and a row with the offset for each setting."""
        gram = smo.Gram(
            self.X,
            self.columns,
            self.norms,
            self.products,
            float(gamma),
            float(kernel_error(gamma, self.largest_norm, self.X.shape[1])),
            self.entries,
            self.stride,
            np.full(len(self.X), smo.NO_ROW),
            np.full(self.slots + 1, smo.NO_ROW),
        )
        fits = []
        unbounded: dict[float, smo.Solution] = {}  # by tolerance: fits that no cost held back
        for first, second, tol in settings:
            # Unequal costs take other branches, which may round differently.
            cost = first if first == second else 0.0
            fit = unbounded.get(tol)
            if fit is None or fit.reach >= cost:
                fit = smo.solve(gram, self.signs, np.where(self.signs > 0, first, second), tol)
                if fit.reach < cost:
                    unbounded[tol] = fit
            fits.append(fit)
        return np.array([f.coefficients for f in fits]), np.array([[f.offset] for f in fits])

    def _expand_quickly(
        self, gamma: float, coefficients: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The kernel expansions of several fits at the test rows, and bounds on their errors."""
        used = coefficients.any(axis=0)
        # With these extra columns, one product gives -gamma times the squared distances.
        vectors = np.column_stack([2 * self.X[used], -self.norms[used], -np.ones(used.sum())])
        tests = np.column_stack([self.X_test, np.ones(len(self.X_test)), self.test_norms])
        vectors, weights = (gamma * vectors).T.copy(), coefficients[:, used].T
        weights = np.hstack([weights, np.abs(weights)])
        sums = np.empty((len(tests), weights.shape[1]))
        size = max(16, BLOCK_ENTRIES // max(len(weights), 1))
        for start in range(0, len(tests), size):
            block = tests[start : start + size] @ vectors
            if 4 * gamma * self.largest_norm > -LEAST_EXPONENT:
                np.maximum(block, LEAST_EXPONENT, out=block)
            sums[start : start + size] = np.exp(block, out=block) @ weights
        signed, absolute = sums.T[: len(coefficients)], sums.T[len(coefficients) :]
        error = kernel_error(gamma, self.largest_norm, self.X.shape[1])
        clipped = np.exp(LEAST_EXPONENT) * np.abs(coefficients).sum(axis=1, keepdims=True)
        return signed, 2 * (error + len(weights) * smo.ROUNDING) * absolute + 2 * clipped

    def _expand(self, gamma: float, coefficients: np.ndarray, tests: np.ndarray) -> np.ndarray:
        """The same at some test rows, to the last bit."""
        used = coefficients.any(axis=0)
        weights, sums = coefficients[:, used].T.copy(), np.zeros((len(tests), len(coefficients)))
        smo.expand(self.X[used], weights, float(gamma), tests, np.empty(tests.shape[1]), sums)
        return sums.T
