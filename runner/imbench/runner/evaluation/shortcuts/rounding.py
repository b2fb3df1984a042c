"""Find the scores whose order may depend on how they were rounded."""

import numpy as np


def overlapping(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Which inexact values may, within the errors, change places with another on the last axis."""
    order = np.argsort(values, axis=-1)
    low, high = (np.take_along_axis(v, order, -1) for v in (values - errors, values + errors))
    ceiling = np.maximum.accumulate(high, axis=-1)[..., :-1]
    floor = np.minimum.accumulate(low[..., ::-1], axis=-1)[..., -2::-1]
    touches = np.zeros(values.shape, dtype=bool)
    touches[..., 1:] = low[..., 1:] <= ceiling
    touches[..., :-1] |= high[..., :-1] >= floor
    found = np.empty_like(touches)
    np.put_along_axis(found, order, touches, -1)
    return found & (errors > 0)
