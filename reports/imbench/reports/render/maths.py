r"""Maths in labels, marked as ``\(...\)``.

A formula is parsed against a short list of symbols and commands, and written anew for each format.
What does not parse stays text, so a label cannot run LaTeX of its own.
"""

import html
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

MARKED = re.compile(r"\\\((.{1,200}?)\\\)")
_TOKEN = re.compile(r"\\(?:text|mathrm)\{[A-Za-z0-9 .,-]+\}|\\[A-Za-z]+|\\.|\S")

_PRIME = "\N{PRIME}"
_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_LETTERS = {
    f"\\{name}": unicodedata.lookup(f"GREEK {case} LETTER {name.replace('ambda', 'amda')}")
    for case, names in (("SMALL", _LOWER), ("CAPITAL", _UPPER))
    for name in names.split()
} | {r"\varepsilon": "ε", r"\varphi": "φ", r"\ell": "\N{SCRIPT SMALL L}", r"\infty": "∞"}
_LETTERS |= {f"\\{name}": name for name in ("log", "ln", "exp", "min", "max")}
_OPERATORS = {char: char for char in "+=<>()[]|/*,.:;!"} | {
    "-": "−",
    r"\times": "×",
    r"\cdot": "·",
    r"\pm": "±",
    r"\leq": "≤",
    r"\geq": "≥",
    r"\neq": "≠",
    r"\approx": "≈",
    r"\sim": "\N{TILDE OPERATOR}",
    r"\in": "∈",
    r"\to": "→",
    r"\star": "⋆",
    r"\prime": _PRIME,
    r"\ldots": "…",
    r"\sum": "∑",
    r"\%": "%",
    r"\{": "{",
    r"\}": "}",
    r"\,": " ",
}
_SYNONYMS = {r"\le": r"\leq", r"\ge": r"\geq", r"\ne": r"\neq", r"\dots": r"\ldots"}
# For each command, its form in MathML and in plain text.
_COMMANDS = {
    r"\frac": ("<mfrac>{}{}</mfrac>", "{}/{}"),
    r"\sqrt": ("<msqrt>{}</msqrt>", "√{}"),
    r"\hat": ('<mover accent="true">{}<mo>^</mo></mover>', "{}\u0302"),
    r"\bar": ('<mover accent="true">{}<mo>¯</mo></mover>', "{}\u0304"),
    r"\tilde": ('<mover accent="true">{}<mo>~</mo></mover>', "{}\u0303"),
    r"\mathbf": ('<mrow style="font-weight:bold">{}</mrow>', "{}"),
    r"\mathit": ("{}", "{}"),
    r"\mathcal": ("{}", "{}"),
}
_SCRIPT_TAGS = {"_": "msub", "^": "msup", "_^": "msubsup"}


class Formula(NamedTuple):
    """``tex`` is understood by both LaTeX, without packages, and matplotlib."""

    tex: str
    mathml: str
    plain: str


def pieces(text: str) -> Iterator[str | Formula]:
    """The runs of ordinary text and the formulas between them."""
    start = 0
    for marked in MARKED.finditer(text):
        if formula := _parse(marked[1]):
            yield from (text[start : marked.start()], formula)
            start = marked.end()
    yield text[start:]


def convert(text: str, words: Callable[[str], str], maths: Callable[[Formula], str]) -> str:
    """Write the text and the formulas, each in its own way."""
    if "\\(" not in text:
        return words(text)
    return "".join(words(p) if isinstance(p, str) else maths(p) for p in pieces(text))


def has_maths(text: str) -> bool:
    return any(isinstance(piece, Formula) for piece in pieces(text))


def as_plain(text: str) -> str:
    return convert(text, str, lambda formula: formula.plain)


def as_html(text: str) -> str:
    return convert(text, html.escape, lambda formula: f"<math>{formula.mathml}</math>")


