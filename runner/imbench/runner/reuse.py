"""Take cells from other result folders as they are, where all that defines them matches."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from imbench.datasets.catalogue.index import conf_dir
from imbench.datasets.wording import listing
from imbench.results.columns import FAILURES, TIMINGS
from imbench.results.config import Config, EstimatorEntry
from imbench.results.folder import Results, read_results
from imbench.results.manifest import Manifest, Origin
from imbench.results.matching import (
    differing_scores,
    entry_key,
    metric_key,
    protocol_key,
)
from imbench.results.migration import redefined_metrics
from imbench.runner.collection import Row, result_of, score_rows
from imbench.runner.errors import UsageError
from imbench.runner.planning.cells import Cell, Result
from imbench.runner.planning.plan import Plan

PUBLISHED = "published"
SAMPLE_CELLS = 30
SAMPLE_SECONDS = 0.5  # slower cells are sampled only where there are no others


@dataclass
class Reused:
    """The rows taken for one plan, and the cells among them that are computed again as a check."""

    rows: dict[Cell, Row] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    sample: list[Cell] = field(default_factory=list)


def open_sources(names: Sequence[str]) -> list[tuple[str, Results]]:
    """Each folder and each of its parts, with the name that marks its cells."""
    sources = []
    for name in names:
        folder = _published() if name == PUBLISHED else Path(name).expanduser()
        label = PUBLISHED if name == PUBLISHED else folder.resolve().name
        for results in read_results(folder).with_parts():
            if results.edited:
                raise UsageError(
                    f"{results.folder}: {results.edited[0]} has changed since its run wrote it, so "
                    "its cells cannot be reused."
                )
            sources.append((label, results))
    return sources


def take_cells(plan: Plan, sources: Sequence[tuple[str, Results]], checks: int) -> Reused:
    """The earliest source that has a cell gives it. A cell without scores is tried again."""
    reused = Reused()
    for label, source in sources:
        taken = {c: row for c, row in _matching_rows(plan, source) if c not in reused.rows}
        for cell, row in taken.items():
            reused.rows[cell] = row | cell._asdict() | {"origin": label}
        if taken:
            reused.origins.setdefault(label, source.manifest.origin)
    runnable = [cell for cell in reused.rows if cell in plan.keys and not plan.lacks(cell)]
    quick = [c for c in runnable if sum(reused.rows[c][t] for t in TIMINGS) <= SAMPLE_SECONDS]
    pool = quick or runnable
    reused.sample = random.Random(0).sample(pool, min(checks if quick else 2, len(pool)))
    return reused


def settled(plan: Plan, reused: Reused) -> Plan:
    """The plan, once it is known what is reused.

    An entry whose extra is missing keeps its reused cells, and without any it leaves the run. A
    newcomer among reused rivals becomes the focus.
    """
    if not (reused.rows or plan.experiment.skip_missing):
        return plan
    config, notes, skipped = plan.config, list(plan.notes), dict(plan.skipped)
    lacking = {each: extra for each in plan.blueprints if (extra := plan.extra_missing_for(each))}
    for cell in plan.keys.keys() - reused.rows.keys() if lacking else ():
        if extra := plan.lacks(cell):
            skipped[cell] = Result("skipped", f"It needs the extra `{extra}`.")
    known = {each for cell in reused.rows for each in cell.estimators}
    for axis, name in sorted(lacking.keys() - known):
        entries = dict(getattr(config, axis))
        label, extra = entries.pop(name).label, lacking[axis, name]
        config = config.but(**{axis: entries})
        notes.append(f"{label} is left out, as the extra `{extra}` is not installed.")
    if reused.rows and not config.focus:
        ran = {each for cell in plan.cells() if cell not in skipped for each in cell.estimators}
        config = config.but(focus=next((e[1] for e in plan.blueprints if e in ran - known), None))
    return replace(plan, config=config, notes=tuple(notes), skipped=skipped)


def agreement(plan: Plan, reused: Reused, by_key: Mapping[str, Result]) -> str:
    """In words: what was reused, and whether this machine gets the same."""
    again = score_rows(plan, {cell: result_of(plan, by_key, cell) for cell in reused.sample})
    rows, metrics = reused.rows, plan.config.metric_names
    differing = [cell for cell, row in again.items() if differing_scores(rows[cell], row, metrics)]
    text = f"{len(reused.rows):,} cells were reused from {listing(reused.origins)}."
    if lacking := [n for n in plan.config.metric_names if any(n not in r for r in rows.values())]:
        text += f" Some were scored without {listing(lacking)}, and have no value for that."
    if not again:
        return f"{text} None of them could be computed again here."
    if not differing:
        return f"{text} {len(again)} of them were computed again here, and all agree."
    return (
        f"{text} Of {len(again)} that were computed again here, {len(differing)} differ, such as "
        f"{differing[0]}. This machine or its libraries do not give the same scores: run without "
        "reuse= before you rely on a close result."
    )


def _matching_rows(plan: Plan, source: Results) -> Iterator[tuple[Cell, Row]]:
    ours, manifest = plan.config, source.manifest
    theirs = manifest.config
    if ours.protocol.metric not in theirs.metric_names:
        return
    if protocol_key(ours) != protocol_key(theirs) or any(
        name not in theirs.metrics or metric_key(ours, name) != metric_key(theirs, name)
        for name in ours.metrics
    ):
        return
    methods = _same_entries(ours, ours.methods, theirs, theirs.methods)
    classifiers = _same_entries(ours, ours.classifiers, theirs, theirs.classifiers)
    samples = _same_samples(plan, manifest)
    if not (methods and classifiers and samples):
        return
    # A user's class may have been edited since, and a manifest does not say.
    own_code = {name for name, each in plan.blueprints.items() if each.code.is_foreign}
    for row in source.scores.to_dict("records"):
        if (
            row["status"] in FAILURES
            or row["status"] == "skipped"
            or redefined_metrics(manifest, row)
        ):
            continue
        for dataset in samples.get((row["dataset"], row["seed"]), ()):
            for method in methods.get(row["method"], ()):
                for classifier in classifiers.get(row["classifier"], ()):
                    cell = Cell(dataset, method, classifier, row["seed"], row["fold"])
                    if cell not in plan.skipped and own_code.isdisjoint(cell.estimators):
                        yield cell, row


def _same_entries(
    config: Config,
    ours: Mapping[str, EstimatorEntry],
    their_config: Config,
    theirs: Mapping[str, EstimatorEntry],
) -> dict[str, list[str]]:
    """For each of their entries, ours that have the same parameters."""
    keys = {name: entry_key(config, entry) for name, entry in ours.items()}
    return {
        name: same
        for name, entry in theirs.items()
        if (same := [own for own, key in keys.items() if key == entry_key(their_config, entry)])
    }


def _same_samples(plan: Plan, source: Manifest) -> dict[tuple[str, int], list[str]]:
    """For each of their data sets and seeds, our data sets with the same rows, folds and damage."""
    ours: dict[object, list[str]] = {}
    for (name, seed), sample in plan.samples.items():
        ours.setdefault((sample.hash, seed, plan.config.datasets[name].damage), []).append(name)
    return {
        (name, int(seed)): ours[key]
        for name, facts in source.datasets.items()
        for seed, digest in facts.fold_hashes.items()
        if (key := (digest, int(seed), source.config.datasets[name].damage)) in ours
    }


def _published() -> Path:
    """In a wheel it lies beside the configs, and in a checkout under results/."""
    shipped = conf_dir().parent / "published"
    return shipped if shipped.is_dir() else conf_dir().parent / "results/published/leaderboard"
