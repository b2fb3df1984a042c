"""A table's files: Markdown, LaTeX and CSV."""

import re

import pandas as pd

from imbench.reports.items import Table, TableCell
from imbench.reports.render import maths
from imbench.reports.render.latex import latex
from imbench.reports.render.style import PrintStyle
from imbench.results.csv_text import to_csv


def table_files(table: Table, style: PrintStyle) -> dict[str, bytes]:
    return {
        f"tables/{table.name}.md": markdown(table).encode(errors="backslashreplace"),
        f"tables/{table.name}.tex": latex(table, style).encode(),
        f"tables/{table.name}.csv": to_csv(table_data(table)),
    }


def table_data(table: Table) -> pd.DataFrame:
    """The unrounded values, labelled if they are optimistic."""
    return table.data.assign(protocol="optimistic") if table.optimistic else table.data


def markdown(table: Table) -> str:
    def shown(cell: TableCell) -> str:
        text = _markdown_text(cell.text)
        return " ".join(
            filter(None, [f"**{text}**" if cell.bold else text, _markdown_text(cell.marks)])
        )

    rule = ["---:" if kind == "r" else ":---" for kind in table.layout]
    rows = [map(_markdown_text, table.header), rule, *(map(shown, row) for row in table.cells)]
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    notes = map(_markdown_text, table.notes)
    return "\n\n".join([f"**{_markdown_text(table.heading)}**", body, *notes]) + "\n"


def _markdown_text(text: str) -> str:
    return maths.convert(" ".join(text.split()), _markdown_literal, _markdown_formula)


def _markdown_formula(formula: maths.Formula) -> str:
    """A bar would end the cell, and a bracket could open a tag."""
    named = {"|": r"\vert ", "<": r"\lt ", ">": r"\gt ", "*": r"\ast ", "[": r"\lbrack "}
    return f"${formula.tex.translate(str.maketrans(named)).strip()}$"


def _markdown_literal(text: str) -> str:
    escaped = re.sub(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return re.sub(r"&(?=\S)", "&amp;", escaped).replace("<", "&lt;")
