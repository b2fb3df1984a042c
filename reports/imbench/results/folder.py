"""Write a run's results to a folder, and read them back."""

import gzip
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from imbench.datasets.validation import validate
from imbench.results import curves
from imbench.results.columns import CELL, COUNTS, FAILURES, STATUSES, TEXT, TIMINGS, score_columns
from imbench.results.config import Config
from imbench.results.csv_text import read_csv, to_csv
from imbench.results.errors import ResultError
from imbench.results.ledger import (
    COMPRESSED_SCORES,
    PLAIN_NAME,
    SUBFOLDERS,
    TOP_FILES,
    Ledger,
    checksum,
    checksum_of,
    is_result_file,
)
from imbench.results.manifest import FORMAT, Manifest
from imbench.results.migration import migrated


@dataclass(frozen=True)
class Results:
    """What a result folder holds.

    Attributes
    ----------
    folder : Path or None
        Where it lies. None for results that were never written.
    manifest : Manifest
        The content of manifest.json, with its keys as attributes.
    scores : DataFrame
        The rows of scores.csv, one for each cell.
    parts : dict of str to Results
        The results of the experiment's parts.
    exhibits : dict of str to DataFrame
        The values that were taken from fitted estimators.
    curves : DataFrame or None
        The mean ROC, precision-recall and reliability curves, if the run has any.
    edited : tuple of str
        The files that differ from what the run wrote.
    """

    folder: Path | None
    manifest: Manifest
    scores: pd.DataFrame
    parts: dict[str, "Results"] = field(default_factory=dict)
    exhibits: dict[str, pd.DataFrame] = field(default_factory=dict)
    curves: pd.DataFrame | None = None
    edited: tuple[str, ...] = ()

    @property
    def failures(self) -> int:
        """The number of cells that failed or timed out, also in the parts."""
        return sum(int(each.scores["status"].isin(FAILURES).sum()) for each in self.with_parts())

    def with_parts(self) -> list["Results"]:
        """List these results and all below them.

        Returns
        -------
        list of Results
            These first, and then those of each part.
        """
        return [self, *(each for part in self.parts.values() for each in part.with_parts())]


def check_name(what: str, name: str) -> None:
    """Outputs, exhibits and parts are stored under their names."""
    if not PLAIN_NAME.fullmatch(str(name)) or (what == "part" and name in TOP_FILES + SUBFOLDERS):
        raise ResultError(
            f"The {what} {name!r} cannot be stored under that name. "
            "Choose another, of letters, digits, '_', '-' and '.'."
        )


def write_results(
    out: str | Path,
    manifest: Manifest,
    scores: pd.DataFrame,
    predictions: pd.DataFrame,
    exhibits: Mapping[str, pd.DataFrame],
    extras: Mapping[str, bytes] | None = None,
    overwrite: bool = False,
    compress: bool = False,
) -> None:
    """Store a run, after its parts. The manifest gains its checksums.

    ``extras`` are the files of a recommendation, such as pipeline.py. ``compress`` stores the
    scores as scores.csv.gz.
    """
    out = Path(out)
    scores = scores.reindex(columns=score_columns(manifest.config)) if scores.empty else scores
    whole_numbers = {name: "Int64" for name in COUNTS if name in scores}
    text = to_csv(scores.astype(whole_numbers))
    files = {COMPRESSED_SCORES: gzip.compress(text, mtime=0)} if compress else {"scores.csv": text}
    if (curve_table := curves.summarise(predictions)) is not None:
        files["curves.csv"] = to_csv(curves.pack(curve_table))
    for name, exhibit in exhibits.items():
        check_name("exhibit", name)
        files[f"exhibits/{name}.csv"] = to_csv(exhibit)

    checksums: dict[str, str | None] = {name: checksum(data) for name, data in files.items()}
    for part in part_names(manifest):
        checksums[f"{part}/manifest.json"] = checksum_of(out / part / "manifest.json")
    stored = manifest.but(format=FORMAT, checksums=checksums).model_dump()
    files["manifest.json"] = f"{json.dumps(stored, indent=1)}\n".encode()
    if not predictions.empty:
        files["predictions.parquet"] = _to_parquet(predictions)
    Ledger(out, overwrite).replace("results", files | dict(extras or {}))


