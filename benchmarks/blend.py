"""BlendClassifier beside CatBoost, on data sets that played no part in its design."""

import io
import sys
import time

import numpy as np
from measure import Comparison, timed
from sklearn.datasets import make_classification
from sklearn.metrics import average_precision_score, recall_score, roc_auc_score

from imbench.datasets import load, make_encoder
from imbench.datasets.catalogue.r_packages import read_r_data
from imbench.methods import BlendClassifier
from imbench.methods.folds import stratified_folds

FROM_THE_CATALOGUE = [
    "arrests",
    "caravan",
    "credit_scoring",
    "email",
    "hmda",
    "lending_club",
    "nass_crashes",
    "police_stops",
    "stackoverflow",
    "vietnam_insurance",
]
# Package, table, target, positive label, and the columns that identify a row or restate its label.
FROM_R = [
    ("AER", "CreditCard", "card", "no", ["share", "expenditure"]),
    ("AER", "HealthInsurance", "insurance", "no", []),
    ("Ecdat", "Benefits", "ui", "no", []),
    ("ISLR", "Default", "default", "Yes", []),
    ("MASS", "birthwt", "low", 1, ["bwt"]),
    ("modeldata", "ad_data", "Class", "Impaired", []),
    ("modeldata", "attrition", "Attrition", "Yes", []),
    ("modeldata", "cells", "class", "WS", ["case"]),
    ("modeldata", "mlc_churn", "churn", "yes", []),
    ("modeldata", "wa_churn", "churn", "Yes", []),
    ("survival", "flchain", "death", 1, ["futime", "chapter"]),
    ("survival", "nwtco", "rel", 1, ["seqno", "edrel", "in.subcohort"]),
]
SEEDS = (0, 1)
MARGIN = 0.01


def unseen_sets():
    for name in FROM_THE_CATALOGUE:
        yield name, load(name)
    for package, item, target, positive, drop in FROM_R:
        yield item, read_r_data(package, item, target, positive=[positive], drop=drop)


def split(data, seed):
    """60% of the rows to train on and 40% to test on, with groups kept whole."""
    folds = stratified_folds(data.y, data.groups, 5, seed)
    test = np.concatenate([rows for _, rows in folds[:2]])
    train = np.setdiff1d(np.arange(len(data.y)), test)
    X = make_encoder(data.X).fit(data.X.iloc[train], data.y[train]).transform(data.X)
    groups = None if data.groups is None else data.groups[train]
    return X[train], data.y[train], groups, X[test], data.y[test]


def blend(X, y, groups, X_test, seed):
    model = BlendClassifier(random_state=seed).fit(X, y, groups)
    return model.predict_proba(X_test)[:, 1], model.threshold_


def catboost(X, y, groups, X_test, seed):
    from catboost import CatBoostClassifier

    quiet = {"verbose": 0, "allow_writing_files": False}
    model = CatBoostClassifier(random_seed=seed, thread_count=1, **quiet).fit(X, y)
    return model.predict_proba(X_test, thread_count=1)[:, 1], y.mean()


def measure(model, data, seed):
    """G-mean, average precision, and the processor time to fit and predict."""
    *given, y_test = split(data, seed)
    start = time.process_time()
    probability, threshold = model(*given, seed)
    seconds = time.process_time() - start
    gmean = np.sqrt(recall_score(y_test, probability > threshold, average=None).prod())
    return gmean, average_precision_score(y_test, probability), seconds


def warm_up():
    BlendClassifier().fit(*make_classification(random_state=0))


def blend_beside_catboost():
    warm_up()
    results = []
    for name, data in unseen_sets():
        runs = [[measure(model, data, seed) for model in (blend, catboost)] for seed in SEEDS]
        results.append(np.mean(runs, axis=0))
        print(f"{name:18}", *results[-1].round(3), file=sys.stderr)
    ours, theirs = np.mean(results, axis=0)
    work = f"BlendClassifier, mean of {len(results)} unseen data sets"
    for column, metric in enumerate(["G-mean", "average precision"]):
        wins = sum(own[column] > other[column] for own, other in results)
        yield Comparison(
            work=f"{work}, {metric}",
            seconds=ours[2],
            peer="CatBoost at its defaults, cut at the base rate",
            peer_seconds=theirs[2],
            at_most=0.5,
            check=f"{metric} at least {MARGIN} higher: {ours[column]:.3f} against "
            f"{theirs[column]:.3f}, and higher on {wins} sets",
            agrees=ours[column] >= theirs[column] + MARGIN,
        )


def blend_at_scale():
    import skops.io

    warm_up()
    X, y = make_classification(330_000, 30, n_informative=12, weights=[0.98], random_state=0)
    model = BlendClassifier(random_state=0)
    seconds, _ = timed(lambda: model.fit(X[:300_000], y[:300_000]))
    auc = roc_auc_score(y[300_000:], model.predict_proba(X[300_000:])[:, 1])
    skops.io.dump(model, stored := io.BytesIO())
    megabytes = stored.tell() / 1e6
    return Comparison(
        work="BlendClassifier, 300,000 x 30",
        seconds=seconds,
        at_most=60,
        memory_limit_gb=1.5,
        check=f"AUC {auc:.3f} on new rows; stored in {megabytes:.0f} MB, of at most 50",
        agrees=auc > 0.8 and megabytes <= 50,
    )


CASES = [blend_beside_catboost, blend_at_scale]
