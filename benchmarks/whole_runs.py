"""Whole runs from the command line, on two workers, and the commands that should be instant."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import Comparison, timed

HERE = Path(__file__).parent
METHODS = "methods=[smote,borderline_smote,kmeans_smote,somo,symprod,snn_dpc_of]"
# The peers draw nothing, so these runs write their tables and page, and no figure.
TABLES = "+outputs={gmean:{kind:scores},statistics:{kind:statistics,diagram:false}}"
TUNED = [METHODS, "classifiers=[c45,knn,svm]", TABLES]
VARIANTS = ("SMOTE", "Borderline_SMOTE1", "kmeans_SMOTE", "SOMO", "SYMPROD")


def python(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-2000:])


def imbench(*arguments):
    python(HERE.parent / "run.py", *arguments)


def timed_run(folder, *overrides):
    """Wall time from an empty cache, with numba's kernels compiled beforehand."""
    common = [*overrides, "n_jobs=2"]
    imbench(*common, "datasets=[wine]", "seeds=[9]", f"out={folder}/warm", "cache=null")
    return timed(lambda: imbench(*common, f"out={folder}/out", f"cache={folder}/cache"))[0]


def untuned_variants():
    methods = [f"methods.{n}={{estimator:{{_target_:smote_variants.{n}}}}}" for n in VARIANTS]
    grid = ["datasets=[paper]", *methods, "classifiers=[c45,knn,svm]", "seeds=[0]", TABLES]
    with tempfile.TemporaryDirectory() as folder:
        seconds = timed_run(folder, *grid, "protocol.tuning=null", "protocol.scaler=null")
        peer = ["variants_evaluator", f"{folder}/out/manifest.json", f"{folder}/peer.csv"]
        peer_seconds, _ = timed(lambda: python(HERE / "peers.py", *peer))
        scores, theirs = pd.read_csv(f"{folder}/out/scores.csv"), pd.read_csv(f"{folder}/peer.csv")
    # Its SVM must predict through fitted probabilities, so only the other two can be compared.
    names = {"KNeighborsClassifier": "knn", "C45Classifier": "c45"}
    theirs = theirs.replace({"classifier": names}).set_index(
        ["dataset", "oversampler", "classifier"]
    )
    ours = scores[scores["classifier"] != "svm"].groupby(["dataset", "method", "classifier"])["auc"]
    same = np.isclose(ours.mean(), theirs["auc_mean"].reindex(ours.mean().index), rtol=0, atol=1e-9)
    return Comparison(
        "the grid untuned, over smote-variants' samplers",
        seconds,
        "smote-variants' evaluator",
        peer_seconds,
        at_most=0.5,
        check=f"{same.sum()} of {len(same)} mean AUCs of C4.5 and KNN equal",
        agrees=same.all(),
    )


def table2_and_quick_commands():
    with tempfile.TemporaryDirectory() as folder:
        first = timed_run(folder, "+experiment=table2")
        again = ["+experiment=table2", f"out={folder}/out", f"cache={folder}/cache"]
        commands = {"a finished table2 again": (again, 5), "`imbench list`": (["list"], 1)}
        commands["`imbench --help`"] = ["--help"], 1
        return [Comparison("table2 from an empty cache", first, at_most=120)] + [
            Comparison(work, timed(lambda a=arguments: imbench(*a), repeats=3)[0], at_most=limit)
            for work, (arguments, limit) in commands.items()
        ]


def first_compile():
    methods = ["+methods=[dpec]", "datasets=[wine]", "seeds=[0]", "cache=null", "n_jobs=2"]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = f"{folder}/numba"
        first, second = (
            timed(lambda out=out: imbench(*TUNED, *methods, f"out={folder}/{out}"))[0]
            for out in ("first", "second")
        )
    return Comparison("a small run that compiles the kernels", first, "the next run", second)


CASES = [untuned_variants, table2_and_quick_commands, first_compile]
