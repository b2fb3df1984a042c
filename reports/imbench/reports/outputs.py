"""The output kinds: check an experiment's outputs and claims, and turn them into items."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from imbench.reports.analysis.run import Run
from imbench.reports.claims import CLAIM_KINDS, claim_table
from imbench.reports.errors import Unavailable
from imbench.reports.figures.curves import curve_plots
from imbench.reports.figures.exhibits import attribute_plot, resampling_plot
from imbench.reports.figures.gain import gain_items
from imbench.reports.figures.ranks import (
    rank_by_classifier_items,
    rank_by_imbalance_items,
    rank_cost_items,
)
from imbench.reports.figures.sweep import sweep_items
from imbench.reports.items import OPTIMISTIC, Item
from imbench.reports.schema import check_spec, options_for, require_choice
from imbench.reports.tables.options import option_tables
from imbench.reports.tables.overview import cost_table, dataset_table, health_table
from imbench.reports.tables.protocols import protocol_tables
from imbench.reports.tables.published import published_table
from imbench.reports.tables.scores import score_tables
from imbench.reports.tables.significance import statistics_items
from imbench.results.errors import ResultError
from imbench.results.folder import check_name
from imbench.results.metrics import METRICS

Spec = Mapping[str, Any]


class Kind(NamedTuple):
    """``make(run, **options)`` yields items, which go to this section of the page."""

    make: Callable[..., Iterable[Item]]
    section: str = "Results"


def included_items(run: Run) -> Iterator[Item]:
    """A part's own outputs, under their own names."""
    for name, spec in (run.config.get("outputs") or default_outputs(run)).items():
        yield from make_output(run, name, spec)


KINDS = {
    "scores": Kind(score_tables),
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
    "claims": Kind(claim_table, "Claims"),
    "statistics": Kind(statistics_items, "Statistics"),
    "health": Kind(health_table, "Health"),
    "cost": Kind(cost_table, "Cost"),
}


def default_outputs(run: Run) -> dict[str, Spec]:
    outputs: dict[str, Spec] = {}
    if len(run.scores):
        metrics = dict.fromkeys([run.main_metric, "gmean", "f1", "auc"])
        outputs |= {metric: {"kind": "scores", "metric": metric} for metric in metrics}
        if run.focus is not None and len(run.contenders) > 1:
            outputs["gain"] = {"kind": "gain"}
        entries = [entry for axis in run.entries.values() for entry in axis.values()]
        swept = [key for entry in entries for key in entry.get("swept") or ()]
        if swept:
            outputs["sweep"] = {"kind": "sweep", "x": swept[0]}
        outputs["curves"] = {"kind": "curves"}
    if run.datasets:
        outputs["datasets"] = {"kind": "datasets"}
    for name, exhibit in (run.config.get("exhibits") or {}).items():
        columns = list(exhibit.get("columns") or ())
        if exhibit["kind"] == "resampling":
            outputs[name] = {"kind": "resampling", "exhibit": name}
        elif len(columns) > 1:
            outputs[name] = {
                "kind": "attributes",
                "exhibit": name,
                "x": columns[0],
                "y": columns[1],
            }
    return outputs | {part: {"kind": "include", "part": part} for part in run.results.parts}


def planned_outputs(run: Run) -> list[tuple[str, Spec]]:
    """The experiment's outputs or the default ones, and those that every report has."""
    listed = run.config.get("outputs") or default_outputs(run)
    standard = {
        "claims": bool(run.config.get("claims")),
        "statistics": len(run.scores) > 0 and not run.recommendation,
        "health": any(len(part.scores) for _, part in run.with_parts()),
        "cost": len(run.scores) > 0,
    }
    present = {spec["kind"] for spec in listed.values() if not spec.get("part")}
    added = [kind for kind, wanted in standard.items() if wanted and kind not in present]
    return [*listed.items(), *((kind, {"kind": kind}) for kind in added)]


