"""The one error that bad data raise."""


class DataError(ValueError):
    """The data cannot be used. The message names the cause and the remedy."""
