"""DP-SVM beside one SVC fit, at 5,000 rows."""

from measure import Comparison, timed
from sklearn.datasets import make_classification
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

from imbench.methods import DPSVM

ROWS = 5000


def _beside_svc(features: int, separation: float, noise: float, described: str) -> Comparison:
    X, y = make_classification(
        2 * ROWS,
        features,
        n_informative=min(features - 2, 8),
        weights=[0.8],
        class_sep=separation,
        flip_y=noise,
        random_state=11,
    )
    seconds, ours = timed(lambda: DPSVM(random_state=0).fit(X[:ROWS], y[:ROWS]), repeats=3)
    peer_seconds, peer = timed(lambda: SVC().fit(X[:ROWS], y[:ROWS]), repeats=3)
    our_score, peer_score = (
        balanced_accuracy_score(y[ROWS:], model.predict(X[ROWS:])) for model in (ours, peer)
    )
    return Comparison(
        work=f"DPSVM fit, 5,000 x {features}, {described}",
        seconds=seconds,
        peer="one SVC fit",
        peer_seconds=peer_seconds,
        at_most=3,
        check=f"balanced accuracy on new rows: {our_score:.3f}, beside {peer_score:.3f}",
        agrees=our_score >= peer_score - 0.1,
    )


def dp_svm_narrow() -> Comparison:
    return _beside_svc(5, 1, 0.05, "overlapping classes")


def dp_svm_medium() -> Comparison:
    return _beside_svc(20, 1, 0.05, "overlapping classes")


def dp_svm_easy() -> Comparison:
    return _beside_svc(10, 2, 0, "classes almost apart")


CASES = [dp_svm_narrow, dp_svm_medium, dp_svm_easy]