def make_output(run: Run, name: str, spec: Spec) -> list[Item]:
    """An output's items, named and labelled. If it cannot be made, one item says why."""
    kind = KINDS[spec["kind"]]
    try:
        source = run.select(spec)
        items = list(kind.make(source, **options_for(kind.make, spec)))
        if not items:
            raise Unavailable("The run has no scores for it.")
    except Unavailable as reason:
        title = spec.get("title") or name
        return [Item(title=title, notes=[f"Not made. {reason}"], section=kind.section)]
    if kind.make is included_items:
        return items
    for item in items:
        item.name = "_".join(
            filter(None, [name, re.sub(r"[^\w.-]+", "_", item.name).strip("_")[:80]])
        )
        item.section = kind.section
        if spec.get("title"):
            item.title = f"{spec['title']}. {item.title}"
        item.optimistic = source.optimistic and kind.make not in (dataset_table, health_table)
        item.notes = (
            [OPTIMISTIC] * item.optimistic + item.notes + [*filter(None, [spec.get("note")])]
        )
    return items


def make_items(run: Run) -> list[Item]:
    items = [item for name, spec in planned_outputs(run) for item in make_output(run, name, spec)]
    taken: set[tuple[type, str]] = set()
    for item in items:
        # Some file systems ignore case.
        while item.name and (type(item), item.name.casefold()) in taken:
            item.name += "_"
        taken.add((type(item), item.name.casefold()))
    return items


def check_outputs(config: Spec) -> None:
    """Refuse outputs and claims with an unknown kind, key, metric, part or exhibit."""
    for what in ("part", "exhibit", "output"):
        for name in config.get(f"{what}s") or {}:
            check_name(what, name)
    output_kinds = {name: kind.make for name, kind in KINDS.items()}
    groups: list[tuple[str, Mapping[str, Callable[..., Any]], dict[str, Any]]] = [
        ("output", output_kinds, {"title": str, "note": str}),
        ("claim", CLAIM_KINDS, {"text": str, "published": str | float}),
    ]
    for what, kinds, common in groups:
        for name, spec in (config.get(f"{what}s") or {}).items():
            try:
                if not isinstance(spec, Mapping) or "kind" not in spec:
                    raise ResultError(f"It needs a kind, one of {', '.join(kinds)}.")
                require_choice("kind", spec["kind"], kinds)
                check_spec(spec, kinds[spec["kind"]], common)
                if what == "claim" and "text" not in spec:
                    raise ResultError("It needs the key 'text'.")
                _check_references(spec, config)
            except ResultError as error:
                raise ResultError(f"In the {what} {name}: {error}") from None


def _check_references(spec: Spec, config: Spec) -> None:
    """Names in the grid are not checked: a user may run any part of it."""
    for part in filter(None, [spec.get("part"), spec.get("beside"), *spec.get("steps", ())]):
        require_choice("part", part, config.get("parts") or {})
    if spec["kind"] == "include" and not spec.get("part"):
        raise ResultError("It needs the key 'part'.")
    if "exhibit" in spec and not spec.get("part"):
        require_choice("exhibit", spec["exhibit"], config.get("exhibits") or {})
    if spec["kind"] == "reproduces" and not spec.get("part"):
        outputs = (config.get("outputs") or {}).items()
        published = [name for name, output in outputs if output["kind"] == "published"]
        require_choice("published output", spec["output"], published)
    if spec["kind"] == "published":
        _check_published(spec)


def _check_published(spec: Spec) -> None:
    for column in spec["columns"]:
        if set(column) != {"classifier", "metric"}:
            raise ResultError("Each column needs just the keys 'classifier' and 'metric'.")
        require_choice("metric", column["metric"], METRICS)
    for method, row in spec["values"].items():
        if len(row) != len(spec["columns"]):
            raise ResultError(f"{method} has {len(row)} values for {len(spec['columns'])} columns.")
    for cause in spec.get("causes") or ():
        for key in cause:
            require_choice("key", key, ["method", "classifier", "metric", "text"])
        if "text" not in cause:
            raise ResultError("Each cause needs the key 'text'.")
