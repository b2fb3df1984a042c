"""Densities and quantiles over all pairs of rows, taken one small tile of distances at a time."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from imbench.methods.compiling import kernel
from imbench.methods.neighbors import (
    Floats,
    Indices,
    SearchTree,
    check_resolvable,
    squared_distances,
)
from imbench.methods.threads import thread_map

# A tile fits a processor's second-level cache.
_TILE_SIZE = 256
_DIGIT_BITS = 16
_MOST_SORTED_PAIRS = 2**18

_ZERO_EXPONENT = -1023
# 2^r for |r| <= 1/2 to the last place or two, highest power first: Taylor's series, economised.
_TAYLOR = Polynomial([math.log(2) ** k / math.factorial(k) for k in range(16)])
_EXP2_SERIES = tuple(
    _TAYLOR.convert([-0.5, 0.5], Chebyshev).cutdeg(10).convert(kind=Polynomial).coef[::-1]
)


class Pairs:
    """All pairs of rows of `X`. Identical rows are held once, with their number of copies.

    `tree` is over the distinct rows, in order of first appearance. `first_copies` holds their
    positions in `X`, and `distinct_of` says for each row of `X` which of them it is.
    """

    def __init__(self, X: Floats, n_threads: int = 1) -> None:
        check_resolvable(X)
        as_bytes = np.add(X, 0.0, order="C").view(f"V{8 * X.shape[1]}")  # -0.0 + 0.0 is 0.0
        _, first, group = np.unique(as_bytes.ravel(), return_index=True, return_inverse=True)
        self.first_copies, self.distinct_of = np.unique(first[group], return_inverse=True)
        self.tree = SearchTree(X[self.first_copies], n_threads)

        self._copies = np.bincount(self.distinct_of)[self.tree.order].astype(np.float64)
        self._starts = np.arange(0, len(first), _TILE_SIZE)
        self._blocks = [slice(s, min(s + _TILE_SIZE, len(first))) for s in self._starts]
        ordered = self.tree.X[self.tree.order]
        self._rows = [ordered[block] for block in self._blocks]
        self._columns = [rows.T.copy() for rows in self._rows]
        self._low = np.minimum.reduceat(ordered, self._starts)
        self._high = np.maximum.reduceat(ordered, self._starts)
        self._densities: dict[tuple[str, float], Floats] = {}

    def largest_distance(self) -> float:
        """The diameter of the rows."""
        largest = 0.0
        for a in range(len(self._blocks)):
            bounds = self._squared_bounds(a)[1][: a + 1]
            for b in np.argsort(-bounds).tolist():
                if bounds[b] > largest:
                    largest = max(largest, self._tile(a, b).max())
        return math.sqrt(largest)

    def quantile(self, fraction: float) -> float:
        """The ceil(fraction * P)-th smallest of the P positive distances, and at least the first.

        A low rank takes one pass. A high one is narrowed first: positive floats sort as their bits
        do, so a pass that counts the pairs by their next 16 bits finds those bits of the answer.
        """
        n_positive = (self._copies.sum() ** 2 - np.square(self._copies).sum()) / 2
        rank = max(1, math.ceil(fraction * n_positive))
        prefix, shift, low, high = 0, 64, 0.0, np.inf
        while rank > _MOST_SORTED_PAIRS and shift:
            shift -= _DIGIT_BITS
            counts = np.zeros(2**_DIGIT_BITS)
            for a, b, nearest, farthest in self._tile_bounds():
                if nearest <= high and farthest >= low:
                    tile, row_copies, column_copies = self._weighted_tile(a, b)
                    _count_digits(
                        tile.view(np.int64), row_copies, column_copies, prefix, shift, counts
                    )
            at_most = np.cumsum(counts)
            digit = int(np.searchsorted(at_most, min(rank, at_most[-1])))
            rank -= int(at_most[digit] - counts[digit])
            prefix = (prefix << _DIGIT_BITS) + digit
            low, high = np.array([prefix << shift, ((prefix + 1) << shift) - 1]).view(np.float64)
        return math.sqrt(self._select(low, high, rank) if shift else high)

    def densities(self, kernel: str, cutoffs: Sequence[float]) -> list[Floats]:
        """For each cutoff, each distinct row's sum of the kernel over all other rows and copies."""
        if new := [cutoff for cutoff in cutoffs if (kernel, cutoff) not in self._densities]:
            for cutoff, density in zip(new, self._sum_kernel(kernel, np.array(new)), strict=True):
                self._densities[kernel, cutoff] = density
        return [self._densities[kernel, cutoff] for cutoff in cutoffs]

    def _sum_kernel(self, kernel: str, cutoffs: Floats) -> Floats:
        sums = np.tile(self._copies - 1, (len(cutoffs), 1))

        def add(a: int, b: int, reaches: Floats) -> None:
            tile = self._tile(a, b)
            # Finding the rows to skip pays only when several cutoffs share the cost.
            row_minima = tile.min(axis=1) if len(cutoffs) > 1 else np.zeros(len(tile))
            place = tile, row_minima, a * _TILE_SIZE, b * _TILE_SIZE
            add_tile(*place, kernel == "gaussian", cutoffs, reaches, self._copies, sums)

        for a in range(len(self._blocks)):
            add(a, a, np.full(len(cutoffs), np.inf))

        # Terms this small, even one from every row, are lost in rounding the sums so far.
        least = np.minimum.reduceat(sums, self._starts, axis=1).T
        negligible = least * (np.finfo(np.float64).epsneg / len(self.distinct_of))
        block_reaches = np.ascontiguousarray(_squared_reach(kernel, cutoffs, negligible))

        def add_within_reach(a: Indices, b: Indices) -> None:
            reaches = np.maximum(block_reaches[a], block_reaches[b])
            nearest, _ = self._squared_bounds(a, b)
            for tile in np.flatnonzero(nearest <= reaches.max(axis=1)).tolist():
                add(int(a[tile]), int(b[tile]), reaches[tile])

        n_threads = self.tree.n_threads
        with thread_map(n_threads) as run:
            for wave in _waves(len(self._blocks)):
                shares = [wave[:, thread::n_threads] for thread in range(n_threads)]
                list(run(add_within_reach, *zip(*shares, strict=True)))
        return sums[:, np.argsort(self.tree.order)]

    def _select(self, low: float, high: float, rank: int) -> float:
        """The rank-th smallest of the positive squared distances from `low` to `high`."""
        found: list[Floats] = []  # each has a row of values and a row of weights

        def keep_smallest() -> float:
            pooled = np.hstack(found)
            pooled = pooled[:, np.argsort(pooled[0])]
            found[:] = [pooled[:, : np.searchsorted(np.cumsum(pooled[1]), rank) + 1]]
            return found[0][0, -1]

        unpruned = 0
        for a, b, nearest, farthest in self._tile_bounds():
            if nearest <= high and farthest >= low:
                tile, row_copies, column_copies = self._weighted_tile(a, b)
                inside = np.flatnonzero((tile > np.nextafter(low, 0)) & (tile <= high))
                i, j = np.divmod(inside, tile.shape[1])
                found.append(np.array([tile[i, j], row_copies[i] * column_copies[j]]))
                unpruned += len(inside)
                if unpruned >= 2 * rank:  # no weight is under 1/2
                    high, unpruned = np.nextafter(keep_smallest(), 0), 0
        return keep_smallest()

    def _tile(self, a: int, b: int) -> Floats:
        return squared_distances(self._rows[a], self._columns[b])

    def _weighted_tile(self, a: int, b: int) -> tuple[Floats, Floats, Floats]:
        """A tile, with weights for its rows and columns. On the diagonal, pairs appear twice."""
        rows, columns = self._blocks[a], self._blocks[b]
        row_copies = self._copies[rows] / (2 if a == b else 1)
        return self._tile(a, b), row_copies, self._copies[columns]

    def _tile_bounds(self) -> Iterator[tuple[int, int, float, float]]:
        """Each tile on or below the diagonal, with its bounds; the diagonal first in its row."""
        for a in range(len(self._blocks)):
            nearest, farthest = self._squared_bounds(a)
            for b in range(a, -1, -1):
                yield a, b, nearest[b], farthest[b]

    def _squared_bounds(
        self, a: int | Indices, b: slice | Indices = slice(None)
    ) -> tuple[Floats, Floats]:
        """Bounds on the squared distances between the rows of blocks `a` and of blocks `b`."""
        above, below = self._low[b] - self._high[a], self._low[a] - self._high[b]
        nearest = np.square(np.maximum(above, below).clip(min=0.0)).sum(axis=1)
        farthest = np.square(np.minimum(above, below)).sum(axis=1)
        # Margins for rounding, as the tiles sum their squares in another order.
        return nearest * (1 - 1e-9), farthest * (1 + 1e-9)


def _waves(n_blocks: int) -> Iterator[Indices]:
    """The tiles (a, b) below the diagonal, in groups of equal a + b.

    No two tiles of a wave share a block, so threads can add them at once. Each block still receives
    its terms in one fixed order, so the sums do not depend on the number of threads.
    """
    for total in range(1, 2 * n_blocks - 2):
        a = np.arange(total // 2 + 1, min(total + 1, n_blocks))
        yield np.array([a, total - a])


@kernel()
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


def _squared_reach(shape: str, cutoffs: Floats, negligible: Floats) -> Floats:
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
