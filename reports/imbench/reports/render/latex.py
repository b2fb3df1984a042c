"""A table as booktabs LaTeX that fits its column without shrinking.

Headers and long names wrap. A table that is still too wide puts each standard deviation under its
mean, continues in further blocks of columns, or spans both columns of the page.
One that is too long continues in further floats. Lengths are in TeX points.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from imbench.reports.items import Table, TableCell
from imbench.reports.render import maths
from imbench.reports.render.style import PrintStyle

INCH = 72.27
# LaTeX's article class: one of two columns, the text of a one-column page, and both columns.
COLUMN, ONE_COLUMN_PAGE, TWO_COLUMN_PAGE = 229.0, 345.0, 469.0
WIDEST_COLUMN = 4 * INCH
GAP = 8.0
NARROWEST_TEXT = 50.0
LINES_PER_FLOAT = 50
MOST_NOTE_LINES = 16
MOST_BLOCKS = 2  # in one column; a table that needs more spans both
# A table drawn for a slightly wider column is scaled, but from 8 points to no less than 7.
_FIT = (
    r"\ifdefined\resizebox\ifdim\wd0>\linewidth\ifdim.88\wd0<\linewidth"
    r"\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\fi"
)

FONT_POINTS = 8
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
    "…": r"\ldots{}",
    "·": r"$\cdot$",
    "–": "--",
    "—": "---",
    # In text mode these would be bitmap fonts in many installations.
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "§": r"$\mathsection$",
    "¶": r"$\mathparagraph$",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "ł": r"\l{}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "'",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
# Widths in em of Computer Modern at 8 points, rounded up. Times and most others are narrower.
_EMS = {
    char: em
    for em, chars in {
        0.3: "il.,:;'!|[]",
        0.36: " fjI-",
        0.42: "rst()",
        0.48: "cez†‡§",
        0.535: "0123456789ago/*$?–_",
        0.6: "bdhknpquvxyJS",
        0.73: "BEFLPZ¶",
        0.89: "m%#",
        1.1: "MW—…",
    }.items()
    for char in chars
}
_OTHER_EM = 0.83
_BOLD = 1.16


class Block(NamedTuple):
    """Columns that stand side by side, with their widths, and whether their cells wrap."""

    columns: list[int]
    widths: np.ndarray
    wraps: np.ndarray


class Piece(NamedTuple):
    source: str
    lines: int


def latex(table: Table, style: PrintStyle) -> str:
    """One or more floats. They need the booktabs package, and no other."""
    environment, room = _place(table, style)
    floats = _floats(_pieces(table, room))
    heading, key = breakable(table.heading, room / 3), re.sub(r"[^A-Za-z0-9]", "-", table.name)
    lines = [f"% Needs booktabs. Set for a width of {room / INCH:.2f} inches."]
    for index, sources in enumerate(floats):
        lines += [
            rf"\begin{{{environment}}}[{'tp' if '*' in environment else 'htbp'}]",
            rf"\addtocounter{{table}}{{-1}}\caption{{{heading} (continued)}}"
            if index
            else rf"\caption{{{heading}}}\label{{tab:{key}}}",
            rf"\centering\fontsize{{{FONT_POINTS}}}{{9.5}}\selectfont"
            rf"\setlength{{\tabcolsep}}{{{GAP / 2:g}pt}}\smallskip",
            *sources,
            rf"\end{{{environment}}}",
        ]
    return "\n".join(lines) + "\n"


def _place(table: Table, style: PrintStyle) -> tuple[str, float]:
    """The environment and the width to fit. In a one-column article ``table*`` is ``table``."""
    width = style.width * INCH if style.width else None
    if width and width <= WIDEST_COLUMN:
        both_columns = min(2 * width, TWO_COLUMN_PAGE)
        # Numbers read well in a few short blocks, but running text does not.
        blocks = len(_arranged(table, width)[1])
        are_short = blocks * len(table.rows) <= LINES_PER_FLOAT / 2 and blocks <= MOST_BLOCKS
        stays = blocks == 1 or (are_short and "p" not in table.layout)
        return ("table", width) if stays and not style.span else ("table*", both_columns)
    if not style.span and _widths(table)[1].sum() + GAP * (len(table.layout) - 1) <= COLUMN:
        return "table", COLUMN
    return "table*", width or (TWO_COLUMN_PAGE if style.span else ONE_COLUMN_PAGE)


def _pieces(table: Table, room: float) -> list[Piece]:
    """The tabulars, and then the notes in paragraphs that are short enough to join the last."""
    table, blocks = _arranged(table, room)
    paragraphs: list[str] = []
    for note in table.notes:
        if paragraphs and _lines(f"{paragraphs[-1]} {note}", room) <= MOST_NOTE_LINES:
            paragraphs[-1] += f" {note}"
        else:
            paragraphs.append(note)
    notes = [
        Piece(rf"{{\raggedright {breakable(text, room / 2)}\par}}", _lines(text, room))
        for text in paragraphs
    ]
    spare = LINES_PER_FLOAT - min(notes[0].lines if notes else 0, MOST_NOTE_LINES)
    tabulars = [piece for block in blocks for piece in _tabulars(table, block, spare)]
    if notes and notes[0].lines <= MOST_NOTE_LINES:
        last, first_note = tabulars.pop(), notes.pop(0)
        lines = last.lines + first_note.lines
        tabulars.append(Piece(f"{last.source}\n{first_note.source}", lines))
    return tabulars + notes


def _arranged(table: Table, room: float) -> tuple[Table, list[Block]]:
    """Standard deviations go below their means if that halves the number of blocks."""
    blocks = _blocks(table, room)
    if len(blocks) > 1 and any(cell.value for row in table.cells for cell in row):
        stacked = _with_sd_below(table)
        if 2 * len(fewer := _blocks(stacked, room)) <= len(blocks) + 1:
            return stacked, fewer
    return table, blocks


def _with_sd_below(table: Table) -> Table:
    rows: list[Sequence[TableCell | str]] = []
    summary_rows = 0
    for index, row in enumerate(table.cells):
        halves = [cell.text.partition(" ± ") if cell.value else (cell.text, "", "") for cell in row]
        lines = [[replace(cell, text=half[0]) for cell, half in zip(row, halves, strict=True)]]
        if any(sd for *_, sd in halves):
            lines.append([TableCell(f"±{sd}" if sd else "") for *_, sd in halves])
        rows += lines
        summary_rows += len(lines) * (index >= len(table.rows) - table.summary_rows)
    return replace(table, rows=rows, summary_rows=summary_rows)


def _widths(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the least width that reads well, and the width at which no cell wraps."""
    least, full = [], []
    for heading, kind, *cells in zip(table.header, table.layout, *table.cells, strict=True):
        body = max((points(cell.text, cell.bold) for cell in cells), default=0)
        body += max((points(cell.marks) for cell in cells), default=0)
        words = [points(word.rstrip()) for word in maths.words_of(heading)]
        # A header takes up to about four lines, and only an outsize word is broken.
        top = max(min(max(words, default=0), 1.4 * NARROWEST_TEXT), min(points(heading) / 3.5, 70))
        limit = {"r": math.inf, "l": 1.6 * NARROWEST_TEXT, "p": NARROWEST_TEXT}[kind]
        least.append(max(top, min(body, limit), 1))
        full.append(max(least[-1], body))
    return np.array(least), np.array(full)


