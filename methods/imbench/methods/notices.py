"""Warnings by which an estimator says that it did not run as configured."""


class AdjustedWarning(UserWarning):
    """The method ran, with a setting lowered to what the data allow."""


class FallbackWarning(UserWarning):
    """The method could not run on these rows, and a simpler one took its place."""


class NotApplicableError(TypeError):
    """The method cannot work with this classifier at all, such as class weights with KNN."""
