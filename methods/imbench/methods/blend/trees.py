"""Trees with random cuts, for the forest and for boosting: growing one, and summing many.

scikit-learn's ensembles spend about a millisecond of Python on each tree. On small data that is
ten times the work itself, and a blend needs over a thousand trees.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from imbench.methods.compiling import kernel

LEAF = -1
# Gradients are summed as integers: that vectorises, and the order of the terms cannot matter.
UNIT = 2.0**20

# So many rows stay in the processor's cache while they pass through all the trees.
BLOCK_ROWS = 1024


class Growth(NamedTuple):
    """How a tree is grown.

    At each node, ``n_cuts`` random cuts are tried in each of ``n_features`` random features. A cut
    is uniform between the values of two random rows if ``between_rows``, and otherwise over the
    node's range. ``l2`` draws the leaves' values towards zero.
    """

    max_depth: int
    min_leaf: int
    n_features: int
    n_cuts: int
    between_rows: bool
    l2: float


# By node: the feature or LEAF, the threshold, the distance to the left child (the right child
# follows it), and a value for each output.
Nodes = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@kernel()
def grow_tree(
    columns: np.ndarray, rows: np.ndarray, terms: np.ndarray, growth: Growth, seed: int
) -> Nodes:
    """Grow a tree whose leaves hold the Newton step, sum(gradient) / (sum(hessian) + l2).

    ``columns`` has the shape (n_features, n_samples). ``terms`` holds, for each of the ``rows``,
    every output's gradient and then every output's hessian, as int32 multiples of 1 / UNIT. With
    class indicators and ones for those, this is a classification tree by the Gini criterion.
    ``rows`` and ``terms`` are reordered.
    """
    np.random.seed(seed)  # numba's own generator, not NumPy's global one
    n_outputs, l2 = len(terms) // 2, max(growth.l2 * UNIT, 1e-9)
    capacity = 2 * min(len(rows), 2**growth.max_depth) + 1
    feature, child = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    threshold, value = np.empty(capacity, np.float32), np.empty((capacity, n_outputs), np.float32)
    total = np.empty(len(terms))
    scratch = np.arange(len(columns)), np.empty(len(rows), np.float32), np.empty(len(terms))

    size, waiting = 1, [(0, 0, len(rows), 0, 0)]
    while waiting:
        node, start, stop, depth, n_constant = waiting.pop()
        feature[node], threshold[node], child[node] = LEAF, 0, 0
        is_pure = _sum_terms(terms, start, stop, total)
        for output in range(n_outputs):
            value[node, output] = total[output] / (total[n_outputs + output] + l2)
        if depth < growth.max_depth and stop - start >= 2 * growth.min_leaf and not is_pure:
            feature[node], threshold[node], n_constant = _best_split(
                columns, rows[start:stop], terms, start, total, growth, l2, n_constant, scratch
            )
        if feature[node] != LEAF:
            middle = _partition(columns[feature[node]], threshold[node], rows, terms, start, stop)
            child[node] = size - node
            waiting.append((size, start, middle, depth + 1, n_constant))
            waiting.append((size + 1, middle, stop, depth + 1, n_constant))
            size += 2
    return feature[:size].copy(), threshold[:size].copy(), child[:size].copy(), value[:size].copy()


@kernel(inline="always")
def _sum_terms(terms: np.ndarray, start: int, stop: int, total: np.ndarray) -> bool:
    """Fill ``total``, and say whether all the node's rows have the same terms."""
    differences = 0
    for index in range(len(terms)):
        part, subtotal = terms[index, start:stop], 0
        for row in range(len(part)):
            subtotal += part[row]
            differences |= part[row] ^ part[0]
        total[index] = subtotal
    return differences == 0


