"""A data set's config entry. Quick to import: no pandas here."""

from typing import Annotated, Any, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from imbench.datasets.damage import Damage
from imbench.datasets.validation import Model, Spec, ValueLists

Share = Annotated[float, Field(ge=0, lt=1)]


class Entry(Model):
    """What data sets, methods and classifiers have in common.

    An entry with a ``sweep`` is expanded into one per combination, each with the entry's name
    as ``base`` and its own values as ``swept``.
    """

    label: str = ""
    sweep: ValueLists = {}
    base: str | None = None
    swept: dict[str, Any] = {}

    @model_serializer(mode="wrap")
    def _without_defaults(self, handler: SerializerFunctionWrapHandler) -> dict[str, Any]:
        fields = type(self).model_fields
        return {
            key: v for key, v in handler(self).items() if getattr(self, key) != fields[key].default
        }


class DatasetEntry(Entry):
    """Where a data set comes from, and how it is prepared.

    Attributes
    ----------
    file : str or None
        The path of a data file. An entry has exactly one of this and the next three sources.
    openml : int or None
        The id of a data set on OpenML.
    loader : dict or None
        A function that returns the data, as ``_target_``, with its arguments.
    in_memory : bool
        Whether the data were passed to ``benchmark`` or ``compare`` as objects.
    sheet, encoding : str or None
        As for ``read_table``.
    test_file : str or None
        A second file with the test rows, which gives the data set one fixed fold.
    partitions : bool
        Whether ``file`` is the first training file of KEEL's partitions.
    target, positive, drop_classes, merge_classes : optional
        As for ``from_table``.
    group, time, drop, keep, categorical, numeric : optional
        As for ``from_table``.
    one_vs_rest : bool
        Whether to expand the entry into one two-class data set for each class.
    hash : str or None
        The content hash that the data must have.
    label_noise, missing_values, minority_removed : float
        The damage done to each training fold, as a share from 0 to below 1.
    family : str or None
        A name shared by related data sets, which statistical tests count once.
    label, source, credit, note : str or None
        The name in reports, where the data come from, who made them, and what was changed.
    named_in_paper : bool or None
        Whether the paper that an experiment reproduces names this data set.
    sweep : dict of str to list
        Values of the loader's arguments or of the damage, to be run side by side.
    base : str or None
        For one point of a sweep, the name of the entry that was swept.
    swept : dict
        For one point of a sweep, its values.
    """

    file: str | None = None
    openml: int | None = None
    loader: Spec | None = None
    in_memory: bool = False

    sheet: str | None = None
    encoding: str | None = None
    test_file: str | None = None
    partitions: bool = False
    target: str | None = None
    positive: Any = None
    group: str | None = None
    time: str | None = None
    drop: list[str] = []
    keep: list[str] = []
    categorical: list[str] = []
    numeric: list[str] = []
    drop_classes: list[Any] = []
    merge_classes: dict[Any, list[Any]] = {}
    one_vs_rest: bool = False
    hash: str | None = None

    # Damage done to the training rows of each fold, for robustness experiments.
    label_noise: Share = 0.0
    missing_values: Share = 0.0
    minority_removed: Share = 0.0

    family: str | None = None
    source: str | None = None
    credit: str | None = None
    named_in_paper: bool | None = None
    note: str | None = None

    @property
    def damage(self) -> Damage:
        """What is done to each training fold."""
        return Damage(*(getattr(self, kind) for kind in Damage._fields))

    @field_validator("drop", "keep", "categorical", "numeric", "drop_classes", mode="before")
    @classmethod
    def _as_list(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | int | float) else given

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = [source for source in (self.file, self.openml, self.loader) if source is not None]
        if len(sources) + self.in_memory != 1:
            raise ValueError("a data set needs exactly one of the keys file, openml and loader")
        if self.file is None and (self.sheet or self.encoding or self.test_file or self.partitions):
            raise ValueError("sheet, encoding, test_file and partitions need the key file")
        if self.test_file and self.partitions:
            raise ValueError("test_file and partitions both give the folds; remove one of them")
        return self
