"""Run the `compare` experiment on one data set, from Python or from a file."""

import dataclasses
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from imblearn.pipeline import Pipeline
from rich.console import Console

import imbench.reports
from imbench.datasets.dataset import Dataset
from imbench.datasets.io.files import read_table
from imbench.datasets.prepare.preparing import from_arrays, from_table
from imbench.runner.cells import FAILURES
from imbench.runner.collection import prediction_table, reported_results, score_table
from imbench.runner.comparing.recommendation import Recommendation, recommend
from imbench.runner.comparing.script import Recipe
from imbench.runner.composition import compose_config, setting_of
from imbench.runner.errors import UsageError
from imbench.runner.execution import execute
from imbench.runner.experiment import Experiment, command_line, resolve
from imbench.runner.fitting import Choice
from imbench.runner.manifest import make_manifest
from imbench.runner.plan import Plan, make_plan
from imbench.runner.settings import Settings
from imbench.runner.user_folder import UserFolder


@dataclass(frozen=True, repr=False)
class Comparison:
    """What ``compare`` found. Printing it gives the notes on the data and the recommendation.

    Attributes
    ----------
    recommendation : Recommendation
    pipeline : Pipeline
        The pick, not yet fitted. It takes ``X`` as it was given, and any two labels.
    code : str
        A Python file that builds the same pipeline.
    scores : DataFrame
        One row per option, seed and fold, as in scores.csv.
    data : Dataset
        The rows and columns that were used, with ``y`` as 0 and 1.
    out : Path or None
        The result folder, if one was written.
    """

    recommendation: Recommendation
    pipeline: Pipeline
    code: str
    scores: pd.DataFrame
    data: Dataset
    out: Path | None

    @property
    def failures(self) -> int:
        return int(self.scores["status"].isin(FAILURES).sum())

    def __repr__(self) -> str:
        return "\n".join([*self.data.notes, "", str(self.recommendation)])


@dataclass(frozen=True)
class Question:
    """A comparison's settings. ``choices`` are the file's target, positive class and group."""

    metric: str = "gmean"
    out: Path | None = None
    overrides: Sequence[str] = ()
    config_dir: Path | None = None
    file: Path | None = None
    choices: dict[str, Any] = field(default_factory=dict)


def compare(
    X: Any,
    y: Any,
    *,
    positive: Any = None,
    groups: Any = None,
    metric: str = "gmean",
    out: str | Path | None = None,
    overrides: Sequence[str] = (),
    config_dir: str | Path | None = None,
    verbose: bool = True,
) -> Comparison:
    """Find out what to do about the imbalance in one data set.

    Parameters
    ----------
    X : DataFrame or array
        Number, text, boolean and date columns. Values may be missing.
    y : array of labels
    positive : label, optional
        By default the rarer of two labels.
    groups : array, optional
        Rows with the same value stay on one side of every split.
    metric : str, default="gmean"
        What to rank the options by.
    out : path, optional
        Where to write the scores, the report and pipeline.py. By default nothing is written.
    overrides : list of str
        As on the command line, such as ``["n_jobs=2", "+methods=[snn_dpc_of]"]``.
    config_dir : path, optional
        A folder with your own methods and classifiers.
    verbose : bool, default=True
        Whether to show the notes on the data and the progress.
    """
    question = Question(
        metric,
        Path(out) if out else None,
        ["cache=null", *overrides],
        Path(config_dir) if config_dir else None,
    )
    console = Console(quiet=not verbose, highlight=False, soft_wrap=True, emoji=False)
    return _answer(question, from_arrays(X, y, positive=positive, groups=groups), console)


def compare_file(question: Question, console: Console) -> Comparison:
    assert question.file
    dataset = from_table(read_table(question.file), **question.choices)
    if question.out is None:
        stem = re.sub(r"\W+", "_", question.file.stem)
        question = dataclasses.replace(question, out=Path("results") / f"compare_{stem}")
    return _answer(question, dataset, console)


def _answer(question: Question, dataset: Dataset, console: Console) -> Comparison:
    experiment, settings, out = configure(question)
    config = experiment.config
    if out:
        imbench.reports.check_outputs(config)
        imbench.reports.check_folder(out, pipeline=True)
    for note in dataset.notes:
        console.print(note, markup=False)

    plan = make_plan(experiment, {("data", seed): dataset for seed in config["seeds"]})
    results = reported_results(plan, execute([plan], settings, console))
    scores, predictions = score_table(results), prediction_table(results)
    recommendation = recommend(config, scores, predictions)
    recipe = _recipe(plan, dataset, scores, recommendation)
    code = recipe.script(str(question.file.resolve()) if question.file else None, question.choices)
    if out:
        manifest = make_manifest(plan) | {"recommendation": dataclasses.asdict(recommendation)}
        imbench.reports.write_results(out, manifest, scores, predictions, {}, pipeline=code)
        imbench.reports.draw(out)
    return Comparison(recommendation, recipe.pipeline(), code, scores, dataset, out)


def configure(question: Question) -> tuple[Experiment, Settings, Path | None]:
    if taken := {"experiment", "datasets", "parts"} & set(map(setting_of, question.overrides)):
        raise UsageError(f"compare sets '{min(taken)}' itself; leave that override out.")
    own = [
        "+experiment=compare",
        f"protocol.metric={json.dumps(question.metric)}",
    ]
    user = UserFolder(question.config_dir)
    composed = compose_config([*own, *question.overrides], user)
    choices = {key: value for key, value in question.choices.items() if value is not None}
    name = question.file.name if question.file else "data"
    entry = {"label": name, **({"file": name, **choices} if question.file else {})}
    config = resolve(composed | {"title": f"What works on {name}", "datasets": {"data": entry}})
    if (config["protocol"]["split"]["folds"] or 0) < 3 or config["protocol"]["optimistic"]:
        raise UsageError("compare needs at least 3 folds, and no `pick`, for an honest estimate.")
    flags = [f"--{key}={value}" for key, value in (choices | {"metric": question.metric}).items()]
    command = command_line(question.overrides, user, ["compare", name, *flags])
    settings = Settings.from_config(composed)
    return (
        Experiment(config, command, user),
        settings,
        settings.out if composed["out"] else question.out,
    )


def _recipe(plan: Plan, dataset: Dataset, scores: pd.DataFrame, pick: Recommendation) -> Recipe:
    """The pick, at the grid point that most folds chose."""
    rows = scores[(scores["method"] == pick.method) & (scores["classifier"] == pick.classifier)]
    task = next(task for task in plan.tasks if task.method.name == pick.method)
    classifier = next(c for c in task.classifiers.values() if c.name == pick.classifier)
    usual = json.loads(rows["params"].mode()[0])
    choice = next(c for c in Choice.all(task.method, classifier) if c.params == usual)
    positive = "rarer" if dataset.y.mean() <= 0.5 else "commoner"
    steps = {
        "scale": plan.protocol.scaler,
        "sampler": choice.sampler,
        "classifier": choice.model(plan.protocol.metric, positive=positive),
    }
    return Recipe(
        dataset.X.iloc[:0], {name: spec for name, spec in steps.items() if spec}, task.seed
    )