def _to_parquet(frame: pd.DataFrame) -> bytes:
    # Without pandas' own metadata, which it cannot read back for columns of lists.
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    parquet.write_table(table, sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def read_manifest(out: Path) -> Manifest:
    """The manifest of a finished run, in a format that this version knows."""
    path = out / "manifest.json"
    if Ledger(out).is_unfinished("results"):
        raise ResultError(
            f"A run stopped while it was writing {out}. Repeat its command to finish the folder."
        )
    if not path.is_file():
        raise ResultError(f"{out} is not a result folder: it has no manifest.json.")
    try:
        manifest = json.loads(path.read_bytes(), object_hook=_with_numbers_as_labels)
    except (OSError, ValueError) as error:
        raise ResultError(f"Cannot read {path}: {error}. Repeat the run.") from error
    version = manifest.get("format") if isinstance(manifest, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise ResultError(
            f"{out} has result format {version}, and this imbench reads up to {FORMAT}. "
            "Upgrade imbench."
        )
    try:
        if version not in range(1, FORMAT + 1):
            raise ResultError("it has no format")
        read = validate(Manifest, migrated(manifest), ResultError)
        if read.config.protocol.metric not in read.config.metric_names:
            raise ResultError("its metric is unknown")
    except (ResultError, KeyError, TypeError, AttributeError) as error:
        raise ResultError(f"{path} is damaged, or is not an imbench manifest: {error}.") from None
    return read


def _with_numbers_as_labels(mapping: dict[str, Any]) -> dict[Any, Any]:
    """JSON makes text of the new class in a merge such as ``{-1: [-2, -1]}``."""

    def key_for(key: str, value: Any) -> Any:
        merges_numbers = isinstance(value, list) and not any(isinstance(v, str) for v in value)
        is_number = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", key)
        return json.loads(key) if merges_numbers and value and is_number else key

    return {key_for(key, value): value for key, value in mapping.items()}


def part_names(manifest: Manifest) -> list[str]:
    names = list(manifest.config.parts)
    for name in names:
        check_name("part", name)
    return names


def part_folder(out: Path, part: str) -> Path:
    if (out / part).is_symlink():
        raise ResultError(f"{out / part} is a link. A part must lie inside its result folder.")
    return out / part


def read_results(out: str | Path) -> Results:
    """Read a result folder and its parts. Only JSON and CSV files are opened.

    Parameters
    ----------
    out : str or Path
        The result folder.

    Returns
    -------
    Results
        Its manifest, scores, curves, exhibits and parts.

    Raises
    ------
    ResultError
        If it is no result folder, is damaged or unfinished, or has a newer format.
    """
    out = Path(out)
    manifest = read_manifest(out)
    parts = {part: read_results(part_folder(out, part)) for part in part_names(manifest)}
    stored = [name for name in manifest.checksums if is_result_file(name)]
    present = [name for name in stored if (out / name).is_file()]
    edited = [
        name
        for name in (*present, *(f"{part}/manifest.json" for part in parts))
        if checksum_of(out / name) != manifest.checksums.get(name)
    ]
    edited += [f"{name}/{file}" for name, part in parts.items() for file in part.edited]
    path = out / (COMPRESSED_SCORES if COMPRESSED_SCORES in stored else "scores.csv")
    try:
        scores = _checked(read_csv(path, TEXT), manifest.config)
        exhibits, curve_table = {}, None
        for path in (out / name for name in present):
            if path.parent == out / "exhibits":
                exhibits[path.stem] = read_csv(path, ["panel", "role"])
            elif path.name == "curves.csv":
                curve_table = curves.unpack(read_csv(path, [*curves.KEYS, *curves.SERIES]))
    except (OSError, ValueError, KeyError) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error).strip()
        raise ResultError(f"Cannot use {path}: {cause}. Restore it, or repeat the run.") from error
    return Results(out, manifest, scores, parts, exhibits, curve_table, tuple(edited))


def _checked(scores: pd.DataFrame, config: Config) -> pd.DataFrame:
    missing = [name for name in score_columns(config) if name not in scores]
    if missing:
        raise ValueError(f"it has no column {missing[0]!r}")
    known = {axis: list(getattr(config, f"{axis}s")) for axis in curves.KEYS}
    for column, names in {**known, "status": STATUSES}.items():
        strangers = scores.loc[~scores[column].isin(names), column]
        if len(strangers):
            raise ValueError(f"its {column} {strangers.iloc[0]!r} is not part of this run")
    if scores.duplicated(CELL).any():
        raise ValueError("it holds a cell twice")
    return scores.astype(dict.fromkeys([*config.metric_names, *TIMINGS], float))
