"""The output kinds: check an experiment's outputs and claims, and turn them into items."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from imbench.datasets.validation import explain
from imbench.reports.analysis.run import Run
from imbench.reports.claims import CLAIM_KINDS, claim_table
from imbench.reports.errors import Unavailable
from imbench.reports.figures.curves import curve_plots
from imbench.reports.figures.decision import decision_items, evidence_items
from imbench.reports.figures.exhibits import attribute_plot, resampling_plot
from imbench.reports.figures.gain import gain_items
from imbench.reports.figures.leaderboard import leaderboard_items
from imbench.reports.figures.ranks import (
    rank_by_classifier_items,
    rank_by_imbalance_items,
    rank_cost_items,
)
from imbench.reports.figures.sweep import sweep_items
from imbench.reports.items import OPTIMISTIC, Item
from imbench.reports.planning import Spec, own_outputs, parts_named, planned_outputs
from imbench.reports.schema import ClaimSpec, OutputSpec, parse_spec, require_choice
from imbench.reports.tables.classes import confusion_items, recall_tables
from imbench.reports.tables.options import option_tables
from imbench.reports.tables.overview import cost_table, dataset_table, health_table
from imbench.reports.tables.protocols import protocol_tables
from imbench.reports.tables.published import published_table
from imbench.reports.tables.scores import score_tables
from imbench.reports.tables.significance import statistics_items
from imbench.reports.tables.verdict import verdict_items
from imbench.results.config import Config
from imbench.results.errors import ResultError
from imbench.results.folder import check_name


class Kind(NamedTuple):
    """``make(run, **options)`` yields items, which go to this section of the page."""

    make: Callable[..., Iterable[Item]]
    section: str = "Results"


def included_items(run: Run) -> Iterator[Item]:
    """A part's own outputs, under their own names."""
    for name, spec in own_outputs(run):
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
    "include": Kind(included_items),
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
    if kind.make is included_items:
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
    for part in parts_named(spec):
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
