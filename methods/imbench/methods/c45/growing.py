"""Grow an unpruned C4.5 tree from columns that are sorted once."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from imbench.methods.c45.tree import EPSILON, LEAF, Tree
from imbench.methods.compiling import kernel

# C4.5 does not cut between values that are closer than this...
RESOLUTION = 1e-5
# ...which would blind it to a feature on a tiny scale, so past this share of hidden gaps we do.
MOST_HIDDEN_GAPS = 0.75
UNKNOWN = LEAF - 1
# A tagged row holds its number in the low bits and its label above them. Tags and sorted values
# move down the tree together, so that the search for a cut reads memory in sequence.
ROW_BITS = 32


class TrainingSet(NamedTuple):
    """Training rows, laid out so that any number of trees can be grown from them."""

    columns: np.ndarray  # (features, rows)
    order: np.ndarray  # per feature, the rows by rising value, each tagged with its label
    sorted_columns: np.ndarray
    resolution: np.ndarray  # per feature, the widest gap that takes no cut
    labels: np.ndarray
    weights: np.ndarray | None  # None where every row weighs 1
    n_classes: int


def prepare(X: np.ndarray, labels: np.ndarray, weights: np.ndarray, n_classes: int) -> TrainingSet:
    """Sort the columns once, for any number of trees.

    Parameters
    ----------
    X : ndarray of shape (n_samples, n_features)
        Finite features.
    labels : ndarray of shape (n_samples,)
        Class numbers, counted from 0.
    weights : ndarray of shape (n_samples,)
        Positive row weights.
    n_classes : int
        The number of classes, including any that have no row.

    Returns
    -------
    TrainingSet
        The input of ``grow``, ``grow_each`` and ``prune``.
    """
    columns = np.array(X.T, dtype=np.float64, order="C")
    order = np.argsort(columns, axis=1)
    labels = labels.astype(np.uint32)
    sorted_columns, resolution = np.empty_like(columns), np.empty(len(columns))
    _gather(columns, labels, order, sorted_columns, resolution)
    return TrainingSet(
        columns,
        order,
        sorted_columns,
        resolution,
        labels,
        None if (weights == 1).all() else np.array(weights, dtype=np.float64),
        n_classes,
    )


def grow(training: TrainingSet, min_leaf: float) -> Tree:
    """Grow an unpruned tree.

    Parameters
    ----------
    training : TrainingSet
        The result of ``prepare``.
    min_leaf : float
        The least weight on each side of a split.

    Returns
    -------
    Tree
        The full tree, without the subtrees that do not lower the training error.
    """
    return grow_each(training, [min_leaf])[min_leaf]


def grow_each(training: TrainingSet, min_leaves: Collection[float]) -> dict[float, Tree]:
    """Grow an unpruned tree for each of several leaf sizes.

    Large nodes ignore the leaf size, so their cuts are found only once.

    Parameters
    ----------
    training : TrainingSet
        The result of ``prepare``.
    min_leaves : collection of float
        The leaf sizes.

    Returns
    -------
    dict
        The tree that ``grow`` gives, by leaf size.
    """
    n_rows = len(training.labels)
    counts = np.arange(n_rows + 1.0 if training.weights is None else 0.0)
    table, large_cuts = xlogy(counts, counts), np.full((2, 2 * n_rows), UNKNOWN)
    widest = max(min_leaves)
    return {size: _tree(training, size, widest, table, large_cuts) for size in min_leaves}


def _tree(
    training: TrainingSet, min_leaf: float, widest: float, table: np.ndarray, large_cuts: np.ndarray
) -> Tree:
    n_features, n_rows = training.columns.shape
    feature, left, start, stop = np.zeros((4, 2 * n_rows), dtype=np.int64)
    threshold, leaf_errors, tree_errors = np.zeros((3, 2 * n_rows))
    n_nodes = _grow(
        training.sorted_columns.copy(),
        training.order.copy(),
        training.sorted_columns,
        training.resolution,
        training.weights,
        float(min_leaf),
        float(widest),
        table,
        large_cuts,
        (feature, left, start, stop),
        (threshold, leaf_errors, tree_errors),
        np.empty((2, training.n_classes), dtype=np.int64 if len(table) else np.float64),
        np.empty((2, n_features)),
        np.empty(n_features, dtype=np.int64),
        (np.empty(n_rows, dtype=np.uint8), np.empty(n_rows), np.empty(n_rows, dtype=np.int64)),
    )
    useless = tree_errors[:n_nodes] >= leaf_errors[:n_nodes] - 1e-3
    return Tree(
        np.where(useless, LEAF, feature[:n_nodes]),
        threshold[:n_nodes].copy(),
        left[:n_nodes].copy(),
        np.zeros((n_nodes, training.n_classes)),
    )


@kernel(error_model="numpy")
def _gather(
    columns: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    sorted_columns: np.ndarray,
    resolution: np.ndarray,
) -> None:
    """Tag the rows in `order`, and fill in each feature's sorted values and resolution."""
    for f in range(len(columns)):
        values = sorted_columns[f]
        for place in range(len(values)):
            row = np.uint32(order[f, place])
            values[place] = columns[f, row]
            order[f, place] |= np.int64(labels[row]) << ROW_BITS
        gaps = wide_gaps = 0
        for place in range(len(values) - 1):
            gaps += values[place] < values[place + 1]
            wide_gaps += values[place] + RESOLUTION < values[place + 1]
        resolution[f] = 0.0 if gaps - wide_gaps > MOST_HIDDEN_GAPS * gaps else RESOLUTION


