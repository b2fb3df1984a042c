"""Kernels for KNN: extend lists of nearest rows, and count their votes."""

import numpy as np

from imbench.methods.compiling import kernel

# So many rows are skipped at once if none of them is near.
BLOCK = 64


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
    last = squared.shape[1] - 1
    measured = np.empty(columns.shape[1])
    for p in range(len(points)):
        _measure(columns, points, p, measured)
        worst = squared[p, last]
        for start in range(0, len(measured), BLOCK):
            size, nearer = min(BLOCK, len(measured) - start), 0
            for i in range(size):
                nearer += measured[np.uint64(start + i)] < worst
            for i in range(start, start + size if nearer else start):
                value = measured[np.uint64(i)]
                if value < worst:
                    rank = last
                    while rank > 0 and squared[p, rank - 1] > value:
                        squared[p, rank], near[p, rank] = squared[p, rank - 1], near[p, rank - 1]
                        rank -= 1
                    squared[p, rank], near[p, rank] = value, codes[i]
                    worst = squared[p, last]


@kernel(error_model="numpy", fastmath={"contract"})
def _measure(columns: np.ndarray, points: np.ndarray, p: int, squared: np.ndarray) -> None:
    """Four features to a sweep, since reading and writing the sums is the slow part."""
    for i in range(len(squared)):
        squared[i] = 0.0
    for f in range(0, len(columns) - 3, 4):
        a, b, c, d = points[p, f], points[p, f + 1], points[p, f + 2], points[p, f + 3]
        for i in range(len(squared)):
            da, db = columns[f, i] - a, columns[f + 1, i] - b
            dc, dd = columns[f + 2, i] - c, columns[f + 3, i] - d
            squared[i] += da * da + db * db + dc * dc + dd * dd
    for f in range(len(columns) - len(columns) % 4, len(columns)):
        a = points[p, f]
        for i in range(len(squared)):
            da = columns[f, i] - a
            squared[i] += da * da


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
