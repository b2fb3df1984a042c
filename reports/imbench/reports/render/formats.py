"""Write a table as Markdown, booktabs LaTeX and CSV. All its text is taken literally."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np

from imbench.reports.items import Cell, Table
from imbench.results.csv_text import to_csv

# A larger table continues in further floats, so that each fits a page.
LATEX_COLUMNS = 6
LATEX_LINES = 36
LINE_CHARACTERS = 88
CHARACTER_EM = 0.47

_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's end these would be read as its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "±": r"$\pm$",
    "−": "$-$",
    "×": r"$\times$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "–": "--",
    "—": "---",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "§": r"\S{}",
    "¶": r"\P{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def table_files(table: Table) -> dict[str, bytes]:
    data = table.data.assign(protocol="optimistic") if table.optimistic else table.data
    return {
        f"tables/{table.name}.md": markdown(table).encode(errors="backslashreplace"),
        f"tables/{table.name}.tex": latex(table).encode(),
        f"tables/{table.name}.csv": to_csv(data),
    }


def markdown(table: Table) -> str:
    def shown(cell: Cell) -> str:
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
    escaped = re.sub(r"[\\`*\[\]|$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"&(?=\S)", "&amp;", escaped).replace("<", "&lt;")


def latex(table: Table) -> str:
    pieces = list(_latex_pieces(table))
    floats = ["% Needs booktabs. With graphicx loaded, a wide table shrinks to the line width."]
    for index, tabular in enumerate(pieces):
        caption = _latex_text(table.heading) + (" (continued)" if index else "")
        notes = table.notes if index == len(pieces) - 1 else []
        floats += [
            r"\begin{table}[htbp]",
            rf"\caption{{{caption}}}"
            + ("" if index else rf"\label{{tab:{_latex_key(table.name)}}}"),
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}\smallskip",
            rf"\sbox0{{{tabular}}}",
            r"\ifdefined\resizebox\ifdim\wd0>\linewidth"
            r"\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi",
            r"\usebox0\par\smallskip\raggedright",
            *(rf"{_latex_text(note)}\par" for note in notes),
            r"\end{table}",
        ]
    return "\n".join(floats) + "\n"


def _latex_pieces(table: Table) -> Iterator[str]:
    layout, cells = table.layout, table.cells
    lengths = np.array([[len(cell.text) for cell in row] for row in cells]).reshape(-1, len(layout))
    widths = _column_widths(lengths, layout)
    heights = np.ceil(lengths / widths).max(axis=1, initial=1)
    specs = [
        f"p{{{width * CHARACTER_EM:.1f}em}}" if kind == "p" else kind
        for kind, width in zip(layout, widths, strict=True)
    ]
    names = len(layout) - len(layout.lstrip("l"))
    # \raggedright takes over the short form.
    row_end = r"\tabularnewline" if "p" in layout else r"\\"
    for values in _even_pieces(np.ones(len(layout) - names), LATEX_COLUMNS):
        columns = [*range(names), *(names + values)]
        header = " & ".join(_latex_cell(Cell(table.header[j]), layout[j]) for j in columns)
        opening = rf"\begin{{tabular}}{{{''.join(specs[j] for j in columns)}}}"
        for rows in _even_pieces(heights, LATEX_LINES):
            lines = [opening, r"\toprule", f"{header} {row_end}", r"\midrule"]
            for i in rows:
                if i == len(cells) - table.summary_rows:
                    lines.append(r"\midrule")
                row = (_latex_cell(cells[i][j], layout[j]) for j in columns)
                lines.append(f"{' & '.join(row)} {row_end}")
            yield "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _column_widths(lengths: np.ndarray, layout: str) -> np.ndarray:
    """In characters. Running text shares what the other columns leave of a line."""
    widths = lengths.max(axis=0, initial=1).astype(float)
    wraps = np.array([kind == "p" for kind in layout])
    room = max(LINE_CHARACTERS - widths[~wraps].sum() - 2 * len(layout), LINE_CHARACTERS / 2)
    shares = np.sqrt(widths[wraps])
    widths[wraps] = np.maximum(np.minimum(widths[wraps], room * shares / shares.sum()), 13)
    return widths


def _even_pieces(sizes: np.ndarray, largest: int) -> list[np.ndarray]:
    """Cut the indices into runs whose sizes add up to about the same, and fit the limit."""
    pieces = np.ceil(sizes.sum() / largest)
    piece = (np.cumsum(sizes) - sizes) * pieces // sizes.sum()
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(piece)) + 1)


def _latex_cell(cell: Cell, kind: str) -> str:
    text = _latex_text(cell.text)
    text = rf"\textbf{{{text}}}" if cell.bold else text
    text += rf"\textsuperscript{{{_latex_text(cell.marks)}}}" if cell.marks else ""
    return rf"\raggedright {text}" if kind == "p" else text


def _latex_text(text: str) -> str:
    return "".join(map(_latex_char, unicodedata.normalize("NFC", " ".join(text.split()))))


def _latex_char(char: str) -> str:
    """pdflatex stops at a character that its fonts lack, so those appear as code points."""
    if char in _LATEX or (char.isascii() and char.isprintable()):
        return _LATEX.get(char, char)
    decomposed = unicodedata.normalize("NFD", char)
    letter, accent = decomposed[0], decomposed[1:]
    if letter.isascii() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return f"(U+{ord(char):04X})"


def _latex_key(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", name)
