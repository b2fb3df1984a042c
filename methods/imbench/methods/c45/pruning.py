"""C4.5's error-based pruning, with subtree raising."""

import math

import numpy as np
from scipy.special import ndtri

from imbench.methods.c45.growing import ROW_BITS, TrainingSet, label_and_weight
from imbench.methods.c45.tree import EPSILON, LEAF, Tree
from imbench.methods.compiling import kernel

# The simpler tree wins unless it is expected to make this many more errors.
ALLOWANCE = 0.1 + EPSILON
# Rows go down a branch this many at a time, so that their waits for memory overlap.
BATCH = 32


def prune(grown: Tree, training: TrainingSet, confidence: float) -> Tree:
    """Prune a copy of a tree.

    Parameters
    ----------
    grown : Tree
        The result of ``grow``. It is not changed.
    training : TrainingSet
        The rows on which it was grown.
    confidence : float
        The confidence level of pruning, above 0 and at most 0.5.

    Returns
    -------
    Tree
        The pruned tree, with the class weights of its nodes.
    """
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
                own, weight = label_and_weight(rows[place], weights)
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
            own, weight = label_and_weight(rows[place], weights)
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
