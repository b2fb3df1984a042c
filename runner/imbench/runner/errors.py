"""Problems that the user can mend. The command line prints them without a traceback."""


class UsageError(ValueError):
    """A command or config that cannot run as written."""


class StoreError(RuntimeError):
    """The cache cannot be read or written."""


def describe(error: BaseException, limit: int = 400) -> str:
    """An exception as one line."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:limit]
