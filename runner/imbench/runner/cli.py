"""The command line: find the command, run it, and turn users' mistakes into messages."""

import contextlib
import importlib
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from imbench.datasets.errors import DataError
from imbench.datasets.wording import unknown
from imbench.results.errors import ResultError
from imbench.runner.commands.parsing import BAD_INPUT, INTERRUPTED
from imbench.runner.errors import StoreError, UsageError
from imbench.runner.terminal import printable_lines

# Each is a module of imbench.runner.commands.
COMMANDS = ("compare", "predict", "report", "verify", "merge", "prune", "list")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line.

    Parameters
    ----------
    argv : sequence of str, optional
        The arguments after ``imbench``. By default, those of this process.

    Returns
    -------
    int
        The exit code: 0 if all is well, 1 for failed cells or differences, 2 for bad input,
        and 130 if interrupted.
    """
    arguments = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a Windows code page lacks many characters
            stream.reconfigure(errors="backslashreplace")
    try:
        command = arguments.pop(0) if arguments[0].isalpha() else "run"
        if command not in (*COMMANDS, "run"):
            raise UsageError(unknown("command", command, COMMANDS))
        with _terminating_as_interrupting():
            return importlib.import_module(f"imbench.runner.commands.{command}").main(arguments)
    except KeyboardInterrupt:
        print("\nStopped. Run the same command to go on from the cached cells.", file=sys.stderr)
        return INTERRUPTED
    except (UsageError, StoreError, DataError, ResultError, OSError) as error:
        print(f"error: {printable_lines(str(error))}", file=sys.stderr)
        return BAD_INPUT


@contextlib.contextmanager
def _terminating_as_interrupting() -> Iterator[None]:
    """A scheduler's SIGTERM stops the workers, on a cluster too, as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
