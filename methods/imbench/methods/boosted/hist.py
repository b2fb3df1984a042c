"""scikit-learn's gradient boosting, able to split a small training set."""

from functools import partialmethod
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.ensemble import HistGradientBoostingClassifier

from imbench.methods.boosted.leaves import filling_in, leaf_rows


class GradientBoosting(HistGradientBoostingClassifier):
    """``HistGradientBoostingClassifier`` with ``min_samples_leaf=None`` as the default.

    That is scikit-learn's 20 rows from 200 training rows on, and a tenth of the rows below that.
    With 20 throughout, a set of under 40 rows cannot be split at all. A number is used as it is
    given, and every other parameter is scikit-learn's.
    """

    __init__ = partialmethod(HistGradientBoostingClassifier.__init__, min_samples_leaf=None)

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, **options: Any
    ) -> Self:
        """Fit as the library does, with the leaf size for these rows."""
        with filling_in(self, min_samples_leaf=leaf_rows(y)):
            return super().fit(X, y, sample_weight=sample_weight, **options)
