"""The choices that fit tables and figures to a paper."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from imbench.reports.items import Table, TableCell
from imbench.reports.wording import DECIMALS, with_spread
from imbench.results.errors import ResultError

NARROWEST, WIDEST = 2.5, 20.0
MOST_DIGITS = 10


@dataclass(frozen=True)
class PrintStyle:
    """How tables and figures are set. None of it changes a score or a CSV file.

    Parameters
    ----------
    width : float, optional
        The width in inches that figures have and that LaTeX tables must fit. By default figures
        are at most 7 inches wide, and tables fit both one-column and two-column articles.
    digits : int, optional
        The number of decimals of the scores in tables; three by default.
    sd : bool, default=True
        Whether tables show a standard deviation beside each mean.
    span : bool, default=False
        Whether every LaTeX table is a ``table*``, which spans both columns of a page.
    matplotlib_style : str or Path, optional
        The name of a matplotlib style, or a style file. It is applied on top of imbench's own.

    Raises
    ------
    ResultError
        If the width or the number of digits is out of range.
    """

    width: float | None = None
    digits: int | None = None
    sd: bool = True
    span: bool = False
    matplotlib_style: str | Path | None = None

    def __post_init__(self) -> None:
        if self.width is not None and not NARROWEST <= self.width <= WIDEST:
            raise ResultError(
                f"The width must be between {NARROWEST:g} and {WIDEST:g} inches, not {self.width}."
            )
        if self.digits not in (None, *range(MOST_DIGITS + 1)):
            raise ResultError(f"The digits must be from 0 to {MOST_DIGITS}, not {self.digits}.")


def styled(table: Table, style: PrintStyle) -> Table:
    """The table with its scores rounded, and with or without their standard deviations."""
    rows = [[_styled_cell(cell, style) for cell in row] for row in table.cells]
    notes = list(table.notes)
    if style.sd and table.sd_note:
        notes.insert(min(len(notes), table.optimistic + 1), table.sd_note)
    return replace(table, rows=rows, notes=notes, sd_note="")


def _styled_cell(cell: TableCell, style: PrintStyle) -> TableCell:
    if cell.value is None or (style.sd and style.digits is None):
        return cell
    mean, sd, signed = cell.value
    decimals = DECIMALS if style.digits is None else int(style.digits)
    return replace(cell, text=with_spread(mean, sd if style.sd else math.nan, signed, decimals))
