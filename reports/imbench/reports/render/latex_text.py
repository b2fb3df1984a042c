"""Text as LaTeX source, and how wide it will be."""

import unicodedata
from functools import lru_cache

from imbench.reports.render import maths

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