@kernel(error_model="numpy")
def label_and_weight(tagged_row: int, weights: np.ndarray | None) -> tuple[np.uint32, float]:
    """Read a tagged row. Unweighted rows count in integers, which compiles to faster code."""
    label = np.uint32(tagged_row >> ROW_BITS)
    if weights is None:
        return label, 1
    return label, weights[np.uint32(tagged_row)]


@kernel(error_model="numpy")
def _xlogx(weight: float, table: np.ndarray) -> float:
    """Unweighted rows have whole counts, for which a table replaces the logarithm."""
    if len(table):
        return table[np.uint32(weight)]
    return weight * math.log(weight) if weight > 0 else 0.0


@kernel(error_model="numpy")
def _best_cut(
    values: np.ndarray,
    rows: np.ndarray,
    resolution: float,
    weights: np.ndarray | None,
    class_weights: np.ndarray,
    total: float,
    min_side: float,
    table: np.ndarray,
) -> tuple[float, float, int]:
    """One feature's best cut: its gain in bits, its gain ratio and the rows to its left."""
    whole, passed = class_weights[0], class_weights[1]
    for label in range(len(passed)):
        passed[label] = 0
    parent = _xlogx(total, table)
    to_bits = 1 / (total * math.log(2))
    margin = EPSILON / to_bits
    best = best_split_entropy = class_terms = 0.0
    n_cuts = best_size = 0
    value, left = values[0], passed[0]
    for size in range(1, len(rows)):
        own, weight = label_and_weight(rows[np.uint32(size - 1)], weights)
        before = passed[own]
        passed[own] = before + weight
        rest = whole[own] - before
        class_terms += (_xlogx(before + weight, table) - _xlogx(before, table)) + (
            _xlogx(rest - weight, table) - _xlogx(rest, table)
        )
        left += weight
        previous, value = value, values[np.uint32(size)]
        split_entropy = parent - _xlogx(left, table) - _xlogx(total - left, table)
        allowed = (previous + resolution < value) & (left > min_side) & (total - left > min_side)
        n_cuts += allowed
        if split_entropy + class_terms > best + margin and allowed:
            best, best_split_entropy, best_size = split_entropy + class_terms, split_entropy, size
    if best_size == 0:
        return 0.0, 0.0, 0
    # Release 8 charges a numeric feature for the bits that name one of its cuts.
    gain = (best - math.log(n_cuts)) * to_bits
    return gain, gain / (best_split_entropy * to_bits), best_size


@kernel(error_model="numpy")
def _choose_feature(gains: np.ndarray, ratios: np.ndarray) -> int:
    """The best gain ratio among the features of at least average gain."""
    total, useful = 0.0, 0
    for feature in range(len(gains)):
        if gains[feature] >= EPSILON:
            total += gains[feature]
            useful += 1
    chosen, best = LEAF, 0.0
    for feature in range(len(gains)):
        gain = gains[feature]
        if gain >= EPSILON and gain >= total / useful - 1e-3 and ratios[feature] > best + EPSILON:
            chosen, best = feature, ratios[feature]
    return chosen


