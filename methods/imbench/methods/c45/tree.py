"""A C4.5 tree in flat arrays: growing it from columns that are sorted once, and pruning it."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, xlogy

from imbench.methods.compiling import kernel

LEAF = -1
EPSILON = 1e-6  # gains and weights that are closer than this count as equal

# C4.5 does not cut between values that are closer than this...
RESOLUTION = 1e-5
# ...which would blind it to a feature on a tiny scale, so past this share of hidden gaps we do.
MOST_HIDDEN_GAPS = 0.75
UNKNOWN = LEAF - 1
# A tagged row holds its number in the low bits and its label above them. Tags and sorted values
# move down the tree together, so that the search for a cut reads memory in sequence.
ROW_BITS = 32

# The simpler tree wins unless it is expected to make this many more errors.
ALLOWANCE = 0.1 + EPSILON
# Rows go down a branch this many at a time, so that their waits for memory overlap.
BATCH = 32


class Tree(NamedTuple):
    """Node 0 is the root. Pruning leaves nodes behind that it no longer reaches."""

    feature: np.ndarray  # LEAF at a leaf
    threshold: np.ndarray  # values up to this one go left
    left: np.ndarray  # the right child is the next node
    class_weights: np.ndarray  # (nodes, classes), filled in by pruning

    def leaf_weights(self, X: np.ndarray) -> np.ndarray:
        """The training weight in each row's leaf, of shape (n_samples, n_classes)."""
        leaves = np.empty(len(X), dtype=np.int64)
        # Read-only arrays, as from a memory map, would be compiled for separately.
        arrays = (np.asarray(X, dtype=np.float64), self.feature, self.threshold, self.left)
        rows, feature, threshold, left = (np.require(a, None, ["C", "W"]) for a in arrays)
        _descend(rows, feature, threshold, left, leaves)
        return self.class_weights[leaves]

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The heaviest class number of each row's leaf; the first on a tie."""
        return self.leaf_weights(X).argmax(axis=1)

    def count_leaves(self) -> int:
        """The number of leaves that the root reaches."""
        reached = [0]
        for node in reached:
            if self.feature[node] != LEAF:
                reached += [self.left[node], self.left[node] + 1]
        return (len(reached) + 1) // 2


@kernel()
def _descend(
    X: np.ndarray, feature: np.ndarray, threshold: np.ndarray, left: np.ndarray, leaves: np.ndarray
) -> None:
    for row in range(len(X)):
        node = 0
        while feature[node] != LEAF:
            node = left[node] + (X[row, feature[node]] > threshold[node])
        leaves[row] = node


class SortedRows(NamedTuple):
    """Training rows, laid out so that any number of trees can be grown from them."""

    columns: np.ndarray  # (features, rows)
    order: np.ndarray  # per feature, the rows by rising value, each tagged with its label
    sorted_columns: np.ndarray
    resolution: np.ndarray  # per feature, the widest gap that takes no cut
    labels: np.ndarray
    weights: np.ndarray | None  # None where every row weighs 1
    n_classes: int


def sort_rows(
    X: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, n_classes: int
) -> SortedRows:
    """Sort the columns once. ``labels`` are class numbers, and ``weights`` are positive or None.

    Weights that average less than 1 are scaled to average 1, since C4.5 reads them as row counts.
    """
    columns = np.array(X.T, dtype=np.float64, order="C")
    order = np.argsort(columns, axis=1)
    labels = labels.astype(np.uint32)
    sorted_columns, resolution = np.empty_like(columns), np.empty(len(columns))
    _gather(columns, labels, order, sorted_columns, resolution)
    if weights is not None:
        weights = np.asarray(weights / min(weights.mean(), 1.0), dtype=np.float64)
        weights = None if (weights == 1).all() else weights
    return SortedRows(columns, order, sorted_columns, resolution, labels, weights, n_classes)


def fit_tree(training: SortedRows, min_leaf: float, confidence: float) -> Tree:
    """Grow a tree with at least ``min_leaf`` of weight on each side of a split, and prune it."""
    return prune(grow_each(training, [min_leaf])[min_leaf], training, confidence)


def grow_each(training: SortedRows, min_leaves: Collection[float]) -> dict[float, Tree]:
    """An unpruned tree for each leaf size, without the subtrees that lower no training error.

    Large nodes ignore the leaf size, so their cuts are found only once.
    """
    n_rows = len(training.labels)
    counts = np.arange(n_rows + 1.0 if training.weights is None else 0.0)
    table, large_cuts = xlogy(counts, counts), np.full((2, 2 * n_rows), UNKNOWN)
    widest = max(min_leaves)
    return {size: _grow_one(training, size, widest, table, large_cuts) for size in min_leaves}


