"""Exact Euclidean neighbour searches, on a k-d tree of our own.

Library trees leave tied distances in no stated order, slow down on duplicate rows, and cannot
search only among the rows that are denser than the query.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from imbench.methods.compiling import kernel
from imbench.methods.threads import thread_map

Floats = NDArray[np.float64]
Indices = NDArray[np.integer]

# A leaf holds its rows feature by feature, so that distances to them take vector instructions.
LEAF_SIZE = 32
# Eq. 4 of SNN-DPC is compared as a fourth power of distances, which must stay finite.
_WIDEST_RANGE = 1e70
# A search tries the tree on this many points, and screens the rest in batches if it prunes badly.
_PROBES = 8
_BATCH = 256
_FITS_IN_CACHE = 10_000  # rows
_BATCH_CELLS = 2**24


class _Rows(NamedTuple):
    """What a search looks for: rows of least cost, the square of distance times summed weights."""

    keys: Floats  # distinct whole numbers, which break ties and name the rows found
    weights: Floats


class _Queries(NamedTuple):
    points: Floats
    own_keys: Indices  # a row that comes first whatever its cost, or -1
    key_limits: Indices  # only rows with a lower key are found
    weights: Floats


class SearchTree:
    """Exact Euclidean searches over finite rows. Of two at one distance, the first is nearer.

    A search for k neighbours returns their distances and their positions in ``X``, each of shape
    (n_queries, k), nearest first. ``n_threads`` does not change the result. ``order`` lists the
    rows so that those close in space are close in the list.
    """

    def __init__(self, X: Floats, n_threads: int = 1) -> None:
        self.X = _plain(X)
        self.n_threads = n_threads
        n_rows, n_features = X.shape
        n_leaves = -(-n_rows // LEAF_SIZE)
        self.order = np.arange(n_rows)
        self._spans = np.empty((2 * n_leaves - 1, 2), np.int64)
        self._boxes = np.empty((2 * n_leaves - 1, 2, n_features))
        self._leaves = np.zeros((n_leaves, n_features, LEAF_SIZE))
        _build(self.X, self.order, np.empty(n_rows), self._spans, self._boxes, self._leaves)
        if np.abs(self._boxes[0]).max() > _WIDEST_RANGE:
            raise ValueError(
                f"Values beyond {_WIDEST_RANGE:g} are too large for distances. Scale the features."
            )

    def neighbours(self, k: int, rows: Indices | None = None) -> tuple[Floats, Indices]:
        """Search from the rows at these positions, or all. Each is its own first neighbour."""
        if rows is None:
            return self._nearest(self.X, k, np.arange(len(self.X)), self.order)
        points = self.X[rows]
        return self._nearest(points, k, rows.astype(np.int64), self._visiting_order(points))

    def nearest(self, points: Floats, k: int) -> tuple[Floats, Indices]:
        """Search from other points, of shape (n_queries, n_features)."""
        no_row = np.full(len(points), -1)
        return self._nearest(_plain(points), k, no_row, self._visiting_order(points))

    def nearest_others(self, k: int) -> tuple[Floats, Indices]:
        """Search from each row. Its copies count; the row itself does not."""
        distances, indices = self.neighbours(k + 1)
        return distances[:, 1:], indices[:, 1:]

    def nearest_outranking(self, rows: Indices, rank: Indices, weights: Floats) -> Floats:
        """For each i in ``rows``, the least d_ij (w_i + w_j) over j of lower rank, or infinity.

        Every row of the tree has a distinct whole ``rank`` and a non-negative weight w.
        """
        queries = _Queries(self.X[rows], np.full(len(rows), -1), rank[rows], weights[rows])
        targets = _Rows(rank.astype(np.float64), weights)
        costs, _ = self._search(targets, queries, 1, np.arange(len(rows)))
        return costs[:, 0]

    def _visiting_order(self, points: Floats) -> Indices:
        # Points in tree order visit the same leaves one after another, which suits the cache.
        is_worth_it = len(points) and len(self.X) > _FITS_IN_CACHE
        return SearchTree(points).order if is_worth_it else np.arange(len(points))

    def _nearest(
        self, points: Floats, k: int, own: Indices, visits: Indices
    ) -> tuple[Floats, Indices]:
        n, m = len(self.X), len(points)
        rows = _Rows(np.arange(n, dtype=np.float64), np.zeros(n))
        return self._search(rows, _Queries(points, own, np.full(m, n), np.ones(m)), k, visits)

    def _search(
        self, rows: _Rows, queries: _Queries, k: int, visits: Indices
    ) -> tuple[Floats, Indices]:
        """The root costs and keys of each query's `k` best rows. Queries run in `visits` order."""
        n_rows, n_features = self.X.shape
        heaps = np.full((len(visits), k), np.inf), np.full((len(visits), k), n_rows, np.int32)
        keys, weights = rows.keys[self.order], rows.weights[self.order]
        least = np.empty((len(self._spans), 2))
        _least_per_node(self._spans, keys, weights, least)
        tree = self._spans, self._boxes, self._leaves, least, keys, weights

        def descend(part: Indices) -> int:
            scratch = np.empty(128, np.int64), np.empty(128), np.empty(LEAF_SIZE)
            return _descend(tree, queries, part, scratch, *heaps)

        # Measured: screening all rows costs as much as scanning this share of the leaves.
        break_even = 0.12 + 7 / n_features
        if break_even < 1 and len(visits) >= _BATCH:
            step = len(visits) // _PROBES
            probes, visits = visits[::step].copy(), np.delete(visits, np.s_[::step])
            scanned = descend(probes)
            if scanned > break_even * len(probes) * len(self._leaves):
                self._screen_in_batches(rows, queries, visits, heaps)
                visits = visits[:0]
        if self.n_threads == 1 or len(visits) <= _BATCH:
            descend(visits)
        else:
            self._in_batches(descend, visits, _BATCH)
        return np.sqrt(heaps[0], out=heaps[0]), heaps[1]

    def _screen_in_batches(
        self, rows: _Rows, queries: _Queries, visits: Indices, heaps: tuple[Floats, Indices]
    ) -> None:
        """The same result by matrix products, which only rule rows out; the rest are measured."""
        mean, centred, norms = self._centred
        # Shrinking the norms by more than all rounding errors makes the estimate a lower bound.
        shrink = 1 - (4 * len(mean) + 16) * np.finfo(np.float64).eps

        def screen(batch: Indices) -> None:
            points = queries.points[batch] - mean
            bounds = (-2 * points) @ centred.T
            bounds += shrink * norms
            bounds += shrink * np.square(points).sum(axis=1, keepdims=True)
            _screen(self.X, rows, queries, batch, bounds, *heaps)

        self._in_batches(screen, visits, min(_BATCH, max(1, _BATCH_CELLS // len(norms))))

    def _in_batches(self, search: Callable[[Indices], object], visits: Indices, size: int) -> None:
        """Each query writes only its own row of the result, so batches can run in any order."""
        with thread_map(self.n_threads) as run:
            list(run(search, np.split(visits, range(size, len(visits), size))))

    @cached_property
    def _centred(self) -> tuple[Floats, Floats, Floats]:
        mean = self.X.mean(axis=0)
        centred = self.X - mean
        return mean, centred, np.einsum("ij,ij->i", centred, centred)


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    """From `rows` to the columns of `columns`, both C arrays, summed as in a search."""
    tile = np.empty((len(rows), columns.shape[1]))
    _fill_tile(rows, columns[None], tile)
    return tile


def check_resolvable(X: Floats) -> None:
    """Refuse rows that differ, but so little that their distances would all round to zero."""
    if 0 < np.ptp(X, axis=0).max() < 1 / _WIDEST_RANGE:
        raise ValueError(f"No feature spans even {1 / _WIDEST_RANGE:g}. Scale the features.")


def _plain(X: Floats) -> Floats:
    """The one array type for which the kernels are compiled."""
    return np.require(X, np.float64, ["C", "W", "A", "E"])


@kernel()
def _build(
    X: Floats, order: Indices, values: Floats, spans: Indices, boxes: Floats, leaves: Floats
) -> None:
    """Halve each node's span of leaves across its widest feature. Nodes are in preorder."""
    spans[0, 0], spans[0, 1] = 0, len(leaves)
    for node in range(len(spans)):
        first, last = spans[node, 0], spans[node, 1]
        start, stop = first * LEAF_SIZE, min(last * LEAF_SIZE, len(X))
        low, high = boxes[node, 0], boxes[node, 1]
        for f in range(X.shape[1]):
            low[f], high[f] = np.inf, -np.inf
        for i in range(start, stop):
            row = order[i]
            for f in range(X.shape[1]):
                low[f], high[f] = min(low[f], X[row, f]), max(high[f], X[row, f])
        if last - first == 1:
            for i in range(start, stop):
                for f in range(X.shape[1]):
                    leaves[first, f, i - start] = X[order[i], f]
            continue

        widest = 0
        for f in range(X.shape[1]):
            if high[f] - low[f] > high[widest] - low[widest]:
                widest = f
        for i in range(start, stop):
            values[i] = X[order[i], widest]
        middle = (first + last) // 2
        right = node + 2 * (middle - first)
        spans[node + 1, 0], spans[node + 1, 1] = first, middle
        spans[right, 0], spans[right, 1] = middle, last

        # Quickselect by (value, row): duplicates split by index, so searches can skip later ones.
        stop -= 1
        while start < stop:
            # A scattered pivot, as sorted and periodic columns defeat any fixed position.
            pivot = start + (start * 7919 + stop * 104729 + 15485863) % 1000003 % (stop - start)
            value, row = values[pivot], order[pivot]
            i, j = start, stop
            while i <= j:
                while values[i] < value or (values[i] == value and order[i] < row):
                    i += 1
                while values[j] > value or (values[j] == value and order[j] > row):
                    j -= 1
                if i <= j:
                    values[i], values[j] = values[j], values[i]
                    order[i], order[j] = order[j], order[i]
                    i, j = i + 1, j - 1
            if middle * LEAF_SIZE <= j:
                stop = j
            elif middle * LEAF_SIZE >= i:
                start = i
            else:
                break


@kernel()
def _least_per_node(spans: Indices, keys: Floats, weights: Floats, least: Floats) -> None:
    for node in range(len(spans) - 1, -1, -1):
        first, last = spans[node, 0], spans[node, 1]
        key, weight = np.inf, np.inf
        if last - first == 1:
            for i in range(first * LEAF_SIZE, min(last * LEAF_SIZE, len(keys))):
                key, weight = min(key, keys[i]), min(weight, weights[i])
        else:
            right = node + 2 * ((last - first) // 2)
            key = min(least[node + 1, 0], least[right, 0])
            weight = min(least[node + 1, 1], least[right, 1])
        least[node, 0], least[node, 1] = key, weight


@kernel(inline="always")
def _scan_leaf(points: Floats, p: int, leaves: Floats, leaf: int, squares: Floats) -> None:
    """Squared distances to a leaf's rows, summed in feature order; up to four per sweep."""
    # Given LEAF_SIZE, the compiler would unroll these loops and then fail to vectorise them.
    n_features, size = points.shape[1], leaves.shape[2]
    for i in range(size):
        squares[i] = 0.0
    for f in range(0, n_features - 3, 4):
        a, b, c, d = points[p, f], points[p, f + 1], points[p, f + 2], points[p, f + 3]
        for i in range(size):
            da, db = leaves[leaf, f, i] - a, leaves[leaf, f + 1, i] - b
            dc, dd = leaves[leaf, f + 2, i] - c, leaves[leaf, f + 3, i] - d
            squares[i] = squares[i] + da * da + db * db + dc * dc + dd * dd
    if n_features % 4 >= 2:
        f = n_features - n_features % 4
        a, b = points[p, f], points[p, f + 1]
        for i in range(size):
            da, db = leaves[leaf, f, i] - a, leaves[leaf, f + 1, i] - b
            squares[i] = squares[i] + da * da + db * db
    if n_features % 2:
        a = points[p, n_features - 1]
        for i in range(size):
            da = leaves[leaf, n_features - 1, i] - a
            squares[i] += da * da


@kernel()
def _fill_tile(rows: Floats, one_leaf: Floats, tile: Floats) -> None:
    for i in range(len(rows)):
        _scan_leaf(rows, i, one_leaf, 0, tile[i])


@kernel()
def _replace_worst(
    costs: Floats, found: Indices, p: int, size: int, cost: float, key: float
) -> None:
    """Put (cost, key) in place of the top of the max-heap held in row `p`."""
    slot, child = 0, 1
    while child < size:
        if child + 1 < size:
            left, right = costs[p, child], costs[p, child + 1]
            child += (right > left) | ((right == left) & (found[p, child + 1] > found[p, child]))
        if costs[p, child] < cost or (costs[p, child] == cost and found[p, child] < key):
            break
        costs[p, slot], found[p, slot] = costs[p, child], found[p, child]
        slot, child = child, 2 * child + 1
    costs[p, slot], found[p, slot] = cost, key


@kernel()
def _sort_heap(costs: Floats, found: Indices, p: int) -> None:
    for size in range(costs.shape[1] - 1, 0, -1):
        cost, key = costs[p, size], found[p, size]
        costs[p, size], found[p, size] = costs[p, 0], found[p, 0]
        _replace_worst(costs, found, p, size, cost, float(key))
    costs[p, 0] = max(costs[p, 0], 0.0)  # the query's own row went in below zero


@kernel()
def _screen(
    X: Floats,
    rows: _Rows,
    queries: _Queries,
    batch: Indices,
    bounds: Floats,
    costs: Floats,
    found: Indices,
) -> None:
    """Search all rows, measuring only those that the lower `bounds` leave a chance."""
    keys, weights = rows
    points, own, key_limits, point_weights = queries
    k = costs.shape[1]
    for b in range(len(batch)):
        p = batch[b]
        if own[p] >= 0:
            _replace_worst(costs, found, p, k, -1.0, float(own[p]))
        for j in range(len(X)):
            factor, key = (point_weights[p] + weights[j]) ** 2, keys[j]
            worst, worst_key = costs[p, 0], found[p, 0]
            bound = max(bounds[b, j], 0.0) * factor
            if bound > worst or (bound == worst and key > worst_key):
                continue
            if key < key_limits[p] and key != own[p]:
                square = 0.0
                for f in range(X.shape[1]):
                    square += (X[j, f] - points[p, f]) ** 2
                cost = square * factor
                if cost < worst or (cost == worst and key < worst_key):
                    _replace_worst(costs, found, p, k, cost, key)
        _sort_heap(costs, found, p)


@kernel()
def _descend(
    tree: tuple, queries: _Queries, visits: Indices, scratch: tuple, costs: Floats, found: Indices
) -> int:
    """Search the tree, nearer child first. Returns the number of leaves scanned."""
    spans, boxes, leaves, least, keys, weights = tree
    points, own, key_limits, point_weights = queries
    stack, bounds, squares = scratch
    k, scanned = costs.shape[1], 0
    for p in visits:
        limit, weight = key_limits[p], point_weights[p]
        worst, worst_key = np.inf, np.inf
        stack[0], bounds[0], depth = 0, 0.0, 1
        if own[p] >= 0:
            _replace_worst(costs, found, p, k, -1.0, float(own[p]))
        while depth:
            depth -= 1
            node, bound = stack[depth], bounds[depth]
            key = least[node, 0]
            if key >= limit or bound > worst or (bound == worst and key > worst_key):
                continue
            first, last = spans[node, 0], spans[node, 1]
            if last - first == 1:
                _scan_leaf(points, p, leaves, first, squares)
                scanned += 1
                start = first * LEAF_SIZE
                lightest = (weight + least[node, 1]) ** 2
                for i in range(min(LEAF_SIZE, len(keys) - start)):
                    if squares[i] * lightest > worst:
                        continue
                    cost, key = squares[i] * (weight + weights[start + i]) ** 2, keys[start + i]
                    worst, worst_key = costs[p, 0], found[p, 0]
                    better = cost < worst or (cost == worst and key < worst_key)
                    if better and key < limit and key != own[p]:
                        _replace_worst(costs, found, p, k, cost, key)
                worst, worst_key = costs[p, 0], found[p, 0]
                continue

            near, far = node + 1, node + 2 * ((last - first) // 2)
            to_near, to_far = 0.0, 0.0
            for f in range(points.shape[1]):
                x = points[p, f]
                to_near += (x - min(max(x, boxes[near, 0, f]), boxes[near, 1, f])) ** 2
                to_far += (x - min(max(x, boxes[far, 0, f]), boxes[far, 1, f])) ** 2
            to_near *= (weight + least[near, 1]) ** 2
            to_far *= (weight + least[far, 1]) ** 2
            if to_far < to_near or (to_far == to_near and least[far, 0] < least[near, 0]):
                near, far, to_near, to_far = far, near, to_far, to_near
            stack[depth], bounds[depth] = far, to_far
            stack[depth + 1], bounds[depth + 1] = near, to_near
            depth += 2
        _sort_heap(costs, found, p)
    return scanned
