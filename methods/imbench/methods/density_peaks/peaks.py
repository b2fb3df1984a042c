"""What all density-peak methods share: how far a row is from a denser one, and which rows lead."""

import numpy as np

from imbench.methods.density_peaks.tree import Floats, Indices, Tree


def distance_to_denser(tree: Tree, density: Floats, weights: Floats | None = None) -> Floats:
    """Delta: the least distance to a denser row, times both rows' summed `weights` if given.

    Of two equal densities the lower index is denser. The densest row gets infinity.
    """
    rank = np.empty(len(density), np.int64)
    rank[np.argsort(-density, kind="stable")] = np.arange(len(density))
    return tree.nearest_outranking(rank, np.full(len(rank), 0.5) if weights is None else weights)


def highest_peaks(gamma: Floats, density: Floats, count: int) -> Indices:
    """The `count` rows of largest gamma, in index order. Ties go to the denser row."""
    contenders = np.flatnonzero(gamma >= np.partition(gamma, -count)[-count])
    ranking = np.lexsort((-density[contenders], -gamma[contenders]))
    return np.sort(contenders[ranking[:count]])
