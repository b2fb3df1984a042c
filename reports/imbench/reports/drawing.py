"""Draw a result folder's tables, figures and page from what the folder holds."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from imbench.reports.analysis.run import Run
from imbench.reports.items import Item, Plot, Table
from imbench.reports.outputs import check_outputs, make_items
from imbench.reports.render.formats import table_files
from imbench.reports.render.page import index_page, report_page
from imbench.reports.render.painting import plot_files, style_settings
from imbench.reports.render.style import PrintStyle, styled
from imbench.results.folder import part_folder, part_names, read_manifest, read_results
from imbench.results.ledger import Ledger, checksum, checksum_of, is_result_file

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


def styled_items(run: Run, style: PrintStyle) -> list[Item]:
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
    items = styled_items(run, style)
    files: dict[str, bytes] = {}
    for item in items:
        if isinstance(item, Table):
            files |= table_files(item, style)
        elif isinstance(item, Plot):
            files |= plot_files(item, style)
    return files | {"report.html": report_page(run, items, files)}
