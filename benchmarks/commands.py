"""Whole commands, each in a new process: start-up, many classes, merge, report and predict."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import Comparison, timed
from sklearn.datasets import make_classification

IMBENCH = [sys.executable, str(Path(__file__).parents[1] / "run.py")]
TRIVIAL = ["datasets=[pima]", "methods=[none]", "classifiers=[cart]", "seeds=[0]", "cache=null"]
PLAIN_TRIVIAL = """
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier
cross_val_score(DecisionTreeClassifier(), *load_breast_cancer(return_X_y=True))
"""
FROM_PYTHON = """
from imbench.runner import benchmark
benchmark({datasets}, {methods}, {classifiers}, seeds=[0], verbose=False).scores.to_csv("ours.csv")
"""
PLAIN_MULTICLASS = """
import pandas as pd
from imblearn.metrics import geometric_mean_score
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler

table = pd.read_csv("rows.csv")
gmean = make_scorer(geometric_mean_score)
inner, outer = (StratifiedKFold(n, shuffle=True, random_state=0) for n in (3, 5))
search = GridSearchCV(
    make_pipeline(MinMaxScaler(), SMOTE(random_state=0), KNeighborsClassifier()),
    {"kneighborsclassifier__n_neighbors": [1, 3, 5, 7, 9, 11]}, scoring=gmean, cv=inner, n_jobs=2,
)
labels = table.pop("label")
pd.Series(cross_val_score(search, table, labels, scoring=gmean, cv=outer)).to_csv("plain.csv")
"""


def seconds(folder, *command, repeats=1):
    return timed(
        lambda: subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL), repeats
    )[0]


def python(folder, source, repeats=1):
    return seconds(folder, sys.executable, "-c", source, repeats=repeats)


def write_rows(path, rows, weights):
    X, y = make_classification(
        rows, 12, n_informative=8, n_classes=len(weights), weights=weights, random_state=rows
    )
    pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(path, index=False)


def start_up():
    with tempfile.TemporaryDirectory() as folder:
        plain = python(folder, PLAIN_TRIVIAL, 3)
        call = FROM_PYTHON.format(datasets=["pima"], methods=["none"], classifiers=["cart"])
        ours = {
            "the command line, with its report": seconds(folder, *IMBENCH, *TRIVIAL, repeats=3),
            "Python": python(folder, call, 3),
        }
    return [
        Comparison(f"five trivial cells from {how}", took, "cross_val_score", plain)
        for how, took in ours.items()
    ]


def many_classes():
    for rows in (1_500, 20_000):
        with tempfile.TemporaryDirectory() as folder:
            write_rows(Path(folder, "rows.csv"), rows, [0.6, 0.2, 0.1, 0.06, 0.04])
            grid = ["datasets=[./rows.csv]", "methods=[smote]", "classifiers=[knn]", "seeds=[0]"]
            call = FROM_PYTHON.format(
                datasets=["./rows.csv"], methods=["smote"], classifiers=["knn"]
            )
            plain = python(folder, PLAIN_MULTICLASS)
            expected = pd.read_csv(Path(folder, "plain.csv"))["0"]
            for how, took, scores in (
                ("command line", seconds(folder, *IMBENCH, *grid, "out=out"), "out/scores.csv"),
                ("Python", python(folder, call), "ours.csv"),
            ):
                equal = (pd.read_csv(Path(folder, scores))["gmean"] - expected).abs() < 1e-12
                yield Comparison(
                    f"5 classes, {rows:,} rows, SMOTE and tuned KNN ({how})",
                    took,
                    "GridSearchCV on two cores",
                    plain,
                    check=f"{equal.sum()} of {len(equal)} G-means equal",
                    agrees=equal.all(),
                )


def merge_and_report():
    grid = ["datasets=[paper]", "methods=[none,random_under]", "classifiers=[cart]", "cache=null"]
    for seeds in (1, 30):
        with tempfile.TemporaryDirectory() as folder:
            computing = sum(
                seconds(
                    folder,
                    *IMBENCH,
                    *grid,
                    f"seeds={list(range(first, first + seeds))}",
                    f"out={out}",
                )
                for out, first in (("a", 0), ("b", seeds))
            )
            took = seconds(folder, *IMBENCH, "merge", "a", "b", "--out", "both")
            cells = len(pd.read_csv(Path(folder, "both", "scores.csv")))
            yield Comparison(
                f"merge, {cells:,} cells",
                took,
                "computing them",
                computing,
                check="every cell is there",
                agrees=cells == 160 * seeds,
            )
            took = seconds(folder, *IMBENCH, "report", "both", "--width", "3.5")
            yield Comparison(
                f"report --width 3.5, {cells:,} cells", took, "computing them", computing
            )


def predict():
    with tempfile.TemporaryDirectory() as folder:
        write_rows(Path(folder, "train.csv"), 2_000, [0.9, 0.1])
        seconds(folder, *IMBENCH, "compare", "train.csv", "--out", "model")
        for rows in (100, 300_000):
            write_rows(Path(folder, "new.csv"), rows, [0.9, 0.1])
            plain = python(folder, "import pandas; pandas.read_csv('new.csv').to_csv('copy.csv')")
            took = seconds(folder, *IMBENCH, "predict", "model", "new.csv", "--out", f"{rows}.csv")
            yield Comparison(
                f"predict, {rows:,} rows",
                took,
                "copying the file with pandas",
                plain,
                check="a row for each row",
                agrees=len(pd.read_csv(Path(folder, f"{rows}.csv"))) == rows,
            )


CASES = [start_up, many_classes, merge_and_report, predict]
