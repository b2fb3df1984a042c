"""A data set's config entry. Quick to import: no pandas here."""

from typing import Annotated, Any, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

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
    """Where a data set comes from, and how it is prepared. The manual explains each key."""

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

    @field_validator("drop", "keep", "categorical", "drop_classes", mode="before")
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
