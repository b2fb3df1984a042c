"""What all density-peak methods share: how far a row is from a denser one, and which rows lead."""

import numpy as np

from imbench.methods.neighbors import Floats, Indices, SearchTree


def distance_to_denser(
    tree: SearchTree,
    density: Floats,
    *,
    weights: Floats | None = None,
    near: tuple[Floats, Indices] | None = None,
) -> Floats:
    """Delta: the least distance to a denser row, times both rows' summed `weights` if given.

    Of two equal densities the lower index is denser. The densest row gets infinity. Without
    weights, a result of `tree.neighbours` passed as `near` spares most rows a search.
    """
    n = len(density)
    rank = np.empty(n, np.int64)
    rank[np.argsort(-density, kind="stable")] = np.arange(n)
    delta = np.full(n, np.inf)
    if weights is None:
        weights = np.full(n, 0.5)
        if near is not None:
            distances, neighbours = near
            delta = np.where(rank[neighbours] < rank[:, None], distances, np.inf).min(axis=1)
    rows = tree.order[delta[tree.order] == np.inf]
    delta[rows] = tree.nearest_outranking(rows, rank, weights)
    return delta


def highest_peaks(gamma: Floats, density: Floats, count: int) -> Indices:
    """The `count` rows of largest gamma, in index order. Ties go to the denser row."""
    contenders = np.flatnonzero(gamma >= np.partition(gamma, -count)[-count])
    ranking = np.lexsort((-density[contenders], -gamma[contenders]))
    return np.sort(contenders[ranking[:count]])
