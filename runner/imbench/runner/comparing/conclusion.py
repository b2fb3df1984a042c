"""From a comparison's scores to its finished model, its recommendation and its files."""

import contextlib
import json
import pkgutil
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from imbench.datasets.prepare.features import column_types
from imbench.reports.analysis.statistics import corrected_resampled_t
from imbench.results.ledger import MODEL, PIPELINE
from imbench.results.metrics import METRICS, Metric
from imbench.runner.comparing import assessment
from imbench.runner.comparing.model import DecisionModel
from imbench.runner.comparing.operating import OperatingPoint
from imbench.runner.comparing.options import Contest, hold_contest
from imbench.runner.comparing.recommendation import Findings, Recommendation, recommend
from imbench.runner.comparing.saving import model_bytes
from imbench.runner.comparing.script import Recipe, metric_spec
from imbench.runner.comparing.subject import Subject
from imbench.runner.errors import UsageError, describe
from imbench.runner.estimators.code import Code
from imbench.runner.estimators.finder import CodeFinder
from imbench.runner.estimators.scope import running
from imbench.runner.estimators.specs import TARGET, Spec, parameters_of, targets_in
from imbench.runner.evaluation.fitting import Choice
from imbench.runner.planning.plan import Plan
from imbench.runner.run import Collected

# Over fewer periods, a t-test would miss even a strong signal.
FEWEST_PERIODS_TO_TEST = 5


@dataclass(frozen=True)
class Conclusion:
    recommendation: Recommendation
    pipeline: DecisionModel
    model: DecisionModel
    code: str
    collected: Collected


def conclude(
    run: Collected, subject: Subject, asked: OperatingPoint, threads: int, save: bool
) -> Conclusion:
    plan, data = run.plan, subject.dataset
    contest = hold_contest(plan.config, run.scores, is_forward=data.time is not None)
    metric, seed = plan.procedures["data"].metric, plan.config.seeds[0]
    point = asked if asked.given else _implied_point(contest, metric)
    choice = _usual_choice(run, contest)
    folds = plan.samples["data", seed].folds
    with _own_code(plan, choice) as folders:
        recipe = replace(_recipe(plan, subject, choice, point), code_folders=folders)
        pipeline = recipe.model()
        # Users' classes may draw from the global generator, or keep other shared state.
        threads = 1 if folders else threads
        try:
            model, trials = assessment.fit_and_try(pipeline, subject, folds, threads)
        except Exception as error:
            name = contest.name(contest.pick)
            raise UsageError(f"The pick, {name}, cannot be fitted: {describe(error)}") from error
        path = str(subject.file.resolve()) if subject.file else None
        code = recipe.script(path, data.target, subject.reading)
        extras, problems = _files(code, model) if save else ({}, [])
        expected = _expected(contest, metric, trials, is_test=subject.test is not None, point=point)

    decision, held_out = assessment.summarise(model, subject, trials), assessment.pooled(trials)
    if data.time is not None and len(folds) < FEWEST_PERIODS_TO_TEST and not subject.test:
        time = np.concatenate([data.time[rows] for _, rows in folds])
        if assessment.beats_chance_over_time(held_out, time):
            contest = replace(contest, selection=replace(contest.selection, has_signal=True))
    advice = recommend(Findings(contest, subject, run.scores, point, decision, held_out, expected))
    advice = replace(advice, paragraphs=(*advice.paragraphs, *problems))
    manifest = run.manifest.but(recommendation=advice.record())
    pipeline.set_params(known=subject.known or None)
    return Conclusion(advice, pipeline, model, code, replace(run, manifest=manifest, extras=extras))


def _files(code: str, model: DecisionModel) -> tuple[dict[str, bytes], list[str]]:
    """The script and the saved model, and a note if the model cannot be saved."""
    files = {PIPELINE: code.encode(errors="backslashreplace")}
    try:
        return files | {MODEL: model_bytes(model)}, []
    except Exception as error:
        return files, [f"The model cannot be saved without pickle ({describe(error)})."]


def _implied_point(contest: Contest, metric: Metric) -> OperatingPoint | None:
    """A metric of scores says nothing about a classifier's own cut, which may flag nobody."""
    if not metric.needs_scores:
        return None
    # Without a signal, the best F1 comes from flagging everybody.
    by_precision = contest.config.protocol.metric == "average_precision"
    return OperatingPoint(metric="f1" if by_precision and contest.selection.has_signal else "gmean")


