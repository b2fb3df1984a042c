"""Paint a plot in a print style, and write it as PDF and PNG."""

import gc
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from imbench.reports.items import Plot
from imbench.reports.render import canvas, maths
from imbench.reports.render.canvas import DPI
from imbench.reports.render.style import PrintStyle
from imbench.results.errors import ResultError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLE: dict[Any, Any] = {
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
}
# These hold under any style: labels stay text, fonts are embedded as publishers ask, and a figure
# keeps its width.
FIXED: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "pdf.fonttype": 42,
    "savefig.bbox": "standard",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}
SMALLEST_FONT = 7.0
FONT_SIZES = (
    *("axes.titlesize", "axes.labelsize", "xtick.labelsize", "ytick.labelsize"),
    *("legend.fontsize", "figure.labelsize", "font.size"),
)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Embedding a font makes so many objects that searching them took a quarter of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def plot_files(plot: Plot, style: PrintStyle) -> dict[str, bytes]:
    pdf = io.BytesIO()
    with _styled(style):
        figure = _paint(plot)
        png = _png(figure)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return {f"figures/{plot.name}.pdf": pdf.getvalue(), f"figures/{plot.name}.png": png}


def painted(plot: Plot, style: PrintStyle) -> "Figure":
    """A figure that a notebook shows even if pyplot was never imported."""
    with _styled(style):
        figure = _paint(plot)
    figure._repr_png_ = partial(_png, figure)  # type: ignore[attr-defined]
    return figure


def style_settings(style: PrintStyle) -> dict[str, Any]:
    """What the user's matplotlib style changes, if there is one."""
    if style.matplotlib_style is None:
        return {}
    import matplotlib

    with _styled(PrintStyle()):
        before = dict(matplotlib.rcParams)
    with _styled(style):
        return {key: value for key, value in matplotlib.rcParams.items() if value != before[key]}


@contextmanager
def _styled(style: PrintStyle) -> Iterator[None]:
    import matplotlib.style
    from matplotlib.font_manager import FontProperties

    with (
        matplotlib.style.context(["default", STYLE]),
        warnings.catch_warnings(),
        canvas.for_width(style.width),
    ):
        # The tables and captions carry the labels that the figures' font cannot.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if style.matplotlib_style is not None:
            _use(str(style.matplotlib_style))
        settings: Any = matplotlib.rcParams
        for key in FONT_SIZES:
            if FontProperties(size=settings[key]).get_size_in_points() < SMALLEST_FONT:
                settings[key] = SMALLEST_FONT
        settings.update(FIXED)
        yield


def _use(name: str) -> None:
    import matplotlib.style

    known = ["default", *matplotlib.style.available]
    try:
        matplotlib.style.use(name if name in known else Path(name).absolute())
    except (OSError, UnicodeError):
        raise ResultError(
            f"{name} is neither a readable style file nor one of matplotlib's styles: "
            f"{', '.join(known)}."
        ) from None


def _paint(plot: Plot) -> "Figure":
    """The figure is laid out here, once, for every format."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    figure = plot.paint()
    if plot.optimistic:
        figure.set_figheight(figure.get_figheight() + 0.25)
        figure.suptitle(
            "Optimistic: settings picked on test scores", color=canvas.VERMILION, size=8
        )
    FigureCanvasAgg(figure)
    _typeset_maths(figure)
    if layout := figure.get_layout_engine():
        layout.execute(figure)
    figure.set_layout_engine(None)
    return figure


def _typeset_maths(figure: "Figure") -> None:
    from matplotlib.text import Text
    from matplotlib.ticker import FixedLocator

    def mathtext(text: str) -> str:
        return maths.convert(text, _escape_dollars, lambda formula: f"${formula.tex}$")

    for axis in (axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)):
        if isinstance(axis.get_major_locator(), FixedLocator):
            labels = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
            if any(map(maths.has_maths, labels)):
                axis.set_ticklabels([*map(mathtext, labels)], parse_math=True)
    for text in figure.findobj(Text):
        if maths.has_maths(text.get_text()):
            text.set(text=mathtext(text.get_text()), parse_math=True)


def _escape_dollars(text: str) -> str:
    """A final backslash would escape the dollar that opens the next formula."""
    return text.replace("$", r"\$") + " " * text.endswith("\\")


def _png(figure: "Figure") -> bytes:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    pixels = FigureCanvasAgg(figure)
    pixels.draw()
    return _small_png(np.asarray(pixels.buffer_rgba()))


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
