"""`benchmark` in a real Jupyter kernel, on a sampler and a scorer that a cell defines."""

import ast
import os
import sys

import nbformat
import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from nbclient import NotebookClient
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_validate
from sklearn.preprocessing import MinMaxScaler

SETUP = """
import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.base import BaseEstimator
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer

from imbench.runner import benchmark

X, y = make_classification(200, 5, weights=[0.8], flip_y=0.1, random_state=0)
pd.DataFrame(X[:150]).add_prefix("x").assign(label=y[:150]).to_csv("churn.csv", index=False)

def profit(y, predicted):
    return float(5 * np.sum(predicted[y == 1]) - np.sum(predicted[y == 0]))

scorer = make_scorer(profit)
"""
SAMPLER = """
class MySampler(BaseEstimator):
    def __init__(self, times=1, random_state=None):
        self.times, self.random_state = times, random_state

    def fit_resample(self, X, y):
        made = np.repeat(X[y == 1], self.times, axis=0)
        made += np.random.default_rng(self.random_state).normal(0, {noise}, made.shape)
        return np.vstack([X, made]), np.append(y, np.ones(len(made), dtype=int))
"""
RUN = """
result = benchmark(
    datasets={"glass": "glass", "mine": (X, y), "churn": "./churn.csv"},
    methods={
        "none": "none",
        "mine": (MySampler(), {"times": [1, 4]}),
        "smote": (SMOTE(), {"k_neighbors": [3, 5]}),
    },
    classifiers={"lr": LogisticRegression()},
    seeds=[0],
    metrics={"profit": scorer},
    metric="profit",
    cache="cache",
    overrides=["n_jobs=1", "outputs.scores={kind:scores}"],
)
"""
SCORES = (
    """result.scores.query("dataset == 'mine'").groupby("method")["profit"].agg(list).to_dict()"""
)


def run_notebook(folder, *sources):
    """Run the cells in a new kernel of this Python, and return the outputs of each."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    client = NotebookClient(notebook, kernel_name="python3", timeout=300)
    manager = client.create_kernel_manager()
    manager.kernel_spec.argv[0] = sys.executable
    client.execute(cwd=folder, env=os.environ | {"IPYTHONDIR": str(folder / "ipython")})
    return [cell.outputs for cell in notebook.cells]


def printed(outputs):
    return "".join(each.get("text") or each["data"].get("text/plain", "") for each in outputs)


def plain_scores(noise):
    """The same cells, run here, and scored by scikit-learn alone."""
    cells = {}
    exec(SETUP + SAMPLER.format(noise=noise), cells)
    samplers = {
        "none": ("passthrough", {}),
        "mine": (cells["MySampler"](random_state=0), {"sampler__times": [1, 4]}),
        "smote": (SMOTE(random_state=0), {"sampler__k_neighbors": [3, 5]}),
    }
    inner, outer = (StratifiedKFold(n, shuffle=True, random_state=0) for n in (3, 5))
    scores = {}
    for name, (sampler, grid) in samplers.items():
        steps = [("scale", MinMaxScaler()), ("sampler", sampler), ("lr", LogisticRegression())]
        search = GridSearchCV(Pipeline(steps), grid, scoring=cells["scorer"], cv=inner)
        found = cross_validate(search, cells["X"], cells["y"], scoring=cells["scorer"], cv=outer)
        scores[name] = found["test_score"].tolist()
    return scores


def test_a_notebook_gets_plain_scores_tables_and_a_cache_that_follows_its_cells(bench):
    first, edited = SAMPLER.format(noise=0.02), SAMPLER.format(noise=0.8)
    expected, expected_after_edit = plain_scores(0.02), plain_scores(0.8)
    assert expected["mine"] != expected_after_edit["mine"]

    cells = [SETUP, first, RUN, SCORES, "result", edited, RUN, SCORES]
    _, _, run, scores, shown, _, rerun, scores_after_edit = run_notebook(bench.folder, *cells)
    assert "0 cached, 45 to compute" in printed(run)
    assert ast.literal_eval(printed(scores)) == expected
    page = shown[0]["data"]["text/html"]
    assert "<table" in page
    assert f"{np.mean(expected['mine']):.1f}" in page
    assert "30 cached, 15 to compute" in printed(rerun)
    assert ast.literal_eval(printed(scores_after_edit)) == expected_after_edit

    # After a restart, the class is defined in another cell, by another process.
    *_, run, scores = run_notebook(bench.folder, SETUP + first, RUN, SCORES)
    assert "45 cached, 0 to compute" in printed(run)
    assert ast.literal_eval(printed(scores)) == expected