def _usual_choice(run: Collected, contest: Contest) -> Choice:
    """The pick, at the grid point that most folds chose."""
    pick, scores = contest.pick, run.scores
    rows = scores[(scores["method"] == pick.method) & (scores["classifier"] == pick.classifier)]
    task = next(task for task in run.plan.tasks if task.method.name == pick.method)
    classifier = next(c for c in task.classifiers.values() if c.name == pick.classifier)
    usual = json.loads(rows["params"].mode()[0])
    choices = Choice.all(task.method, classifier)
    return next(c for c in choices if json.loads(json.dumps(c.params)) == usual)


@contextlib.contextmanager
def _own_code(plan: Plan, choice: Choice) -> Iterator[list[Any]]:
    """Make the user's classes in the pick importable. It yields the folders that hold them."""
    config, user = plan.config, plan.experiment.user
    blueprints = filter(None, (choice.method.blueprint, choice.classifier.blueprint))
    specs: list[Any] = [[b.spec, b.grid] for b in blueprints]
    specs += [[config.protocol.scaler], [entry.function for entry in config.metrics.values()]]
    groups = ("classifiers", "methods", "protocol", "metrics")
    folders = [
        f for f in dict.fromkeys(f for g in groups for f in user.code_folders(g)) if f.is_dir()
    ]
    code = CodeFinder().find(list(targets_in(specs)), tuple(folders)) if folders else Code()
    with running(code), warnings.catch_warnings(action="ignore"):  # the cells reported them
        yield folders if code.user_modules else []


def _recipe(plan: Plan, subject: Subject, choice: Choice, point: OperatingPoint | None) -> Recipe:
    protocol, method = plan.config.protocol, choice.method
    classifier: Spec = choice.classifier.blueprint.spec | choice.classifier_params
    if method.wrapper:
        classifier = method.wrapper.spec | choice.method_params | {"estimator": classifier}
        if "metric" in parameters_of(pkgutil.resolve_name(classifier[TARGET])):
            own, n_classes = plan.config.metrics.get(protocol.metric), len(subject.dataset.classes)
            classifier.setdefault("metric", metric_spec(protocol.metric, own, n_classes))
    specs = {
        "scaler": protocol.scaler,
        "sampler": method.sampler.spec | choice.method_params if method.sampler else None,
        "classifier": classifier,
        "point": point and {TARGET: f"{OperatingPoint.__module__}.OperatingPoint", **point.given},
    }
    plain = {
        "labels": subject.labels,
        "roles": subject.roles,
        "identifiers": subject.identifiers,
        "many_categories": protocol.many_categories,
    }
    return Recipe(
        column_types(subject.dataset.X),
        {name: spec for name, spec in specs.items() if spec},
        {name: value for name, value in plain.items() if value},
        plan.config.seeds[0],
    )


def _expected(
    contest: Contest,
    metric: Metric,
    trials: Sequence[assessment.Trial],
    is_test: bool,
    point: OperatingPoint | None,
) -> tuple[float, float, float]:
    """The finished model's score on new rows, and the ends of its interval."""
    name = contest.config.protocol.metric
    sign, selection = contest.config.direction(name), contest.selection
    if is_test:
        test = trials[0].predictions
        ends = assessment.bootstrap_interval(
            test.y, lambda rows: metric.compute(assessment.of_rows(test, rows))
        )
        return metric.compute(test), ends[0], ends[1]
    estimate = selection.expected
    if point:  # the options' scores were those of another cut, or of uncalibrated probabilities
        scores = [sign * metric.compute(trial.predictions) - selection.luck for trial in trials]
        estimate = corrected_resampled_t(scores, contest.test_to_train)
    mean, *ends = (sign * value for value in estimate[:3])
    low, high = np.clip(sorted(ends), *_range(name, contest.scores)).tolist()
    return float(np.clip(mean, low, high)), low, high


def _range(metric: str, scores: np.ndarray) -> tuple[float, float]:
    """The values that a metric can take. Of another's metric, they are judged by its scores."""
    if metric in ("mcc", "matthews_corrcoef"):
        return -1, 1
    if metric in METRICS:
        return 0, 2 if metric == "brier" else 1
    if scores.max() <= 0:
        return -np.inf, 0
    return (0, 1) if scores.min() >= 0 and scores.max() <= 1 else (-np.inf, np.inf)
