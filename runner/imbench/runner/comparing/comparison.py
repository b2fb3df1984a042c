"""Run the `compare` experiment on one data set, from Python or from a file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.console import Console

from imbench.datasets.dataset import Dataset
from imbench.datasets.spelling import listing
from imbench.methods.blend.expectation import RULES
from imbench.results.claiming import what_is_lost
from imbench.results.config import Config
from imbench.results.errors import ResultError
from imbench.results.folder import Results, read_manifest
from imbench.results.ledger import EXTRAS, Ledger
from imbench.runner.comparing.conclusion import Conclusion, conclude
from imbench.runner.comparing.model import DecisionModel
from imbench.runner.comparing.operating import OperatingPoint
from imbench.runner.comparing.options import is_blend
from imbench.runner.comparing.recommendation import Recommendation
from imbench.runner.comparing.subject import Subject, subject_of_arrays
from imbench.runner.config.experiment import Experiment, load_experiment
from imbench.runner.config.overrides import command_line, setting_of
from imbench.runner.config.settings import Settings
from imbench.runner.config.user_folder import AXES, UserFolder
from imbench.runner.errors import UsageError
from imbench.runner.planning.forward import forward_folds
from imbench.runner.run import Collected, run_experiment
from imbench.runner.terminal import make_console, printable

# Scorers that the blend can aim at, under the name of a built-in metric.
BLEND_AIMS = {
    "matthews_corrcoef": "mcc",
    **dict.fromkeys(("f1_macro", "jaccard", "jaccard_macro", "precision_macro"), "f1"),
    **dict.fromkeys(("f1_micro", "f1_weighted", "jaccard_micro", "jaccard_weighted"), "accuracy"),
}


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
        return printable("\n".join([*self.data.notes, "", str(self.recommendation)]))


@dataclass(frozen=True)
class Question:
    """What to rank the options by, how to decide, and how to run."""

    metric: str | None = None
    point: OperatingPoint = field(default_factory=OperatingPoint)
    overrides: Sequence[str] = ()
    config_dir: Path | None = None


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
    settings = ["cache=null", *[f"out={out}"] * bool(out), *["overwrite=true"] * overwrite]
    question = Question(
        metric,
        OperatingPoint(miss_cost, top, min_precision),
        [*settings, *([overrides] if isinstance(overrides, str) else overrides)],
        Path(config_dir) if config_dir else None,
    )
    choices = {
        "positive": positive,
        "time": time,
        "drop": drop,
        "keep": keep,
        "categorical": categorical,
        "numeric": numeric,
        "drop_classes": drop_classes,
        "merge_classes": merge_classes,
        "baseline": baseline,
    }
    subject = subject_of_arrays(X, y, groups, test, choices)
    return answer(question, subject, make_console(quiet=not verbose))


def answer(question: Question, subject: Subject, console: Console) -> Comparison:
    experiment, settings = configure(question, subject)
    found: list[Conclusion] = []

    def finish(run: Collected) -> Collected:
        console.print("Fitting the pick, and trying it on held-out rows.")
        found.append(conclude(run, subject, question.point, settings.workers, bool(settings.out)))
        return found[0].collected

    results = run_experiment(experiment, settings, console, finish, EXTRAS)
    [end] = found
    return Comparison(
        end.recommendation, end.model, end.pipeline, end.code, subject.dataset, results
    )


def configure(question: Question, subject: Subject) -> tuple[Experiment, Settings]:
    if taken := {"experiment", "datasets", "parts", "reuse"} & {
        *map(setting_of, question.overrides)
    }:
        raise UsageError(f"compare sets '{min(taken)}' itself; leave that override out.")
    is_overridden = any("protocol.metric=" in override for override in question.overrides)
    metric = question.metric or ("average_precision" if question.point.given else "gmean")
    if not isinstance(metric, str):
        raise UsageError("metric must be the name of a metric or of a scikit-learn scorer.")
    patch = {} if is_overridden else {"protocol": {"metric": metric}}
    user = UserFolder(question.config_dir)
    experiment, settings = load_experiment(
        ["+experiment=compare", *question.overrides],
        user,
        {"datasets": {"data": subject.entry}},
        patch | {"title": f"What works on {subject.entry['label']}"},
    )
    config = experiment.config
    _check(config, subject.dataset, question.point)
    config = config.but(classifiers=_aimed(config), outputs=_outputs(config, subject.dataset))
    command = "imbench.runner.compare(...)"
    if subject.file:
        flags = _flags(subject.flags | {"metric": question.metric} | question.point.given)
        command = command_line(question.overrides, user, ["compare", subject.entry["file"], *flags])
    if settings.out and _only_the_metric_differs(settings.out, config):
        settings = settings.but(overwrite=True)
    data = {"data": subject.dataset}
    return replace(experiment, config=config, command=command, data=data), settings


def _only_the_metric_differs(out: Path, config: Config) -> bool:
    """Trying another metric or operating point on the same file replaces unedited results."""
    try:
        earlier = read_manifest(out).config.protocol.metric
    except ResultError:
        return False
    as_before, ledger = config.but(protocol=config.protocol.but(metric=earlier)), Ledger(out)
    is_unedited = ledger.is_intact("results") and ledger.is_intact("report")
    return is_unedited and not what_is_lost(out, as_before, frozenset(AXES))


def _check(config: Config, data: Dataset, point: OperatingPoint) -> None:
    split = config.protocol.split
    if (split.folds or 0) < 3 or split.splitter or config.protocol.optimistic:
        raise UsageError(
            "compare needs at least 3 folds of its own, and no `pick`, for an honest estimate."
        )
    if len(data.classes) > 2:
        if point.given:
            raise UsageError("An operating point needs two classes. Name one with --positive.")
        units = np.arange(len(data.y)) if data.groups is None else data.groups
        sizes = {c: len(np.unique(units[data.y == code])) for code, c in enumerate(data.classes)}
        if small := {str(c): size for c, size in sizes.items() if size < (split.folds or 0)}:
            raise UsageError(
                f"Some classes have fewer than the {split.folds} rows or groups that folds need: "
                f"{listing(f'{label!r} ({size})' for label, size in small.items())}. Drop them "
                f'with --drop-classes "{",".join(small)}", merge them with --merge-classes '
                f'"other={",".join(small)}", or name one class with --positive.'
            )
    time = data.time
    if time is not None and len(forward_folds(time, data.y, data.groups, split.folds, None)) < 2:
        raise UsageError(
            "The rows are ordered in time, but fewer than three periods hold every class, so no "
            "model can be validated on later rows. Add data from a longer time. If the order does "
            "not matter, add --time none, and --drop the column."
        )


def _aimed(config: Config) -> dict[str, Any]:
    """The classifiers, with the blend's decision rule aimed at the run's metric."""
    metric = config.protocol.metric
    aim = metric if metric in RULES else BLEND_AIMS.get(metric, "gmean")
    return {
        name: entry.but(estimator={"metric": aim} | (entry.estimator or {}))
        if is_blend(entry)
        else entry
        for name, entry in config.classifiers.items()
    }


def _outputs(config: Config, data: Dataset) -> dict[str, Any]:
    outputs = config.outputs.items()
    return {
        n: spec for n, spec in outputs if spec.get("kind") != "curves" or len(data.classes) == 2
    }


def _flags(choices: Mapping[str, Any]) -> Iterator[str]:
    for name, value in choices.items():
        flag = f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            yield from (f"{flag}={new}={','.join(labels)}" for new, labels in value.items())
        elif isinstance(value, list):
            yield f"{flag}=" + ",".join(f'"{item}"' if "," in item else item for item in value)
        elif value is not None:
            yield f"{flag}={value}"
