"""A run's tables and figures as Python objects, for notebooks and scripts."""

import io
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd
from rich.console import Console

from imbench.reports.analysis.run import Run
from imbench.reports.drawing import styled_items
from imbench.reports.items import Item, Plot, Table
from imbench.reports.render.formats import table_data
from imbench.reports.render.page import notebook_view
from imbench.reports.render.painting import painted
from imbench.reports.render.style import PrintStyle
from imbench.reports.render.terminal import print_summary
from imbench.results.folder import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report:
    """The tables and figures of a run. It needs no result folder, and writes no file.

    A notebook shows its finding and tables. Nothing is computed until it is asked for.

    Parameters
    ----------
    results : Results
        The run, from ``read_results`` or in memory.
    style : PrintStyle, optional
        The width and style of the figures, and the digits that a notebook shows.
    """

    def __init__(self, results: Results, style: PrintStyle | None = None) -> None:
        self.results = results
        self.style = style or PrintStyle()

    @cached_property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """The unrounded values of each table, under the name and in the form of its CSV file."""
        return {item.name: table_data(item) for item in self._items if isinstance(item, Table)}

    @cached_property
    def figures(self) -> Mapping[str, "Figure"]:
        """Each matplotlib figure, under the name of its file. It is painted when first used."""
        return _Figures({p.name: p for p in self._items if isinstance(p, Plot)}, self.style)

    @cached_property
    def _items(self) -> list[Item]:
        return styled_items(Run.of(self.results), self.style)

    def __getstate__(self) -> dict[str, object]:
        """Plots hold local functions, which cannot be pickled, so they are made again."""
        return {"results": self.results, "style": self.style}

    def _repr_html_(self) -> str:
        return notebook_view(Run.of(self.results), self._items)

    def __repr__(self) -> str:
        text = io.StringIO()
        console = Console(file=text, width=100, color_system=None, force_jupyter=False)
        print_summary(self.results, console)
        return text.getvalue().rstrip()


class _Figures(Mapping[str, "Figure"]):
    def __init__(self, plots: dict[str, Plot], style: PrintStyle) -> None:
        self._plots, self._style = plots, style
        self._painted: dict[str, Figure] = {}

    def __getitem__(self, name: str) -> "Figure":
        if name not in self._painted:
            self._painted[name] = painted(self._plots[name], self._style)
        return self._painted[name]

    def __contains__(self, name: object) -> bool:
        return name in self._plots

    def __iter__(self) -> Iterator[str]:
        return iter(self._plots)

    def __len__(self) -> int:
        return len(self._plots)

    def __repr__(self) -> str:
        return f"<figures: {', '.join(self._plots)}>"
