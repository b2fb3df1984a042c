"""The top of `compare`'s page: what the picked model does, at what cost, and from which columns."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from imbench.datasets.validation import validate
from imbench.reports.analysis.decision import Curve, Decision
from imbench.reports.analysis.run import Run, Unavailable
from imbench.reports.items import Item, Plot, Table, Text
from imbench.reports.kinds.classes import confusion_plot
from imbench.reports.render import canvas
from imbench.results.errors import ResultError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_COLUMNS = 10
# The precision of fewer flagged rows is mostly noise.
FEWEST = 10


def decision_items(run: Run) -> Iterator[Item]:
    """The advice in plain words, then cost and gain, then the columns that matter."""
    decision = _decision_of(run)
    yield Text(title=(run.recommendation or {})["headline"], paragraphs=decision.plain)
    if decision.curve:
        yield from _threshold_items(decision, decision.curve)
    else:
        yield confusion_plot(
            {"": np.array(decision.confusion)},
            decision.classes,
            name="confusion",
            title="What it makes of each class",
        )
    yield from _importance_items(decision)


def evidence_items(run: Run) -> Iterator[Item]:
    """The statistics behind the advice, and what was done to the data."""
    yield Text(title="How sure this is", paragraphs=_decision_of(run).evidence)
    notes = [note for facts in run.manifest.datasets.values() for note in facts.notes]
    yield Text(title="What was found in the data", paragraphs=notes)


def _decision_of(run: Run) -> Decision:
    if not (recorded := (run.recommendation or {}).get("decision")):
        raise Unavailable("Only a run of `imbench compare` has a decision.")
    return validate(Decision, recorded, ResultError)


def _miss_cost(decision: Decision) -> float:
    """Unless one was given, the cost at which both classes weigh the same."""
    return decision.miss_cost or float(f"{decision.rows / decision.positives - 1:.2g}")


def _threshold_items(decision: Decision, curve: Curve) -> Iterator[Item]:
    cost, per_1000 = _miss_cost(decision), 1000 / decision.rows
    caught, alarms = np.array(curve.caught), np.array(curve.false_alarms)
    table = pd.DataFrame(
        {
            "threshold": curve.thresholds,
            "flagged": per_1000 * (caught + alarms),
            "caught": per_1000 * caught,
            "false_alarms": per_1000 * alarms,
            "cost": per_1000 * (cost * (decision.positives - caught) + alarms),
        }
    )
    assumed = "" if decision.miss_cost else ", so that both classes weigh the same; set --miss-cost"
    yield Plot(
        name="threshold",
        title="Cost and gain against the threshold",
        paint=lambda: _paint_thresholds(decision, table),
        notes=[
            "A lower threshold flags more cases. The diamond is what the recommended model did on "
            f"the held-out rows. A false alarm costs 1, and a miss {cost:g}{assumed}."
        ],
    )
    shown = table.iloc[np.unique(np.linspace(0, len(table) - 1, 16).astype(int))]
    yield Table(
        name="threshold",
        title="Other thresholds, per 1,000 cases",
        header=["Threshold", "Flagged", "Caught", "False alarms", "Cost"],
        rows=[[f"{row[0]:.3g}", *(f"{n:,.1f}" for n in row[1:])] for row in shown.to_numpy()],
        layout="rrrrr",
        data=table,
    )


def _paint_thresholds(decision: Decision, table: pd.DataFrame) -> "Figure":
    figure, (costs, rates, gains) = canvas.panels(3, 3, 2.4)
    per_1000, positives = 1000 / decision.rows, decision.positives
    flagged, recall = decision.flagged / decision.rows, decision.caught / positives
    # Where the classifier decides by its own rule, the threshold that flags as many rows.
    threshold = decision.threshold or np.interp(
        1000 * flagged, table["flagged"], table["threshold"]
    )
    miss_cost = _miss_cost(decision)
    cost = per_1000 * (miss_cost * (positives - decision.caught) + decision.false_alarms)
    own: dict[str, Any] = {"color": canvas.VERMILION, "marker": "D", "linestyle": "", "zorder": 3}
    handles = {"Recommended": costs.plot(threshold, cost, **own)[0]}

    shown = table[table["threshold"] >= min(threshold, positives / decision.rows) / 30]
    costs.plot(shown["threshold"], shown["cost"], color=canvas.BLUE)
    plain = per_1000 * min(miss_cost * positives, decision.rows - positives)
    handles["Without a model"] = costs.axhline(plain, color=canvas.GREY, linestyle=":")
    costs.set_ylim(0, min(shown["cost"].max() * 1.05, 2 * plain) if cost < plain else None)
    costs.set_ylim(top=max(costs.get_ylim()[1], 1.08 * plain))
    canvas.set_title(costs, "Cost of 1,000 cases")

    caught = shown["caught"] / (per_1000 * positives)
    handles["Share caught"] = rates.plot(shown["threshold"], 100 * caught, color=canvas.GREEN)[0]
    right = 100 * shown["caught"] / shown["flagged"].where(shown["flagged"] >= FEWEST * per_1000)
    [line] = rates.plot(shown["threshold"], right, color=canvas.ORANGE, linestyle="--")
    handles["Flags that are right"] = line
    rates.plot(
        [threshold] * 2, [100 * recall, 100 * decision.caught / max(decision.flagged, 1)], **own
    )
    canvas.set_title(rates, "Caught and right (%)")
    for panel in (costs, rates):
        canvas.use_log_x(panel)
        panel.set_xlim(right=1)
        panel.set_xlabel("Threshold (probability)")

    assert decision.curve
    _paint_gain(gains, decision.curve, color=canvas.GREEN)
    if rival := decision.baseline:
        handles["Baseline"] = _paint_gain(gains, rival.curve, color=canvas.BLACK, linestyle="-.")
    gains.plot([0, 100], [0, 100], color=canvas.GREY, linestyle=":")
    gains.plot(100 * flagged, 100 * recall, **own)
    gains.set(xlim=(0, min(100, max(500 * flagged, 1000 * positives / decision.rows))))
    gains.set_xlabel("Cases flagged (%)")
    canvas.set_title(gains, "Gain: share caught (%)")
    for panel in (rates, gains):
        panel.set_ylim(0, 103)
    canvas.add_legend(figure, handles)
    return figure


def _paint_gain(panel: Any, curve: Curve, **look: Any) -> Any:
    caught = np.append(0, curve.caught)
    flagged = caught + np.append(0, curve.false_alarms)
    return panel.plot(100 * flagged / flagged[-1], 100 * caught / caught[-1], **look)[0]


def _importance_items(decision: Decision) -> Iterator[Item]:
    losses = pd.Series(decision.importance, name="auc_lost").rename_axis("column")
    losses = losses.sort_values(ascending=False, kind="stable")
    shown = losses.head(MOST_COLUMNS)

    def paint() -> "Figure":
        figure, (panel,) = canvas.panels(1, 1, 0.6 + 0.2 * len(shown), width=5.0)
        room = canvas.characters(figure.get_figwidth() * 0.4)
        panel.barh(range(len(shown)), shown.clip(lower=0), color=canvas.BLUE, height=0.65)
        panel.set_yticks(range(len(shown)), [canvas.shorten(name, room) for name in shown.index])
        panel.invert_yaxis()
        panel.set_xlim(left=0)
        panel.set_xlabel("AUC lost when the column is shuffled")
        return figure

    note = (
        "Measured on held-out rows. Columns that hold the same information share the credit, and a "
        "column that matters need not be a cause."
    )
    yield Plot(name="columns", title="Which columns matter", paint=paint, notes=[note])
    yield Table(
        name="columns",
        title="AUC lost for each column",
        header=["Column", "AUC lost"],
        rows=[[str(name), f"{loss:z.3f}"] for name, loss in losses.items()],
        layout="lr",
        data=losses.reset_index(),
    )
