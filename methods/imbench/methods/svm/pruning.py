"""Stage 3 of DP-SVM: choose the rows of the final fit, so that the classes are balanced."""

import numpy as np
from sklearn.svm import SVC

from imbench.methods.baselines.clusters import interpolate
from imbench.methods.svm.base import decide, rbf_sums, shuffled_neighbors

SMOTE_NEIGHBORS = 5
ATTEMPTS_PER_ROW = 20


def pruning_case(n_minority: int, n_majority_vectors: int, balance: float) -> int:
    """1: balanced; 2: too many majority support vectors; 3: too many minority rows."""
    if n_majority_vectors > balance * n_minority:
        return 2
    return 3 if n_minority > balance * n_majority_vectors else 1


def verified_smote(
    minority: np.ndarray, count: int, svc: SVC, rng: np.random.RandomState
) -> np.ndarray:
    """Case 2a: up to ``count`` SMOTE rows that ``svc`` calls minority."""
    neighbors = shuffled_neighbors(minority, SMOTE_NEIGHBORS, rng)[1]
    accepted = minority[:0]
    for _ in range(ATTEMPTS_PER_ROW):
        sources = rng.randint(len(minority), size=count)
        partners = neighbors[sources, rng.randint(neighbors.shape[1], size=count)]
        candidates = interpolate(minority[sources], minority[partners], rng)
        accepted = np.vstack([accepted, candidates[decide(svc, candidates) > 0]])
        if len(accepted) >= count:
            break
    return accepted[:count]


def heaviest_vectors(
    vectors: np.ndarray, majority: np.ndarray, count: int, gamma: float
) -> np.ndarray:
    """Case 2b: the ``count`` majority support vectors with the highest Parzen score."""
    parzen = rbf_sums(vectors, majority, np.full(len(majority), 1 / len(majority)), gamma)
    return vectors[np.sort(np.argsort(-parzen, kind="stable")[:count])]


def nearest_to_boundary(
    minority: np.ndarray, is_vector: np.ndarray, count: int, svc: SVC
) -> np.ndarray:
    """Case 3: the minority's support vectors, topped up to ``count`` with the next closest rows."""
    order = np.lexsort([decide(svc, minority), ~is_vector])
    return minority[np.sort(order[: max(count, int(is_vector.sum()))])]
