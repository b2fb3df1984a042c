"""What an output kind returns: tables and plots, not yet tied to a file format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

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
    """

    title: str
    name: str = ""
    notes: list[str] = field(default_factory=list)
    optimistic: bool = False
    section: str = ""

    @property
    def heading(self) -> str:
        return f"{self.title} (optimistic)" if self.optimistic else self.title


@dataclass(frozen=True)
class Cell:
    text: str
    bold: bool = False
    marks: str = ""


@dataclass(kw_only=True)
class Table(Item):
    """``layout`` has a letter per column: l for a name, r for a number, p for running text.

    ``data`` holds the unrounded values, for the CSV file. The last ``summary_rows`` are ruled off.
    """

    header: list[str]
    rows: Sequence[Sequence[Cell | str]]
    layout: str
    data: pd.DataFrame
    summary_rows: int = 0

    @property
    def cells(self) -> list[list[Cell]]:
        return [
            [Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in self.rows
        ]


@dataclass(kw_only=True)
class Plot(Item):
    paint: Callable[[], "Figure"]
