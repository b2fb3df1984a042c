"""Run the `compare` experiment on one data set, from Python or from a file."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.console import Console

from imbench.datasets.dataset import Dataset
from imbench.methods.metrics import Metric, Need
from imbench.reports.analysis.statistics import corrected_resampled_t
from imbench.results.config import Config
from imbench.results.errors import ResultError
from imbench.results.folder import Results, read_manifest
from imbench.results.ledger import EXTRAS, MODEL, PIPELINE, Ledger
from imbench.results.overwriting import what_is_lost
from imbench.runner.comparing.finishing import finish
from imbench.runner.comparing.held_out import (
    HeldOut,
    beats_chance_over_time,
    score_with_interval,
    summarise,
)
from imbench.runner.comparing.inputs import Inputs, from_memory
from imbench.runner.comparing.model import DecisionModel
from imbench.runner.comparing.operating import OperatingPoint
from imbench.runner.comparing.picking import Contest, hold_contest
from imbench.runner.comparing.recommendation import Expected, Findings, Recommendation, recommend
from imbench.runner.comparing.saved_model import model_bytes
from imbench.runner.config.experiment import Experiment, load_experiment
from imbench.runner.config.overrides import command_line, setting_of
from imbench.runner.config.settings import Settings
from imbench.runner.config.user_folder import AXES, UserFolder
from imbench.runner.errors import UsageError, describe
from imbench.runner.planning.cells import Splitter
from imbench.runner.planning.samples import too_few_periods
from imbench.runner.run import compute, holding_folder, publish
from imbench.runner.terminal import make_console, printable_lines

# Over fewer periods, a t-test would miss even a strong signal.
FEWEST_PERIODS_TO_TEST = 5


@dataclass(frozen=True, repr=False)
class Comparison:
    """What ``compare`` found. Printing it gives the notes on the data and the recommendation.

    Attributes
    ----------
    recommendation : Recommendation
    model : DecisionModel
        The pick, fitted on all rows. ``predict`` gives your own labels, and ``predict_proba``
        calibrated probabilities in the order of ``classes_``.
    pipeline : DecisionModel
        The same, not yet fitted. It takes ``X`` and ``y`` as they were given.
    code : str
        A Python file that builds the same pipeline.
    data : Dataset
        The rows and columns that were used, with ``y`` as the classes' numbers.
    results : Results
        The manifest and the scores, as ``imbench.reports.read_results`` gives them.
    """

    recommendation: Recommendation
    model: DecisionModel
    pipeline: DecisionModel
    code: str
    data: Dataset
    results: Results

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each option, seed and fold, as in scores.csv."""
        return self.results.scores

    @property
    def out(self) -> Path | None:
        """The result folder, if one was written."""
        return self.results.folder

    @property
    def failures(self) -> int:
        """The number of cells that failed or timed out."""
        return self.results.failures

    def __repr__(self) -> str:
        return printable_lines("\n".join([*self.data.notes, "", str(self.recommendation)]))


@dataclass(frozen=True)
class Question:
    """What to rank the options by, how to decide, and how to run."""

    metric: str | None = None
    point: OperatingPoint = field(default_factory=OperatingPoint)
    overrides: Sequence[str] = ()
    config_dir: Path | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)


