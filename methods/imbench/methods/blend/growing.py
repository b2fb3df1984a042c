"""The compiled kernels that grow one tree with random cuts, for the forest and for boosting.

scikit-learn's ensembles spend about a millisecond of Python on each tree. On small data that is
ten times the work itself, and a blend needs over a thousand trees.
"""

from typing import NamedTuple

import numpy as np

from imbench.methods.compiling import kernel

LEAF = -1
# Gradients are summed as integers: that vectorises, and the order of the terms cannot matter.
UNIT = 2.0**20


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
    X: np.ndarray,
    rows: np.ndarray,
    gradient: np.ndarray,
    hessian: np.ndarray,
    growth: Growth,
    seed: int,
) -> Nodes:
    """Grow a tree whose leaves hold the Newton step, sum(gradient) / (sum(hessian) + l2).

    ``gradient`` and ``hessian`` have the shape (n_outputs, len(rows)). With class indicators for
    the first and ones for the second, this is a classification tree by the Gini criterion.
    """
    np.random.seed(seed)  # numba's own generator, not NumPy's global one
    rows, n_outputs = rows.copy(), len(gradient)
    terms = np.rint(np.vstack((gradient, hessian)) * UNIT).astype(np.int32)
    capacity = 2 * min(len(rows), 2**growth.max_depth) + 1
    feature, child = np.full(capacity, LEAF, np.int32), np.zeros(capacity, np.int32)
    threshold, value = np.zeros(capacity, np.float32), np.empty((capacity, n_outputs), np.float32)
    total, left = np.empty(len(terms)), np.empty(len(terms))
    column, features = np.empty(len(rows), np.float32), np.arange(X.shape[1])
    l2 = max(growth.l2 * UNIT, 1e-9)

    spans = [(0, len(rows), 0)]
    node = 0
    while node < len(spans):
        start, stop, depth = spans[node]
        is_pure = _sum_terms(terms, start, stop, total)
        for output in range(n_outputs):
            value[node, output] = total[output] / (total[n_outputs + output] + l2)
        if depth < growth.max_depth and stop - start >= 2 * growth.min_leaf and not is_pure:
            feature[node], threshold[node] = _best_split(
                X, rows, terms, start, stop, total, growth, l2, features, column, left
            )
        if feature[node] != LEAF:
            middle = _partition(X, rows, terms, start, stop, feature[node], threshold[node])
            child[node] = len(spans) - node
            spans.append((start, middle, depth + 1))
            spans.append((middle, stop, depth + 1))
        node += 1
    return feature[:node].copy(), threshold[:node].copy(), child[:node].copy(), value[:node].copy()


@kernel()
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
    X: np.ndarray,
    rows: np.ndarray,
    terms: np.ndarray,
    start: int,
    stop: int,
    total: np.ndarray,
    growth: Growth,
    l2: float,
    features: np.ndarray,
    column: np.ndarray,
    left: np.ndarray,
) -> tuple[int, float]:
    """The best of the random cuts, or LEAF. The last three arguments are working space."""
    rows, column = rows[start:stop], column[: stop - start]
    left[:] = 0
    # A cut that gains nothing is allowed, since the cuts below it may.
    best_merit = _merit(left, total, l2) * (1 - 1e-9) - 1e-9
    best_feature, best_cut, tried = LEAF, 0.0, 0
    for drawn in range(len(features)):
        other = drawn + _random_below(len(features) - drawn)
        features[drawn], features[other] = features[other], features[drawn]
        low, high = _gather(X, rows, features[drawn], column)
        if low == high:
            continue
        for _ in range(growth.n_cuts):
            cut = _random_cut(column, low, high, growth.between_rows)
            if _sum_left(column, cut, terms, start, growth.min_leaf, left):
                merit = _merit(left, total, l2)
                if merit > best_merit:
                    best_merit, best_feature, best_cut = merit, features[drawn], cut
        tried += 1
        if tried >= growth.n_features * (2 if best_feature == LEAF else 1):
            break
    return best_feature, best_cut


@kernel(inline="always")
def _random_below(stop: int) -> int:
    return int(np.random.random() * stop)


@kernel(inline="always")
def _gather(X: np.ndarray, rows: np.ndarray, feature: int, out: np.ndarray) -> tuple[float, float]:
    low = high = X[rows[0], feature]
    for index in range(len(rows)):
        out[index] = x = X[rows[index], feature]
        low, high = min(low, x), max(high, x)
    return low, high


@kernel(inline="always")
def _random_cut(column: np.ndarray, low: float, high: float, between_rows: bool) -> np.float32:
    if between_rows:
        first, second = column[_random_below(len(column))], column[_random_below(len(column))]
        if first != second:
            low, high = first, second
    return np.float32(low + np.random.random() * (high - low))


@kernel(inline="always")
def _sum_left(
    column: np.ndarray, cut: float, terms: np.ndarray, start: int, min_leaf: int, left: np.ndarray
) -> bool:
    """Fill ``left`` with the sums over the rows up to the cut, if both sides are large enough."""
    count = 0
    for row in range(len(column)):
        count += column[row] <= cut
    if min(count, len(column) - count) < min_leaf:
        return False
    for index in range(len(terms)):
        part, subtotal = terms[index, start:], 0
        for row in range(len(column)):
            subtotal += part[row] * (column[row] <= cut)
        left[index] = subtotal
    return True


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
    X: np.ndarray,
    rows: np.ndarray,
    terms: np.ndarray,
    start: int,
    stop: int,
    feature: int,
    cut: float,
) -> int:
    """Move the rows up to the cut to the front, and return where the others begin."""
    middle = start
    for row in range(start, stop):
        goes_left = X[rows[row], feature] <= cut
        rows[row], rows[middle] = rows[middle], rows[row]
        for index in range(len(terms)):
            terms[index, row], terms[index, middle] = terms[index, middle], terms[index, row]
        middle += goes_left
    return middle
