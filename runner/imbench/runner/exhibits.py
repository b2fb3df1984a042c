"""Illustrations that need a fit on a whole data set. Stored as tables, and never scored."""

from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

import imbench.datasets
from imbench.datasets.spelling import unknown
from imbench.runner import user_code
from imbench.runner.code_version import find_code
from imbench.runner.components import Spec, targets_in
from imbench.runner.errors import UsageError, describe
from imbench.runner.estimators import build
from imbench.runner.plan import Plan
from imbench.runner.preflight import check_spec
from imbench.runner.schema import check_keys


def make_exhibits(plan: Plan) -> dict[str, pd.DataFrame]:
    config, tables = plan.experiment.config, {}
    seed = config["seeds"][0]
    for name, exhibit in config["exhibits"].items():
        if exhibit.get("kind") not in KINDS:
            raise UsageError(unknown("exhibit kind", str(exhibit.get("kind")), KINDS))
        make, keys = KINDS[exhibit["kind"]]
        check_keys(f"exhibits.{name}", exhibit, ("kind", "dataset", *keys))
        code = find_code(targets_in(exhibit), plan.experiment.user.code_folders("methods"))
        user_code.install(code.user_modules)
        try:
            source = exhibit["dataset"]
            dataset = plan.data.get((source, seed)) or imbench.datasets.load(source)
            X = imbench.datasets.make_encoder(dataset.X).fit_transform(dataset.X)
            tables[name] = make(exhibit, X, np.asarray(dataset.y), seed)
        except Exception as error:
            reason = str(error) if isinstance(error, UsageError) else describe(error)
            raise UsageError(f"exhibits.{name}: {reason}") from error
    return tables


def _resampling(exhibit: dict[str, Any], X: np.ndarray, y: np.ndarray, seed: int) -> pd.DataFrame:
    """Two-dimensional data before, and after each method, with every row's role."""
    if X.shape[1] != 2:
        raise UsageError(f"it needs a data set with 2 features, not {X.shape[1]}.")

    def points(X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "label": y})
        return table.assign(copy=table.groupby(["x", "y", "label"]).cumcount())

    before = points(X, y)
    results = {"Original": before} | {
        method.get("label", name): points(*_sampler(method["estimator"], seed).fit_resample(X, y))
        for name, method in exhibit["methods"].items()
    }
    panels = []
    for panel, after in results.items():
        both = before.merge(after, how="outer", indicator="side")
        role = np.select(
            [both["side"] == "left_only", both["side"] == "right_only", both["label"] == 1],
            ["removed", "made", "minority"],
            "majority",
        )
        panels.append(both.assign(panel=panel, role=role)[["panel", "x", "y", "role"]])
    return pd.concat(panels, ignore_index=True)


def _attributes(exhibit: dict[str, Any], X: np.ndarray, y: np.ndarray, seed: int) -> pd.DataFrame:
    """Arrays that a fitted sampler exposes, side by side."""
    sampler = _sampler(exhibit["estimator"], seed)
    sampler.fit_resample(X, y)
    table = pd.DataFrame({name: attrgetter(at)(sampler) for name, at in exhibit["columns"].items()})
    marked = attrgetter(exhibit["marked"])(sampler) if exhibit.get("marked") else []
    return table.assign(marked=np.isin(table.index, marked))


def _sampler(spec: Spec, seed: int) -> Any:
    check_spec("estimator", spec, ("fit_resample",))
    return build(spec, seed)


KINDS = {
    "resampling": (_resampling, ("methods",)),
    "attributes": (_attributes, ("estimator", "columns", "marked")),
}
