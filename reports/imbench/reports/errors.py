"""What can go wrong in a report."""


class Unavailable(Exception):
    """The run lacks what an output or a claim needs. The report says so, and goes on."""
