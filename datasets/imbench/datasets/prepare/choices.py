"""What a user may say about a table, and the columns that the names refer to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from imbench.datasets.errors import DataError
from imbench.datasets.wording import unknown

# Given as `time` and as `numeric`, these stop the search for such columns.
NO_TIME, ALL_NUMBERS = "none", "all"


@dataclass(frozen=True)
class Choices:
    """The keywords of `from_table`, which explains them."""

    target: Any = None
    positive: object = None
    group: Any = None
    time: Any = None
    drop: Iterable[Any] = ()
    keep: Iterable[Any] = ()
    categorical: Iterable[Any] = ()
    numeric: Iterable[Any] = ()
    drop_classes: Iterable[Any] = ()
    merge_classes: Mapping[Any, Iterable[Any]] | None = None

    @property
    def time_column(self) -> Any:
        """The column that is named as the time, if any."""
        return None if str(self.time).lower() == NO_TIME else self.time

    def given(self) -> dict[str, Any]:
        """The choices that were made, as keywords."""
        return {key: v for key, v in vars(self).items() if v not in (None, (), [], {})}


def as_list(given: object) -> list[Any]:
    """Several names or labels, of which a single one may be given bare."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        return [] if given is None else [given]
    return list(given)


def find_column(name: object, columns: Iterable[str]) -> str:
    """The column that a user means, whatever the letter case and spacing.

    Where the columns have no names, an integer is a position counted from 0.
    """
    names = list(columns)
    wanted = " ".join(str(name).split())
    if wanted in names:
        return wanted
    if isinstance(name, int) and f"column_{name + 1}" in names:
        return f"column_{name + 1}"
    for candidate in names:
        if fold(candidate) == fold(name):
            return candidate
    raise DataError(unknown("column", wanted, names))


def find_columns(names: object, columns: Iterable[str]) -> list[str]:
    """As `find_column`, for any number of names."""
    available = list(columns)
    return list(dict.fromkeys(find_column(name, available) for name in as_list(names)))


def fold(text: object) -> str:
    """Text in lower case, with single spaces."""
    return " ".join(str(text).lower().split())
