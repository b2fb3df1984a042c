"""XGBoost, able to split a small training set. It needs the extra ``boosting``."""

from typing import Any, Self

from numpy.typing import ArrayLike
from xgboost import XGBClassifier

from imbench.methods.boosted.leaves import filling_in, leaf_rows

# What a row adds to a leaf's weight when its two classes are equally likely.
WEIGHT_OF_A_ROW = 0.25


class XGBoost(XGBClassifier):
    """``XGBClassifier`` whose default ``min_child_weight`` shrinks on under 40 training rows.

    XGBoost's default of 1 asks for four rows in a leaf at first, and for more as the model grows
    sure. Here it is the weight of a tenth of the rows, if that is less.
    """

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, **options: Any
    ) -> Self:
        """Fit as the library does, with the leaf size for these rows."""
        with filling_in(self, min_child_weight=min(1.0, leaf_rows(y) * WEIGHT_OF_A_ROW)):
            super().fit(X, y, sample_weight=sample_weight, **options)
        return self
