"""A run's scores as arrays: what it compares, under which labels, and how an output narrows it."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from imbench.datasets.description import Entry
from imbench.reports.options import PipelineChoice, Subset
from imbench.reports.wording import and_list, count
from imbench.results.columns import STATUSES
from imbench.results.config import Config
from imbench.results.folder import Results
from imbench.results.manifest import DataFacts, Manifest

GRID_AXES = ("dataset", "method", "classifier")
# Pipelines are all compared with each other, so their context axis has a single entry.
CONTEXT_AXES = {"method": "classifier", "classifier": "method", "pipeline": "scope"}
Index = int | slice
ALL = slice(None)


class Unavailable(Exception):
    """The run lacks what an output or a claim needs. The report says so, and goes on."""


class PipelineEntry(Entry):
    """A method followed by a classifier."""

    method: str
    classifier: str


class Mark(NamedTuple):
    symbol: str
    statuses: tuple[str, ...]
    meaning: str


MARKS = (
    Mark("†", ("unchanged",), "The method returned its input unchanged"),
    Mark("‡", ("fallback",), "A simpler method took over"),
    Mark("§", ("skipped",), "Skipped, with no score"),
    Mark("¶", ("failed", "timeout"), "Failed or timed out, with no score"),
)


def mark_notes(text: str) -> list[str]:
    """What the marks in a text mean."""
    return [f"{m.symbol} {m.meaning}, in some folds." for m in MARKS if m.symbol in text]


class Summary(NamedTuple):
    """One column of the scores over all folds, as arrays [data set, contender, context]."""

    mean: np.ndarray
    sd: np.ndarray
    complete: np.ndarray

    @property
    def complete_mean(self) -> np.ndarray:
        return np.where(self.complete, self.mean, np.nan)


@dataclass(frozen=True, eq=False)
class Run:
    """A run's data sets, methods and classifiers, or a selection from them.

    The *contenders* are what is compared, methods as a rule, and the *contexts* are what they are
    compared under, classifiers as a rule. With a single method the two swap. Across pipelines, each
    pair of method and classifier is a contender.

    ``entries`` has the selected config entries of each axis, and ``cells`` has at least their rows
    of scores.csv. ``pairs`` are the (method, classifier) pairs that are not skipped by design.
    ``axis_is_chosen`` says that an output asked for the contenders' axis by name.

    Arrays of scores and of folds are indexed by [data set, contender, context].
    """

    results: Results
    top: Results
    entries: dict[str, dict[str, Any]]
    contender_axis: str
    cells: pd.DataFrame
    pairs: frozenset[tuple[str, str]]
    axis_is_chosen: bool = False

    @classmethod
    def of(cls, results: Results, top: Results | None = None) -> Self:
        config = results.manifest.config
        methods, classifiers = config.methods, config.classifiers
        entries: dict[str, dict[str, Any]] = dict(
            zip(GRID_AXES, (config.datasets, methods, classifiers), strict=True)
        )
        swap = len(methods) == 1 and (len(classifiers) > 1 or config.focus in classifiers)
        cells = results.scores.astype({a: pd.CategoricalDtype(list(e)) for a, e in entries.items()})
        pairs = _pairs_that_ran(results.manifest, cells)
        return cls(
            results, top or results, entries, "classifier" if swap else "method", cells, pairs
        )

    @property
    def manifest(self) -> Manifest:
        return self.results.manifest

    @property
    def config(self) -> Config:
        return self.manifest.config

    @property
    def title(self) -> str:
        return self.config.title or self.config.name or "Results"

    @property
    def recommendation(self) -> dict[str, Any] | None:
        return self.manifest.recommendation

    @property
    def optimistic(self) -> bool:
        return self.config.protocol.optimistic

    @property
    def main_metric(self) -> str:
        return self.config.protocol.metric

    def metric_label(self, name: str) -> str:
        return self.config.metric_label(self._known_metric(name))

    def direction(self, name: str) -> int:
        """The factor that makes higher better."""
        return self.config.direction(self._known_metric(name))

    def _known_metric(self, name: str) -> str:
        if name not in self.config.metric_names:
            raise Unavailable(f"The run has no metric {name}.")
        return name

    @cached_property
    def facts(self) -> dict[str, DataFacts]:
        """What the run recorded about each selected data set."""
        recorded = self.manifest.datasets
        return {name: recorded[name] for name in self.datasets if name in recorded}

    @property
    def multiclass_datasets(self) -> list[str]:
        return [name for name, facts in self.facts.items() if len(facts.classes or ()) > 2]

    def imbalance_ratio(self, dataset: str) -> float:
        """Negatives per positive or, with more than two classes, the largest over the smallest."""
        return self.facts[dataset].negatives / max(self.facts[dataset].positives, 1)

    @property
    def context_axis(self) -> str:
        return CONTEXT_AXES[self.contender_axis]

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.entries["dataset"])

    @cached_property
    def contenders(self) -> list[str]:
        return list(self.entries[self.contender_axis])

    @cached_property
    def contexts(self) -> list[str]:
        return list(self.entries[self.context_axis])

    @property
    def focus_axis(self) -> str:
        """A method and a classifier may share a name; the focus is then the method."""
        methods = self.config.methods.items()
        is_method = any(_is_named(name, entry, [self.config.focus]) for name, entry in methods)
        return "method" if is_method else "classifier"

    @property
    def focus_label(self) -> str:
        return self.label(self.focus_axis, self.config.focus or "")

    @cached_property
    def own(self) -> list[int]:
        """The indices of the contenders that are the focus, a point of its sweep, or use it."""
        focus, axis = [self.config.focus], self.focus_axis
        names = {
            name for name, entry in self.entries[axis].items() if _is_named(name, entry, focus)
        }
        if self.contender_axis == "pipeline":
            pipelines = enumerate(self.entries["pipeline"].values())
            return [place for place, entry in pipelines if getattr(entry, axis) in names]
        places = enumerate(self.contenders)
        return [place for place, name in places if name in names and axis == self.contender_axis]

    def label(self, axis: str, name: str) -> str:
        entry = self.entries[axis].get(name)
        return (entry and entry.label) or name

    def labels(self, axis: str) -> list[str]:
        """Entries that share a label are told apart by their names."""
        labels = {name: self.label(axis, name) for name in self.entries[axis]}
        uses = Counter(labels.values())
        return [
            label if uses[label] == 1 else f"{label} ({name})" for name, label in labels.items()
        ]

    @cached_property
    def contender_labels(self) -> list[str]:
        return self.labels(self.contender_axis)

    @cached_property
    def context_labels(self) -> list[str]:
        return self.labels(self.context_axis)

    @property
    def setting(self) -> str:
        """A run's single context in words, such as 'with KNN'."""
        if self.contender_axis == "pipeline":
            return "across pipelines"
        if self.context_axis != "method" or not self.entries["method"][self.contexts[0]].is_idle:
            return f"with {self.context_labels[0]}"
        resamples = any(entry.resamples for entry in self.entries["classifier"].values())
        return "with no separate sampler" if resamples else "without resampling"

    @cached_property
    def families(self) -> list[str]:
        """For each data set, its unit of evidence. The points of a sweep are one unit."""
        entries = self.entries["dataset"].items()
        return [entry.family or entry.base or name for name, entry in entries]

    @cached_property
    def paired(self) -> np.ndarray:
        """By [contender, context]: False for the pairs that are skipped by design."""
        if self.contender_axis == "pipeline":
            return np.ones((len(self.contenders), 1), dtype=bool)
        methods, classifiers = self.entries["method"], self.entries["classifier"]
        ran = np.array([(m, c) in self.pairs for m in methods for c in classifiers], dtype=bool)
        ran = ran.reshape(len(methods), len(classifiers))
        return ran if self.contender_axis == "method" else ran.T

    def pair(self, contender: int, context: int) -> tuple[str, str]:
        """The names of the method and the classifier at a place in the grid."""
        name, other = self.contenders[contender], self.contexts[context]
        if self.contender_axis == "pipeline":
            entry = self.entries["pipeline"][name]
            return entry.method, entry.classifier
        return (name, other) if self.contender_axis == "method" else (other, name)

    def cell_names(self, dataset: str, contender: int, context: int) -> dict[str, str]:
        """The columns that name a place in the grid in a CSV file."""
        method, classifier = self.pair(contender, context)
        names = {"dataset": dataset, self.contender_axis: self.contenders[contender]}
        return names | {"method": method, "classifier": classifier}

    @cached_property
    def _parts(self) -> dict[str, Self]:
        return {name: self.of(part, self.top) for name, part in self.results.parts.items()}

    def part(self, name: str | None) -> Self:
        if name is not None and name not in self.results.parts:
            raise Unavailable(f"The run has no part {name}.")
        return self if name is None else self._parts[name]

    def with_parts(self, path: str = "") -> Iterator[tuple[str, Self]]:
        """This run and every run below it, each with its path."""
        yield path, self
        for name in self.results.parts:
            yield from self.part(name).with_parts(f"{path}/{name}".lstrip("/"))

    def select(self, selection: Subset | Mapping[str, Any], whole: bool = False) -> Self:
        """The part of the grid that a selection names. ``whole`` demands all that it names."""
        if not isinstance(selection, Subset):
            selection = Subset.model_validate(selection)
        run = self.part(selection.part)
        lists = selection.datasets, selection.methods, selection.classifiers
        for axis, wanted in zip(GRID_AXES, lists, strict=True):
            kept = {
                name: entry
                for name, entry in run.entries[axis].items()
                if (not wanted or _is_named(name, entry, wanted)) and selection.admits(entry.swept)
            }
            found = {*kept, *(entry.base for entry in kept.values())}
            absent = [name for name in wanted or () if name not in found]
            if absent and (whole or not kept):
                raise Unavailable(f"Not in this run: {and_list(absent, 3)}.")
            run = run.only(axis, list(kept))
        for key, values in (selection.where or {}).items() if whole else ():
            absent = [value for value in values if value not in run.sweep(key)[1]]
            if absent:
                raise Unavailable(f"Not in this run: {key} = {and_list(absent, 3)}.")
        if selection.pipelines:
            return run.across("pipeline")._only_pipelines(selection.pipelines, whole)
        if selection.across:
            return replace(run.across(selection.across), axis_is_chosen=True)
        return run

    def across(self, axis: str) -> Self:
        """The same cells, with methods, classifiers or pipelines as the contenders."""
        if axis == self.contender_axis:
            return self
        if axis == "pipeline":
            return self._across_pipelines
        entries = {name: self.entries[name] for name in GRID_AXES}
        return replace(self, entries=entries, contender_axis=axis)

    @cached_property
    def _across_pipelines(self) -> Self:
        entries = dict(self.entries)
        pipelines = {
            f"{method}+{classifier}": self._pipeline_entry(method, classifier)
            for classifier in entries["classifier"]
            for method in entries["method"]
            if (method, classifier) in self.pairs
        }
        scores = self.scores
        names = scores["method"].astype(str) + "+" + scores["classifier"].astype(str)
        cells = scores.assign(pipeline=names, scope="all")[names.isin(list(pipelines))]
        entries |= {"pipeline": pipelines, "scope": {"all": Entry(label="All pipelines")}}
        cells = cells.astype({"pipeline": "category", "scope": "category"})
        return replace(self, entries=entries, contender_axis="pipeline", cells=cells)

    def _pipeline_entry(self, method: str, classifier: str) -> PipelineEntry:
        label = self.label("classifier", classifier)
        if not self.entries["method"][method].is_idle:
            label = f"{self.label('method', method)} + {label}"
        return PipelineEntry(label=label, method=method, classifier=classifier)

    def _only_pipelines(self, choices: list[PipelineChoice], whole: bool) -> Self:
        methods, classifiers = self.config.methods, self.config.classifiers
        kept: dict[str, PipelineEntry] = {}
        absent = []
        for choice in choices:
            matches = {
                name: entry
                for name, entry in self.entries["pipeline"].items()
                if _is_named(entry.method, methods[entry.method], [choice.method])
                and _is_named(entry.classifier, classifiers[entry.classifier], [choice.classifier])
            }
            kept |= {name: e.but(label=choice.label or e.label) for name, e in matches.items()}
            if not matches:
                absent.append(f"{choice.method} with {choice.classifier}")
        if absent and (whole or not kept):
            raise Unavailable(f"Not in this run: {and_list(absent, 3)}.")
        return replace(self, entries=self.entries | {"pipeline": kept})

    def only(self, axis: str, names: list[str]) -> Self:
        if names == list(self.entries[axis]):
            return self
        entries = self.entries | {axis: {name: self.entries[axis][name] for name in names}}
        if "pipeline" in entries:
            entries["pipeline"] = {
                name: entry
                for name, entry in entries["pipeline"].items()
                if entry.method in entries["method"] and entry.classifier in entries["classifier"]
            }
        return replace(self, entries=entries, cells=self.scores)

    def by_context(self) -> Iterator[tuple[str, Self]]:
        """A run for each context, with the suffix that tells its files from the others'.

        Each has only the contenders that are paired with its context.
        """
        self.require_cells()
        for name, paired in zip(self.contexts, self.paired.T, strict=True):
            contenders = list(itertools.compress(self.contenders, paired))
            if contenders:
                context = self.only(self.context_axis, [name]).only(self.contender_axis, contenders)
                yield name if len(self.contexts) > 1 else "", context

    @property
    def mixes_standalone(self) -> bool:
        """Whether there are several methods, and a classifier that takes none of them."""
        classifiers = self.entries["classifier"]
        alone = any(classifiers[name].stands_alone for _, name in self.pairs if name in classifiers)
        return alone and self.contender_axis == "method" and self.paired.any(axis=1).sum() > 1

    def views(self) -> Iterator[tuple[str, Self]]:
        """As ``by_context``, but standalone classifiers join one comparison of all pipelines."""
        if self.axis_is_chosen or not self.mixes_standalone:
            yield from self.by_context()
            return
        for suffix, context in self.by_context():
            if not self.entries["classifier"][context.contexts[0]].stands_alone:
                yield suffix, context
        yield "pipelines", self.across("pipeline")

    def sweep(self, parameter: str) -> tuple[str, list[Any]]:
        """The axis on which a parameter is swept, and its value in each entry, or None."""
        for axis, entries in self.entries.items():
            values = [entry.swept.get(parameter) for entry in entries.values()]
            if any(value is not None for value in values):
                return axis, values
        raise Unavailable(f"The run does not sweep {parameter}.")

    def require_cells(self) -> None:
        if self.scores.empty:
            raise Unavailable("The run has no cells for it.")

    def require_focus(self) -> int:
        """The index of the one contender that is the focus."""
        if len(self.own) > 1:
            labels = and_list((self.contender_labels[place] for place in self.own), 3)
            raise Unavailable(f"The focus takes part as {labels}. Select one of them.")
        if not self.own or len(self.contenders) < 2:
            raise Unavailable("It needs the experiment's focus and something to compare it with.")
        self.require_cells()
        return self.own[0]

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The selected rows of scores.csv."""
        cells = self.cells
        kept = [cells[axis].isin(list(names)) for axis, names in self.entries.items()]
        scores = cells[np.logical_and.reduce(kept)]
        return scores.assign(
            **{axis: scores[axis].cat.set_categories(list(e)) for axis, e in self.entries.items()}
        )

    @cached_property
    def attempted(self) -> pd.DataFrame:
        """The rows that were meant to run. Every share of cells is a share of these."""
        return self.scores[self.scores["status"] != "skipped"]

    @cached_property
    def origins(self) -> pd.Series:
        """For each attempted row that was taken from another run, the name of that run."""
        origins = self.attempted.reindex(columns=["origin"])["origin"].dropna()
        return origins[origins != ""]

    def count_folds(self, rows: pd.DataFrame) -> np.ndarray:
        """How many of some rows of ``scores`` fall on each place in the grid."""
        places = np.ravel_multi_index([rows[axis].cat.codes for axis in self._axes], self._shape)
        return np.bincount(places, minlength=np.prod(self._shape)).reshape(self._shape)

    @cached_property
    def folds(self) -> np.ndarray:
        """The number of folds over all seeds, scored or not."""
        return self.count_folds(self.scores)

    @cached_property
    def folds_with(self) -> dict[str, np.ndarray]:
        """The number of folds with each status. A pair that is skipped by design has none."""
        rows = self.scores[[*self._axes, "status"]]
        return {s: self.count_folds(rows[rows["status"] == s]) * self.paired for s in STATUSES}

    def summary(self, column: str | pd.Series) -> Summary:
        """Summarise a metric, or any series with a value for each row of ``scores``."""
        if not isinstance(column, str):
            return self._summarise(column)
        if column not in self._summaries:
            self._summaries[column] = self._summarise(self._column(column))
        return self._summaries[column]

    @cached_property
    def _summaries(self) -> dict[str, Summary]:
        return {}

    def _column(self, name: str) -> pd.Series:
        """An infinite value has no mean or spread, so it counts as missing."""
        values = self.scores[name if name in self.scores else self._known_metric(name)]
        return values.where(np.isfinite(values))

    def _summarise(self, values: pd.Series) -> Summary:
        cells = self._by_cell(values)
        expected = np.maximum(self.folds.max(axis=(1, 2), keepdims=True), 1)
        mean, sd, scored = (
            each.to_numpy().reshape(self._shape)
            for each in (cells.mean(), cells.std(), cells.count())
        )
        return Summary(mean, sd, scored == expected)

    def by_seed(self, column: str) -> np.ndarray:
        """Means over folds as [data set, contender, context, seed]; NaN in incomplete cells."""
        self.require_cells()
        means = self._by_cell(self._column(column), self.scores["seed"]).mean()
        means = means.to_numpy().reshape(*self._shape, -1)
        return np.where(self.summary(column).complete[..., None], means, np.nan)

    def oriented(self, metric: str) -> np.ndarray:
        """The means, turned so that higher is better; NaN if a fold has no score."""
        return self.direction(metric) * self.summary(metric).complete_mean

    @cached_property
    def marked_folds(self) -> dict[Mark, np.ndarray]:
        return {mark: np.sum([self.folds_with[s] for s in mark.statuses], axis=0) for mark in MARKS}

    @property
    def _axes(self) -> tuple[str, str, str]:
        return "dataset", self.contender_axis, self.context_axis

    @property
    def _shape(self) -> tuple[int, int, int]:
        return len(self.datasets), len(self.contenders), len(self.contexts)

    def marks(self, dataset: Index = ALL, contender: Index = ALL, context: Index = ALL) -> str:
        marked = self.marked_folds.items()
        return "".join(m.symbol for m, folds in marked if folds[dataset, contender, context].any())

    def marked_label(self, contender: int, context: Index = ALL) -> str:
        return f"{self.contender_labels[contender]} {self.marks(ALL, contender, context)}".strip()

    def footnotes(self) -> list[str]:
        notes, planned = [], self.folds * self.paired
        for mark, folds in self.marked_folds.items():
            of = planned if "skipped" in mark.statuses else planned - self.folds_with["skipped"]
            counts = zip(self.contender_labels, folds.sum((0, 2)), of.sum((0, 2)), strict=True)
            places = [f"{label} in {n:,} of {count(of, 'fold')}" for label, n, of in counts if n]
            if places:
                notes.append(f"{mark.symbol} {mark.meaning}: {and_list(places, 6)}.")
        return notes

    def _by_cell(self, values: pd.Series, *further: pd.Series) -> Any:
        keys = [*(self.scores[axis] for axis in self._axes), *further]
        return values.groupby(keys, observed=False)


def sd_over_seeds(values: np.ndarray) -> np.ndarray:
    """The sample standard deviation along the last axis; NaN for a single seed."""
    return values.std(axis=-1, ddof=1) if values.shape[-1] > 1 else values[..., 0] * np.nan


def _pairs_that_ran(manifest: Manifest, scores: pd.DataFrame) -> frozenset[tuple[str, str]]:
    """The (method, classifier) pairs, without those that are skipped by design.

    Some pairs, such as class weights with KNN, are known not to fit only once they are built, so
    the cells decide. A pair that was skipped for the size of the data is kept: readers must see it.
    """
    config = manifest.config
    smallest = min((facts.rows for facts in manifest.datasets.values()), default=0)
    attempted = (scores["status"] != "skipped").groupby(
        [scores["method"], scores["classifier"]], observed=True
    )

    def is_too_large(method_name: str, classifier_name: str) -> bool:
        method, classifier = config.methods[method_name], config.classifiers[classifier_name]
        excluded = {method_name, method.base} & set(classifier.not_with)
        if excluded or (classifier.stands_alone and not method.is_idle):
            return False
        return any(entry.max_rows and entry.max_rows < smallest for entry in (method, classifier))

    return frozenset(pair for pair, ran in attempted.any().items() if ran or is_too_large(*pair))


def _is_named(name: str, entry: Entry, wanted: Iterable[str | None]) -> bool:
    """Whether an entry is wanted, under its own name or that of the sweep that it came from."""
    return any(word is not None and word in (name, entry.base) for word in wanted)
