"""Kernels for KNN: extend lists of nearest rows, and count their votes."""

import numpy as np

from imbench.methods.compiling import kernel

# Rows are measured, and skipped if none of them is near, in blocks of this many.
BLOCK = 128


@kernel(error_model="numpy", fastmath={"contract"})
def admit_nearer(
    columns: np.ndarray,
    codes: np.ndarray,
    points: np.ndarray,
    squared: np.ndarray,
    near: np.ndarray,
) -> None:
    """Put more rows, given as ``columns``, into each point's sorted list of nearest rows.

    ``squared`` holds the lists' squared distances and ``near`` their classes, by [point, rank].
    """
    n_features, n_rows = columns.shape
    last = squared.shape[1] - 1
    block = np.empty(BLOCK)
    for p in range(len(points)):
        for start in range(0, n_rows, BLOCK):
            size = min(BLOCK, n_rows - start)
            block[:] = 0.0
            for feature in range(n_features):
                value = points[p, feature]
                for i in range(size):
                    block[i] += (columns[feature, np.uint64(start + i)] - value) ** 2
            worst, nearer = squared[p, last], 0
            for i in range(size):
                nearer += block[i] < worst
            for i in range(size if nearer else 0):
                if block[i] < worst:
                    rank = last
                    while rank and squared[p, rank - 1] > block[i]:
                        squared[p, rank], near[p, rank] = squared[p, rank - 1], near[p, rank - 1]
                        rank -= 1
                    squared[p, rank], near[p, rank] = block[i], codes[start + i]
                    worst = squared[p, last]


@kernel(error_model="numpy")
def count_votes(
    distances: np.ndarray, near: np.ndarray, k: int, slack: float, weighted: bool, n_classes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The votes of each point's k nearest rows, by [point, class], and two marks for each point.

    Rows as far as the k-th, to within ``slack``, may fill the last places in any way. The first
    mark says that this could change the votes, and the second that it could change the winner.
    """
    n_points, width = distances.shape
    votes = np.zeros((n_points, n_classes))
    open_votes, open_winner = np.zeros(n_points, np.bool_), np.zeros(n_points, np.bool_)
    for p in range(n_points):
        for rank in range(k):
            if not weighted:
                votes[p, near[p, rank]] += 1
            elif distances[p, 0] == 0:
                votes[p, near[p, rank]] += distances[p, rank] == 0
            else:
                votes[p, near[p, rank]] += 1 / distances[p, rank]
        first, stop = k - 1, k
        while first and distances[p, k - 1] - distances[p, first - 1] <= slack:
            first -= 1
        while stop < width and distances[p, stop] - distances[p, k - 1] <= slack:
            stop += 1
        # A tie that reaches the last row found may go on, through rows of any class.
        unsure = stop == width
        if stop > k:
            unsure |= weighted and distances[p, first] != distances[p, stop - 1]
            for rank in range(first + 1, stop):
                unsure |= near[p, rank] != near[p, first]
        best = second = 0.0
        for code in range(n_classes):
            best, second = max(best, votes[p, code]), max(second, min(best, votes[p, code]))
        open_votes[p] = unsure
        if weighted:  # scikit-learn adds the weights in another order to find the winner
            open_winner[p] = unsure or not best - second > 1e-12 * best
        else:
            open_winner[p] = unsure and best - second <= 2 * (k - first)
    return votes, open_votes, open_winner
