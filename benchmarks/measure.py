"""What every benchmark shares: the record of one comparison, and how time is taken."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Comparison:
    """Our time beside a peer's, from one run. The suite runs each case in its own process."""

    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    # The target: a limit on seconds / peer_seconds, or on seconds where there is no peer.
    at_most: float | None = None
    memory_limit_gb: float | None = None
    # What was checked about the results, and whether it held.
    check: str = ""
    agrees: bool = True


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The best wall time of some repeats, and the last result."""
    best, result = float("inf"), None
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - start)
    return best, result
