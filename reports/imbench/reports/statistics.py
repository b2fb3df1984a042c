"""The statistical tests, as functions of arrays."""

from imbench.reports.analysis.statistics import *  # noqa: F403
