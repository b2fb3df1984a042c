"""The baselines on large, wide and duplicated data, and the threshold search on a rare class."""

import numpy as np
from imblearn.over_sampling import SMOTE
from measure import Comparison, timed
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import TunedThresholdClassifierCV

from imbench.methods import SOMO, SearchingKMeansSMOTE, SyMProD, TunedThreshold

Data = tuple[np.ndarray, np.ndarray]


def _sample(rows: int, features: int = 10, minority: float = 0.1) -> Data:
    return make_classification(rows, features, weights=[1 - minority], flip_y=0, random_state=7)


def _duplicates() -> Data:
    X, y = _sample(100_000, 6)
    return (X > 0).astype(float), y


def _beside_smote(sampler: type, data: Data, described: str) -> Comparison:
    sampler(random_state=0).fit_resample(*_sample(300))  # compile
    seconds, (rows, labels) = timed(lambda: sampler(random_state=0).fit_resample(*data))
    return Comparison(
        work=f"{sampler.__name__}, {described}",
        seconds=seconds,
        peer="imbalanced-learn's SMOTE",
        peer_seconds=timed(lambda: SMOTE(random_state=0).fit_resample(*data))[0],
        memory_limit_gb=2,
        check="equal classes, finite rows",
        agrees=bool(2 * labels.sum() == len(labels) and np.isfinite(rows).all()),
    )


def somo_large() -> Comparison:
    return _beside_smote(SOMO, _sample(100_000), "100,000 x 10")


def somo_wide() -> Comparison:
    return _beside_smote(SOMO, _sample(10_000, 500), "10,000 x 500")


def somo_duplicates() -> Comparison:
    return _beside_smote(SOMO, _duplicates(), "100,000 x 6, all 0 or 1")


def symprod_large() -> Comparison:
    return _beside_smote(SyMProD, _sample(100_000), "100,000 x 10")


def symprod_wide() -> Comparison:
    return _beside_smote(SyMProD, _sample(10_000, 500), "10,000 x 500")


def symprod_duplicates() -> Comparison:
    return _beside_smote(SyMProD, _duplicates(), "100,000 x 6, all 0 or 1")


def kmeans_smote_large() -> Comparison:
    return _beside_smote(SearchingKMeansSMOTE, _sample(100_000), "100,000 x 10")


def tuned_threshold_rare() -> Comparison:
    X, y = _sample(400_000, 30, minority=0.002)
    train, test = (X[:300_000], y[:300_000]), (X[300_000:], y[300_000:])
    ours = TunedThreshold(LogisticRegression(), random_state=0)
    peer = TunedThresholdClassifierCV(LogisticRegression(), cv=3, random_state=0)
    seconds, peer_seconds = timed(lambda: ours.fit(*train))[0], timed(lambda: peer.fit(*train))[0]
    our_score, peer_score = (
        balanced_accuracy_score(test[1], model.predict(test[0])) for model in (ours, peer)
    )
    return Comparison(
        work="TunedThreshold, 300,000 x 30, 0.2% positives",
        seconds=seconds,
        peer="scikit-learn's TunedThresholdClassifierCV",
        peer_seconds=peer_seconds,
        check=f"balanced accuracy on new rows: {our_score:.3f}, beside {peer_score:.3f}",
        agrees=our_score >= peer_score - 0.02,
    )


CASES = [
    somo_large,
    somo_wide,
    somo_duplicates,
    symprod_large,
    symprod_wide,
    symprod_duplicates,
    kmeans_smote_large,
    tuned_threshold_rare,
]
