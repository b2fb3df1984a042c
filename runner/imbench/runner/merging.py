"""Join result folders from several machines or people into one."""

import itertools
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import imbench.reports
from imbench.results.columns import CELL, NOT_RUN
from imbench.results.config import Config
from imbench.results.errors import ResultError
from imbench.results.folder import Results, read_results, write_results
from imbench.results.manifest import DataFacts, Manifest, Origin, combined_hash
from imbench.results.matching import (
    differing_scores,
    entry_key,
    metric_key,
    protocol_key,
)
from imbench.results.overwriting import check_files, locked
from imbench.runner.collection import Row, score_table
from imbench.runner.planning.cells import Cell

# The folders being merged, or the same part of each, under the names that mark their cells.
Sources = Mapping[str, Results]


def merge(folders: Sequence[Path], out: Path, overwrite: bool = False) -> Results:
    """Nothing is written unless all the folders, and all their parts, agree."""
    if any(out.resolve().is_relative_to(folder.resolve()) for folder in folders):
        raise ResultError(f"{out} is, or lies in, a folder to be merged. Choose another --out.")
    sources = dict(zip(_names(folders), map(read_results, folders), strict=True))
    for results in sources.values():
        if results.edited:
            raise ResultError(f"{results.folder}: {results.edited[0]} has changed since its run.")
    command = shlex.join(["imbench", "merge", *sources, "--out", out.resolve().name])
    merged = list(_parts_first(sources, command, out))
    with locked(out):
        if (out / "manifest.json").exists() and not overwrite:
            raise ResultError(f"{out} holds results. Choose another --out, or add --overwrite.")
        for place, *_ in merged:
            check_files(place, overwrite=overwrite)
        for place, manifest, scores, parts in merged:
            exhibits = {
                name: table for each in parts.values() for name, table in each.exhibits.items()
            }
            predictions = _predictions(parts, scores)
            write_results(place, manifest, scores, predictions, exhibits, overwrite=overwrite)
        imbench.reports.draw(out, overwrite=overwrite)
        return read_results(out)


def _names(folders: Sequence[Path]) -> list[str]:
    """The shortest ends of their paths that tell them apart."""
    paths = [folder.resolve().parts for folder in folders]
    if len(set(paths)) < len(paths):
        raise ResultError("A folder is named twice.")
    ends = (["/".join(parts[-length:]) for parts in paths] for length in itertools.count(1))
    return next(names for names in ends if len(set(names)) == len(names))


def _parts_first(
    sources: Sources, command: str, place: Path
) -> Iterator[tuple[Path, Manifest, pd.DataFrame, Sources]]:
    for part in dict.fromkeys(name for results in sources.values() for name in results.parts):
        having = {name: each.parts[part] for name, each in sources.items() if part in each.parts}
        yield from _parts_first(having, command, place / part)
    config = _config(sources)
    facts = {name: _facts(name, sources, config) for name in config.datasets}
    scores = score_table(config, _rows(sources, config, facts))
    manifests = [results.manifest for results in sources.values()]
    agreed = set.intersection(*(set(manifest.versions.items()) for manifest in manifests))
    manifest = Manifest(
        command=command,
        versions={name: v for name, v in manifests[0].versions.items() if (name, v) in agreed},
        datasets=facts,
        config=config,
        origins=_origins(sources),
        notes=list(dict.fromkeys(note for manifest in manifests for note in manifest.notes)),
    )
    yield place, manifest, scores, sources


def _config(sources: Sources) -> Config:
    configs = {name: results.manifest.config for name, results in sources.items()}
    (first_name, first), *others = configs.items()
    for name, config in others:
        ours, theirs = (each.protocol.model_dump(exclude={"name"}) for each in (first, config))
        if ours != theirs or protocol_key(first) != protocol_key(config):
            key = next((key for key in ours if ours[key] != theirs[key]), "metric")
            raise ResultError(
                f"{first_name} and {name} ran under different protocols: protocol.{key} is "
                f"{ours[key]} in one and {theirs[key]} in the other."
            )
        if config.metrics.keys() != first.metrics.keys():
            raise ResultError(
                f"{first_name} and {name} have different metrics. Give both the same."
            )
        if first.protocol.optimistic and config.seeds != first.seeds:
            raise ResultError("Runs that pick settings on all their seeds cannot be split by seed.")
    meanings = {
        "methods": entry_key,
        "classifiers": entry_key,
        "datasets": lambda _, entry: entry.damage,
    }
    entries = {axis: _entries(axis, configs, meaning) for axis, meaning in meanings.items()}
    for metric in first.metrics:
        if len({metric_key(config, metric) for config in configs.values()}) > 1:
            raise ResultError(f"The metric {metric} is not the same in all the folders.")
    return first.but(
        **entries,
        built_in_metrics={n: m for c in configs.values() for n, m in c.built_in_metrics.items()},
        seeds=sorted({seed for config in configs.values() for seed in config.seeds}),
        focus=next((config.focus for config in configs.values() if config.focus), None),
        parts={name: own for config in configs.values() for name, own in config.parts.items()},
    )


