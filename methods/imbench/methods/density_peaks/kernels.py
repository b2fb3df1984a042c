"""The two density kernels, summed over a tile of squared distances."""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from imbench.methods.compiling import kernel
from imbench.methods.neighbors import Floats

KERNELS = ("gaussian", "cutoff")

_ZERO_EXPONENT = -1023
# 2^r for |r| <= 1/2 to the last place or two, highest power first: Taylor's series, economised.
_TAYLOR = Polynomial([math.log(2) ** k / math.factorial(k) for k in range(16)])
_EXP2_SERIES = tuple(
    _TAYLOR.convert([-0.5, 0.5], Chebyshev).cutdeg(10).convert(kind=Polynomial).coef[::-1]
)


def squared_reach(shape: str, cutoffs: Floats, negligible: Floats) -> Floats:
    """The squared distance beyond which the kernel is below `negligible`."""
    if shape == "cutoff":
        return cutoffs**2 * np.full_like(negligible, 1 + 1e-9)
    return cutoffs**2 * -np.log(np.maximum(negligible, 2.0**_ZERO_EXPONENT))


@kernel(inline="always")
def _exp2(x: float) -> float:
    """2^x for x <= 0, in a form that vectorises. NumPy's does so only on AVX-512 processors."""
    x = max(x, _ZERO_EXPONENT)
    whole = np.rint(x)
    power = 0.0
    for coefficient in _EXP2_SERIES:
        power = power * (x - whole) + coefficient
    return power * np.int64((np.int64(whole) - _ZERO_EXPONENT) << 52).view(np.float64)


# Reordered sums break no tie that matters: counts are whole, and copies of a row share one sum.
@kernel(fastmath={"contract", "reassoc", "nnan", "nsz"})
def add_tile(
    tile: Floats,
    row_minima: Floats,
    first_row: int,
    first_column: int,
    is_gaussian: bool,
    cutoffs: Floats,
    reaches: Floats,
    copies: Floats,
    sums: Floats,
) -> None:
    """Add each pair's term to both rows' `sums`, for every cutoff whose squared reach it is in.

    A term is exp(-(d / cutoff)^2), or 1 if d < cutoff, for each copy of the other row.
    """
    column_copies = copies[first_column:]
    for c in range(len(cutoffs)):
        cutoff, column_sums = cutoffs[c], sums[c, first_column:]
        scale = -1 / (math.log(2) * max(cutoff**2, 1e-300))
        for i in range(len(tile)):
            if row_minima[i] > reaches[c]:
                continue
            width = i if first_row == first_column else tile.shape[1]
            total, row_copies = 0.0, copies[first_row + i]
            if is_gaussian:
                for j in range(width):
                    term = _exp2(tile[i, j] * scale)
                    total += term * column_copies[j]
                    column_sums[j] += term * row_copies
            else:
                for j in range(width):
                    term = 1.0 if math.sqrt(tile[i, j]) < cutoff else 0.0
                    total += term * column_copies[j]
                    column_sums[j] += term * row_copies
            sums[c, first_row + i] += total