def wrap(text: str, room: float, measure: Callable[[str], float] = len) -> list[str]:
    """Break into lines: at spaces, after punctuation, or else anywhere, but never in a formula."""
    lines = [""]
    for word in words_of(text):
        for part in [word] if measure(word.rstrip()) <= room else _letters_of(word):
            if lines[-1] and measure((lines[-1] + part).rstrip()) > room:
                lines.append("")
            lines[-1] += part
    return [line.strip() for line in lines]


def words_of(text: str) -> list[str]:
    """The parts between which a line may break. Joined, they give the text again."""
    word = rf"(?:{MARKED.pattern}|\S)+?(?:\s+|$|(?<=[^\W\d][-_/])(?=\w)|(?<=\w)(?=\[))"
    return [found[0] for found in re.finditer(word, " ".join(text.split()))]


def _letters_of(word: str) -> list[str]:
    return [found[0] for found in re.finditer(rf"{MARKED.pattern}|.", word)]


@lru_cache(maxsize=1024)
def _parse(source: str) -> Formula | None:
    tokens = deque([*_TOKEN.findall(source), "}"])
    try:
        formula = _row(tokens)
    except (ValueError, IndexError):
        return None
    return None if tokens else formula


def _row(tokens: deque[str]) -> Formula:
    """Terms up to a closing brace."""
    terms = [_term(tokens)]
    while tokens[0] != "}":
        terms.append(_term(tokens))
    tokens.popleft()
    tex, mathml, plain = ("".join(forms) for forms in zip(*terms, strict=True))
    return Formula(re.sub(r" (?![A-Za-z])", "", tex), f"<mrow>{mathml}</mrow>", plain)


def _term(tokens: deque[str]) -> Formula:
    """An atom with at most one subscript and one superscript."""
    base, scripts = _atom(tokens), {}
    while tokens[0] in ("_", "^", "'") and tokens[0].replace("'", "^") not in scripts:
        sign = tokens.popleft()
        scripts[sign.replace("'", "^")] = _atom(deque([r"\prime"]) if sign == "'" else tokens)
    if not scripts:
        return base
    signs = [sign for sign in "_^" if sign in scripts]
    tag = _SCRIPT_TAGS["".join(signs)]
    return Formula(
        base.tex + "".join(sign + _braced(scripts[sign].tex) for sign in signs),
        f"<{tag}>{base.mathml}{''.join(scripts[sign].mathml for sign in signs)}</{tag}>",
        base.plain
        + "".join(sign + scripts[sign].plain for sign in signs).replace(f"^{_PRIME}", _PRIME),
    )


def _braced(tex: str) -> str:
    return tex if tex.startswith("{") else f"{{{tex}}}"


def _atom(tokens: deque[str]) -> Formula:
    token = tokens.popleft()
    token = _SYNONYMS.get(token, token)
    if token == "{":
        row = _row(tokens)
        return row._replace(tex=f"{{{row.tex}}}")
    if token in _COMMANDS:
        mathml, plain = _COMMANDS[token]
        arguments = [_atom(tokens) for _ in range(plain.count("{}"))]
        return Formula(
            token + "".join(_braced(argument.tex) for argument in arguments),
            mathml.format(*(argument.mathml for argument in arguments)),
            plain.format(*(argument.plain for argument in arguments)),
        )
    if token.startswith((r"\text{", r"\mathrm{")):
        words = token.partition("{")[2][:-1]
        upright = words.replace(" ", r"\,")
        return Formula(rf"\mathrm{{{upright}}}", f"<mtext>{words}</mtext>", words)
    return _symbol(token)


def _symbol(token: str) -> Formula:
    if token.isascii() and token.isalnum():
        tag, shown = "mn" if token.isdigit() else "mi", token
    elif token in _LETTERS:
        tag, shown = "mi", _LETTERS[token]
    elif token in _OPERATORS:
        tag, shown = "mn" if token == "." else "mo", _OPERATORS[token]
    else:
        raise ValueError(token)
    # The space ends a command's name; it is dropped again where no letter follows.
    tex = f"{token} " if token[1:].isalpha() else token
    return Formula(tex, f"<{tag}>{html.escape(shown)}</{tag}>", shown)
