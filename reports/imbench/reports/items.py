"""What an output kind returns: tables and plots, not yet tied to a file format."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import pandas as pd

from imbench.reports.wording import with_spread

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OPTIMISTIC = (
    "Optimistic protocol: settings were picked on the reported test scores, "
    "so these numbers overstate what new data would give."
)


@dataclass(kw_only=True)
class Item:
    """On its own, an output that could not be made: its notes say why.

    A kind sets ``name`` only to tell its items apart; the output's name is put before it.
    A ``folded`` item is closed on the page until the reader opens it. Of one that is
    ``files_only`` the page gives just the file names.
    """

    title: str
    name: str = ""
    notes: list[str] = field(default_factory=list)
    optimistic: bool = False
    section: str = ""
    folded: bool = False
    files_only: bool = False

    @property
    def heading(self) -> str:
        return f"{self.title} (optimistic)" if self.optimistic else self.title


@dataclass(kw_only=True)
class Text(Item):
    """Paragraphs under a headline, which is the title."""

    paragraphs: list[str]


class Score(NamedTuple):
    mean: float
    sd: float
    signed: bool


@dataclass(frozen=True)
class TableCell:
    """``tone`` marks a verdict, or the focus. A cell with a ``value`` can be rounded anew."""

    text: str
    bold: bool = False
    marks: str = ""
    tone: Literal["", "good", "bad", "neutral", "focus"] = ""
    value: Score | None = None

    @classmethod
    def score(
        cls,
        mean: float,
        sd: float = math.nan,
        bold: bool = False,
        marks: str = "",
        signed: bool = False,
    ) -> "TableCell":
        """A score, whose digits and standard deviation the print style decides."""
        return cls(with_spread(mean, sd, signed), bold, marks, value=Score(mean, sd, signed))


@dataclass(kw_only=True)
class Table(Item):
    """``layout`` has a letter per column: l for a name, r for a number, p for running text.

    ``data`` holds the unrounded values, for the CSV file. The last ``summary_rows`` are ruled off.
    ``sd_note`` explains the standard deviations, and is left out with them.
    """

    header: list[str]
    rows: Sequence[Sequence[TableCell | str]]
    layout: str
    data: pd.DataFrame
    summary_rows: int = 0
    sd_note: str = ""

    @cached_property
    def cells(self) -> list[list[TableCell]]:
        return [
            [TableCell(cell) if isinstance(cell, str) else cell for cell in row]
            for row in self.rows
        ]


@dataclass(kw_only=True)
class Plot(Item):
    paint: Callable[[], "Figure"]


@dataclass(kw_only=True)
class Explorer(Item):
    """A leaderboard that the reader filters and sorts on the page. ``data()`` goes in as JSON."""

    data: Callable[[], dict[str, Any]]
