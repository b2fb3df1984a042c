"""Sums and order statistics over all pairs of rows, taken one small tile of distances at a time."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numba import njit

from imbench.methods.density_peaks.tree import LEAF_SIZE, Floats, Indices, Tree

Kernel = Callable[[Floats, float], Floats]

# A tile and its kernel values fit a processor's second-level cache.
_TILE_SIZE = 8 * LEAF_SIZE
_DIGIT_BITS = 16
_LEAST_EXPONENT = -1000.0


def gaussian_kernel(squared_distances: Floats, cutoff: float) -> Floats:
    """exp(-(d / cutoff)^2), and 0 where that is under 2^-1000."""
    values = squared_distances * (-math.log2(math.e) / cutoff**2)
    if values.min() > _LEAST_EXPONENT:
        return np.exp2(values, out=values)
    # An exponential that underflows takes over ten times as long.
    np.exp2(np.maximum(values, _LEAST_EXPONENT, out=values), out=values)
    return np.subtract(values, 2.0**_LEAST_EXPONENT, out=values)


def cutoff_kernel(squared_distances: Floats, cutoff: float) -> Floats:
    """1 where d < cutoff, else 0."""
    return (np.sqrt(squared_distances) < cutoff).astype(np.float64)


class Pairs:
    """All pairs of rows of `X`. Identical rows are held once, with their number of copies.

    Attributes
    ----------
    tree
        Over the distinct rows, in order of first appearance.
    first_copies
        The position in `X` of each distinct row.
    distinct_of
        For each row of `X`, which distinct row it is.
    """

    def __init__(self, X: Floats) -> None:
        as_bytes = np.add(X, 0.0, order="C").view(f"V{8 * X.shape[1]}")  # -0.0 + 0.0 is 0.0
        _, first, group = np.unique(as_bytes.ravel(), return_index=True, return_inverse=True)
        self.first_copies, self.distinct_of = np.unique(first[group], return_inverse=True)
        self.tree = Tree(X[self.first_copies])

        self._copies = np.bincount(self.distinct_of)[self.tree.order].astype(np.float64)
        self._starts = np.arange(0, len(first), _TILE_SIZE)
        self._blocks = [slice(s, min(s + _TILE_SIZE, len(first))) for s in self._starts]
        ordered = self.tree.X[self.tree.order]
        self._low = np.minimum.reduceat(ordered, self._starts)
        self._high = np.maximum.reduceat(ordered, self._starts)

    def largest_distance(self) -> float:
        """The diameter of the rows."""
        return math.sqrt(max(tile.max() for _, _, tile in self._tiles(np.inf)))

    def quantile(self, fraction: float) -> float:
        """The ceil(fraction * P)-th smallest (at least the first) of the P positive distances.

        Positive floats sort as their bits do, so four counting passes find it exactly.
        """
        prefix = rank = 0
        reach = np.inf
        for shift in range(64 - _DIGIT_BITS, -1, -_DIGIT_BITS):
            counts = np.zeros(2**_DIGIT_BITS)
            for rows, columns, tile in self._tiles(reach):
                # A tile on the diagonal holds each of its pairs twice.
                row_copies = self._copies[rows] / (2 if rows == columns else 1)
                bits = np.ascontiguousarray(tile).view(np.int64)
                _count_digits(bits, row_copies, self._copies[columns], prefix, shift, counts)
            at_most = np.cumsum(counts)
            rank = rank or max(1, math.ceil(fraction * at_most[-1]))
            digit = int(np.searchsorted(at_most, rank))
            rank -= int(at_most[digit] - counts[digit])
            prefix = (prefix << _DIGIT_BITS) + digit
            reach = np.int64(((prefix + 1) << shift) - 1).view(np.float64)
        return math.sqrt(reach)

    def densities(self, kernel: Kernel, cutoffs: Sequence[float]) -> Floats:
        """Per cutoff and distinct row, the kernel summed over all other rows and copies."""
        sums = np.tile(self._copies - 1, (len(cutoffs), 1))
        for block in self._blocks:
            tile = self.tree.squared_distances(block, block)
            for total, cutoff in zip(sums, cutoffs, strict=True):
                values = kernel(tile, cutoff)
                np.fill_diagonal(values, 0.0)
                total[block] += values @ self._copies[block]

        # Terms this small, even one from every row, are lost in rounding the sums so far.
        least = np.minimum.reduceat(sums, self._starts, axis=1)
        negligible = least * (np.finfo(np.float64).epsneg / len(self.distinct_of))
        for a, rows in enumerate(self._blocks):
            gaps = self._squared_gaps(a)
            bounds = np.array([kernel(gaps, cutoff) for cutoff in cutoffs])
            counts = bounds > np.minimum(negligible, negligible[:, [a]])
            for b in np.flatnonzero(counts[:, :a].any(axis=0)):
                columns = self._blocks[b]
                tile = self.tree.squared_distances(rows, columns)
                for c in np.flatnonzero(counts[:, b]).tolist():
                    values = kernel(tile, cutoffs[c])
                    sums[c, rows] += values @ self._copies[columns]
                    sums[c, columns] += self._copies[rows] @ values
        return sums[:, np.argsort(self.tree.order)]

    def _tiles(self, squared_reach: float) -> Iterator[tuple[slice, slice, Floats]]:
        """The tiles on and below the diagonal that may hold a pair within reach."""
        for a, rows in enumerate(self._blocks):
            for b in np.flatnonzero(self._squared_gaps(a)[: a + 1] <= squared_reach):
                yield rows, self._blocks[b], self.tree.squared_distances(rows, self._blocks[b])

    def _squared_gaps(self, block: int) -> Floats:
        """For every block, a lower bound on the squared distances between it and this one."""
        gaps = np.maximum(self._low - self._high[block], self._low[block] - self._high)
        # A margin for rounding, as the tiles sum their squares in another order.
        return np.square(np.maximum(gaps, 0.0)).sum(axis=1) * (1 - 1e-9)


@njit(cache=True)
def _count_digits(
    bits: Indices,
    row_copies: Floats,
    column_copies: Floats,
    prefix: int,
    shift: int,
    counts: Floats,
) -> None:
    """Tally the digit at `shift` of the positive values whose higher digits are `prefix`."""
    for i in range(len(row_copies)):
        for j in range(len(column_copies)):
            digit = (bits[i, j] >> shift) - (prefix << _DIGIT_BITS)
            if np.uint64(digit) < np.uint64(len(counts)) and bits[i, j]:
                counts[digit] += row_copies[i] * column_copies[j]
