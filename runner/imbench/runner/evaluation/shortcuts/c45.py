"""C4.5: one sort serves every tree, and one grown tree every pruning confidence."""

from collections.abc import Sequence

from imbench.methods.c45.classifier import C45Classifier, check_parameters
from imbench.methods.c45.tree import grow_each, prune, sort_rows
from imbench.methods.metrics import Need
from imbench.runner.evaluation.pipeline import Answer
from imbench.runner.evaluation.shortcuts.problem import Answers, Problem, by_group


def answer(models: Sequence[C45Classifier], problem: Problem, need: Need) -> Answers:
    """The shortcut for ``C45Classifier``. See ``lookup.answer_together``."""
    return by_group(models, _is_valid, lambda valid: _answer(valid, problem, need))


def _is_valid(model: C45Classifier) -> bool | None:
    try:
        check_parameters(model.confidence, model.min_samples_leaf)
    except ValueError:
        return None
    return True


def _answer(models: list[C45Classifier], problem: Problem, need: Need) -> Answers:
    training = sort_rows(problem.X, problem.codes, problem.sample_weight, len(problem.classes))
    grown = grow_each(training, {model.min_samples_leaf for model in models})
    answers: Answers = []
    for model in models:
        tree = prune(grown[model.min_samples_leaf], training, model.confidence)
        leaves = tree.leaf_weights(problem.X_test)
        shares = None if need is Need.LABELS else leaves / leaves.sum(axis=1, keepdims=True)
        answers.append(Answer(problem.classes[leaves.argmax(axis=1)], shares))
    return answers
