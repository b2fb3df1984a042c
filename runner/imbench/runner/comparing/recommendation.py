"""From a comparison's scores to a recommendation in plain words."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import direction
from imbench.reports.analysis.statistics import MeanDifference
from imbench.results.metrics import METRICS
from imbench.runner.cells import FAILURES
from imbench.runner.comparing.selection import Selection, select
from imbench.runner.errors import UsageError

OPTION = ["method", "classifier"]
# Mean predicted risk over the true rate, beyond which probabilities are called distorted.
DISTORTED = 1.25


class Option(NamedTuple):
    method: str
    classifier: str


@dataclass(frozen=True)
class Recommendation:
    """``score`` and ``interval`` are what to expect of the pick on new rows."""

    method: str
    classifier: str
    resamples: bool
    has_signal: bool
    metric: str
    score: float
    interval: tuple[float, float]
    headline: str
    paragraphs: tuple[str, ...]

    def __str__(self) -> str:
        return "\n\n".join([self.headline, *self.paragraphs])


def recommend(
    config: dict[str, Any], scores: pd.DataFrame, predictions: pd.DataFrame
) -> Recommendation:
    metric = config["protocol"]["metric"]
    folds = dict(list(scores.groupby(OPTION)))
    options = [o for o in by_simplicity(config) if folds[o][metric].notna().all()]
    if not options:
        reasons = scores.loc[scores["message"] != "", "message"]
        raise UsageError(f"No option has a {metric} in every fold. {' '.join(reasons[:1])}")
    shape = len(options), len(config["seeds"]), -1
    values, aucs = (
        np.reshape([folds[o][name] for o in options], shape) for name in (metric, "auc")
    )
    resamples = np.array([_resamples(config, option) for option in options])
    selection = select(direction(metric) * values, aucs, resamples, 1 / (values.shape[2] - 1))
    pick = options[selection.pick]
    words = _Words(config, options, selection)
    paragraphs = [
        *(words.evidence() if selection.has_signal else words.chance()),
        *words.calibration(folds, predictions),
        *words.left_out(scores),
    ]
    score, low, high = words.expected()
    return Recommendation(
        *pick,
        _resamples(config, pick),
        selection.has_signal,
        metric,
        score,
        (low, high),
        words.headline(),
        tuple(paragraphs),
    )


def by_simplicity(config: dict[str, Any]) -> list[Option]:
    """Options that keep the rows as they are come first; otherwise the config's order holds."""
    options = itertools.starmap(Option, itertools.product(config["methods"], config["classifiers"]))
    return sorted(options, key=lambda option: _resamples(config, option))


def _resamples(config: dict[str, Any], option: Option) -> bool:
    inside_classifier = config["classifiers"][option.classifier].get("resamples")
    return bool(config["methods"][option.method].get("estimator") or inside_classifier)


@dataclass(frozen=True)
class _Words:
    config: dict[str, Any]
    options: list[Option]
    selection: Selection

    @property
    def metric(self) -> str:
        return self.config["protocol"]["metric"]

    @property
    def pick(self) -> Option:
        return self.options[self.selection.pick]

    def name(self, option: Option) -> str:
        method, classifier = (
            self.config["methods"][option.method],
            self.config["classifiers"][option.classifier],
        )
        if method.get("estimator") or method.get("wrapper"):
            return f"{classifier['label']} + {method['label']}"
        return f"{classifier['label']} alone"

    def expected(self) -> tuple[float, float, float]:
        mean, *ends = (direction(self.metric) * value for value in self.selection.expected[:3])
        low, high = np.clip(sorted(ends), -1 if self.metric == "mcc" else 0, 1).tolist()
        return mean, low, high

    def headline(self) -> str:
        advice = "" if _resamples(self.config, self.pick) else "Do not resample. "
        if not self.selection.has_signal:
            return f"{advice}No option predicts these labels clearly better than chance."
        return f"{advice}Use {self.name(self.pick)}."

    def chance(self) -> Iterator[str]:
        auc = self.selection.expected_auc
        yield (
            f"The best options reach an AUC of {auc.mean:.3f} on folds that did not pick them "
            f"({_interval(auc.low, auc.high)}), and guessing gives 0.5. Balancing the classes can "
            "raise the G-mean to about 0.5 even then, but so does tossing a coin. More positive "
            "rows or better features would help; resampling cannot add information."
        )
        yield f"If you need a model anyway, take {self.name(self.pick)}. {self._expectation()}"

    def evidence(self) -> Iterator[str]:
        yield self._expectation()
        found = self.selection
        if found.pick == found.best:
            rank = f"It has the best mean of {len(self.options)} options."
        else:
            rank = (
                f"{self.name(self.options[found.best])} has the best mean of {len(self.options)} "
                f"options, but its lead of {_difference(found.shortfall)} could well be chance, "
                "and the pick is simpler."
            )
        if found.pick:
            gain = _difference(found.gain_over_simplest)
            rank += f" The pick leads the simplest option, {self.name(self.options[0])}, by {gain}."
        yield f"{rank} Intervals and p-values are from the corrected resampled t-test."

    def _expectation(self) -> str:
        mean, low, high = self.expected()
        return (
            f"Expected {METRICS[self.metric].label} on new rows: {mean:.3f} "
            f"({_interval(low, high)}). This allows for the luck of picking among the options, "
            "so it can be worse than the table's mean."
        )

    def calibration(
        self, folds: dict[Any, pd.DataFrame], predictions: pd.DataFrame
    ) -> Iterator[str]:
        own = predictions[(predictions[OPTION] == list(self.pick)).all(axis=1)]
        risk, rate = own["probability"].mean(), own["y"].mean()
        if np.isnan(risk):
            yield "Calibration: it gives no probabilities."
            return
        text = (
            f"Calibration: its mean predicted probability is {risk:.2%}, where {rate:.2%} of rows "
            f"are positive. Its Brier score is {folds[self.pick]['brier'].mean():.4f}"
        )
        plain = Option("none", self.pick.classifier)
        if plain != self.pick and plain in self.options:
            text += f", against {folds[plain]['brier'].mean():.4f} for {self.name(plain)}"
        if 1 / DISTORTED < risk / rate < DISTORTED:
            yield f"{text}. On average its probabilities are about right."
        else:
            side = "high" if risk > rate else "low"
            yield f"{text}. Its probabilities are too {side}: recalibrate to read them as risks."

    def left_out(self, scores: pd.DataFrame) -> Iterator[str]:
        failed = scores.loc[scores["status"].isin(FAILURES), OPTION].drop_duplicates()
        if len(failed):
            names = (self.name(Option(*row)) for row in failed.to_numpy())
            yield f"Not considered, because a fold failed or timed out: {', '.join(names)}."
        for axis in OPTION:
            never_ran = (scores["status"] == "skipped").groupby(scores[axis]).transform("all")
            yield from scores[never_ran].drop_duplicates(axis)["message"]


def _interval(low: float, high: float) -> str:
    return f"95% interval {low:.3f} to {high:.3f}"


def _difference(lead: MeanDifference) -> str:
    return f"{lead.mean:.3f} ({_interval(lead.low, lead.high)}, p = {lead.p_value:.2g})"
