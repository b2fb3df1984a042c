"""Which outputs a run gets, how they are checked, and how each becomes items."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from imbench.datasets.validation import explain
from imbench.reports.analysis.run import GRID_AXES, Run, Unavailable
from imbench.reports.items import OPTIMISTIC, Item
from imbench.reports.kinds.claims import CLAIM_KINDS, claim_table
from imbench.reports.kinds.classes import confusion_items, recall_tables
from imbench.reports.kinds.curves import curve_plots
from imbench.reports.kinds.decision import decision_items, evidence_items
from imbench.reports.kinds.exhibits import attribute_plot, resampling_plot
from imbench.reports.kinds.gain import gain_items
from imbench.reports.kinds.leaderboard import leaderboard_items
from imbench.reports.kinds.overview import cost_table, dataset_table, health_table
from imbench.reports.kinds.protocols import protocol_tables
from imbench.reports.kinds.published import published_table
from imbench.reports.kinds.ranks import (
    rank_by_classifier_items,
    rank_by_imbalance_items,
    rank_cost_items,
)
from imbench.reports.kinds.scores import option_tables, score_tables
from imbench.reports.kinds.significance import statistics_items
from imbench.reports.kinds.sweep import sweep_items
from imbench.reports.kinds.verdict import verdict_items
from imbench.reports.options import ClaimSpec, OutputSpec, parse_spec, require_choice
from imbench.results.config import Config
from imbench.results.errors import ResultError
from imbench.results.folder import check_name

Spec = Mapping[str, Any]


class Kind(NamedTuple):
    """``make(run, **options)`` yields items, which go to this section of the page."""

    make: Callable[..., Iterable[Item]]
    section: str = "Results"


def _included_items(run: Run) -> Iterator[Item]:
    """A part's own outputs, under their own names."""
    for name, spec in _own_outputs(run):
        yield from make_output(run, name, spec)


KINDS = {
    "scores": Kind(score_tables),
    "recalls": Kind(recall_tables),
    "confusion": Kind(confusion_items),
    "options": Kind(option_tables),
    "gain": Kind(gain_items),
    "curves": Kind(curve_plots),
    "sweep": Kind(sweep_items),
    "resampling": Kind(resampling_plot),
    "attributes": Kind(attribute_plot),
    "published": Kind(published_table),
    "protocols": Kind(protocol_tables),
    "rank_cost": Kind(rank_cost_items),
    "rank_by_imbalance": Kind(rank_by_imbalance_items),
    "rank_by_classifier": Kind(rank_by_classifier_items),
    "datasets": Kind(dataset_table),
    "include": Kind(_included_items),
    "evidence": Kind(evidence_items),
    "decision": Kind(decision_items, "Summary"),
    "verdict": Kind(verdict_items, "Summary"),
    "leaderboard": Kind(leaderboard_items, "Summary"),
    "claims": Kind(claim_table, "Claims"),
    "statistics": Kind(statistics_items, "Statistics"),
    "health": Kind(health_table, "Health"),
    "cost": Kind(cost_table, "Cost"),
}


def make_output(run: Run, name: str, given: Spec) -> list[Item]:
    """An output's items, named and labelled. If it cannot be made, one item says why."""
    kind = KINDS[given["kind"]]
    spec, options = parse_spec(OutputSpec, kind.make, given)
    try:
        source = run.select(spec)
        items = list(kind.make(source, **options))
        if not items:
            raise Unavailable("The run has no scores for it.")
    except Unavailable as reason:
        title = spec.title or name
        return [Item(title=title, notes=[f"Not made. {reason}"], section=kind.section)]
    if kind.make is _included_items:
        return items
    for item in items:
        item.name = "_".join(filter(None, [_file_name(name), _file_name(item.name)[:80]]))
        item.section = kind.section
        item.folded |= spec.folded
        if spec.title:
            item.title = f"{spec.title}. {item.title}"
        item.optimistic = source.optimistic and kind.make not in (dataset_table, health_table)
        item.notes = [OPTIMISTIC] * item.optimistic + item.notes + [*filter(None, [spec.note])]
    return items


def _file_name(name: str) -> str:
    """Names of metrics, classifiers and data sets are the user's, and may hold anything."""
    return re.sub(r"[^\w.-]+", "_", name).strip("_.")


def make_items(run: Run) -> list[Item]:
    items = [item for name, spec in planned_outputs(run) for item in make_output(run, name, spec)]
    taken: set[tuple[type, str]] = set()
    for item in items:
        # Some file systems ignore case.
        while item.name and (type(item), item.name.casefold()) in taken:
            item.name += "_"
        taken.add((type(item), item.name.casefold()))
    return items


def check_outputs(config: Config) -> None:
    """Check an experiment's outputs and claims before anything runs.

    Names in the grid are not checked, since a user may run any part of it.

    Parameters
    ----------
    config : Config
        The experiment.

    Raises
    ------
    ResultError
        If one has an unknown kind, key, metric, part or exhibit, or a value of the wrong type.
    """
    stored: dict[str, Iterable[str]] = {
        "part": config.parts,
        "exhibit": config.exhibits,
        "output": config.outputs,
    }
    for what, names in stored.items():
        for name in names:
            check_name(what, name)
    output_kinds = {name: kind.make for name, kind in KINDS.items()}
    groups: list[tuple[str, Any, Mapping[str, Callable[..., Any]], Mapping[str, Spec]]] = [
        ("output", OutputSpec, output_kinds, config.outputs),
        ("claim", ClaimSpec, CLAIM_KINDS, config.claims),
    ]
    for what, shared, kinds, specs in groups:
        for name, spec in specs.items():
            try:
                if "kind" not in spec:
                    raise ValueError(f"It needs a kind, one of {', '.join(kinds)}.")
                require_choice("kind", spec["kind"], kinds)
                parse_spec(shared, kinds[spec["kind"]], spec, config)
                _check_references(spec, config)
            except ValueError as error:
                cause = explain(error) if isinstance(error, ValidationError) else error
                raise ResultError(f"In the {what} {name}: {cause}") from None


def _check_references(spec: Spec, config: Config) -> None:
    for part in _parts_named(spec):
        require_choice("part", part, config.parts)
    if spec["kind"] == "include" and not spec.get("part"):
        raise ValueError("part: this key is required")
    if "exhibit" in spec and not spec.get("part"):
        require_choice("exhibit", spec["exhibit"], config.exhibits)
    if spec["kind"] == "reproduces" and not spec.get("part"):
        outputs = config.outputs.items()
        published = [name for name, output in outputs if output["kind"] == "published"]
        require_choice("published output", spec["output"], published)
    if spec.get("rope") is not None and spec.get("test") != "bayesian":
        raise ValueError("rope: only 'test: bayesian' takes it")
    for method, row in spec["values"].items() if spec["kind"] == "published" else ():
        if len(row) != len(spec["columns"]):
            raise ValueError(f"{method} has {len(row)} values for {len(spec['columns'])} columns.")


def _own_outputs(run: Run) -> list[tuple[str, Spec]]:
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
    listed = _own_outputs(run)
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
    if len(run.own) == 1 and len(run.contenders) > 1:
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
    drawn = {part for _, spec in listed for part in _parts_named(spec)}
    for name in run.results.parts:
        if name not in drawn and (swept := _swept_parameters(run.part(name))):
            yield name, {"kind": "sweep", "part": name, "x": swept[0]}


def _parts_named(spec: Spec) -> list[str]:
    """The parts from which an output or a claim takes scores."""
    return [*filter(None, [spec.get("part"), spec.get("beside"), *(spec.get("steps") or ())])]
