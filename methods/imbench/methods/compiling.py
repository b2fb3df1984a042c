"""The decorator that compiles every numba kernel of the project."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function with numba, releasing the GIL and caching the machine code on disk.

    ``options`` go to ``numba.njit``. Where numba finds no folder to write to, the function is
    compiled anew in each process.

    >>> kernel()(lambda x: x + 1)(2)
    3
    """

    def compile_lazily(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:
            return njit(nogil=True, **options)(function)

    return compile_lazily
