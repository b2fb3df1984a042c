"""Which outputs a run gets: those that it lists or the default ones, and those that all have."""

from collections.abc import Iterator, Mapping
from typing import Any

from imbench.reports.analysis.grid import GRID_AXES
from imbench.reports.analysis.run import Run

Spec = Mapping[str, Any]


def own_outputs(run: Run) -> list[tuple[str, Spec]]:
    """The outputs that the experiment lists, or else the default ones, with their names."""
    if run.config.outputs:
        return list(run.config.outputs.items())
    outputs = list(_score_outputs(run)) if len(run.scores) else []
    if run.datasets:
        outputs.append(("datasets", {"kind": "datasets"}))
    parts = [(part, {"kind": "include", "part": part}) for part in run.results.parts]
    return [*outputs, *_exhibit_outputs(run), *parts]


def planned_outputs(run: Run) -> list[tuple[str, Spec]]:
    """The run's own outputs, the sweeps of parts that none of them draws, and the standard ones."""
    listed = own_outputs(run)
    present = {spec["kind"] for _, spec in listed if not spec.get("part")}
    # A leaderboard has its own ranks and closing words, and covers its parts.
    is_board = "leaderboard" in present
    compares = len(run.scores) > 0 and not run.recommendation
    standard = {
        "verdict": compares and not run.config.outputs and _has_rivals(run),
        "claims": bool(run.config.claims),
        "statistics": compares and not is_board,
        "health": any(len(part.scores) for _, part in run.with_parts()),
        "cost": len(run.scores) > 0,
    }
    added = [(kind, {"kind": kind}) for kind, wanted in standard.items() if wanted]
    added = [(kind, spec) for kind, spec in added if kind not in present]
    return [*listed, *([] if is_board else _undrawn_sweeps(run, listed)), *added]


def _has_rivals(run: Run) -> bool:
    pipelines = run.across("pipeline") if run.config.focus else None
    return pipelines is not None and 0 < len(pipelines.own) < len(pipelines.contenders)


def _score_outputs(run: Run) -> Iterator[tuple[str, Spec]]:
    asked_for = [run.main_metric, *run.config.metrics]
    for metric in dict.fromkeys([*asked_for, "gmean", "f1", "auc"]):
        yield metric, {"kind": "scores", "metric": metric, "folded": metric not in asked_for}
    if run.focus is not None and len(run.contenders) > 1:
        yield "gain", {"kind": "gain"}
    if swept := _swept_parameters(run):
        yield "sweep", {"kind": "sweep", "x": swept[0]}
    if run.multiclass_datasets:
        yield "recalls", {"kind": "recalls"}
        yield "confusion", {"kind": "confusion"}
    if len(run.multiclass_datasets) < len(run.datasets):
        yield "curves", {"kind": "curves"}


def _swept_parameters(run: Run) -> list[str]:
    entries = [entry for axis in GRID_AXES for entry in run.entries[axis].values()]
    return [parameter for entry in entries for parameter in entry.swept]


def _exhibit_outputs(run: Run) -> Iterator[tuple[str, Spec]]:
    for name, exhibit in run.config.exhibits.items():
        columns = list(exhibit.get("columns") or ())
        if exhibit["kind"] == "resampling":
            yield name, {"kind": "resampling", "exhibit": name}
        elif len(columns) > 1:
            yield name, {"kind": "attributes", "exhibit": name, "x": columns[0], "y": columns[1]}


def _undrawn_sweeps(run: Run, listed: list[tuple[str, Spec]]) -> Iterator[tuple[str, Spec]]:
    """A part may be added at run time, as those for sensitivity are, so no output can name it."""
    drawn = {part for _, spec in listed for part in parts_named(spec)}
    for name in run.results.parts:
        if name not in drawn and (swept := _swept_parameters(run.part(name))):
            yield name, {"kind": "sweep", "part": name, "x": swept[0]}


def parts_named(spec: Spec) -> list[str]:
    """The parts from which an output or a claim takes scores."""
    return [*filter(None, [spec.get("part"), spec.get("beside"), *(spec.get("steps") or ())])]
