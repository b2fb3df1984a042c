"""The blend's smooth members: weighted logistic regressions on three expansions of the features."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import QuantileTransformer
from sklearn.utils import gen_batches

from imbench.methods.blend.member import draw_seeds, thin
from imbench.methods.folds import Folds

MAX_ROWS = 15_000
BATCH_ROWS = 5_000
# Features level off towards this many standard deviations, so that an outlier cannot steer a fit.
SOFT_LIMIT = 4.0
N_QUANTILES = 32
N_LANDMARKS = 200


class Linear:
    """Logistic regression on the features themselves. See ``Member``."""

    C = 0.3

    def cross_fit(
        self, X: np.ndarray, codes: np.ndarray, folds: Folds, rng: np.random.Generator
    ) -> np.ndarray:
        sample = thin(np.arange(len(X)), codes, MAX_ROWS, rng)
        # A row of each class from each fold keeps every class in every fold's sample.
        firsts = [train[np.unique(codes[train], return_index=True)[1]] for train, _ in folds]
        sample = np.union1d(sample, np.concatenate(firsts))
        self._fit_expansion(X[sample], codes[sample], rng)
        expanded = self._expand(X[sample])

        fits = []
        for train, _ in folds:
            is_training = np.isin(sample, train)
            fits.append(self._regress(expanded[is_training], codes[sample[is_training]]))
        scores = np.empty((len(X), fits[0].shape[1]))
        for (_, validation), coefficients in zip(folds, fits, strict=True):
            scores[validation] = self._apply(X[validation], coefficients)
        self.coefficients = np.mean(fits, axis=0)
        return scores

    def scores(self, X: np.ndarray) -> np.ndarray:
        return self._apply(X, self.coefficients)

    def _regress(self, expanded: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The intercepts, then a row of coefficients for each expanded feature."""
        with warnings.catch_warnings():
            # An unfinished fit is still a useful member, and is weighted by how well it does.
            warnings.simplefilter("ignore", ConvergenceWarning)
            model = LogisticRegression(C=self.C, class_weight="balanced", tol=1e-3)
            model.fit(expanded, codes)
        return np.vstack([model.intercept_, model.coef_.T])

    def _apply(self, X: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
        batches = gen_batches(len(X), BATCH_ROWS)
        products = [self._expand(X[batch]) @ coefficients[1:] for batch in batches]
        return np.vstack(products) + coefficients[0]

    def _fit_expansion(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        low, high = X.min(axis=0), X.max(axis=0)
        self.is_graded = ((low < X) & (high > X)).any(axis=0)
        # Standardising makes a rare category huge. A two-valued feature gets a step of 2 instead.
        self.scale = np.where(self.is_graded, 1.0, 2 / np.where(low < high, high - low, np.inf))

    def _expand(self, X: np.ndarray) -> np.ndarray:
        scaled = X.astype(np.float64) * self.scale
        return scaled / np.sqrt(1 + (scaled / SOFT_LIMIT) ** 2)


class Additive(Linear):
    """Adds each feature's rank and its distance from the median rank, for skewed amounts."""

    C = 0.15

    def _fit_expansion(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        super()._fit_expansion(X, codes, rng)
        if self.is_graded.any():
            ranker = QuantileTransformer(n_quantiles=min(N_QUANTILES, len(X)), subsample=None)
            self.ranker = ranker.fit(X[:, self.is_graded])

    def _expand(self, X: np.ndarray) -> np.ndarray:
        if not self.is_graded.any():
            return super()._expand(X)
        # A uniform variable of this width has a standard deviation of 1.
        ranks = (self.ranker.transform(X[:, self.is_graded]) - 0.5) * np.sqrt(12)
        return np.hstack([super()._expand(X), ranks, np.abs(ranks)])


class Kernel(Linear):
    """Approximates an RBF kernel by landmark rows: much like an SVM, but in linear time."""

    C = 3.0

    def _fit_expansion(self, X: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> None:
        super()._fit_expansion(X, codes, rng)
        scaled = super()._expand(X)
        landmarks = thin(np.arange(len(X)), codes, N_LANDMARKS, rng)
        self.nystroem = Nystroem(
            gamma=1 / (scaled.var(axis=0).sum() or 1.0),
            n_components=len(landmarks),
            random_state=draw_seeds(rng, 1)[0],
        ).fit(scaled[landmarks])

    def _expand(self, X: np.ndarray) -> np.ndarray:
        return self.nystroem.transform(super()._expand(X))
