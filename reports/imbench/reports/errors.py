"""What can go wrong in a report."""


class ResultError(ValueError):
    """A result folder, output or claim that cannot be used; the message gives cause and remedy."""


class Unavailable(Exception):
    """The run lacks what an output or a claim needs. The report says so, and goes on."""
