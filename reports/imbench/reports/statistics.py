"""The statistical tests, as functions of arrays."""

from imbench.reports.analysis.bayesian import Posterior, bayesian_signed_rank
from imbench.reports.analysis.statistics import (
    ALPHA,
    MeanDifference,
    Significance,
    corrected_resampled_t,
    critical_difference,
    friedman,
    holm,
    iman_davenport,
    indistinct_runs,
    mean_ranks,
    nemenyi,
    pairwise_wilcoxon_holm,
    ranks,
    units_needed,
    wilcoxon,
    win_tie_loss,
)

__all__ = [
    "ALPHA",
    "MeanDifference",
    "Posterior",
    "Significance",
    "bayesian_signed_rank",
    "corrected_resampled_t",
    "critical_difference",
    "friedman",
    "holm",
    "iman_davenport",
    "indistinct_runs",
    "mean_ranks",
    "nemenyi",
    "pairwise_wilcoxon_holm",
    "ranks",
    "units_needed",
    "wilcoxon",
    "win_tie_loss",
]
