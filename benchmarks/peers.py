"""The same grids as a user of the peer libraries would run them, each as a whole process."""

import itertools
import json
import pkgutil
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn.metrics import geometric_mean_score
from imblearn.pipeline import Pipeline
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.preprocessing import MinMaxScaler

from imbench.datasets import load

CELL = ["dataset", "method", "classifier", "seed", "fold"]
SCORERS = {
    "gmean": make_scorer(geometric_mean_score),
    "auc": "roc_auc",
    "average_precision": "average_precision",
}


def construct(spec, seed, **more):
    arguments = dict(spec)
    estimator = pkgutil.resolve_name(arguments.pop("_target_"))(**arguments, **more)
    return (
        estimator.set_params(random_state=seed) if hasattr(estimator, "random_state") else estimator
    )


def quick_gmean(y, predicted):
    """For the many thresholds of one fit, where imbalanced-learn's checks would be most of it."""
    with np.errstate(divide="ignore"):
        return np.exp(np.log(np.bincount(y, y == predicted) / np.bincount(y)).mean())


def pipeline_and_grid(method, classifier, seed):
    model, sampler, prefix = construct(classifier["estimator"], seed), "passthrough", "classifier__"
    if "estimator" in method:
        sampler = construct(method["estimator"], seed)
    if "wrapper" in method:
        model, prefix = construct(method["wrapper"], seed, estimator=model), prefix + "estimator__"
        if hasattr(model, "metric"):
            model.metric = quick_gmean
    grid = {prefix + name: values for name, values in classifier.get("grid", {}).items()}
    grid |= {f"sampler__{name}": values for name, values in method.get("grid", {}).items()}
    return Pipeline([("scale", MinMaxScaler()), ("sampler", sampler), ("classifier", model)]), grid


def grid_search(config, out):
    """Nested cross-validation on one core. Without a grid there is no inner loop."""
    warnings.simplefilter("ignore")
    scorer, rows = SCORERS[config["protocol"]["metric"]], []
    data = {name: (d.X.to_numpy(float), d.y) for name in config["datasets"] for d in [load(name)]}
    axes = [config[axis] for axis in ("datasets", "methods", "classifiers", "seeds")]
    for dataset, method, classifier, seed in itertools.product(*axes):
        model, grid = pipeline_and_grid(
            config["methods"][method], config["classifiers"][classifier], seed
        )
        inner, outer = (StratifiedKFold(n, shuffle=True, random_state=seed) for n in (3, 5))
        search = GridSearchCV(model, grid, scoring=scorer, cv=inner) if grid else model
        scores = cross_val_score(search, *data[dataset], scoring=scorer, cv=outer)
        rows += [(dataset, method, classifier, seed, *each) for each in enumerate(scores)]
    pd.DataFrame(rows, columns=[*CELL, "score"]).to_csv(out, index=False)


def variants_evaluator(config, out):
    from smote_variants.evaluation import evaluate_oversamplers

    (seed,) = config["seeds"]

    def triples(axis):
        for entry in config[axis].values():
            arguments = dict(entry["estimator"])
            module, _, name = arguments.pop("_target_").rpartition(".")
            seeded = axis == "methods" or hasattr(
                construct(entry["estimator"], seed), "random_state"
            )
            arguments |= {"probability": True} if name == "SVC" else {}
            yield module, name, arguments | ({"random_state": seed} if seeded else {})

    data = [(name, load(name)) for name in config["datasets"]]
    results = evaluate_oversamplers(
        [{"name": name, "data": d.X.to_numpy(float), "target": d.y} for name, d in data],
        list(triples("methods")),
        list(triples("classifiers")),
        validator_params={"n_repeats": 1, "n_splits": 5, "random_state": seed},
        scaler=None,
        n_jobs=2,
        verbosity=0,
    )
    results.to_csv(out)


if __name__ == "__main__":
    peer, manifest, *rest = sys.argv[1:]
    globals()[peer](json.loads(Path(manifest).read_text())["config"], *rest)