def _entries(axis: str, configs: Mapping[str, Config], meaning: Any) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    first_seen: dict[str, tuple[str, object]] = {}
    for source, config in configs.items():
        for name, entry in getattr(config, axis).items():
            earlier, means = first_seen.setdefault(name, (source, meaning(config, entry)))
            if means != meaning(config, entry):
                raise ResultError(
                    f"{axis}.{name} has other parameters in {source} than in {earlier}. "
                    "Rename one of them, and run it again."
                )
            entries.setdefault(name, entry)
    return entries


def _facts(dataset: str, sources: Sources, config: Config) -> DataFacts:
    found = {n: r.manifest for n, r in sources.items() if dataset in r.manifest.datasets}
    (first_name, first), *others = ((name, each.datasets[dataset]) for name, each in found.items())
    # Where each seed draws other rows, only the same seeds can be compared.
    is_drawn = all(each.datasets[dataset].drawn for each in found.values()) and all(
        each.config.datasets[dataset].loader == config.datasets[dataset].loader
        for each in found.values()
    )
    hashes = dict(first.fold_hashes)
    for name, facts in others:
        differing = [s for s, own in facts.fold_hashes.items() if hashes.get(s, own) != own]
        if bool(differing) if is_drawn else facts.hash != first.hash:
            raise ResultError(f"{first_name} and {name} have other data under the name {dataset}.")
        if differing:
            raise ResultError(f"{first_name} and {name} split {dataset} into other folds.")
        hashes |= facts.fold_hashes
    in_order = (hashes[str(seed)].partition(":")[0] for seed in config.seeds if str(seed) in hashes)
    return first.but(fold_hashes=hashes, hash=combined_hash(in_order) if is_drawn else first.hash)


def _rows(sources: Sources, config: Config, facts: Mapping[str, DataFacts]) -> Iterator[Row]:
    """A cell that two folders scored must agree. One with scores goes before one without."""
    rows: dict[Cell, Row] = {}
    for source, results in sources.items():
        metrics = results.manifest.config.metric_names
        for row in results.scores.to_dict("records"):
            if row["message"] == NOT_RUN:
                continue
            row["origin"] = "/".join(filter(None, [source, row.get("origin")]))
            earlier = rows.setdefault(cell := Cell(*map(row.get, CELL)), row)
            if not _has_scores(earlier):
                rows[cell] = row if _has_scores(row) else earlier
            elif _has_scores(row) and (found := differing_scores(earlier, row, metrics)):
                raise ResultError(
                    f"{earlier['origin']} and {source} conflict in {cell}: {found[0]} is "
                    f"{earlier.get(found[0])} in one and {row.get(found[0])} in the other."
                )
    for dataset, method, classifier, seed in itertools.product(
        config.datasets, config.methods, config.classifiers, config.seeds
    ):
        for fold in range(facts[dataset].folds or config.protocol.split.folds or 1):
            cell = Cell(dataset, method, classifier, seed, fold)
            absent = {"status": "skipped", "message": NOT_RUN, "params": "{}"}
            yield rows.get(cell) or cell._asdict() | absent


def _has_scores(row: Row) -> bool:
    return not pd.isna(row["accuracy"])


def _origins(sources: Sources) -> dict[str, Origin]:
    origins = {}
    for source, results in sources.items():
        origins[source] = results.manifest.origin
        origins |= {f"{source}/{name}": each for name, each in results.manifest.origins.items()}
    return origins


def _predictions(sources: Sources, scores: pd.DataFrame) -> pd.DataFrame:
    """Those of the cells that were taken, if every folder that gave scores still has its own."""
    tables = []
    for source, results in sources.items():
        is_taken = (scores.get("origin") == source) & scores["accuracy"].notna()
        if not is_taken.any():
            continue
        if not (path := Path(results.folder or "") / "predictions.parquet").is_file():
            return pd.DataFrame()
        try:
            table = pd.read_parquet(path)
        except (OSError, ValueError) as error:
            raise ResultError(f"Cannot use {path}: {error}. Restore it, or delete it.") from error
        taken = pd.MultiIndex.from_frame(scores.loc[is_taken, CELL])
        tables.append(table[pd.MultiIndex.from_frame(table[CELL]).isin(taken)])
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables, ignore_index=True).astype(dict.fromkeys(CELL[:3], "category"))
