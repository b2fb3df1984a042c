"""What every figure is built from: panels that fit the width, looks, legends and labels."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from imbench.reports.analysis.run import Run
from imbench.reports.render import maths
from imbench.results.folder import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Lengths are in inches.
WIDTH = 7.0
TALLEST = 7.0
NARROWEST_PANEL = 1.5
CHARACTER_EM = 0.55
DPI = 200
# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9"
VERMILION, BLACK, GREY, PALE = "#D55E00", "#000000", "#777777", "#CCCCCC"
COLOURS = [BLUE, ORANGE, GREEN, PINK, SKY, BLACK, GREY]
MARKERS = "os^vPX<>p"
DASHES = ["-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1))]

_print_width: ContextVar[float | None] = ContextVar("print_width", default=None)


class Look(NamedTuple):
    color: str
    marker: str
    linestyle: Any

    @classmethod
    def numbered(cls, index: int) -> "Look":
        """Past the last colour, dashes and markers keep the looks apart."""
        lap, colour = divmod(index, len(COLOURS))
        return cls(COLOURS[colour], MARKERS[index % len(MARKERS)], DASHES[lap % len(DASHES)])


FOCUS_LOOK = Look(VERMILION, "D", "-")


def looks(run: Run, axis: str | None = None) -> list[Look]:
    """A look for each entry, the same in every figure of the report and of its parts."""
    axis = axis or run.contender_axis
    focus = run.top.manifest.config.focus or run.config.focus
    if axis == "pipeline":
        own = {run.contenders[place] for place in run.own}
        everyone = run.contenders
    else:
        own = {focus or ""}
        everyone = [name for results in run.top.with_parts() for name in _names(results, axis)]
    others = dict.fromkeys(name for name in [*everyone, *run.entries[axis]] if name not in own)
    places = {name: index for index, name in enumerate(others)}
    return [
        Look.numbered(places[name]) if name in places else FOCUS_LOOK for name in run.entries[axis]
    ]


def _names(results: Results, axis: str) -> list[str]:
    config = results.manifest.config
    axes: dict[str, Any] = {
        "dataset": config.datasets,
        "method": config.methods,
        "classifier": config.classifiers,
    }
    return list(axes.get(axis, ()))


@contextmanager
def for_width(width: float | None) -> Iterator[None]:
    """Make every figure that is painted inside exactly this wide."""
    token = _print_width.set(width)
    try:
        yield
    finally:
        _print_width.reset(token)


def figure_width(wanted: float = WIDTH) -> float:
    return _print_width.get() or wanted


def panels(
    count: int,
    columns: int,
    height: float,
    width: float = WIDTH,
    narrowest: float = NARROWEST_PANEL,
    **shared: Any,
) -> tuple["Figure", list[Any]]:
    """A figure of ``count`` panels, each ``height`` inches high.

    A print width takes the place of ``width``, and then there are only as many columns as leave
    each panel ``narrowest`` inches. Panels are flattened somewhat to keep the figure on a page.
    """
    from matplotlib.figure import Figure

    width = figure_width(width)
    columns = max(1, min(columns, count, int(width / narrowest)))
    rows = -(-count // columns)
    height = max(min(height, TALLEST / rows), 0.6 * height)
    figure = Figure(figsize=(width, rows * height), dpi=DPI, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())
    for index in range(count, len(axes)):
        axes[index].remove()
        axes[index - columns].tick_params(labelbottom=True)
    return figure, axes[:count]


def columns_of(axes: list[Any]) -> int:
    return int(axes[0].get_subplotspec().get_gridspec().ncols)


def characters(inches: float) -> int:
    """How many characters of ordinary text fit in a length."""
    return max(4, int(inches / (CHARACTER_EM * _font_inches())))


def text_width(labels: Iterable[str]) -> float:
    """About how wide the longest is."""
    return max(map(length, labels)) * CHARACTER_EM * _font_inches()


def _font_inches() -> float:
    import matplotlib

    return matplotlib.rcParams["font.size"] / 72


def add_legend(figure: "Figure", handles: dict[str, Any]) -> None:
    """Below the panels, in as many columns as fit. The figure grows to make room."""
    width, height = figure.get_size_inches()
    labels = [shorten(label, min(60, characters(width - 0.5))) for label in handles]
    lengths = [length(label) + 6.5 for label in labels]
    for rows in range(1, len(labels) + 1):
        columns = np.array_split(lengths, -(-len(labels) // rows))
        if sum(map(max, columns)) <= characters(width):
            break
    figure.set_size_inches(width, height + 0.1 + rows * 1.55 * _font_inches())
    figure.legend(
        list(handles.values()),
        labels,
        loc="outside lower center",
        ncols=len(columns),
        columnspacing=1.0,
        handletextpad=0.5,
    )


def shorten(label: str, most: float = 40) -> str:
    """Cut from the middle, since labels often differ, or are marked, at the end.

    A pipeline loses most from its classifier, which many others share.
    """
    if length(label) <= most:
        return label
    method, plus, classifier = label.rpartition(" + ")
    if plus and most > 24:
        classifier = shorten(classifier, max(most - length(method + plus), 9))
        return shorten(method, most - length(plus + classifier)) + plus + classifier
    text = maths.as_plain(label)
    for kept in range(min(len(text), int(2 * most)), 1, -1):
        end = min(14, kept // 3 + 1)
        if length(cut := f"{text[: kept - end].rstrip()}…{text[-end:].lstrip()}") <= most:
            return cut
    return "…"


def wrap(text: str, inches: float, most_lines: int = 3) -> str:
    """Break a title or a label into lines of at most this length."""
    room = characters(inches)
    lines = maths.wrap(text, room, length)
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = [shorten(" ".join(lines[most_lines - 1 :]), room)]
    return "\n".join(lines)


def set_title(panel: Any, text: str, margin: float = 0.45) -> None:
    """``margin`` is the part of the panel's share of the width that its tick labels take."""
    room = panel.figure.get_figwidth() / columns_of([panel]) - margin
    # With a fixed height, matplotlib does not measure the ticks again at each drawing.
    panel.set_title(wrap(text, room), y=1.0)


def use_log_x(panel: Any) -> None:
    """With plain numbers at the ticks, since exponents would be too small to read."""
    from matplotlib.ticker import LogLocator, NullLocator

    panel.set_xscale("log")
    low, high = panel.get_xlim()
    if high < 10 * low:
        panel.set_xlim(low / 3, high * 3)
    most = 6 if panel.figure.get_figwidth() / columns_of([panel]) > 3 else 4
    steps = (1,) if high > 30 * low or most < 6 else (1, 3)
    panel.xaxis.set_major_locator(LogLocator(subs=steps, numticks=most))
    panel.xaxis.set_major_formatter("{x:,g}")
    panel.xaxis.set_minor_locator(NullLocator())


def length(label: str) -> float:
    """The width in the current font, in characters of average width."""
    from matplotlib.font_manager import FontProperties, findfont

    font = findfont(FontProperties())
    return sum(_em(char, font) for char in maths.as_plain(label)) / CHARACTER_EM


@cache
def _em(char: str, font: str) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextToPath

    measure = TextToPath().get_text_width_height_descent
    properties = FontProperties(fname=font, size=1)
    # Between two letters, since a character alone is measured without the space around it.
    return measure(f"n{char}n", properties, False)[0] - measure("nn", properties, False)[0]
