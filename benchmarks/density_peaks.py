"""SNNDPC, SNNDPCOF and DPEC beside their peers, and beside themselves on fewer rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import ClusterCentroids
from measure import Comparison, timed
from scipy.spatial import KDTree
from sklearn.datasets import make_blobs, make_classification
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.preprocessing import minmax_scale

from imbench.datasets import load
from imbench.methods import DPEC, SNNDPC, SNNDPCOF
from imbench.methods.neighbors import SearchTree as Tree

Rows = tuple[np.ndarray, np.ndarray]

PAPER_SETS = ("wine", "glass", "libra", "segment", "haberman", "vehicle", "ecoli", "yeast")


def _imbalanced(n_rows: int, n_features: int = 10, minority: float = 0.1) -> Rows:
    return make_classification(
        n_rows,
        n_features,
        n_informative=8,
        n_redundant=0,
        weights=[1 - minority],
        flip_y=0,
        random_state=7,
    )


def _arrays(name: str) -> Rows:
    dataset = load(name)
    return np.ascontiguousarray(dataset.X, dtype=np.float64), np.asarray(dataset.y)


def _is_balanced_before_filter(sampler: SNNDPCOF, y: np.ndarray) -> bool:
    minority = len(sampler.minority_indices_)
    return minority - len(sampler.isolated_indices_) + len(sampler.made_) == len(y) - minority


def _clustering(n_rows: int, repeats: int, at_most: float, memory: float | None) -> Comparison:
    X, _ = make_blobs(n_rows, centers=15, random_state=7)
    SNNDPC().fit(X[:500])
    seconds, labels = timed(lambda: SNNDPC(35, 15).fit_predict(X), repeats)
    peer_seconds, peer = timed(lambda: KDTree(X).query(X, 35)[1][:5000].copy(), repeats)
    same = np.array_equal(Tree(X).neighbours(35, np.arange(5000))[1], peer)
    return Comparison(
        f"SNNDPC, {n_rows:,} x 2, 35 neighbours, 15 clusters",
        seconds,
        "SciPy's k-d tree query",
        peer_seconds,
        at_most,
        memory,
        "same neighbours for 5,000 rows; 15 clusters",
        same and set(np.unique(labels)) == set(range(15)),
    )


def snn_dpc_small() -> Comparison:
    return _clustering(5_000, repeats=9, at_most=5, memory=None)


def snn_dpc_million() -> Comparison:
    return _clustering(1_000_000, repeats=1, at_most=10, memory=2)


def _oversampling(
    work: str, sets: list[Rows], repeats: int, at_most: float, memory: float | None
) -> Comparison:
    ours, peer = SNNDPCOF(random_state=0), SMOTE(random_state=0)
    for sampler in (ours, peer):
        sampler.fit_resample(*_imbalanced(500))
    seconds = peer_seconds = 0.0
    balanced = True
    for X, y in sets:
        seconds += timed(partial(ours.fit_resample, X, y), repeats)[0]
        peer_seconds += timed(partial(peer.fit_resample, X, y), repeats)[0]
        balanced &= _is_balanced_before_filter(ours, y)
    check = "equal classes before the filter"
    return Comparison(work, seconds, "SMOTE", peer_seconds, at_most, memory, check, balanced)


def snn_dpc_of_folds() -> Comparison:
    folds = [
        (minmax_scale(X[train]), y[train])
        for X, y in map(_arrays, PAPER_SETS)
        for train, _ in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y)
    ]
    return _oversampling("SNNDPCOF, the paper's 40 training folds", folds, 7, 2, None)


def snn_dpc_of_million() -> Comparison:
    rows = _imbalanced(1_000_000, minority=0.02)
    return _oversampling("SNNDPCOF, 1,000,000 x 10, 2% minority", [rows], 2, 8, 3)


def density_peaks_threads() -> list[Comparison]:
    comparisons = []
    for make, n_rows in ((SNNDPCOF, 200_000), (DPEC, 50_000)):
        X, y = _imbalanced(n_rows)
        make().fit(*_imbalanced(3_000))
        peer_seconds, (expected, _) = timed(partial(make(random_state=0).fit_resample, X, y))
        seconds, (rows, _) = timed(partial(make(random_state=0, n_jobs=2).fit_resample, X, y))
        work, same = f"{make.__name__}, {n_rows:,} x 10, 2 threads", np.array_equal(rows, expected)
        comparisons.append(
            Comparison(work, seconds, "1 thread", peer_seconds, check="same rows", agrees=same)
        )
    return comparisons


def snn_dpc_of_seven_classes() -> Comparison:
    shares = [0.5, 0.25, 0.12, 0.07, 0.04, 0.015]
    X, y = make_classification(
        100_000, 10, n_informative=8, n_classes=7, weights=shares, flip_y=0, random_state=7
    )
    ours = SNNDPCOF(random_state=0).fit(*_imbalanced(500))
    seconds, _ = timed(lambda: ours.fit_resample(X, y))
    peer_seconds, _ = timed(lambda: SMOTE(random_state=0).fit_resample(X, y))
    sizes = [
        len(run.minority_indices_) - len(run.isolated_indices_) + len(run.made_)
        for run in ours.samplers_.values()
    ]
    return Comparison(
        "SNNDPCOF, 100,000 x 10, 7 classes",
        seconds,
        "SMOTE",
        peer_seconds,
        check="equal classes before the filter",
        agrees=sizes == [np.bincount(y).max()] * 6,
    )


def dpec_abalone() -> Comparison:
    seconds = peer_seconds = 0.0
    same_counts = True
    for seed in range(3):
        X, _, y, _ = train_test_split(*_arrays("abalone"), random_state=seed)
        ours, (_, kept) = timed(partial(DPEC().fit_resample, X, y), 3)
        peer, (_, made) = timed(partial(ClusterCentroids(random_state=seed).fit_resample, X, y), 3)
        seconds, peer_seconds = seconds + ours, peer_seconds + peer
        same_counts &= np.array_equal(np.bincount(kept), np.bincount(made))
    work, check = "DPEC, 3 training splits of Abalone", "same class counts"
    return Comparison(
        work, seconds, "ClusterCentroids", peer_seconds, 0.5, check=check, agrees=same_counts
    )


def _tenfold(
    estimator: SNNDPC | SNNDPCOF | DPEC,
    data: str,
    make: Callable[[int], Rows],
    n_rows: int,
    at_most: float | None = None,
    memory: float | None = None,
) -> Comparison:
    few, many = make(n_rows // 10), make(n_rows)
    estimator.fit(*_imbalanced(3_000, few[0].shape[1]))
    peer_seconds, _ = timed(lambda: estimator.fit(*few))
    seconds, _ = timed(lambda: estimator.fit(*many))
    work = f"{type(estimator).__name__}, {n_rows:,} x {data}"
    return Comparison(work, seconds, "a tenth of the rows", peer_seconds, at_most, memory)


def dpec_large() -> Comparison:
    return _tenfold(DPEC(), "10", _imbalanced, 200_000, at_most=30, memory=2)


def density_peaks_wide() -> list[Comparison]:
    make = partial(_imbalanced, n_features=500)
    return [_tenfold(each, "500", make, 5_000) for each in (SNNDPC(), SNNDPCOF(), DPEC())]


def density_peaks_duplicates() -> list[Comparison]:
    def make(n_rows: int) -> Rows:
        X, y = _imbalanced(1_000)
        drawn = np.random.default_rng(7).integers(0, len(X), n_rows)
        return X[drawn], y[drawn]

    estimators = SNNDPC(), SNNDPCOF(), DPEC()
    return [_tenfold(each, "10, 1,000 distinct", make, 200_000) for each in estimators]


CASES = [
    snn_dpc_small,
    snn_dpc_million,
    snn_dpc_of_folds,
    snn_dpc_of_million,
    snn_dpc_of_seven_classes,
    density_peaks_threads,
    dpec_abalone,
    dpec_large,
    density_peaks_wide,
    density_peaks_duplicates,
]
