"""The end of a run in the terminal: its main tables and its finding."""

import re

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from imbench.reports import prose
from imbench.reports.analysis.run import Run
from imbench.reports.items import Cell, Table
from imbench.reports.outputs import Spec, make_output
from imbench.results.folder import Results

MOST_DATASETS = 20  # beyond this, mean ranks stand in for tables that would fill many screens


def print_summary(results: Results, console: Console) -> None:
    run = Run.of(results)
    if run.config.get("index"):
        for name in results.parts:
            part = run.part(name)
            console.print(_text(part.title, "bold"))
            _print_finding(part, console)
        return
    tables = [item for spec in _shown(run) for item in make_output(run, spec["kind"], spec)]
    for table in tables:
        if isinstance(table, Table):
            _print_table(table, console)
    _print_finding(run, console)


def _shown(run: Run) -> list[Spec]:
    if run.recommendation:
        return [{"kind": "options", "metrics": ["recall", "precision", "auc"]}]
    kind = "scores" if len(run.scores) else "datasets"
    if len(run.datasets) > MOST_DATASETS and len(run.contenders) > 1:
        kind = "rank_by_classifier"
    return [{"kind": kind}, {"kind": "claims"}]


def _print_finding(run: Run, console: Console) -> None:
    if advice := run.recommendation:
        console.print(_text(advice["headline"], "bold"))
    for finding in advice["paragraphs"] if advice else prose.findings(run):
        console.print(_text(finding))
    for caution in prose.cautions(run):
        console.print(_text(caution, "bold yellow"))


def _print_table(table: Table, console: Console) -> None:
    console.print(_text(table.heading, "bold"))
    cells = [[_cell(cell) for cell in row] for row in table.cells]
    for columns in _column_blocks(table, cells, console.width):
        block = RichTable(
            box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 0, 0, 1)
        )
        for j in columns:
            block.add_column(
                _text(table.header[j]),
                justify="right" if table.layout[j] == "r" else "left",
                overflow="fold",
            )
        for row in cells:
            block.add_row(*(row[j] for j in columns))
        console.print(block, "")
    for note in table.notes:
        console.print(_text(note, "dim"))
    console.print()


def _column_blocks(table: Table, cells: list[list[Text]], width: int) -> list[list[int]]:
    """A table of numbers too wide for the terminal continues below, under its first column."""
    if "p" in table.layout or table.layout.startswith("ll"):
        return [list(range(len(table.header)))]
    widths = [
        2 + max(_text(heading).cell_len, *(row[j].cell_len for row in cells))
        for j, heading in enumerate(table.header)
    ]
    blocks = [[0]]
    for j in range(1, len(widths)):
        if len(blocks[-1]) > 1 and sum(widths[i] for i in blocks[-1]) + widths[j] > width:
            blocks.append([0])
        blocks[-1].append(j)
    return blocks


def _cell(cell: Cell) -> Text:
    return _text(cell.text.replace(" ± ", "±") + cell.marks, "bold" if cell.bold else "")


def _text(text: str, style: str = "") -> Text:
    """Neither rich's markup nor the terminal's control codes act in it."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text), style)
