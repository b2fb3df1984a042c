"""Class weights and tuned thresholds pass the grid on to the shortcut of their classifier."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from imbench.methods.controls import (
    response_method,
    rule_from_folds,
    validation_folds,
    with_balanced_weights,
)
from imbench.methods.folds import Folds
from imbench.methods.metrics import Need
from imbench.runner.evaluation.pipeline import Answer
from imbench.runner.evaluation.shortcuts.lookup import answer_together, has_shortcut
from imbench.runner.evaluation.shortcuts.problem import (
    Answers,
    Problem,
    by_group,
    identity,
    is_whole,
    kind_of,
    overlapping,
)

# So many training rows are scored, to see that the final model tells some of them apart.
PROBES = 16
# These round a row's score by its place in the batch, or may hold a model that does.
BATCH_DEPENDENT = ("KNeighbors", "Pipeline", "Bagging", "AdaBoost", "RUSBoost", "EasyEnsemble")
# Each wrapper's weighted classifier, which is the same for all rows and slow to copy.
_weighted: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def answer_weighted(models: Sequence[Any], problem: Problem, need: Need) -> Answers:
    """The shortcut for ``ClassWeighted``. See ``lookup.answer_together``."""

    def answer(alike: list[Any]) -> Answers:
        _, keywords = with_balanced_weights(alike[0].estimator, problem.y)
        for model in alike:
            if model not in _weighted:
                _weighted[model], _ = with_balanced_weights(model.estimator, problem.y)
        inner = replace(problem, groups=None, sample_weight=keywords.get("sample_weight"))
        return answer_together([_weighted[model] for model in alike], inner, need)

    return by_group(
        models, lambda m: type(m.estimator) if has_shortcut(m.estimator) else None, answer
    )


def answer_thresholded(models: Sequence[Any], problem: Problem, need: Need) -> Answers:
    """The shortcut for ``TunedThreshold``. See ``lookup.answer_together``."""

    def folds_of(model: Any) -> object:
        model.check_params()
        if not (is_whole(model.random_state, 0) and has_shortcut(model.estimator)):
            return None
        return identity(model, ("estimator", "metric")), kind_of(model.estimator)

    return by_group(models, folds_of, lambda alike: _thresholded(alike, problem, need))


def _thresholded(models: list[Any], problem: Problem, need: Need) -> Answers:
    folds = validation_folds(problem.y, problem.groups, models[0].cv, models[0].random_state)
    if folds is None:
        return answer_together([m.estimator for m in models], replace(problem, groups=None), need)
    is_svc = kind_of(models[0].estimator) == "sklearn.SVC"
    if need is Need.EVERYTHING or len(problem.classes) > 2 or not is_svc:
        return _with_rules(models, problem, folds, Need.EVERYTHING)
    # A threshold depends on little but the order of the scores. Where rounding counts, go again.
    answers = _with_rules(models, problem, folds, Need.ORDER)
    if unsure := [place for place, answer in enumerate(answers) if answer is None]:
        exact = _with_rules([models[place] for place in unsure], problem, folds, Need.EVERYTHING)
        for place, answer in zip(unsure, exact, strict=True):
            answers[place] = answer
    return answers


def _with_rules(models: list[Any], problem: Problem, folds: Folds, need: Need) -> Answers:
    inner, X, y = [model.estimator for model in models], problem.X, problem.y
    by_fold = [answer_together(inner, Problem(X[a], y[a], X[b]), need) for a, b in folds]
    finals, probes = _final_answers(inner, problem, need)
    return [
        None if any(part is None for part in parts) else _with_rule(model, problem, folds, *parts)
        for model, *parts in zip(models, finals, probes, *by_fold, strict=True)
    ]


def _final_answers(inner: list[Any], problem: Problem, need: Need) -> tuple[Answers, Answers]:
    """The answers about the held-out rows, and about a few training rows."""
    X, y, n_test = problem.X, problem.y, len(problem.X_test)
    probes = X[np.argsort(y, kind="stable")[np.linspace(0, len(y) - 1, PROBES).astype(np.intp)]]
    if any(word in kind_of(inner[0]) for word in BATCH_DEPENDENT):
        return (
            answer_together(inner, Problem(X, y, problem.X_test), need),
            answer_together(inner, Problem(X, y, probes), need),
        )
    both = answer_together(inner, Problem(X, y, np.vstack([problem.X_test, probes])), need)
    return [each and each[:n_test] for each in both], [each and each[n_test:] for each in both]


def _with_rule(
    model: Any, problem: Problem, folds: Folds, final: Answer, probe: Answer, *by_fold: Answer
) -> Answer | None:
    method = response_method(model.estimator)

    def scores_of(answer: Answer) -> np.ndarray:
        return np.asarray(answer.probabilities if method == "predict_proba" else answer.decisions)

    in_row_order = np.argsort(np.concatenate([validation for _, validation in folds]))
    scores = np.concatenate([scores_of(answer) for answer in by_fold])[in_row_order]
    rule = rule_from_folds(model, problem.y, scores, folds)
    if rule is None:
        return final
    if (scores_of(probe) == scores_of(probe)[0]).all():
        return None
    if rule.threshold is not None and _rounding_counts(rule.threshold, final, by_fold):
        return None
    return replace(final, predicted=problem.classes[rule.choose(scores_of(final))])


def _rounding_counts(threshold: float, final: Answer, by_fold: Sequence[Answer]) -> bool:
    """Whether exact scores could lead to another threshold, or to other labels."""
    errors = [np.zeros(1) if each.errors is None else each.errors for each in (final, *by_fold)]
    if not (worst := max(each.max() for each in errors)):
        return False
    values, bounds = [], []
    for answer, error in zip(by_fold, errors[1:], strict=True):
        distinct, first = np.unique(np.asarray(answer.decisions), return_index=True)
        values.append(distinct)
        bounds.append(error[first])
    scores = np.concatenate(values)
    if overlapping(scores, 4 * np.concatenate(bounds)).any():
        return True
    # Of equally good cuts the nearest to 0 wins, so one at the mirror image is a close rival.
    scores.sort()
    cuts = np.append((scores[1:] + scores[:-1]) / 2, scores[[0, -1]])
    margin = 4 * (worst + np.spacing(abs(threshold)))
    is_close = np.abs(np.append(-cuts, np.asarray(final.decisions)) - threshold) <= margin
    return bool(is_close.any())
