"""Warnings by which an estimator says that it did not run as configured."""

import warnings


class AdjustedWarning(UserWarning):
    """The method ran, with a setting lowered to what the data allow."""


class FallbackWarning(UserWarning):
    """The method could not run on these rows, and a simpler one took its place."""


class NotApplicableError(TypeError):
    """The method cannot work with this classifier at all, such as class weights with KNN."""


def cap_neighbors(name: str, wanted: int, available: int) -> int:
    """Limit the parameter ``name`` to what the data allow, with an ``AdjustedWarning``."""
    if wanted > available:
        message = f"Too few rows for {name}={wanted}; used {available}."
        warnings.warn(message, AdjustedWarning, stacklevel=5)
    return min(wanted, available)
