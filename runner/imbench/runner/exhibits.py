"""Illustrations that need a fit on a whole data set. Stored as tables, and never scored."""

from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

import imbench.datasets
from imbench.datasets.validation import Model, Spec, validate
from imbench.datasets.wording import unknown
from imbench.results.config import MethodEntry
from imbench.runner.blueprints.checks import Check
from imbench.runner.errors import UsageError, describe
from imbench.runner.planning.plan import Plan


class _Exhibit(Model):
    kind: str
    dataset: str

    def make(self, plan: Plan, X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        raise NotImplementedError


class _Resampling(_Exhibit):
    """Two-dimensional data before, and after each method, with every row's role."""

    methods: dict[str, MethodEntry]

    def make(self, plan: Plan, X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        if X.shape[1] != 2:
            raise UsageError(f"it needs a data set with 2 features, not {X.shape[1]}.")
        before = _points(X, y)
        results = {"Original": before} | {
            method.label or name: _points(*_fitted(plan, method.estimator or {}, X, y)[1])
            for name, method in self.methods.items()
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


class _Attributes(_Exhibit):
    """Arrays that a fitted sampler exposes, side by side."""

    estimator: Spec
    columns: dict[str, str]
    marked: str | None = None

    def make(self, plan: Plan, X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
        sampler, _ = _fitted(plan, self.estimator, X, y)
        table = pd.DataFrame({name: attrgetter(at)(sampler) for name, at in self.columns.items()})
        marked = attrgetter(self.marked)(sampler) if self.marked else []
        return table.assign(marked=np.isin(table.index, marked))


KINDS: dict[str, type[_Exhibit]] = {"resampling": _Resampling, "attributes": _Attributes}


def make_exhibits(plan: Plan) -> dict[str, pd.DataFrame]:
    tables = {}
    for name, given in plan.config.exhibits.items():
        if given.get("kind") not in KINDS:
            raise UsageError(unknown("exhibit kind", str(given.get("kind")), KINDS))
        exhibit = validate(KINDS[given["kind"]], given, UsageError, f"exhibits.{name}")
        try:
            sample = plan.samples.get((exhibit.dataset, plan.config.seeds[0]))
            dataset = sample.dataset if sample else imbench.datasets.load(exhibit.dataset)
            X = imbench.datasets.make_encoder(dataset.X).fit_transform(dataset.X)
            tables[name] = exhibit.make(plan, X, np.asarray(dataset.y))
        except Exception as error:
            reason = str(error) if isinstance(error, UsageError) else describe(error)
            raise UsageError(f"exhibits.{name}: {reason}") from error
    return tables


def _points(X: np.ndarray, y: np.ndarray) -> pd.DataFrame:
    table = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "label": y})
    return table.assign(copy=table.groupby(["x", "y", "label"]).cumcount())


def _fitted(plan: Plan, spec: Spec, X: np.ndarray, y: np.ndarray) -> tuple[Any, Any]:
    """The sampler, and what it returned."""
    blueprint = plan.drafter.blueprint("methods", spec)
    Check("estimator", blueprint, ("fit_resample",))()
    with blueprint.running():
        sampler = blueprint.build(plan.config.seeds[0])
        return sampler, sampler.fit_resample(X, y)
