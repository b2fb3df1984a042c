"""Run compiled kernels on several threads.

The kernels release the GIL, so plain threads suffice. Unlike numba's parallel runtime, they leave
nothing behind that breaks a forked worker.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from joblib import effective_n_jobs


def count_threads(n_jobs: int | None) -> int:
    """Turn scikit-learn's ``n_jobs`` into a number of threads."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}.")
    return int(effective_n_jobs(n_jobs))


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
