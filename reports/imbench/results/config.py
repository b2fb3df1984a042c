"""What an experiment computes and draws, as the manifest records it."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictInt, field_validator, model_validator

from imbench.datasets.description import DatasetEntry, Entry
from imbench.datasets.validation import Model, Spec, ValueLists
from imbench.methods.metrics import METRICS

Count = Annotated[StrictInt, Field(gt=0)]


class EstimatorEntry(Entry):
    estimator: Spec | None = None
    grid: ValueLists = {}
    max_rows: Count | None = None


class MethodEntry(EstimatorEntry):
    """A sampler as ``estimator``, a ``wrapper`` around the classifier, or neither.

    With ``pick``, every combination is run and the best on the test folds is reported.
    """

    wrapper: Spec | None = None
    pick: ValueLists = {}

    @property
    def resamples(self) -> bool:
        return self.estimator is not None

    @property
    def is_idle(self) -> bool:
        return self.estimator is None and self.wrapper is None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.estimator and self.wrapper:
            raise ValueError("takes either estimator or wrapper, not both")
        if self.is_idle and (self.grid or self.sweep or self.pick):
            raise ValueError("has no estimator, so it has no parameters to vary")
        return self


class ClassifierEntry(EstimatorEntry):
    """``resamples`` and ``standalone`` both pair it only with methods that do nothing.

    The first says that it resamples by itself; the second that it handles imbalance some other way.
    """

    resamples: bool = False
    standalone: bool = False
    not_with: list[str] = []

    @property
    def stands_alone(self) -> bool:
        return self.resamples or self.standalone


class MetricColumn(Model):
    """What a report must know of a metric."""

    label: str = ""
    higher_is_better: bool = True


def built_in_columns() -> dict[str, MetricColumn]:
    return {
        name: MetricColumn(label=metric.label, higher_is_better=metric.higher_is_better)
        for name, metric in METRICS.items()
    }


class MetricEntry(MetricColumn):
    """A further metric: a scikit-learn ``scorer``, or a ``function`` of labels and predictions."""

    scorer: str | Spec | None = None
    function: Spec | None = None
    needs: Literal["labels", "scores", "probabilities"] = "labels"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.scorer is None) == (self.function is None):
            raise ValueError("needs either 'scorer: NAME' or 'function: {_target_: module.name}'")
        return self


class Split(Model):
    """Cross-validation in ``folds`` folds, one hold-out of ``test_size``, or any ``splitter``.

    Cross-validation is run ``repeats`` times on data sets of at most ``repeat_up_to`` rows.
    """

    folds: Annotated[StrictInt, Field(gt=1)] | None = None
    test_size: Annotated[float, Field(gt=0, lt=1)] | None = None
    stratified: bool = True
    repeats: Count = 1
    repeat_up_to: Count | None = None
    splitter: Spec | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.splitter and (self.folds is None) == (self.test_size is None):
            raise ValueError("takes either folds or test_size: add folds=null, or test_size=null")
        return self


class Protocol(Model):
    """How cells are split, encoded, scaled and tuned."""

    name: str = "default"
    optimistic: bool = False
    metric: str = "gmean"
    group_duplicates: bool = False
    split: Split = Split.model_construct(folds=5)
    many_categories: Literal["target", "pool"] = "target"
    scaler: Spec | None = None
    tuning: Split | None = None


class Config(Model):
    """A whole experiment, with its sweeps expanded and nothing left open.

    The options of ``outputs``, ``claims`` and ``exhibits`` depend on their kinds, which check them.
    ``built_in_metrics`` are those that imbench had when it ran, so a folder knows its own columns.
    """

    name: str = "run"
    title: str = ""
    description: str | None = None
    focus: str | None = None
    datasets: dict[str, DatasetEntry] = {}
    methods: dict[str, MethodEntry] = {}
    classifiers: dict[str, ClassifierEntry] = {}
    built_in_metrics: dict[str, MetricColumn] = Field(default_factory=built_in_columns)
    metrics: dict[str, MetricEntry] = {}
    seeds: Annotated[list[Annotated[StrictInt, Field(ge=0, lt=2**32)]], Field(min_length=1)] = [0]
    protocol: Protocol = Protocol.model_construct()
    outputs: dict[str, dict[str, Any]] = {}
    claims: dict[str, dict[str, Any]] = {}
    exhibits: dict[str, dict[str, Any]] = {}
    parts: dict[str, list[str]] = {}
    index: bool = False

    @field_validator("seeds", mode="before")
    @classmethod
    def _as_list(cls, seeds: Any) -> Any:
        return seeds if isinstance(seeds, list) else [seeds]

    @field_validator("seeds")
    @classmethod
    def _each_once(cls, seeds: list[int]) -> list[int]:
        return list(dict.fromkeys(seeds))

    @property
    def metric_names(self) -> list[str]:
        """The metric columns of scores.csv."""
        return list(self.built_in_metrics | self.metrics)

    def metric_label(self, name: str) -> str:
        return (self.metrics.get(name) or self.built_in_metrics[name]).label or name

    def direction(self, metric: str) -> int:
        """The factor that makes higher better."""
        column = self.metrics.get(metric) or self.built_in_metrics[metric]
        return 1 if column.higher_is_better else -1
