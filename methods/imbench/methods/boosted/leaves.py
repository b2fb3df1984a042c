"""A smallest leaf that shrinks with the training rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

USUAL_LEAF_ROWS = 20
ROWS_PER_LEAF_ROW = 10


def leaf_rows(y: ArrayLike) -> int:
    """The libraries' usual 20 rows, but at most a tenth of the training rows, and at least 1."""
    return int(np.clip(np.asarray(y).size // ROWS_PER_LEAF_ROW, 1, USUAL_LEAF_ROWS))


@contextmanager
def filling_in(estimator: Any, **values: Any) -> Iterator[None]:
    """Give these values, for the length of a fit, to those of the parameters that are None."""
    settings = estimator.get_params()
    unset = {name: value for name, value in values.items() if settings[name] is None}
    estimator.set_params(**unset)
    try:
        yield
    finally:
        estimator.set_params(**dict.fromkeys(unset))
