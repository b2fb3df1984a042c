"""The recall of each class, and the confusion matrices, of multi-class data sets."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from imbench.reports.analysis.run import Run, Unavailable, mark_notes
from imbench.reports.analysis.statistics import is_best
from imbench.reports.items import Item, Plot, Table, TableCell
from imbench.reports.render import canvas
from imbench.reports.wording import and_list, count, number

POOLED = "The test rows of all scored folds and seeds are counted together."
# A longer table is closed on the page.
MOST_OPEN_ROWS = 20
SQUARE = 0.23  # inches, to hold "100"


class Confusions(NamedTuple):
    """One data set's test rows, summed over all scored folds.

    ``counts`` is indexed by [contender, context, true class, predicted class].
    """

    classes: list[str]
    counts: np.ndarray

    @property
    def recalls(self) -> np.ndarray:
        """By [contender, context, class]; NaN where no row of the class was tested."""
        rows = self.counts.sum(axis=-1)
        return self.counts.diagonal(axis1=-2, axis2=-1) / np.where(rows, rows, np.nan)


def _confusions(run: Run) -> dict[str, Confusions]:
    """Of each multi-class data set for which the run recorded confusion matrices."""
    if "confusion" not in run.scores:
        return {}
    cells = run.scores[run.scores["confusion"].fillna("") != ""]
    multiclass, facts, found = run.multiclass_datasets, run.facts, {}
    for name, rows in cells.groupby("dataset", observed=True):
        if name not in multiclass:
            continue
        classes = list(facts[name].classes or ())
        counts = np.zeros((*run.paired.shape, len(classes), len(classes)), dtype=np.int64)
        places = tuple(rows[axis].cat.codes for axis in (run.contender_axis, run.context_axis))
        try:
            matrices = np.array([json.loads(text) for text in rows["confusion"]], dtype=np.int64)
            np.add.at(counts, places, matrices.reshape(len(rows), len(classes), len(classes)))
        except (ValueError, TypeError) as error:
            raise Unavailable(f"A confusion matrix of {name} in scores.csv is damaged.") from error
        found[str(name)] = Confusions(classes, counts)
    return found


def _require_confusions(run: Run) -> dict[str, Confusions]:
    if found := _confusions(run):
        return found
    raise Unavailable("It needs scores on a data set with more than two classes.")


def recall_tables(run: Run) -> Iterator[Table]:
    """The recall of every class and, with several data sets, a summary by their worst class."""
    _require_confusions(run)
    for suffix, context in run.only("dataset", run.multiclass_datasets).views():
        found = _confusions(context)
        if len(found) > 1:
            yield _worst_class_table(context, found, f"{suffix}_worst")
        if found:
            yield _recall_table(context, found, suffix)


def _score_cells(run: Run, dataset: str, recalls: np.ndarray) -> list[TableCell]:
    place = run.datasets.index(dataset)
    complete = run.summary("recall").complete[place, :, 0]
    best = is_best(np.where(complete, recalls, np.nan)[None])[0]
    return [
        TableCell.score(recall, bold=bool(best[j] and not best.all()), marks=run.marks(place, j))
        for j, recall in enumerate(recalls)
    ]


def _notes(run: Run) -> list[str]:
    bold = ["Bold: the best of the row, unless all are equal."] * (len(run.contenders) > 1)
    return [POOLED, *bold, *run.footnotes()]


def _recall_table(run: Run, found: dict[str, Confusions], name: str) -> Table:
    rows: list[list[TableCell | str]] = []
    records = []
    for dataset, counts in found.items():
        sizes = run.manifest.datasets[dataset].classes or {}
        for i, (label, recalls) in enumerate(zip(sizes, counts.recalls[:, 0].T, strict=True)):
            opening = "" if i else run.label("dataset", dataset)
            rows.append([opening, label, f"{sizes[label]:,}", *_score_cells(run, dataset, recalls)])
            records += [
                run.cell_names(dataset, j, 0) | {"class": label, "rows": sizes[label], "recall": r}
                for j, r in enumerate(recalls)
            ]
    return Table(
        name=name,
        title=f"Recall of each class {run.setting}",
        header=["Data set", "Class", "Rows", *run.contender_labels],
        rows=rows,
        layout="llr" + "r" * len(run.contenders),
        data=pd.DataFrame(records),
        notes=_notes(run),
        folded=len(rows) > MOST_OPEN_ROWS,
    )


def _worst_class_table(run: Run, found: dict[str, Confusions], name: str) -> Table:
    worst = {dataset: np.fmin.reduce(c.recalls[:, 0], axis=-1) for dataset, c in found.items()}
    return Table(
        name=name,
        title=f"Recall of the worst class {run.setting}",
        header=["Data set", *run.contender_labels],
        rows=[[run.label("dataset", d), *_score_cells(run, d, r)] for d, r in worst.items()],
        layout="l" + "r" * len(run.contenders),
        data=pd.DataFrame(
            run.cell_names(dataset, j, 0) | {"worst_recall": recall}
            for dataset, recalls in worst.items()
            for j, recall in enumerate(recalls)
        ),
        notes=["0 means that some class is never recalled.", *_notes(run)],
    )


def confusion_items(run: Run, *, every: bool = False) -> Iterator[Item]:
    """A figure for each data set, and one table whose CSV file holds every matrix.

    A figure shows the best pipeline, the focus's best, and the best one's classifier on its own;
    with ``every``, it shows all pipelines.
    """
    run = run.only("dataset", run.multiclass_datasets).across("pipeline")
    found = _require_confusions(run)
    oriented = run.oriented(run.main_metric)[..., 0]
    best_first = {
        dataset: [
            int(j)
            for j in np.argsort(-oriented[run.datasets.index(dataset)], kind="stable")
            if counts.counts[j].any()
        ]
        for dataset, counts in found.items()
    }
    yield _mistake_table(run, found, {dataset: order[0] for dataset, order in best_first.items()})
    for dataset, order in best_first.items():
        plot = _matrices(run, dataset, found[dataset], order if every else _telling(run, order))
        if len(found) > 1:
            plot.name, plot.folded = dataset, True
        yield plot


def _telling(run: Run, best_first: list[int]) -> list[int]:
    methods, classifiers = zip(*(run.pair(j, 0) for j in range(len(run.contenders))), strict=True)
    own = [j for j in best_first if j in run.own]
    plain = [
        j
        for j in best_first
        if run.entries["method"][methods[j]].is_idle
        and classifiers[j] == classifiers[best_first[0]]
    ]
    return list(dict.fromkeys([best_first[0], *own[:1], *plain[:1]]))


def _matrices(run: Run, dataset: str, found: Confusions, shown: list[int]) -> Plot:
    place = run.datasets.index(dataset)
    matrices = {
        f"{run.contender_labels[j]} {run.marks(place, j)}".strip(): found.counts[j, 0]
        for j in shown
    }
    marks = "".join(run.marks(place, j) for j in shown)
    return confusion_plot(
        matrices,
        found.classes,
        title=f"Confusion matrices on {run.label('dataset', dataset)}",
        notes=[
            f"{POOLED} The first panel has the best {run.metric_label(run.main_metric)}.",
            *mark_notes(marks),
        ],
    )


def _mistake_table(run: Run, found: dict[str, Confusions], best: dict[str, int]) -> Table:
    rows: list[list[TableCell | str]] = []
    for dataset, (classes, counts) in found.items():
        matrix = counts[best[dataset], 0]
        shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
        np.fill_diagonal(shares, 0)
        true, called = np.unravel_index(shares.argmax(), shares.shape)
        mistake = f"{classes[true]} as {classes[called]}" if shares.any() else "none"
        marks = run.marks(run.datasets.index(dataset), best[dataset])
        pipeline = TableCell(run.contender_labels[best[dataset]], marks=marks)
        rows.append([run.label("dataset", dataset), pipeline, mistake, number(shares.max(), 2)])
    return Table(
        title="The worst confusion on each data set",
        header=["Data set", "Best pipeline", "Mistakes", "Share of the class"],
        rows=rows,
        layout="lllr",
        data=pd.concat([_all_counts(run, *item) for item in found.items()], ignore_index=True),
        notes=[
            f"The best pipeline is by {run.metric_label(run.main_metric)}. {POOLED} The CSV file "
            "has every pipeline's counts, apart from those that are 0.",
            *run.footnotes(),
        ],
    )


def _all_counts(run: Run, dataset: str, found: Confusions) -> pd.DataFrame:
    pipeline, _, true, predicted = found.counts.nonzero()
    names = pd.DataFrame(run.cell_names(dataset, j, 0) for j in range(len(run.contenders)))
    classes = np.array(found.classes)
    return names.iloc[pipeline].assign(
        true=classes[true], predicted=classes[predicted], rows=found.counts[found.counts != 0]
    )


def zero_gmean_notes(run: Run) -> list[str]:
    """Why entries of a G-mean table are 0, or are pulled down by folds that are."""
    zeros = run.summary((run.scores["gmean"] == 0).astype(float)).mean[..., 0]
    if not (zeros > 0).any():
        return []
    notes = [
        "G-mean is 0 in a fold where one class is never recalled, however well the others do. That "
        f"happened in {(run.scores['gmean'] == 0).sum():,} of "
        f"{count(int(run.scores['gmean'].count()), 'fold')}."
    ]
    always = (zeros == 1).any(axis=1)
    if always.any():
        found = _confusions(run.only("dataset", np.array(run.datasets)[always].tolist()))
        places = [
            _never_recalled(run.label("dataset", name), found.get(name), zeros[i] == 1)
            for i, name in enumerate(run.datasets)
            if always[i]
        ]
        notes.append(f"Where an entry is 0, it happened in every fold: {and_list(places, 8)}.")
    return notes


def _never_recalled(label: str, found: Confusions | None, entries: np.ndarray) -> str:
    if found is None:
        return label
    missed = np.array(found.classes)[(found.recalls[entries, 0] == 0).any(axis=0)]
    if not len(missed):
        return f"{label} (not always the same class)"
    return f"{label} ({'classes' if len(missed) > 1 else 'class'} {and_list(missed, 3)})"


def confusion_plot(
    matrices: Mapping[str, np.ndarray],
    classes: Sequence[str],
    *,
    title: str,
    name: str = "",
    notes: Sequence[str] = (),
) -> Plot:
    """A panel for each matrix of counts by [true class, predicted class]."""
    legend = (
        "Each row shows, in percent, what the test rows of one class were predicted to be, so the "
        "diagonal holds the recalls. Darker is more; an empty cell is zero."
    )
    return Plot(
        name=name, title=title, notes=[legend, *notes], paint=partial(_paint, matrices, classes)
    )


def _paint(matrices: Mapping[str, np.ndarray], classes: Sequence[str]) -> Any:
    labels = [canvas.shorten(str(label), 18) for label in classes]
    margin = canvas.text_width(labels) + 0.3
    side = max(SQUARE * len(classes), 1.1)
    width = canvas.figure_width(min(canvas.WIDTH, margin + 0.5 + (side + 0.4) * len(matrices)))
    columns = max(1, min(len(matrices), int((width - margin) / (side + 0.1))))
    cell = min((width - margin) / columns / len(classes), 0.45)
    height = min(cell, 1.2 * SQUARE) * len(classes) + 0.6
    figure, axes = canvas.panels(
        len(matrices), columns, height, width, narrowest=1.0, sharex=True, sharey=True
    )
    for panel, (label, counts) in zip(axes, matrices.items(), strict=True):
        _heat_map(panel, counts, numbered=cell >= 0.85 * SQUARE)
        canvas.set_title(panel, label, margin=margin / columns)
    step = int(np.ceil(0.12 / cell))
    ticks = np.arange(len(classes))[::step] + 0.5
    upright = max(map(len, labels)) <= int(cell / 0.07)
    axes[0].set_xticks(ticks, labels[::step])
    axes[0].set_yticks(ticks, labels[::step])
    axes[0].set_ylim(len(classes), 0)
    for panel in axes:
        panel.tick_params(axis="x", labelrotation=0 if upright else 90)
    figure.set_figheight(figure.get_figheight() + (0.2 if upright else margin - 0.1))
    figure.supxlabel("Predicted class")
    figure.supylabel("True class")
    return figure


def _heat_map(panel: Any, counts: np.ndarray, numbered: bool) -> None:
    percent = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    panel.pcolormesh(percent, cmap="Blues", vmin=0, vmax=100, ec="white", lw=0.5)
    for i, j in np.argwhere(counts) if numbered else ():
        panel.text(
            j + 0.5,
            i + 0.53,
            "<1" if percent[i, j] < 0.5 else f"{percent[i, j]:.0f}",
            color="white" if percent[i, j] > 60 else canvas.BLACK,
            ha="center",
            va="center",
            in_layout=False,
        )
    panel.tick_params(length=0)
    panel.grid(False)
    panel.spines[:].set_visible(False)