def compare(
    X: Any,
    y: Any,
    *,
    positive: Any = None,
    groups: Any = None,
    time: Any = None,
    metric: str | None = None,
    miss_cost: float | None = None,
    top: float | None = None,
    min_precision: float | None = None,
    drop: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
    categorical: Sequence[str | int] = (),
    numeric: Sequence[str | int] = (),
    drop_classes: Sequence[Any] = (),
    merge_classes: Mapping[Any, Sequence[Any]] | None = None,
    test: tuple[Any, Any] | None = None,
    baseline: str | int | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    overrides: Sequence[str] = (),
    config_dir: str | Path | None = None,
    verbose: bool = True,
) -> Comparison:
    """Find out what to do about the imbalance in one data set, and fit the model that does it.

    Parameters
    ----------
    X : DataFrame or array-like of shape (n_rows, n_columns)
        Number, text, boolean and date columns. Values may be missing.
    y : array-like of shape (n_rows,)
        Labels of two or more classes.
    positive : label, list of labels or str, optional
        The class of interest, or a condition such as ``">0"``. By default the rarer of two labels.
    groups : array-like of shape (n_rows,) or str, optional
        Rows with the same value, or the same value in this column, stay on one side of every split.
    time : array-like of shape (n_rows,), str or "none", optional
        When each row was recorded, or the column that says so. Models are then validated forward
        in time. By default such a column is looked for, and ``"none"`` turns that off.
    metric : str, optional
        What to rank the options by: a built-in metric or a scikit-learn scorer's name. By default
        the G-mean, or with an operating point the average precision.
    miss_cost, top, min_precision : float, optional
        The operating point, of which one may be given: how many false alarms cost as much as one
        miss, the share of rows to flag, or the share of flags that must be right.
    drop, keep, categorical, numeric : list of str or int
        Columns to leave out; to use although they look like identifiers or leaks; whose numbers
        are categories; and whose numbers are quantities although they look like codes.
    drop_classes : list of labels
        Classes whose rows are left out.
    merge_classes : mapping of label to list of labels, optional
        New classes, each with the labels that it replaces.
    test : (X, y), optional
        Rows on which only the finished model is scored. The quoted numbers then come from them.
    baseline : str, optional
        A column with the scores of the model in use. It is compared with, and is no feature.
    out : path, optional
        Where to write the scores, the report, the model and pipeline.py. By default, nowhere.
    overwrite : bool, default=False
        Whether to replace other results in ``out``, and files there that you edited.
    overrides : list of str
        As on the command line, such as ``["n_jobs=2", "+methods=[snn_dpc_of]"]``.
    config_dir : path, optional
        A folder with your own methods and classifiers.
    verbose : bool, default=True
        Whether to show the notes on the data, and the progress.

    Returns
    -------
    Comparison
        The recommendation, the fitted model and the scores.

    Raises
    ------
    UsageError
        If an argument cannot be used, or a class is too small for the folds.
    DataError
        If the data cannot be used.
    """
    question = Question(
        metric,
        OperatingPoint(miss_cost, top, min_precision),
        [overrides] if isinstance(overrides, str) else overrides,
        Path(config_dir) if config_dir else None,
        {"cache": None, "out": out, "overwrite": overwrite},
    )
    choices = {
        "positive": positive,
        "groups": groups,
        "time": time,
        "drop": drop,
        "keep": keep,
        "categorical": categorical,
        "numeric": numeric,
        "drop_classes": drop_classes,
        "merge_classes": merge_classes,
    }
    inputs = from_memory(X, y, test, baseline, choices)
    return answer(question, inputs, make_console(quiet=not verbose))


def answer(question: Question, inputs: Inputs, console: Console) -> Comparison:
    """Score the options, pick one, finish it, and say what it does."""
    experiment, settings = configure(question, inputs)
    data = inputs.dataset
    with holding_folder(experiment, settings, EXTRAS):
        run = compute(experiment, settings, console)
        contest = hold_contest(run.plan.config, run.scores, is_forward=data.time is not None)
        metric = run.plan.procedures["data"].metric
        point = question.point if question.point.given else _implied_point(contest, metric)

        console.print("Fitting the pick, and trying it on held-out rows.")
        finished = finish(run, inputs, contest, point, settings, console)
        model, held_out = finished.model, finished.held_out
        path = str(inputs.file.resolve()) if inputs.file else None
        with finished.blueprint.running():
            code = finished.recipe.script(
                path, data.target, inputs.reading, finished.blueprint.code
            )
            files, problems = _files(code, model) if settings.out else ({}, [])

        found = Findings(
            _with_signal_over_time(contest, data, held_out),
            inputs,
            run.scores,
            point,
            summarise(model, inputs, held_out),
            held_out.pooled,
            _expected(contest, metric, held_out, has_new_cut=point is not None),
        )
        advice = recommend(found)
        advice = replace(advice, paragraphs=(*advice.paragraphs, *problems))
        run = replace(run, manifest=run.manifest.but(recommendation=advice.record()))
        results = publish(run, settings, files)
    return Comparison(advice, model, finished.unfitted, code, data, results)


def _implied_point(contest: Contest, metric: Metric) -> OperatingPoint | None:
    """A metric of scores says nothing about a classifier's own cut, which may flag nobody."""
    if metric.need is Need.LABELS:
        return None
    # Without a signal, the best F1 comes from flagging everybody.
    return OperatingPoint(metric=metric.aim if contest.pick.has_signal else "gmean")


def _with_signal_over_time(contest: Contest, data: Dataset, held_out: HeldOut) -> Contest:
    if data.time is None or held_out.rows is None or len(held_out.folds) >= FEWEST_PERIODS_TO_TEST:
        return contest
    if not beats_chance_over_time(held_out.pooled, data.time[held_out.rows]):
        return contest
    return replace(contest, pick=replace(contest.pick, has_signal=True))


