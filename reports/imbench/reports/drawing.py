"""Draw a result folder's tables, figures and page from what the folder holds."""

from collections.abc import Iterator
from pathlib import Path

from imbench.reports.analysis.run import Run
from imbench.reports.items import Plot, Table
from imbench.reports.outputs import check_outputs, make_items
from imbench.reports.render.canvas import plot_files
from imbench.reports.render.formats import table_files
from imbench.reports.render.page import index_page, report_page
from imbench.results.folder import part_folder, part_names, read_manifest, read_results
from imbench.results.ledger import Ledger, checksum, checksum_of, is_result_file


def draw(out: str | Path, force: bool = False) -> None:
    """Nothing is drawn if the results, this package and the drawn files are all unchanged."""
    out = Path(out)
    manifest = read_manifest(out)
    is_index = manifest["config"].get("index")
    for part in part_names(manifest) if is_index else ():
        draw(part_folder(out, part), force)

    sources = [
        path for path in Path(__file__).parent.rglob("*") if path.suffix in (".py", ".jinja")
    ]
    inputs = [checksum_of(path) for path in (*sorted(sources), *_input_files(out))]
    fingerprint = checksum(repr(inputs).encode())
    ledger = Ledger(out)
    if not force and ledger.drawn_from == fingerprint and ledger.is_intact("report"):
        return

    run = Run.of(read_results(out))
    for _, checked in run.with_parts():
        check_outputs(checked.config)
    ledger.replace(
        "report", {"report.html": index_page(run)} if is_index else _report(run), fingerprint
    )


def _input_files(out: Path) -> Iterator[Path]:
    manifest = read_manifest(out)
    yield out / "manifest.json"
    yield from (out / name for name in manifest["checksums"] if is_result_file(name))
    for part in part_names(manifest):
        yield from _input_files(part_folder(out, part))


def _report(run: Run) -> dict[str, bytes]:
    items = make_items(run)
    files: dict[str, bytes] = {}
    for item in items:
        if isinstance(item, Table):
            files |= table_files(item)
        elif isinstance(item, Plot):
            files |= plot_files(item)
    return files | {"report.html": report_page(run, items, files)}
