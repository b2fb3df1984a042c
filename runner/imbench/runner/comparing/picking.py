"""Pick one of a comparison's options, and estimate its score without the luck of the picking.

A few folds are too noisy to overrule the blend: benchmarks/regret.py measures that.
"""

import itertools
from collections import ChainMap
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from imbench.datasets.catalogue.index import conf_dir
from imbench.methods.metrics import METRICS
from imbench.reports.analysis.statistics import MeanDifference, corrected_resampled_t
from imbench.results.canonical import TARGET
from imbench.results.config import ClassifierEntry, Config
from imbench.runner.config.user_folder import read_yaml
from imbench.runner.errors import UsageError

OPTION = ["method", "classifier"]
CHANCE_AUC = 0.5
# Of two periods, a pick by the other one alone says nothing about a pick by both.
FEWEST_FOLDS_FOR_LUCK = 3
# Recall is best when every row is flagged. Under such a metric, an option must also reach this
# share of the best score by the metric's aim.
NEARLY = 0.85


class Option(NamedTuple):
    method: str
    classifier: str


@dataclass(frozen=True)
class Pick:
    """``place`` is the picked option's, and ``best`` that of the best mean that qualifies.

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

    useful = np.ones(len(options), dtype=bool)
    if counterweight := counterweight_of(metric):
        balance = values(counterweight).mean(axis=(1, 2))
        useful = ~(balance < NEARLY * balance.max())
    # A forward fold's errors are new to all earlier folds, so its t-test needs no correction.
    test_to_train = 0.0 if is_forward else 1 / ((config.protocol.split.folds or 2) - 1)
    scores = config.direction(metric) * values(metric)
    # Later rows may lie outside the range that the blend's trees have seen.
    preferred = np.ones(len(options), dtype=bool) if is_forward else _preferred(config, options)
    keeps_rows = np.array([not resamples(config, option) for option in options])
    found = pick(scores, values("auc"), test_to_train, useful, keeps_rows, preferred)
    return Contest(config, options, scores, test_to_train, found)


def pick(
    scores: np.ndarray,
    aucs: np.ndarray,
    test_to_train: float,
    useful: np.ndarray,
    keeps_rows: np.ndarray,
    preferred: np.ndarray,
) -> Pick:
    """The best mean among the ``preferred`` options that qualify, or else among all that do.

    To qualify, one must be ``useful``, and rank rows better than chance. Where nothing does that,
    it must keep the rows as they are.
    """

    def estimate(values: np.ndarray) -> MeanDifference:
        return corrected_resampled_t(values.ravel(), test_to_train)

    # On labels that cannot be predicted, balancing still lifts the G-mean, from 0 to a coin's 0.5.
    beats_chance = np.array([estimate(own).low > CHANCE_AUC for own in aucs])
    any_signal = any(estimate(_held_out(a)).low > CHANCE_AUC for a in (aucs, aucs[preferred]))
    qualified = _narrowed(np.flatnonzero(useful), beats_chance if any_signal else keeps_rows)
    candidates = _narrowed(qualified, preferred)
    place = int(candidates[_best(scores[candidates])])
    expected = scores[place]
    if scores.shape[2] >= FEWEST_FOLDS_FOR_LUCK:
        expected = min(expected, _held_out(scores[candidates]), key=np.mean)
    # Where the pick itself fails the test, its own AUC is the evidence to show.
    evidence = aucs[place] if any_signal or not beats_chance[place] else _held_out(aucs)
    return Pick(
        place,
        int(qualified[_best(scores[qualified])]),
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


def _preferred(config: Config, options: list[Option]) -> np.ndarray:
    """The blend, and the options that the user added to those that it is known to stand for."""
    blends = np.array([is_blend(config.classifiers[option.classifier]) for option in options])
    lists = ChainMap(*read_yaml(conf_dir() / "experiment" / "compare.yaml")["defaults"])
    methods, classifiers = lists["override /methods"], lists["override /classifiers"]
    added = [method not in methods or name not in classifiers for method, name in options]
    return blends | added if blends.any() else ~blends


def _narrowed(places: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return places[wanted[places]] if wanted[places].any() else places


def _best(scores: np.ndarray) -> int:
    return int(scores.reshape(len(scores), -1).mean(axis=1).argmax())


def _held_out(scores: np.ndarray) -> np.ndarray:
    """Each fold's score for the option that is best on its seed's other folds."""
    picked = np.empty(scores.shape[1:])
    for seed, fold in np.ndindex(picked.shape):
        picked[seed, fold] = scores[_best(np.delete(scores[:, seed], fold, axis=1)), seed, fold]
    return picked
