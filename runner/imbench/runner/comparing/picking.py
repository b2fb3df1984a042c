"""Pick one of a comparison's options, and estimate its score without the luck of the picking."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from imbench.methods.metrics import METRICS
from imbench.reports.analysis.statistics import MeanDifference, corrected_resampled_t
from imbench.results.canonical import TARGET
from imbench.results.config import ClassifierEntry, Config
from imbench.runner.errors import UsageError

OPTION = ["method", "classifier"]
CHANCE_AUC = 0.5
# The one-sided p-value below which an option displaces the favourite.
CLEAR_LEAD = 0.1
# Recall is best when every row is flagged. Under such a metric, an option must also reach this
# share of the best score by the metric's aim.
NEARLY = 0.85


class Option(NamedTuple):
    method: str
    classifier: str


LINEAR = Option("class_weight", "logistic")


@dataclass(frozen=True)
class Pick:
    """``place`` is the picked option's, and ``best`` that of the best mean among those allowed.

    ``luck`` is the part of the pick's own mean that does not survive picking on other folds.
    """

    place: int
    best: int
    has_signal: bool
    expected: MeanDifference
    expected_auc: MeanDifference
    luck: float


@dataclass(frozen=True)
class Contest:
    """``options`` have a score in every fold, and those that keep the rows as they are come first.

    ``scores`` are by [option, seed, fold], and higher for better.
    """

    config: Config
    options: list[Option]
    scores: np.ndarray
    test_to_train: float
    pick: Pick

    @property
    def picked(self) -> Option:
        return self.options[self.pick.place]

    def lead(self, place: int, over: int) -> MeanDifference:
        leads = self.scores[place] - self.scores[over]
        return corrected_resampled_t(leads.ravel(), self.test_to_train)

    def name(self, option: Option) -> str:
        method = self.config.methods[option.method]
        classifier = self.config.classifiers[option.classifier]
        if is_blend(classifier):
            return "the blend"
        return f"{classifier.label} {'alone' if method.is_idle else f'+ {method.label}'}"


def hold_contest(config: Config, table: pd.DataFrame, is_forward: bool = False) -> Contest:
    """``table`` has the rows of scores.csv for one data set."""
    metric, folds = config.protocol.metric, dict(list(table.groupby(OPTION)))
    pairs = itertools.starmap(Option, itertools.product(config.methods, config.classifiers))
    options = [option for option in pairs if folds[option][metric].notna().all()]
    options.sort(key=lambda option: resamples(config, option))
    if not options:
        reasons = table.loc[table["message"] != "", "message"]
        raise UsageError(f"No option has a {metric} in every fold. {' '.join(reasons[:1])}")

    def values(name: str) -> np.ndarray:
        return np.reshape([folds[o][name] for o in options], (len(options), len(config.seeds), -1))

    useful = None
    if counterweight := counterweight_of(metric):
        balance = values(counterweight).mean(axis=(1, 2))
        useful = balance >= NEARLY * balance.max()
    # A forward fold's errors are new to all earlier folds, so its t-test needs no correction.
    test_to_train = 0.0 if is_forward else 1 / ((config.protocol.split.folds or 2) - 1)
    scores = config.direction(metric) * values(metric)
    favourite = _favourite(config, options, is_forward)
    found = pick(scores, values("auc"), test_to_train, favourite, useful)
    return Contest(config, options, scores, test_to_train, found)


def pick(
    scores: np.ndarray,
    aucs: np.ndarray,
    test_to_train: float,
    favourite: int | None = None,
    useful: np.ndarray | None = None,
) -> Pick:
    """The ``favourite``, unless another option beats it clearly. Without one, the best mean.

    Only ``useful`` options that rank rows better than chance are picked. If none does, it is the
    favourite or else the first.
    """

    def estimate(values: np.ndarray) -> MeanDifference:
        return corrected_resampled_t(values.ravel(), test_to_train)

    # On labels that cannot be predicted, balancing still lifts the G-mean, from 0 to a coin's 0.5.
    beats_chance = np.array([estimate(own).low > CHANCE_AUC for own in aucs])
    any_signal = estimate(_held_out(aucs, _best)).low > CHANCE_AUC
    # The favourite was named before the scores were seen, so there is no luck in its own test.
    any_signal |= favourite is not None and bool(beats_chance[favourite])
    allowed = np.ones(len(scores), dtype=bool) if useful is None else useful
    if any_signal and (allowed & beats_chance).any():
        allowed = allowed & beats_chance
    places = np.flatnonzero(allowed)

    def choose(folds: np.ndarray) -> int:
        rivals = places
        if favourite is not None and allowed[favourite]:
            leads = (estimate(own - folds[favourite]) for own in folds[places])
            rivals = places[[lead.mean > 0 and lead.p_value / 2 < CLEAR_LEAD for lead in leads]]
            if not (any_signal and len(rivals)):
                return favourite
        return int(rivals[_best(folds[rivals]) if any_signal else 0])

    by_option = scores.reshape(len(scores), -1)
    place = choose(by_option)
    expected = min(scores[place], _held_out(scores, choose), key=np.mean)
    # Where the pick itself fails the test, its own AUC is the evidence to show.
    evidence = aucs[place] if any_signal or not beats_chance[place] else _held_out(aucs, _best)
    return Pick(
        place,
        int(places[_best(by_option[places])]),
        bool(any_signal and beats_chance[place]),
        estimate(expected),
        estimate(evidence),
        float(scores[place].mean() - expected.mean()),
    )


def counterweight_of(metric: str) -> str | None:
    """For a metric of labels that a useless cut maximises, the one that weighs it up."""
    return METRICS[metric].aim if metric in METRICS and METRICS[metric].of_counts else None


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


def _best(scores: np.ndarray) -> int:
    return int(scores.mean(axis=1).argmax())


def _held_out(scores: np.ndarray, choose: Callable[[np.ndarray], int]) -> np.ndarray:
    """Each fold's score for the option that its seed's other folds pick."""
    picked = np.empty(scores.shape[1:])
    for seed, fold in np.ndindex(picked.shape):
        picked[seed, fold] = scores[choose(np.delete(scores[:, seed], fold, axis=1)), seed, fold]
    return picked
