"""What users need of a result folder."""

from imbench.results.errors import ResultError
from imbench.results.folder import Results, read_results

__all__ = ["ResultError", "Results", "read_results"]
