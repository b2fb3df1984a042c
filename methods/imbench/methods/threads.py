"""Run compiled kernels on several threads.

The kernels release the GIL, so plain threads suffice. Unlike numba's parallel runtime, they leave
nothing behind that breaks a forked worker.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any


@contextmanager
def thread_map(n_threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A ``map`` that runs on threads. Its results must be consumed within the ``with`` block."""
    if n_threads == 1:
        yield map
        return
    # joblib.Parallel waits about 10 ms per call, and the pair sums make thousands of calls.
    pool = ThreadPoolExecutor(n_threads)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