def _name_columns(table: Table) -> int:
    leading = len(table.layout) - len(table.layout.lstrip("l"))
    return min(max(leading, 1), len(table.layout) - 1)


def _blocks(table: Table, room: float) -> list[Block]:
    """As few blocks as fit, evenly filled. Each repeats the columns that name the rows."""
    least, full = _widths(table)
    names = _name_columns(table)
    if names:
        spare = room - least[names:].max() - GAP * names
        least[:names] *= np.clip(spare / least[:names].sum(), 0.3, 1)
    values = np.arange(names, len(least))
    for count in range(1, len(values) + 1):
        groups = [[*range(names), *group] for group in np.array_split(values, count)]
        if all((least[group] + GAP).sum() - GAP <= room for group in groups):
            break
    headers = np.array([points(heading) for heading in table.header])
    blocks = []
    for group in groups:
        free = room - GAP * (len(group) - 1)
        widths = _grow(least[group], full[group], free)
        widths = _grow(widths, np.maximum(widths, headers[group]), free)
        blocks.append(Block(group, widths, widths < full[group]))
    return blocks


def _grow(widths: np.ndarray, wanted: np.ndarray, room: float) -> np.ndarray:
    """Share out the spare room. Columns that lack little are served first, so that few wrap."""
    widths = widths.copy()
    weights = np.sqrt(wanted - widths)
    for j in np.argsort(weights, kind="stable"):
        if weights[j]:
            share = max(room - widths.sum(), 0) * weights[j] / weights.sum()
            widths[j], weights[j] = min(wanted[j], widths[j] + share), 0
    return widths


