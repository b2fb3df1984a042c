"""Refusing a small file that would expand to more than the memory can hold."""

import psutil

from imbench.datasets.errors import DataError
from imbench.datasets.io.grid import check_size

# Eight bytes for each of the copies that reading, preparing and encoding hold at one time.
_BYTES_PER_CELL = 4 * 8


def check_expansion(n_rows: int, n_columns: int) -> None:
    """Refuse sparse or packed data whose dense form is past the limits or the memory.

    Parameters
    ----------
    n_rows, n_columns : int
        The shape of the dense table.

    Raises
    ------
    DataError
        If the table cannot be held.
    """
    check_size(n_rows, n_columns)
    needed, usable = _BYTES_PER_CELL * int(n_rows) * int(n_columns), _usable_bytes()
    if needed > usable:
        raise DataError(
            f"as a dense table of {n_rows:,} rows by {n_columns:,} columns the data need about "
            f"{needed / 1e9:.1f} GB of memory, and {usable / 1e9:.1f} GB are available; "
            "use a sample of the rows, or fewer columns"
        )


def _usable_bytes() -> int:
    usable = psutil.virtual_memory().available
    if hasattr(psutil, "RLIMIT_AS"):  # Linux and FreeBSD
        process = psutil.Process()
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            usable = min(usable, cap - process.memory_info().vms)
    return max(int(usable), 0)
