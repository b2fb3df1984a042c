"""The options of a comparison, and which of them its scores recommend."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from imbench.results.config import ClassifierEntry, Config
from imbench.runner.comparing.selection import Selection, select
from imbench.runner.errors import UsageError
from imbench.runner.estimators.specs import TARGET

OPTION = ["method", "classifier"]
# Each of these is best when almost no row, or every row, is flagged. An option must also do
# nearly as well as the best by the metric that weighs it against its counterpart.
COUNTERWEIGHTS = {"recall": "gmean", "specificity": "gmean", "precision": "f1", "accuracy": "f1"}
NEARLY = 0.85


class Option(NamedTuple):
    method: str
    classifier: str


LINEAR = Option("class_weight", "logistic")


@dataclass(frozen=True)
class Contest:
    """``options`` have a score in every fold. Their ``scores`` are by [option, seed, fold]."""

    config: Config
    options: list[Option]
    scores: np.ndarray
    selection: Selection
    test_to_train: float

    @property
    def pick(self) -> Option:
        return self.options[self.selection.pick]

    def name(self, option: Option) -> str:
        method = self.config.methods[option.method]
        classifier = self.config.classifiers[option.classifier]
        if is_blend(classifier):
            return "the blend"
        return f"{classifier.label} {'alone' if method.is_idle else f'+ {method.label}'}"


def hold_contest(config: Config, table: pd.DataFrame, is_forward: bool = False) -> Contest:
    """``table`` has the rows of scores.csv for one data set."""
    metric = config.protocol.metric
    folds = dict(list(table.groupby(OPTION)))
    options = [option for option in _by_simplicity(config) if folds[option][metric].notna().all()]
    if not options:
        reasons = table.loc[table["message"] != "", "message"]
        raise UsageError(f"No option has a {metric} in every fold. {' '.join(reasons[:1])}")

    def values(name: str) -> np.ndarray:
        return np.reshape([folds[o][name] for o in options], (len(options), len(config.seeds), -1))

    scores, useful = values(metric), None
    if counterweight := counterweight_of(metric):
        balance = values(counterweight).mean(axis=(1, 2))
        useful = balance >= NEARLY * balance.max()
    # A forward fold's errors are new to all earlier folds, so its t-test needs no correction.
    test_to_train = 0.0 if is_forward else 1 / ((config.protocol.split.folds or 2) - 1)
    favourite = _favourite(config, options, is_forward)
    resampling = np.array([resamples(config, option) for option in options])
    oriented = config.direction(metric) * scores
    selection = select(oriented, values("auc"), resampling, test_to_train, favourite, useful)
    return Contest(config, options, scores, selection, test_to_train)


def counterweight_of(metric: str) -> str | None:
    """It also covers scikit-learn's variants, such as ``precision_macro``."""
    return COUNTERWEIGHTS.get(metric.partition("_")[0])


def resamples(config: Config, option: Option) -> bool:
    return config.methods[option.method].resamples or config.classifiers[option[1]].resamples


def is_blend(entry: ClassifierEntry) -> bool:
    return (entry.estimator or {}).get(TARGET) == "imbench.methods.BlendClassifier"


def _favourite(config: Config, options: list[Option], is_forward: bool) -> int | None:
    """The option that is likeliest to be right before any score is seen.

    Among rows like the training rows that is the blend. Later rows may lie outside their range,
    where trees cannot follow, so over time it is a weighted linear model.
    """
    if is_forward:
        return options.index(LINEAR) if LINEAR in options else None
    blends = (i for i, o in enumerate(options) if is_blend(config.classifiers[o.classifier]))
    return next(blends, None)


def _by_simplicity(config: Config) -> list[Option]:
    """Options that keep the rows as they are come first; otherwise the config's order holds."""
    options = itertools.starmap(Option, itertools.product(config.methods, config.classifiers))
    return sorted(options, key=lambda option: resamples(config, option))