def _tabulars(table: Table, block: Block, most_lines: int) -> Iterator[Piece]:
    """A block's rows, cut evenly into pieces of about ``most_lines`` at most."""
    cells, ruled = _rows_of(table, block)
    specs, headers, columns = [], [], []
    heights = np.ones(len(cells), dtype=int)
    for j, width, wraps in zip(*block, strict=True):
        kind, own = table.layout[j].replace("p", "l"), [row[j] for row in cells]
        headers.append((kind, maths.wrap(table.header[j], width + 0.01, points)))
        if wraps:
            specs.append(f"p{{{width:.1f}pt}}")
            columns.append([_wrapped_cell(cell, width) for cell in own])
            heights = np.maximum(heights, [_lines(cell.text, width) for cell in own])
        else:
            specs.append(kind)
            marks = max((cell.marks for cell in own if kind == "r"), key=points, default="")
            columns.append([_cell(cell, latex_text(cell.text), marks) for cell in own])
    # \raggedright takes over the short form.
    row_end = r"\tabularnewline" if any("p" in spec for spec in specs) else r"\\"
    header = " & ".join(_header(kind, lines) for kind, lines in headers)
    above = max(len(lines) for _, lines in headers) + 2
    for rows in _even_pieces(heights, max(most_lines - above, 1)):
        lines = [rf"\sbox0{{\begin{{tabular}}{{@{{}}{''.join(specs)}@{{}}}}", r"\toprule"]
        lines += [f"{header} {row_end}", r"\midrule"]
        for i in rows:
            if i == ruled and i != rows[0]:
                lines.append(r"\midrule")
            lines.append(f"{' & '.join(column[i] for column in columns)} {row_end}")
        lines += [r"\bottomrule", r"\end{tabular}}", _FIT, r"\usebox0\par\smallskip"]
        yield Piece("\n".join(lines), above + heights[rows].sum())


def _rows_of(table: Table, block: Block) -> tuple[list[list[TableCell]], int]:
    """The rows that have a value in the block, and the place of the first summary row."""
    values = block.columns[_name_columns(table) :]
    is_split = len(block.columns) < len(table.layout)
    rows = enumerate(table.cells)
    kept = {i: row for i, row in rows if not is_split or any(row[j].text for j in values)}
    return list(kept.values()), sum(i < len(table.rows) - table.summary_rows for i in kept)


def _header(kind: str, lines: list[str]) -> str:
    text = r"\\".join(map(latex_text, lines))
    if len(lines) == 1:
        return text
    return rf"\begin{{tabular}}[b]{{@{{}}{kind}@{{}}}}{text}\end{{tabular}}"


def _cell(cell: TableCell, text: str, widest_marks: str = "") -> str:
    """Marks keep their full size. A cell without any leaves room, so that the digits line up."""
    text = rf"\textbf{{{text}}}" if cell.bold else text
    if cell.marks or not (widest_marks and text):
        return text + latex_text(cell.marks)
    return rf"{text}\hphantom{{{latex_text(widest_marks)}}}"


def _wrapped_cell(cell: TableCell, width: float) -> str:
    room = width * (0.85 if cell.bold else 1) - points(cell.marks)
    return rf"\raggedright {_cell(cell, breakable(cell.text, room))}"


def _lines(text: str, width: float) -> int:
    return len(maths.wrap(text, width, points))


def _even_pieces(sizes: np.ndarray, largest: int) -> list[np.ndarray]:
    """Cut the indices into runs whose sizes add up to about the same, and fit the limit."""
    pieces = np.ceil(sizes.sum() / largest)
    piece = (np.cumsum(sizes) - sizes) * pieces // max(sizes.sum(), 1)
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(piece)) + 1)


def _floats(pieces: list[Piece]) -> list[list[str]]:
    floats: list[list[str]] = []
    used = math.inf
    for source, lines in pieces:
        if used + lines > LINES_PER_FLOAT:
            floats.append([])
            used = 0
        floats[-1].append(source)
        used += lines
    return floats


@lru_cache(maxsize=4096)
def latex_text(text: str) -> str:
    """Everything is literal, except for marked maths."""
    return maths.convert(" ".join(text.split()), _literal, lambda formula: f"${formula.tex}$")


def breakable(text: str, room: float) -> str:
    """As ``latex_text``, with break points in the words that are wider than ``room`` points."""
    if maths.has_maths(text):
        return latex_text(text)
    words = (maths.wrap(word, room, points) for word in text.split())
    return " ".join(r"\allowbreak{}".join(map(latex_text, parts)) for parts in words)


@lru_cache(maxsize=4096)
def points(text: str, bold: bool = False) -> float:
    """An upper estimate of the width."""
    shown = maths.convert(text, _printable, lambda formula: f" {formula.plain}  ")
    ems = sum(_EMS.get(char, _OTHER_EM) for char in shown)
    ems -= 0.36 * shown.count(" ± ")
    return ems * FONT_POINTS * (_BOLD if bold else 1)


def _literal(text: str) -> str:
    return "".join(map(_latex_char, _printable(text))).replace(r" $\pm$ ", r"\,$\pm$\,")


def _printable(text: str) -> str:
    """pdflatex stops at a character that its fonts lack, so those appear as code points."""
    if text.isascii() and text.isprintable():
        return text
    composed = unicodedata.normalize("NFC", text)
    return "".join(char if _latex_char(char) else f"(U+{ord(char):04X})" for char in composed)


@lru_cache(maxsize=1024)
def _latex_char(char: str) -> str:
    if char in _LATEX or (char.isascii() and char.isprintable()):
        return _LATEX.get(char, char)
    decomposed = unicodedata.normalize("NFD", char)
    letter, accent = decomposed[0], decomposed[1:]
    return f"\\{_ACCENTS[accent]}{{{letter}}}" if letter.isascii() and accent in _ACCENTS else ""
