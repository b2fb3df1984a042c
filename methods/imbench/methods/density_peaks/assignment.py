"""SNN-DPC's two passes that give every row the cluster of a centre."""

import warnings

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from imbench.methods.compiling import kernel
from imbench.methods.density_peaks.graph import NeighbourGraph
from imbench.methods.neighbors import Indices, Tree
from imbench.methods.notices import AdjustedWarning

# The most neighbours held for all unlabelled rows together. To reach a far group of rows with no
# centre, the neighbourhood must grow to the group's size, which costs the square of that size.
WIDENING_LIMIT = 2048**2


def assign(graph: NeighbourGraph, centres: Indices) -> Indices:
    """The cluster of each row; cluster c is that of `centres[c]`."""
    n_rows, width = graph.neighbours.shape
    labels = np.full(n_rows, -1)
    labels[centres] = np.arange(len(centres))
    queue = np.empty(n_rows, np.int64)
    queue[: len(centres)] = centres
    _spread(graph.neighbours, graph.shared, labels, queue, len(centres))

    rows: Indices = np.flatnonzero(labels < 0)
    neighbours = graph.neighbours[rows]
    while len(rows := _vote(labels, rows, neighbours, width, len(centres))):
        width = neighbours.shape[1]
        wider = min(4 * width, len(rows) + 1, WIDENING_LIMIT // len(rows))
        if wider <= width:
            _join_nearest_cluster(graph, labels, rows)
            break
        _, neighbours = graph.tree.neighbours(wider, rows)
    return labels


@kernel()
def _spread(
    neighbours: Indices, shared: Indices, labels: Indices, queue: Indices, end: int
) -> None:
    """First pass: breadth-first from the centres, to neighbours that share at least k / 2."""
    k = neighbours.shape[1]
    position = 0
    while position < end:
        i = queue[position]
        position += 1
        for a in range(1, k):
            j = neighbours[i, a]
            if labels[j] < 0 and 2 * shared[i, a] >= k:
                labels[j] = labels[i]
                queue[end] = j
                end += 1


def _vote(
    labels: Indices, rows: Indices, neighbours: Indices, width: int, n_clusters: int
) -> Indices:
    """Second pass, from `width` neighbours up to all those given. Returns the rows left."""
    n, most = neighbours.shape
    tallies = np.zeros((n, min(most, n_clusters), 2), np.int32)
    leads = np.zeros((n, 2), np.int64)
    rings = np.repeat(np.arange(n + most + 1), 2).reshape(-1, 2)
    waiting = np.full(len(labels), -1), np.empty(n * most, np.int64)
    _count_votes(
        labels, rows, neighbours, width, tallies, leads, rings, *waiting, np.empty(n, np.int64)
    )
    return rows[labels[rows] < 0]


@kernel()
def _add_vote(i: int, cluster: int, tallies: Indices, leads: Indices, rings: Indices) -> int:
    """Count one more neighbour of row `i` in `cluster`, and return how many that makes."""
    slot = 0
    while tallies[i, slot, 1] and tallies[i, slot, 0] != cluster:
        slot += 1
    votes = tallies[i, slot, 1] + 1
    tallies[i, slot, 0], tallies[i, slot, 1] = cluster, votes
    if votes > leads[i, 1] or (votes == leads[i, 1] and cluster < leads[i, 0]):
        leads[i, 0], leads[i, 1] = cluster, votes
        before, after = rings[i, 0], rings[i, 1]
        rings[before, 1], rings[after, 0] = after, before
        head = len(leads) + votes
        after = rings[head, 1]
        rings[i, 0], rings[i, 1] = head, after
        rings[head, 1] = rings[after, 0] = i
    return votes


@kernel()
def _count_votes(
    labels: Indices,
    rows: Indices,
    neighbours: Indices,
    width: int,
    tallies: Indices,
    leads: Indices,
    rings: Indices,
    first_edge: Indices,
    next_edge: Indices,
    winners: Indices,
) -> None:
    """Each round labels the rows with the most neighbours in one cluster (the lowest on a tie).

    No round recounts. `tallies` holds each row's (cluster, votes) pairs and `leads` the best of
    them. Rows whose lead is v votes form a doubly linked ring through `rings[n + v]`. Edges to an
    unlabelled row wait in a linked list, and vote when that row gets its label.
    """
    n, most = neighbours.shape
    top = 0
    for column in range(1, most):
        for i in range(n):
            if labels[rows[i]] < 0:
                j = neighbours[i, column]
                if labels[j] >= 0:
                    top = max(top, _add_vote(i, labels[j], tallies, leads, rings))
                else:
                    next_edge[column * n + i] = first_edge[j]
                    first_edge[j] = column * n + i
        while top and column + 1 >= width:
            head, n_winners = n + top, 0
            i = rings[head, 1]
            while i != head:
                labels[rows[i]] = leads[i, 0]
                winners[n_winners] = rows[i]
                i, n_winners = rings[i, 1], n_winners + 1
            rings[head, 0] = rings[head, 1] = head
            top -= 1
            for w in range(n_winners):
                j = winners[w]
                edge = first_edge[j]
                while edge >= 0:
                    i = edge % n
                    if labels[rows[i]] < 0:
                        top = max(top, _add_vote(i, labels[j], tallies, leads, rings))
                    edge = next_edge[edge]


def _join_nearest_cluster(graph: NeighbourGraph, labels: Indices, rows: Indices) -> None:
    """Give each connected group of `rows` the cluster of the labelled row closest to it."""
    warnings.warn(
        f"{len(rows)} rows lie in groups too large and too far from any centre to reach by "
        "widening the neighbourhood. Each group joined the cluster nearest to it.",
        AdjustedWarning,
        stacklevel=4,
    )
    # The vote has stalled, so all neighbours of these rows are among these rows.
    edges = (np.cumsum(labels < 0, dtype=np.int32) - 1)[graph.neighbours[rows]]
    starts = np.arange(0, edges.size + 1, edges.shape[1])
    adjacency = csr_array((np.ones(edges.size, bool), edges.ravel(), starts), (len(rows),) * 2)
    _, groups = connected_components(adjacency, directed=False)

    labelled = np.flatnonzero(labels >= 0)
    distances, nearest = Tree(graph.tree.X[labelled]).nearest(graph.tree.X[rows], 1)
    distances, nearest = distances.ravel(), nearest.ravel()
    by_distance = np.argsort(distances, kind="stable")
    closest = by_distance[np.unique(groups[by_distance], return_index=True)[1]]
    labels[rows] = labels[labelled[nearest[closest]]][groups]
