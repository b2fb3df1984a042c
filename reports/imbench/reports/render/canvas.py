"""The one style of every figure, and its way into PDF and PNG."""

import io
import textwrap
import warnings
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import Run
from imbench.reports.items import Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDTH = 7.0
DPI = 200
# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9"
VERMILION, BLACK, GREY, PALE = "#D55E00", "#000000", "#777777", "#CCCCCC"
COLOURS = [BLUE, ORANGE, GREEN, PINK, SKY, BLACK, GREY]
MARKERS = "os^vPX<>p"
DASHES = ["-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1))]

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "figure.labelsize": 8,
    "pdf.fonttype": 42,
    "text.parse_math": False,
}


class Look(NamedTuple):
    color: str
    marker: str
    linestyle: Any

    @classmethod
    def numbered(cls, index: int) -> "Look":
        """Past the last colour, dashes and markers keep the looks apart."""
        lap, colour = divmod(index, len(COLOURS))
        return cls(COLOURS[colour], MARKERS[index % len(MARKERS)], DASHES[lap % len(DASHES)])


def looks(run: Run, axis: str | None = None) -> list[Look]:
    """A look for each entry, the same in every figure of the report and of its parts."""
    axis = axis or run.contender_axis
    parts = [part for _, part in Run.of(run.top).with_parts()]
    focus = run.top.manifest["config"].get("focus") or run.config.get("focus")
    everyone = dict.fromkeys(name for part in parts for name in part.entries[axis] if name != focus)
    places = {name: index for index, name in enumerate(everyone)}
    return [
        Look.numbered(places[name]) if name in places else Look(VERMILION, "D", "-")
        for name in run.entries[axis]
    ]


def panels(
    count: int, columns: int, height: float, extra: float = 0.0, width: float = WIDTH, **shared: Any
) -> tuple["Figure", list[Any]]:
    """A figure of ``count`` panels, each ``height`` inches high, with ``extra`` for a legend."""
    from matplotlib.figure import Figure

    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(width, rows * height + extra), dpi=DPI, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())
    for index in range(count, len(axes)):
        axes[index].remove()
        axes[index - columns].tick_params(labelbottom=True)
    return figure, axes[:count]


def add_legend(figure: "Figure", handles: dict[str, Any]) -> None:
    """Below the panels, in as many columns as fit. The figure grows to make room."""
    labels = [shorten(label, 60) for label in handles]
    width, height = figure.get_size_inches()
    fitting = max(1, int(width / (0.62 + 0.062 * max(map(len, labels)))))
    rows = -(-len(labels) // fitting)
    figure.set_size_inches(width, height + 0.1 + 0.17 * rows)
    columns = -(-len(labels) // rows)
    figure.legend(list(handles.values()), labels, loc="outside lower center", ncols=columns)


def shorten(label: str, most: int = 40) -> str:
    """Cut from the middle, since labels often differ, or are marked, at the end."""
    return label if len(label) <= most else f"{label[: most - 15]}…{label[-14:]}"


def wrap(title: str, columns: int, width: float = WIDTH) -> str:
    """Break a panel's title to the panel's width."""
    return textwrap.fill(title, max(10, int(12 * width / columns)), max_lines=3, placeholder="…")


def plot_files(plot: Plot) -> dict[str, bytes]:
    from matplotlib import style
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    pdf = io.BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The tables and captions carry the labels that the figures' font cannot.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = plot.paint()
        if plot.optimistic:
            figure.set_figheight(figure.get_figheight() + 0.25)
            figure.suptitle("Optimistic: settings picked on test scores", color=VERMILION, size=8.5)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        png = _small_png(np.asarray(canvas.buffer_rgba()))
        figure.set_layout_engine(None)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {f"figures/{plot.name}.pdf": pdf.getvalue(), f"figures/{plot.name}.png": png}


def _small_png(rgba: np.ndarray) -> bytes:
    """A palette of the commonest colours halves the size. Pillow's own would shift pale fills."""
    from PIL import Image

    pixel_colour, packed = pd.factorize(rgba.view(np.uint32).ravel())
    colours = packed.view(np.uint8).reshape(-1, 4)[:, :3].astype(float)
    palette = colours[np.argsort(-np.bincount(pixel_colour), kind="stable")[:256]]
    nearest = ((palette**2).sum(axis=1) - 2 * colours @ palette.T).argmin(axis=1)
    image = Image.fromarray(nearest.astype(np.uint8)[pixel_colour].reshape(rgba.shape[:2]))
    image.putpalette(palette.astype(np.uint8).tobytes())
    png = io.BytesIO()
    image.save(png, "png", dpi=(DPI, DPI))
    return png.getvalue()


def use_log_x(panel: Any) -> None:
    """With plain numbers at the ticks, since mathtext is off."""
    from matplotlib.ticker import LogLocator

    panel.set_xscale("log")
    low, high = panel.get_xlim()
    if high < 10 * low:
        panel.set_xlim(low / 3, high * 3)
    panel.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 3), numticks=6))
    panel.xaxis.set_major_formatter("{x:,g}")
    panel.xaxis.set_minor_formatter("")