@kernel(error_model="numpy")
def _threshold(sorted_values: np.ndarray, below: float, above: float, slack: float) -> float:
    """The largest value of the whole training set that is not past the middle of the gap."""
    middle = below / 2 + above / 2 + slack
    if not below <= middle < above:
        middle = below
    low, high = 0, len(sorted_values)
    while high - low > 1:
        probe = (low + high) >> 1
        if sorted_values[probe] <= middle:
            low = probe
        else:
            high = probe
    return sorted_values[low] + slack


@kernel(error_model="numpy")
def _partition(values: np.ndarray, rows: np.ndarray, scratch: tuple[np.ndarray, ...]) -> None:
    """Move the left child's rows and values to the front; both sides stay sorted."""
    goes_left, spare_values, spare_rows = scratch
    n_left = n_right = 0
    for place in range(len(rows)):
        value, row = values[place], rows[place]
        is_left = goes_left[np.uint32(row)]
        values[np.uint32(n_left)] = spare_values[np.uint32(n_right)] = value
        rows[np.uint32(n_left)] = spare_rows[np.uint32(n_right)] = row
        n_left += is_left
        n_right += 1 - is_left
    right_values, right_rows = values[n_left:], rows[n_left:]
    for place in range(n_right):
        right_values[place], right_rows[place] = spare_values[place], spare_rows[place]


@kernel(error_model="numpy")
def _grow(
    columns: np.ndarray,
    order: np.ndarray,
    sorted_columns: np.ndarray,
    resolution: np.ndarray,
    weights: np.ndarray | None,
    min_leaf: float,
    widest_min_leaf: float,
    table: np.ndarray,
    large_cuts: np.ndarray,
    node_integers: tuple[np.ndarray, ...],
    node_floats: tuple[np.ndarray, ...],
    class_weights: np.ndarray,
    merits: np.ndarray,
    sizes: np.ndarray,
    row_scratch: tuple[np.ndarray, ...],
) -> int:
    """Fill the node arrays, level by level, and return the number of nodes.

    `large_cuts` holds the feature and left size of each large node, in the order of meeting them.
    """
    feature, left, start, stop = node_integers
    threshold, leaf_errors, tree_errors = node_floats
    n_features, n_rows = columns.shape
    whole, goes_left = class_weights[0], row_scratch[0]
    stop[0] = n_rows
    node, n_nodes, n_large = 0, 1, 0
    while node < n_nodes:
        first, last = start[node], stop[node]
        for label in range(len(whole)):
            whole[label] = 0
        total = largest = whole[0]
        for place in range(first, last):
            own, weight = label_and_weight(order[0, place], weights)
            whole[own] += weight
            total += weight
            largest = max(largest, whole[own])
        leaf_errors[node] = total - largest

        chosen, size = LEAF, 0
        share = 0.1 * total / len(whole)
        is_large = share >= widest_min_leaf + EPSILON
        if is_large and large_cuts[0, n_large] != UNKNOWN:
            chosen, size = large_cuts[0, n_large], large_cuts[1, n_large]
        elif total - largest >= EPSILON and total >= 2 * min_leaf - EPSILON:
            min_side = (min_leaf if share < min_leaf + EPSILON else min(share, 25.0)) - EPSILON
            for f in range(n_features):
                merits[0, f], merits[1, f], sizes[f] = _best_cut(
                    columns[f][first:last], order[f][first:last], resolution[f],
                    weights, class_weights, total, min_side, table,
                )  # fmt: skip
            chosen = _choose_feature(merits[0], merits[1])
            size = sizes[chosen]
        if is_large:
            large_cuts[0, n_large], large_cuts[1, n_large] = chosen, size
            n_large += 1
        feature[node] = chosen

        if chosen != LEAF:
            cut, values, rows = first + size, columns[chosen], order[chosen]
            threshold[node] = _threshold(
                sorted_columns[chosen], values[cut - 1], values[cut],
                resolution[chosen] / 10,
            )  # fmt: skip
            for place in range(first, last):
                goes_left[np.uint32(rows[place])] = place < cut
            for f in range(n_features):
                if f != chosen:
                    _partition(columns[f][first:last], order[f][first:last], row_scratch)
            left[node] = n_nodes
            start[n_nodes], stop[n_nodes] = first, cut
            start[n_nodes + 1], stop[n_nodes + 1] = cut, last
            n_nodes += 2
        node += 1

    for node in range(n_nodes - 1, -1, -1):
        if feature[node] == LEAF:
            tree_errors[node] = leaf_errors[node]
        else:
            tree_errors[node] = tree_errors[left[node]] + tree_errors[left[node] + 1]
    return n_nodes
