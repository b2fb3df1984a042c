"""The error for a shipped data set whose package is not installed."""

from imbench.datasets.errors import DataError


class MissingExtraError(DataError):
    """A data set needs an optional package that is absent. The message says what to install."""