def _grow_one(
    training: SortedRows, min_leaf: float, widest: float, table: np.ndarray, large_cuts: np.ndarray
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
def _label_and_weight(tagged_row: int, weights: np.ndarray | None) -> tuple[np.uint32, float]:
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
        own, weight = _label_and_weight(rows[np.uint32(size - 1)], weights)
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
            own, weight = _label_and_weight(order[0, place], weights)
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


def prune(grown: Tree, training: SortedRows, confidence: float) -> Tree:
    """A copy of the tree after error-based pruning with subtree raising, with its class weights."""
    tree = Tree(*(array.copy() for array in grown))
    n_nodes = len(tree.feature)
    _prune(
        *tree,
        training.columns,
        training.weights,
        float(confidence),
        float(-ndtri(confidence)),
        np.arange(len(training.labels)) | training.labels.astype(np.int64) << ROW_BITS,
        np.zeros((5, n_nodes), dtype=np.int64),
        np.zeros(n_nodes),
        np.zeros_like(tree.class_weights),
        np.empty(BATCH, dtype=np.int64),
    )
    return tree


@kernel(error_model="numpy")
def expected_errors(class_weights: np.ndarray, confidence: float, z: float) -> float:
    """A leaf's weight times the upper confidence limit of its error rate."""
    total = largest = 0.0
    for label in range(len(class_weights)):
        total += class_weights[label]
        largest = max(largest, class_weights[label])
    if total < EPSILON:
        return 0.0
    errors = total - largest
    # The normal approximation, corrected for continuity, holds from one error up.
    counted = max(errors, 1.0)
    if counted + 0.5 >= total:
        limit = max(total, counted)
    else:
        rate = (counted + 0.5) / total
        spread = z * math.sqrt(rate * (1 - rate) / total + z * z / (4 * total * total))
        limit = total * (rate + z * z / (2 * total) + spread) / (1 + z * z / total)
    if errors >= 1:
        return limit
    # With no error the binomial limit is exact; between none and one, interpolate.
    flawless = total * (1 - confidence ** (1 / total))
    return flawless + errors * (limit - flawless)


@kernel(error_model="numpy", inline="always")
def _find_leaves(
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    top: int,
    leaves: np.ndarray,
) -> None:
    """Send the tagged rows down from node `top` together, one level at a time."""
    for i in range(len(rows)):
        leaves[i] = top
    is_moving = True
    while is_moving:
        is_moving = False
        for i in range(len(rows)):
            node = np.uint32(leaves[i])
            if feature[node] != LEAF:
                value = columns[np.uint32(feature[node]), np.uint32(rows[i])]
                leaves[i] = left[node] + (value > threshold[node])
                is_moving = True


@kernel(error_model="numpy")
def _prune(
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    class_weights: np.ndarray,
    columns: np.ndarray,
    weights: np.ndarray | None,
    confidence: float,
    z: float,
    rows: np.ndarray,
    node_scratch: np.ndarray,
    estimate: np.ndarray,
    raised_weights: np.ndarray,
    leaves: np.ndarray,
) -> None:
    """Prune in place, children first. On the stack, ~node means that its children are done."""
    start, stop, stack = node_scratch[0], node_scratch[1], node_scratch[2]
    touched, is_touched = node_scratch[3], node_scratch[4]
    n_classes = class_weights.shape[1]
    stop[0] = len(rows)
    height = 1
    while height:
        height -= 1
        node = stack[height]
        if node >= 0:
            # Send the node's rows down: raising may have brought it more than it was grown on.
            for label in range(n_classes):
                class_weights[node, label] = 0.0
            for place in range(start[node], stop[node]):
                own, weight = _label_and_weight(rows[place], weights)
                class_weights[node, own] += weight
            estimate[node] = expected_errors(class_weights[node], confidence, z)
            if feature[node] != LEAF:
                cut, child = start[node], left[node]
                values, limit = columns[feature[node]], threshold[node]
                for place in range(start[node], stop[node]):
                    # Without a branch, the processor can fetch many rows' values at once.
                    row, other = rows[place], rows[cut]
                    goes_left = values[np.uint32(row)] <= limit
                    swap = (other - row) * goes_left
                    rows[place], rows[cut] = row + swap, other - swap
                    cut += goes_left
                start[child], stop[child] = start[node], cut
                start[child + 1], stop[child + 1] = cut, stop[node]
                stack[height], stack[height + 1], stack[height + 2] = ~node, child, child + 1
                height += 3
            continue

        node = ~node
        child = left[node]
        lead = 0.0
        for label in range(n_classes):
            lead += class_weights[child, label] - class_weights[child + 1, label]
        large, small = (child, child + 1) if lead >= EPSILON else (child + 1, child)

        # Raising changes only those leaves of the large branch that the small one's rows reach.
        n_touched = 0
        for place in range(start[small], stop[small]):
            if (place - start[small]) % BATCH == 0:
                batch = rows[place : min(place + BATCH, stop[small])]
                _find_leaves(feature, threshold, left, columns, batch, large, leaves)
            leaf = leaves[(place - start[small]) % BATCH]
            if not is_touched[leaf]:
                is_touched[leaf], touched[n_touched] = 1, leaf
                n_touched += 1
                for label in range(n_classes):
                    raised_weights[leaf, label] = class_weights[leaf, label]
            own, weight = _label_and_weight(rows[place], weights)
            raised_weights[leaf, own] += weight
        as_raised = estimate[large]
        for place in range(n_touched):
            leaf = touched[place]
            is_touched[leaf] = 0
            as_raised += expected_errors(raised_weights[leaf], confidence, z) - estimate[leaf]

        as_leaf, as_tree = estimate[node], estimate[child] + estimate[child + 1]
        if as_leaf < as_tree + ALLOWANCE and as_leaf < as_raised + ALLOWANCE:
            feature[node] = LEAF
        elif as_raised < as_tree + ALLOWANCE:
            feature[node], threshold[node] = feature[large], threshold[large]
            left[node] = left[large]
            stack[height] = node
            height += 1
        else:
            estimate[node] = as_tree
