"""The end of a run in the terminal: its main tables and its finding."""

import re
import textwrap
from collections.abc import Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text as RichText

from imbench.reports import findings
from imbench.reports.analysis.run import Run
from imbench.reports.items import Item, Table, TableCell, Text
from imbench.reports.outputs import make_output
from imbench.reports.render import maths
from imbench.reports.render.style import PrintStyle, styled
from imbench.results.folder import Results

MOST_DATASETS = 20  # beyond this, mean ranks stand in for tables that would fill many screens
PADDING = 2
TONES = {"good": "green", "bad": "red", "neutral": "dim", "focus": "cyan"}
# Control codes, and the marks that reorder the text around them.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_ASCII = {"†": "(a)", "‡": "(b)", "§": "(c)", "¶": "(d)", "±": "+/-", "−": "-", "–": "-"}
_ASCII |= {"×": "x", "…": "...", "≤": "<=", "≥": ">="}


def print_summary(results: Results, console: Console) -> None:
    """Print a run's main tables and its finding.

    Parameters
    ----------
    results : Results
        The run, from ``read_results`` or in memory.
    console : rich.console.Console
        Where to print. Characters that its encoding lacks are spelt in ASCII.
    """
    run = Run.of(results)
    if run.config.index:
        for name in results.parts:
            part = run.part(name)
            console.print(_text(part.title, console, "bold"))
            _print_finding(part, [], console)
        return
    items = list(_main_items(run))
    for table in items:
        if isinstance(table, Table) and not table.folded:
            _print_table(styled(table, PrintStyle()), console)
    _print_finding(run, [item for item in items if isinstance(item, Text)], console)


def _main_items(run: Run) -> Iterator[Item]:
    boards = [spec for spec in run.config.outputs.values() if spec["kind"] == "leaderboard"]
    if run.recommendation:
        specs = [{"kind": "options", "metrics": ["recall", "precision", "auc"]}]
    elif len(run.datasets) > MOST_DATASETS and len(run.contenders) > 1:
        specs = [{"kind": "rank_by_classifier"}, {"kind": "claims"}]
    else:
        specs = [{"kind": "scores" if len(run.scores) else "datasets"}, {"kind": "claims"}]
    for spec in boards or specs:
        yield from make_output(run, "main", spec)


def _print_finding(run: Run, texts: list[Text], console: Console) -> None:
    for text in texts or [findings.opening(run)]:
        if texts or run.recommendation:
            console.print(_text(text.title, console, "bold"))
        for paragraph in text.paragraphs:
            console.print(_text(paragraph, console))
        for note in text.notes:
            console.print(_text(note, console, "dim"))
    for caution in findings.cautions(run):
        console.print(_text(caution, console, "bold yellow"))


def _print_table(table: Table, console: Console) -> None:
    console.print(_text(table.heading, console, "bold"))
    cells = [[_cell(cell, console) for cell in row] for row in table.cells]
    header = [_text(heading, console) for heading in table.header]
    if sum(_column_widths([header, *cells])) > console.width:
        header = list(map(_wrapped, header, _column_widths(cells or [header])))
    for columns in _column_blocks(table, [header, *cells], console.width):
        block = RichTable(
            box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 0, 0, 1)
        )
        for j in columns:
            block.add_column(
                header[j],
                justify="right" if table.layout[j] == "r" else "left",
                overflow="fold",
            )
        for row in cells:
            block.add_row(*(row[j] for j in columns))
        console.print(block, "")
    for note in table.notes:
        console.print(_text(note, console, "dim"))
    console.print()


def _wrapped(heading: RichText, width: int) -> RichText:
    lines = textwrap.wrap(heading.plain, max(width - PADDING, 8), break_long_words=False)
    return RichText("\n".join(lines))


def _column_widths(rows: list[list[RichText]]) -> list[int]:
    return [
        PADDING + max(cell_len(line) for text in column for line in text.plain.split("\n"))
        for column in zip(*rows, strict=True)
    ]


def _column_blocks(table: Table, rows: list[list[RichText]], width: int) -> list[list[int]]:
    """A table of numbers too wide for the terminal continues below, under its first column."""
    if "p" in table.layout or table.layout.startswith("ll"):
        return [list(range(len(table.header)))]
    widths = _column_widths(rows)
    blocks = [[0]]
    for j in range(1, len(widths)):
        if len(blocks[-1]) > 1 and sum(widths[i] for i in blocks[-1]) + widths[j] > width:
            blocks.append([0])
        blocks[-1].append(j)
    return blocks


def _cell(cell: TableCell, console: Console) -> RichText:
    style = f"{'bold' * cell.bold} {TONES.get(cell.tone, '')}".strip()
    return _text(cell.text.replace(" ± ", "±") + cell.marks, console, style)


def _text(text: str, console: Console, style: str = "") -> RichText:
    """Neither rich's markup nor the terminal's control codes act in it."""
    encoding = console.encoding
    spelt = {
        ord(char): word for char, word in _ASCII.items() if not char.encode(encoding, "ignore")
    }
    shown = _CONTROL.sub(" ", maths.as_plain(text)).translate(spelt)
    return RichText(shown.encode(encoding, "backslashreplace").decode(encoding), style)
