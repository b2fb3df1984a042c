"""Housekeeping that the estimators' ``fit`` methods share."""

from sklearn.base import BaseEstimator


def forget_fit(estimator: BaseEstimator) -> None:
    """Delete an estimator's fitted attributes.

    Which attributes a fit sets depends on the number of classes, so a refit would otherwise leave
    some behind that describe the earlier data.

    Parameters
    ----------
    estimator : estimator
        Fitted or not.
    """
    for name in [name for name in vars(estimator) if name.endswith("_")]:
        delattr(estimator, name)
