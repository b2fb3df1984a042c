"""The errors that bad or absent data raise."""


class DataError(ValueError):
    """The data cannot be used. The message names the cause and the remedy."""


class MissingExtraError(DataError):
    """A data set needs an optional package that is absent. The message says what to install."""
