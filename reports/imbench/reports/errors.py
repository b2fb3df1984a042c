"""The one error that this package raises for users to read."""


class ResultError(ValueError):
    """A result folder, output or claim that cannot be used; the message gives cause and remedy."""
