"""Finish the pick with its calibration and its cut, and evaluate it as cells of the runner."""

import json
import pickle
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from rich.console import Console

from imbench.datasets.prepare.features import column_types
from imbench.results.canonical import TARGET
from imbench.runner.backends import processor
from imbench.runner.blueprints.blueprint import Blueprint
from imbench.runner.blueprints.code import digest_of
from imbench.runner.blueprints.specs import aimed, targets_in
from imbench.runner.comparing.held_out import HeldOut
from imbench.runner.comparing.inputs import Inputs
from imbench.runner.comparing.model import DecisionModel
from imbench.runner.comparing.operating import OperatingPoint
from imbench.runner.comparing.picking import Contest
from imbench.runner.comparing.script import Recipe, metric_spec
from imbench.runner.comparing.trial import Trial, promising_columns
from imbench.runner.config.settings import Settings
from imbench.runner.errors import UsageError
from imbench.runner.evaluation.tuning import Choice
from imbench.runner.execution import execute
from imbench.runner.planning.cells import Classifier, Method, Result, SplitData, Task
from imbench.runner.planning.plan import Plan
from imbench.runner.run import Computed

CODE_GROUPS = ("classifiers", "methods", "protocol", "metrics")


@dataclass(frozen=True)
class FinishedModel:
    """The model before and after its fit on all rows, and what it did on held-out rows."""

    recipe: Recipe
    blueprint: Blueprint
    unfitted: DecisionModel
    model: DecisionModel
    held_out: HeldOut


def finish(
    run: Computed,
    inputs: Inputs,
    contest: Contest,
    point: OperatingPoint | None,
    settings: Settings,
    console: Console,
) -> FinishedModel:
    """With test rows, the only cell is the fit on all rows. Otherwise each fold has one too."""
    plan, data, seed = run.plan, inputs.dataset, run.plan.config.seeds[0]
    recipe = _recipe(plan, inputs, _usual_choice(run, contest), point)
    # The spec only names the user's metric, so that has to be pointed out.
    own_metric = plan.config.metrics.get(plan.config.protocol.metric)
    also_runs = [Trial.__module__, *targets_in(own_metric and own_metric.model_dump())]
    blueprint = plan.drafter.blueprint(CODE_GROUPS, recipe.spec, also_runs=also_runs)
    sample = plan.samples["data", seed]
    folds = {} if inputs.test else dict(zip(sample.fold_keys, sample.folds, strict=True))
    columns = promising_columns(data)
    trial = Trial(recipe.params, columns, len(folds) or 1, inputs.test)
    every_row = np.arange(len(data.y))
    # The longest fit goes first.
    folds = {"all": (every_row, every_row[:0])} | folds
    results = _execute(plan, blueprint, trial, SplitData(data, folds), settings, console)
    for result in results:
        if result.status != "ok":
            name = contest.name(contest.picked)
            raise UsageError(f"The pick, {name}, cannot be fitted: {result.message}")
    with blueprint.running():
        model = pickle.loads(results[0].model or b"")
    tried = [result for result in results if result.predictions]
    held_out = HeldOut(
        [replace(r.predictions, classes=data.classes) for r in tried if r.predictions],
        None if inputs.test else np.concatenate([rows for _, rows in folds.values()]),
        pd.DataFrame([result.details["importance"] for result in tried], columns=columns).mean(),
    )
    unfitted = blueprint.build(seed).set_params(**recipe.params, known=inputs.known or None)
    return FinishedModel(recipe, blueprint, unfitted, model, held_out)


def _execute(
    plan: Plan,
    blueprint: Blueprint,
    trial: Trial,
    data: SplitData,
    settings: Settings,
    console: Console,
) -> list[Result]:
    """A result for each of the data's folds, in their order."""
    content, seed = data.dataset.content_hash, plan.config.seeds[0]
    arithmetic, procedure = processor.named(settings.processor), plan.procedures["data"]
    shuffled = data.dataset.X.columns.get_indexer(trial.columns).tolist(), trial.n_trials
    shared = content, seed, blueprint.digest, shuffled, repr(arithmetic)
    keys = [digest_of(shared, rows_key) for rows_key in data.folds]
    method, model = Method("the pick"), Classifier("finished", blueprint)
    tasks = [
        Task("data", content, rows_key, method, {key: model}, seed, fold, procedure, trial)
        for fold, (rows_key, key) in enumerate(zip(data.folds, keys, strict=True), start=-1)
    ]
    by_key = execute(tasks, {content: data}, set(keys), settings, arithmetic, console)
    return [by_key[key] for key in keys]


def _usual_choice(run: Computed, contest: Contest) -> Choice:
    """The pick, at the grid point that most folds chose."""
    pick, scores = contest.picked, run.scores
    rows = scores[(scores["method"] == pick.method) & (scores["classifier"] == pick.classifier)]
    task = next(task for task in run.plan.tasks if task.method.name == pick.method)
    classifier = next(c for c in task.classifiers.values() if c.name == pick.classifier)
    usual = json.loads(rows["params"].mode()[0])
    choices = Choice.all(task.method, classifier)
    return next(c for c in choices if json.loads(json.dumps(c.params)) == usual)


def _recipe(plan: Plan, inputs: Inputs, choice: Choice, point: OperatingPoint | None) -> Recipe:
    protocol, method, data = plan.config.protocol, choice.method, inputs.dataset
    own_metric = plan.config.metrics.get(protocol.metric)
    aim = plan.procedures["data"].aim
    aim = aim | {"metric": metric_spec(own_metric, data.classes)} if own_metric else aim
    with choice.classifier.blueprint.running():
        classifier = aimed(choice.classifier.blueprint.spec | choice.classifier_params, aim)
    if method.wrapper:
        with method.wrapper.running():
            wrapper = aimed(method.wrapper.spec | choice.method_params, aim)
        classifier = wrapper | {"estimator": classifier}
    arguments = {
        "scaler": protocol.scaler,
        "sampler": method.sampler.spec | choice.method_params if method.sampler else None,
        "classifier": classifier,
        "point": point and {TARGET: "imbench.runner.OperatingPoint", **point.given},
        "many_categories": protocol.many_categories,
    }
    plain = {"labels": inputs.labels, "roles": inputs.roles, "identifiers": inputs.identifiers}
    return Recipe(
        column_types(data.X),
        {name: value for name, value in arguments.items() if value},
        {name: value for name, value in plain.items() if value},
        plan.config.seeds[0],
    )
