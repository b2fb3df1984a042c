"""Plots of exhibits: the small tables that the runner takes from a fitted estimator."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import Plot
from imbench.reports.render import canvas
from imbench.reports.wording import and_list, capital

ROLES: dict[str, dict[str, Any]] = {
    "majority": {"marker": "o", "color": "#AAAAAA", "linewidths": 0},
    "made": {"marker": "^", "color": canvas.ORANGE, "linewidths": 0},
    "minority": {"marker": "s", "color": canvas.BLUE, "linewidths": 0},
    "removed": {"marker": "D", "facecolors": "none", "edgecolors": canvas.BLACK, "linewidths": 0.7},
}


def resampling_plot(run: Run, *, exhibit: str) -> Iterator[Plot]:
    rows = _exhibit(run, exhibit, ["panel", "x", "y", "role"])

    def paint() -> Any:
        views = rows.groupby("panel", sort=False)
        columns = 2 if len(views) in (2, 4) else 3
        height = max(0.8 * canvas.figure_width() / columns, canvas.NARROWEST_PANEL)
        figure, axes = canvas.panels(len(views), columns, height, sharex=True, sharey=True)
        handles = {}
        for panel, (name, view) in zip(axes, views, strict=True):
            for role, look in ROLES.items():
                shown = view[view["role"] == role]
                handles[role.capitalize()] = panel.scatter(shown["x"], shown["y"], s=18, **look)
            canvas.set_title(panel, str(name))
        canvas.add_legend(figure, handles)
        return figure

    yield Plot(title="Two-dimensional data, before and after resampling", paint=paint)


def attribute_plot(
    run: Run,
    *,
    exhibit: str,
    x: str,
    y: str,
    group: str | None = None,
    line: bool = False,
    log_x: bool = False,
    x_label: str | None = None,
    y_label: str | None = None,
    marked_label: str = "Marked",
) -> Iterator[Plot]:
    rows = _exhibit(run, exhibit, [x, y, "marked", *filter(None, [group])])

    def paint() -> Any:
        figure, (panel,) = canvas.panels(1, 1, min(3.0, 0.7 * canvas.figure_width()), 4.5)
        handles = {}
        for index, (name, shown) in enumerate(rows.groupby(group) if group else [("", rows)]):
            look = canvas.Look.numbered(index)._replace(linestyle="-" if line else "none")
            (drawn,) = panel.plot(shown[x], shown[y], **look._asdict(), ms=3.5)
            if group:
                handles[f"{group.capitalize()} {name}"] = drawn
        marked = rows[rows["marked"].astype(bool)]
        (handles[marked_label],) = panel.plot(
            marked[x], marked[y], "o", ms=10, mfc="none", mec=canvas.VERMILION, mew=1.2
        )
        if log_x:
            canvas.use_log_x(panel)
        panel.set(xlabel=capital(x_label or x), ylabel=capital(y_label or y))
        panel.grid()
        canvas.add_legend(figure, handles)
        return figure

    yield Plot(title=f"{capital(y_label or y)} against {x_label or x}", paint=paint)


def _exhibit(run: Run, name: str, columns: list[str]) -> pd.DataFrame:
    rows = run.results.exhibits.get(name)
    if rows is None or rows.empty:
        raise Unavailable(f"The folder holds no exhibit {name}.")
    absent = [column for column in columns if column not in rows]
    if absent:
        raise Unavailable(f"The exhibit {name} has no column {and_list(absent)}.")
    return rows
