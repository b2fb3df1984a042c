"""Result folders with made-up scores."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pandas as pd

from imbench.methods.metrics import METRICS
from imbench.reports.analysis.run import Run
from imbench.results.folder import CELL, COUNTS, TIMINGS, Results, write_results
from imbench.results.manifest import Manifest

ESTIMATORS = {
    "smote": {"estimator": {"_target_": "imblearn.over_sampling.SMOTE"}},
    "ours": {"estimator": {"_target_": "imblearn.over_sampling.ADASYN"}},
    "weights": {"wrapper": {"_target_": "imbench.methods.ClassWeighted"}},
    "boost": {"estimator": {"_target_": "imblearn.ensemble.RUSBoostClassifier"}, "resamples": True},
}


def entries(names):
    if isinstance(names, dict):
        return names
    return {name: {"label": name.upper()} | ESTIMATORS.get(name, {}) for name in names}


def make_run(
    datasets=("a", "b", "c"),
    methods=("none", "smote", "ours"),
    classifiers=("knn",),
    seeds=(0, 1),
    folds=2,
    score=None,
    optimistic=False,
    **config,
):
    """A manifest, as a dict to be edited, and scores.

    ``score(cell)`` gives every metric; by default it is random.
    """
    axes = {"datasets": datasets, "methods": methods, "classifiers": classifiers}
    protocol = {
        "name": "as_published" if optimistic else "default",
        "optimistic": optimistic,
        "metric": "gmean",
        "group_duplicates": False,
        "split": {"folds": folds} if folds > 1 else {"test_size": 0.25},
        "scaler": {"_target_": "sklearn.preprocessing.MinMaxScaler"},
        "tuning": {"folds": 3},
    }
    manifest = {
        "command": "imbench +experiment=trial",
        "commit": None,
        "versions": {"python": "3.11", "scikit-learn": "1.9"},
        "datasets": {
            name: {"rows": 10 * i + 50, "features": 4, "positives": 10, "negatives": 10 * i + 40}
            | {"hash": "0", "notes": []}
            for i, name in enumerate(datasets)
        },
        "config": {"name": "trial", "title": "A trial", "description": None, "focus": None}
        | {axis: entries(names) for axis, names in axes.items()}
        | {"seeds": list(seeds), "protocol": protocol, "outputs": {}, "claims": {}}
        | {"exhibits": {}, "parts": {}, "index": False}
        | config,
    }
    manifest["config"]["datasets"] = {
        name: {"loader": {"_target_": "made.up"}} | entry
        for name, entry in manifest["config"]["datasets"].items()
    }
    cells = itertools.product(datasets, methods, classifiers, seeds, range(folds))
    scores = pd.DataFrame(cells, columns=CELL).assign(status="ok", message="")
    random = np.random.default_rng(0)
    given = None if score is None else [score(cell) for cell in scores.itertuples()]
    for metric in [*METRICS, *config.get("metrics", ())]:
        scores[metric] = random.uniform(0.5, 1, len(scores)) if given is None else given
    scores["params"] = "{}"
    scores[COUNTS] = 10
    scores[TIMINGS] = random.uniform(0.001, 0.1, (len(scores), len(TIMINGS)))
    return manifest, scores


def set_status(scores, where, status, message=""):
    rows = scores.eval(where)
    scores.loc[rows, ["status", "message"]] = status, message
    if status in ("skipped", "failed", "timeout"):
        scores.loc[rows, scores.loc[:, "gmean":"params"].columns[:-1]] = np.nan


def make_predictions(scores, rows=30):
    cells = scores.loc[scores["gmean"].notna(), CELL]
    frame = cells.loc[cells.index.repeat(rows)].reset_index(drop=True)
    frame["row"] = np.tile(np.arange(rows), len(cells))
    frame["y"] = (frame["row"] % 3 == 0).astype(int)
    noise = np.random.default_rng(0).normal(size=len(frame))
    frame["score"] = (2 * frame["y"] - 1 + noise).round(1)
    frame["probability"] = 1 / (1 + np.exp(-frame["score"]))
    frame["predicted"] = (frame["score"] > 0).astype(int)
    return frame.astype(dict.fromkeys(CELL[:3], "category"))


def write(out, manifest, scores, predictions=False, exhibits=None):
    frame = make_predictions(scores) if predictions else pd.DataFrame()
    write_results(out, Manifest.model_validate(manifest), scores, frame, exhibits or {})
    return out


def in_memory(manifest, scores):
    return Run.of(Results(None, Manifest.model_validate(manifest), scores))


def make_multiclass(manifest, scores, dataset, classes, matrix):
    """Give a data set these class sizes, and each of its cells the confusion ``matrix(cell)``."""
    sizes = {"positives": min(classes.values()), "negatives": max(classes.values())}
    manifest["datasets"][dataset] |= {"classes": classes, "rows": sum(classes.values()), **sizes}
    if "confusion" not in scores:
        scores["confusion"] = ""
    for cell in scores[scores["dataset"] == dataset].itertuples():
        counts = np.array(matrix(cell))
        recalls = counts.diagonal() / counts.sum(axis=1)
        values = json.dumps(counts.tolist()), recalls.prod() ** (1 / len(recalls)), recalls.mean()
        scores.loc[cell.Index, ["confusion", "gmean", "recall"]] = values


def with_focus(run, name):
    manifest = run.manifest.but(config=run.config.but(focus=name))
    return replace(run, results=replace(run.results, manifest=manifest))