@kernel()
def _best_split(
    columns: np.ndarray,
    rows: np.ndarray,
    terms: np.ndarray,
    start: int,
    total: np.ndarray,
    growth: Growth,
    l2: float,
    n_constant: int,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> tuple[int, float, int]:
    """The best random cut's feature (or LEAF) and threshold, and the new ``n_constant``.

    The first ``n_constant`` of the scratch list of features are constant in this node. Its children
    skip them, which saves most of the work on one-hot columns.
    """
    features, values, left = scratch[0], scratch[1][: len(rows)], scratch[2]
    left[:] = 0
    # A cut that gains nothing is allowed, since the cuts below it may.
    best_merit = _merit(left, total, l2) * (1 - 1e-9) - 1e-9
    best_feature, best_cut = LEAF, 0.0
    for drawn in range(n_constant, len(features)):
        other = drawn + _random_below(len(features) - drawn)
        feature = features[other]
        features[other], features[drawn] = features[drawn], feature
        low, high = _gather(columns[feature], rows, values)
        if low == high:
            features[drawn], features[n_constant] = features[n_constant], feature
            n_constant += 1
            continue
        n_left = 0
        for _ in range(growth.n_cuts):
            cut = _random_cut(values, low, high, growth.between_rows)
            n_before, n_left = n_left, _count_up_to(values, cut)
            if n_left != n_before and min(n_left, len(rows) - n_left) >= growth.min_leaf:
                _sum_up_to(values, cut, terms, start, left)
                merit = _merit(left, total, l2)
                if merit > best_merit:
                    best_merit, best_feature, best_cut = merit, feature, cut
        if drawn + 1 - n_constant >= growth.n_features * (2 if best_feature == LEAF else 1):
            break
    return best_feature, best_cut, n_constant


@kernel(inline="always")
def _random_below(stop: int) -> int:
    return int(np.random.random() * stop)


# Neither flag changes a result on finite input; they let the comparisons run side by side.
@kernel(fastmath={"nnan", "nsz"})
def _gather(column: np.ndarray, rows: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    for index in range(len(rows)):
        values[index] = column[rows[index]]
    low = high = values[0]
    for index in range(len(values)):
        low = values[index] if values[index] < low else low
        high = values[index] if values[index] > high else high
    return low, high


@kernel(inline="always")
def _random_cut(values: np.ndarray, low: float, high: float, between_rows: bool) -> np.float32:
    if between_rows:
        first, second = values[_random_below(len(values))], values[_random_below(len(values))]
        if first != second:
            low, high = first, second
    return np.float32(low + np.random.random() * (high - low))


@kernel(inline="always")
def _count_up_to(values: np.ndarray, cut: np.float32) -> int:
    count = 0
    for row in range(len(values)):
        count += values[row] <= cut
    return count


@kernel(inline="always")
def _sum_up_to(
    values: np.ndarray, cut: np.float32, terms: np.ndarray, start: int, left: np.ndarray
) -> None:
    for index in range(len(terms)):
        part, subtotal = terms[index, start:], 0
        for row in range(len(values)):
            subtotal += part[row] & -np.int64(values[row] <= cut)
        left[index] = subtotal


@kernel(inline="always")
def _merit(left: np.ndarray, total: np.ndarray, l2: float) -> float:
    n_outputs, merit = len(total) // 2, 0.0
    for gradient in range(n_outputs):
        hessian = n_outputs + gradient
        merit += left[gradient] ** 2 / (left[hessian] + l2)
        merit += (total[gradient] - left[gradient]) ** 2 / (total[hessian] - left[hessian] + l2)
    return merit


@kernel()
def _partition(
    column: np.ndarray, cut: float, rows: np.ndarray, terms: np.ndarray, start: int, stop: int
) -> int:
    """Move the rows up to the cut to the front, and return where the others begin."""
    middle = start
    for row in range(start, stop):
        goes_left = column[rows[row]] <= cut
        rows[row], rows[middle] = rows[middle], rows[row]
        for index in range(len(terms)):
            terms[index, row], terms[index, middle] = terms[index, middle], terms[index, row]
        middle += goes_left
    return middle


@dataclass
class Trees:
    """The nodes of all the trees, end to end, and the position of each tree's root."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    child: np.ndarray
    value: np.ndarray

    @classmethod
    def join(cls, trees: list[Nodes], weight: float = 1.0) -> Self:
        """Put trees together, with every value multiplied by ``weight``."""
        feature, threshold, child, value = map(np.concatenate, zip(*trees, strict=True))
        roots = np.cumsum([0, *(len(tree[0]) for tree in trees[:-1])])
        return cls(roots, feature, threshold, child, value * np.float32(weight))

    def total(self, X: np.ndarray) -> np.ndarray:
        """The sum of the leaves that each row reaches, of shape (n_samples, n_outputs)."""
        # The kernel checks no index, and the arrays may have come from a file.
        inner = np.flatnonzero(self.feature != LEAF)
        size = min(map(len, (self.feature, self.threshold, self.child, self.value)))
        limits = [
            (self.roots, size),
            (inner + self.child[inner] + 1, size),
            (self.child[inner] - 1, size),
            (self.feature[inner], X.shape[1]),
        ]
        if size != len(self.feature) or any(((at < 0) | (at >= end)).any() for at, end in limits):
            raise ValueError("The model's trees are damaged.")
        out = np.zeros((len(X), self.value.shape[1]))
        nodes = self.feature, self.threshold, self.child, self.value
        add_leaves(np.ascontiguousarray(X.T), self.roots, nodes, out)
        return out


@kernel()
def add_leaves(columns: np.ndarray, roots: np.ndarray, nodes: Nodes, out: np.ndarray) -> None:
    """Add to each row of ``out`` the values of the leaves that the same sample reaches."""
    feature, threshold, child, value = nodes
    # Unsigned indices spare numba the test for a negative one.
    reached, moving = np.empty(BLOCK_ROWS, np.uint32), np.empty(BLOCK_ROWS, np.uint32)
    for first in range(0, len(out), BLOCK_ROWS):
        block, sums = columns[:, first:], out[first : first + BLOCK_ROWS]
        for root in roots:
            for row in range(len(sums)):
                reached[row], moving[row] = root, row
            n_moving = 0 if feature[root] == LEAF else len(sums)
            # All rows go down one level together. That has no branch to mispredict.
            while n_moving:
                n_inner = 0
                for place in range(n_moving):
                    at = moving[place]
                    node = reached[at]
                    goes_right = block[np.uint32(feature[node]), at] > threshold[node]
                    reached[at] = node + child[node] + goes_right
                    moving[np.uint32(n_inner)] = at
                    n_inner += feature[reached[at]] != LEAF
                n_moving = n_inner
            for output in range(value.shape[1]):
                for row in range(len(sums)):
                    sums[row, output] += value[reached[row], output]
