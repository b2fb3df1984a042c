"""A run's report: drawn into its result folder, or held as Python objects."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from rich.console import Console

from imbench.reports.analysis.run import Run
from imbench.reports.items import Item, Plot, Table
from imbench.reports.outputs import check_outputs, make_items
from imbench.reports.page import index_page, notebook_view, report_page
from imbench.reports.render.plot_files import painted, plot_files, style_settings
from imbench.reports.render.style import PrintStyle, styled
from imbench.reports.render.table_files import table_data, table_files
from imbench.reports.terminal import print_summary
from imbench.results.errors import ResultError
from imbench.results.folder import Results, part_folder, part_names, read_manifest, read_results
from imbench.results.ledger import Ledger, checksum, checksum_of, is_result_file

__all__ = ["Report", "ResultError", "Results", "draw", "read_results"]

SOURCES = (".py", ".jinja", ".css", ".js")


def draw(
    out: str | Path, force: bool = False, style: PrintStyle | None = None, overwrite: bool = False
) -> None:
    """Write the tables, figures and page of a result folder. No model is fitted.

    Nothing is drawn if the results, the style, this package and the drawn files are all unchanged.

    Parameters
    ----------
    out : str or Path
        The result folder.
    force : bool, default=False
        Draw even if nothing has changed.
    style : PrintStyle, optional
        The width, digits and other choices for print.
    overwrite : bool, default=False
        Replace drawn files that have been edited since.

    Raises
    ------
    ResultError
        If the folder cannot be read, or a file that would be replaced is not imbench's own.
    """
    out, style = Path(out), style or PrintStyle()
    manifest = read_manifest(out)
    for part in part_names(manifest) if manifest.config.index else ():
        draw(part_folder(out, part), force, style, overwrite)

    fingerprint = _fingerprint(out, style)
    ledger = Ledger(out, overwrite)
    if not force and ledger.drawn_from == fingerprint and ledger.is_intact("report"):
        return

    run = Run.of(read_results(out))
    for _, checked in run.with_parts():
        check_outputs(checked.config)
    files = {"report.html": index_page(run)} if manifest.config.index else _report(run, style)
    ledger.replace("report", files, fingerprint)


def _styled_items(run: Run, style: PrintStyle) -> list[Item]:
    """Every output of a run, with its tables' numbers as the style wants them."""
    return [styled(item, style) if isinstance(item, Table) else item for item in make_items(run)]


def _fingerprint(out: Path, style: PrintStyle) -> str:
    sources = sorted(path for path in Path(__file__).parent.rglob("*") if path.suffix in SOURCES)
    inputs = [checksum_of(path) for path in (*sources, *_input_files(out))]
    # A style file counts by its content, not by its name.
    choices = replace(style, matplotlib_style=None), style_settings(style)
    return checksum(repr([inputs, choices]).encode())


def _input_files(out: Path) -> Iterator[Path]:
    manifest = read_manifest(out)
    yield out / "manifest.json"
    yield from (out / name for name in manifest.checksums if is_result_file(name))
    for part in part_names(manifest):
        yield from _input_files(part_folder(out, part))


def _report(run: Run, style: PrintStyle) -> dict[str, bytes]:
    items = _styled_items(run, style)
    files: dict[str, bytes] = {}
    for item in items:
        if isinstance(item, Table):
            files |= table_files(item, style)
        elif isinstance(item, Plot):
            files |= plot_files(item, style)
    return files | {"report.html": report_page(run, items, files)}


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
        return _styled_items(Run.of(self.results), self.style)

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
