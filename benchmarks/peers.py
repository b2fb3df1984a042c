"""The same grids as a user of the peer libraries would run them, each as a whole process."""

import itertools
import json
import pkgutil
import sys
import warnings
from pathlib import Path

import pandas as pd
from imblearn.metrics import geometric_mean_score
from imblearn.pipeline import Pipeline
from joblib import Parallel, delayed
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import MinMaxScaler

from imbench.datasets import load


def construct(entry, seed):
    arguments = dict(entry["estimator"])
    estimator = pkgutil.resolve_name(arguments.pop("_target_"))(**arguments)
    return (
        estimator.set_params(random_state=seed) if hasattr(estimator, "random_state") else estimator
    )


def search_one_fold(X, y, method, classifier, seed, fold, memory):
    warnings.simplefilter("ignore")
    train, test = list(StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y))[fold]
    steps = [("scale", MinMaxScaler()), ("sampler", construct(method, seed))]
    search = GridSearchCV(
        Pipeline([*steps, ("classifier", construct(classifier, seed))], memory=memory),
        {f"classifier__{name}": values for name, values in classifier["grid"].items()},
        scoring=make_scorer(geometric_mean_score),
        cv=StratifiedKFold(3, shuffle=True, random_state=seed),
    )
    return search.fit(X[train], y[train]).score(X[test], y[test])


def grid_search(config, out, memory=None):
    """Whole searches are spread over the workers, which is quicker than GridSearchCV's n_jobs."""
    data = {name: (d.X.to_numpy(float), d.y) for name in config["datasets"] for d in [load(name)]}
    axes = [config[axis] for axis in ("datasets", "methods", "classifiers", "seeds")]
    cells = list(itertools.product(*axes, range(5)))
    scores = Parallel(2)(
        delayed(search_one_fold)(
            *data[dataset],
            config["methods"][method],
            config["classifiers"][name],
            seed,
            fold,
            memory,
        )
        for dataset, method, name, seed, fold in cells
    )
    pd.DataFrame({"gmean": scores}).to_csv(out)


def variants_evaluator(config, out):
    from smote_variants.evaluation import evaluate_oversamplers

    (seed,) = config["seeds"]

    def triples(axis):
        for entry in config[axis].values():
            arguments = dict(entry["estimator"])
            module, _, name = arguments.pop("_target_").rpartition(".")
            seeded = axis == "methods" or hasattr(construct(entry, seed), "random_state")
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
