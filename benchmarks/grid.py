"""Tuned runs from the command line beside plain GridSearchCV: whole processes, on one core.

None of these data sets was used to profile the tuning. The first case compiles numba's kernels
before its clock starts; after an installation or an edit, run it before any of the others.
"""

import os
import tempfile

import numpy as np
import pandas as pd
from measure import Comparison, timed
from whole_runs import HERE, METHODS, TABLES, imbench, python

CELL = ["dataset", "method", "classifier", "seed", "fold"]
SMALL = "datasets=[ionosphere,pc1,vehicle,red_wine_4]"
MEDIUM = "datasets=[contraceptive,pc1,red_wine_4,segment,abalone]"
SIZES = "[25,50,100,200]"


def beside_grid_search(work, speed_up, *overrides, metric="gmean"):
    """``speed_up`` is the target for the plain time over ours."""
    if hasattr(os, "sched_setaffinity"):  # else our planning would overlap with the worker's start
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as folder:
        run = [TABLES, f"protocol.metric={metric}", "n_jobs=1", f"cache={folder}/cache"]
        seconds, _ = timed(lambda: imbench(*overrides, *run, f"out={folder}/out"))
        peer = [
            HERE / "peers.py",
            "grid_search",
            f"{folder}/out/manifest.json",
            f"{folder}/peer.csv",
        ]
        peer_seconds, _ = timed(lambda: python(*peer))
        both = pd.read_csv(f"{folder}/peer.csv").merge(
            pd.read_csv(f"{folder}/out/scores.csv"), how="outer", on=CELL
        )
    same = np.isclose(both[metric], both["score"], rtol=0, atol=1e-12)
    return Comparison(
        work,
        seconds,
        "plain scikit-learn",
        peer_seconds,
        at_most=1 / speed_up,
        check=f"{peer_seconds / seconds:.1f} times as fast; {same.sum()} of {len(same)} equal",
        agrees=same.all(),
    )


def papers_grid():
    grid = [METHODS, "classifiers=[c45,knn,svm]", "seeds=[7]"]
    with tempfile.TemporaryDirectory() as folder:
        imbench(*grid, TABLES, "datasets=[wine]", "cache=null", f"out={folder}/out")
    return beside_grid_search("the paper's grid", 10, *grid, "datasets=[ionosphere,australian]")


def ranking_metrics():
    grid = [SMALL, "methods=[smote]", "classifiers=[knn,svm]", "seeds=[7]"]
    return [
        beside_grid_search(f"SVM and KNN tuned by {label}", 6, *grid, metric=metric)
        for metric, label in (("auc", "AUC"), ("average_precision", "average precision"))
    ]


def class_weights():
    grid = [MEDIUM, "methods=[class_weight]", "classifiers=[svm]", "seeds=[7]"]
    return beside_grid_search("SVM with class weights", 5, *grid)


def tuned_threshold():
    grid = [SMALL, "methods=[tuned_threshold]", "classifiers=[svm]", "seeds=[7,8]"]
    return beside_grid_search("SVM with a tuned threshold", 5, *grid)


def _ensemble(work, classifier, size, seeds):
    grid = [f"classifiers=[{classifier}]", f"+classifiers.{classifier}.grid={{{size}:{SIZES}}}"]
    data = ["datasets=[pc1,vehicle]", "methods=[none]", f"seeds={seeds}"]
    return beside_grid_search(f"{work} of 25, 50, 100 or 200 trees", 2, *grid, *data)


def boosting():
    return _ensemble("gradient boosting", "hist_gradient_boosting", "max_iter", [7, 8])


def forest():
    return _ensemble("a random forest", "random_forest", "n_estimators", [7])


def samplers_grid():
    grid = "+methods.smote.grid={k_neighbors:[3,5,7,9],sampling_strategy:[0.6,0.8,1.0]}"
    run = [MEDIUM, "methods=[smote]", grid, "classifiers=[knn]", "seeds=[7,8,9]"]
    untuned = "classifiers.knn.grid.n_neighbors=[5]"
    return beside_grid_search("SMOTE's neighbours and ratio, with KNN", 10, *run, untuned)


def many_classes():
    data = "datasets=[contraceptive_multi,dermatology_multi,balance_multi]"
    grid = ["methods=[smote]", "classifiers=[c45,knn,svm]", "seeds=[7]"]
    return beside_grid_search("C4.5, KNN and SVM on more than two classes", 1, data, *grid)


def other_grid():
    grid = "+classifiers.cart.grid={max_depth:[3,5,8,null],min_samples_leaf:[1,5,20]}"
    run = ["datasets=[satimage,page_blocks]", "methods=[none,random_over]", "classifiers=[cart]"]
    return beside_grid_search("a grid with no shortcut (CART)", 1, *run, grid, "seeds=[7]")


def no_grid():
    data = "datasets=[satimage,page_blocks]"
    run = ["methods=[none,smote]", "classifiers=[logistic,random_forest,plain_svm]", "seeds=[7]"]
    return beside_grid_search("no grid", 1, data, *run)


CASES = [
    papers_grid,
    ranking_metrics,
    class_weights,
    tuned_threshold,
    boosting,
    forest,
    samplers_grid,
    many_classes,
    other_grid,
    no_grid,
]
