"""LightGBM, able to split a small training set. It needs the extra ``boosting``."""

from typing import Any, Self

from lightgbm import LGBMClassifier

from imbench.methods.boosted.leaves import filling_in, leaf_rows

USUAL_BIN_ROWS = 3


class LightGBM(LGBMClassifier):
    """``LGBMClassifier`` with None as the default of two parameters.

    ``min_child_samples`` is then LightGBM's 20 rows and ``min_data_in_bin`` its 3, but neither is
    more than a tenth of the training rows.
    """

    def __init__(
        self, *, min_child_samples: Any = None, min_data_in_bin: Any = None, **params: Any
    ) -> None:
        super().__init__(
            min_child_samples=min_child_samples, min_data_in_bin=min_data_in_bin, **params
        )

    def fit(  # type: ignore[override]
        self, X: Any, y: Any, sample_weight: Any = None, **options: Any
    ) -> Self:
        """Fit as the library does, with the leaf size for these rows."""
        leaf = leaf_rows(y)
        with filling_in(self, min_child_samples=leaf, min_data_in_bin=min(USUAL_BIN_ROWS, leaf)):
            super().fit(X, y, sample_weight=sample_weight, **options)
        return self
