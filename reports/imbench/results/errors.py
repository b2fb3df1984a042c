"""What can go wrong with a result folder."""


class ResultError(ValueError):
    """A result folder, output or claim that cannot be used; the message gives cause and remedy."""