def _expected(contest: Contest, metric: Metric, held_out: HeldOut, has_new_cut: bool) -> Expected:
    """From the test rows or, if there are none or the metric has no value there, from the folds."""
    folds, estimate = held_out.folds, contest.pick.expected
    if held_out.rows is None:
        if math.isfinite(metric.compute(folds[0])):
            return Expected(*score_with_interval(metric, folds[0]), is_from_test=True)
    elif has_new_cut:  # the options' scores were of another cut, or of uncalibrated probabilities
        scores = [metric.sign * metric.compute(fold) - contest.pick.luck for fold in folds]
        estimate = corrected_resampled_t(scores, contest.test_to_train)
    mean, *ends = (metric.sign * value for value in estimate[:3])
    low, high = np.clip(sorted(ends), *_bounds(metric, metric.sign * contest.scores)).tolist()
    return Expected(float(np.clip(mean, low, high)), low, high)


def _bounds(metric: Metric, scores: np.ndarray) -> tuple[float, float]:
    """Those of another's metric are judged by its scores."""
    if math.isfinite(metric.perfect):
        return metric.bounds
    if scores.max() <= 0:
        return -np.inf, 0
    return (0, 1) if scores.min() >= 0 and scores.max() <= 1 else metric.bounds


def _files(code: str, model: DecisionModel) -> tuple[dict[str, bytes], list[str]]:
    """The script and the saved model, and a note if the model cannot be saved."""
    files = {PIPELINE: code.encode(errors="backslashreplace")}
    try:
        return files | {MODEL: model_bytes(model)}, []
    except Exception as error:
        return files, [f"The model cannot be saved without pickle ({describe(error)})."]


def configure(question: Question, inputs: Inputs) -> tuple[Experiment, Settings]:
    overridden = set(map(setting_of, question.overrides))
    if taken := overridden & {"experiment", "datasets", "parts", "reuse"}:
        raise UsageError(f"compare sets '{min(taken)}' itself; leave that override out.")
    metric = question.metric or ("average_precision" if question.point.given else "gmean")
    if not isinstance(metric, str):
        raise UsageError("metric must be the name of a metric or of a scikit-learn scorer.")
    patch: dict[str, Any] = {"title": f"What works on {inputs.entry['label']}"}
    if not any("protocol.metric=" in override for override in question.overrides):
        patch["protocol"] = {"metric": metric}
    user, data = UserFolder(question.config_dir), inputs.dataset
    experiment, settings = load_experiment(
        ["+experiment=compare", *question.overrides],
        user,
        {"datasets": {"data": inputs.entry}},
        patch,
        question.settings,
    )
    config = experiment.config
    _check(config, inputs, question.point)
    if len(data.classes) > 2:
        outputs = {n: spec for n, spec in config.outputs.items() if spec.get("kind") != "curves"}
        config = config.but(outputs=outputs)
    command = "imbench.runner.compare(...)"
    if inputs.file:
        flags = _flags(inputs.flags | {"metric": question.metric} | question.point.given)
        command = command_line(question.overrides, user, ["compare", inputs.entry["file"], *flags])
    if settings.out and _only_the_metric_differs(settings.out, config):
        settings = settings.but(overwrite=True)
    return replace(experiment, config=config, command=command, data={"data": data}), settings


def _only_the_metric_differs(out: Path, config: Config) -> bool:
    """Trying another metric or operating point on the same file replaces unedited results."""
    try:
        earlier = read_manifest(out).config.protocol.metric
    except ResultError:
        return False
    as_before, ledger = config.but(protocol=config.protocol.but(metric=earlier)), Ledger(out)
    is_unedited = ledger.is_intact("results") and ledger.is_intact("report")
    return is_unedited and not what_is_lost(out, as_before, frozenset(AXES))


def _check(config: Config, inputs: Inputs, point: OperatingPoint) -> None:
    split, data = config.protocol.split, inputs.dataset
    if (split.folds or 0) < 3 or split.splitter or config.protocol.optimistic:
        raise UsageError(
            "compare needs at least 3 folds of its own, and no `pick`, for an honest estimate."
        )
    if len(data.classes) > 2 and point.given:
        raise UsageError("An operating point needs two classes. Name one with --positive.")
    rows = np.arange(len(data.y))
    if data.time is not None and len(Splitter(split.folds).split(data, rows, seed=0)) < 2:
        raise UsageError(too_few_periods(inputs.entry["label"]))


def _flags(choices: Mapping[str, Any]) -> Iterator[str]:
    for name, value in choices.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            yield from (f"{flag}={new}={','.join(labels)}" for new, labels in value.items())
        elif isinstance(value, list):
            yield f"{flag}=" + ",".join(f'"{item}"' if "," in item else item for item in value)
        elif value is not None:
            yield f"{flag}={value}"
