"""The columns of scores.csv."""

from imbench.results.config import Config

CELL = ["dataset", "method", "classifier", "seed", "fold"]
STATUSES = ["ok", "unchanged", "fallback", "skipped", "failed", "timeout"]
FAILURES = ("failed", "timeout")
# The message of a cell that lies in a merged grid, but in none of the merged folders.
NOT_RUN = "None of the merged folders ran this cell."
COUNTS = [
    f"{rows}_{side}"
    for rows in ("train", "resampled", "test")
    for side in ("positives", "negatives")
]
TIMINGS = ["resample_seconds", "tune_seconds", "fit_seconds", "predict_seconds"]
# Written only where some cell has one: a multi-class cell's confusion matrix, as JSON by
# [true class][predicted class], and the run from which a cell was reused or merged.
OPTIONAL = ["confusion", "origin"]
TEXT = ["dataset", "method", "classifier", "status", "message", "params", *OPTIONAL]


def score_columns(config: Config) -> list[str]:
    return [*CELL, "status", "message", *config.metric_names, "params", *COUNTS, *TIMINGS]
