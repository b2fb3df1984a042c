"""Where to cut calibrated probabilities, so that the flagged rows suit the user's purpose."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from imbench.methods.decisions import DecisionRule, best_rule, precise_threshold
from imbench.runner.errors import UsageError

# Each setting's upper limit, and what it must be.
_RANGES = {
    "miss_cost": (math.inf, "a number above 0: how many false alarms cost as much as one miss"),
    "top": (1, "a share between 0 and 1, such as 0.02 for 2%"),
    "min_precision": (1, "a share between 0 and 1, such as 0.6 for 60%"),
}


@dataclass(frozen=True)
class OperatingPoint:
    """What decides which rows are flagged. At most one field is set.

    Attributes
    ----------
    miss_cost : float, optional
        The cost of a missed positive row, where a false alarm costs 1.
    top : float, optional
        The share of rows to flag.
    min_precision : float, optional
        The smallest share of the flagged rows that must be positive.
    metric : str, optional
        A built-in metric to make as high as possible. Only this suits more than two classes.
    """

    miss_cost: float | None = None
    top: float | None = None
    min_precision: float | None = None
    metric: str | None = None

    def __post_init__(self) -> None:
        if len(self.given) > 1:
            raise UsageError("Choose only one of --miss-cost, --top and --min-precision.")
        for name, (limit, meaning) in _RANGES.items():
            if (value := getattr(self, name)) is None:
                continue
            if not (isinstance(value, Real) and 0 < float(value) < limit):
                raise UsageError(f"--{name.replace('_', '-')} must be {meaning}; not {value!r}.")
            object.__setattr__(self, name, float(value))

    @property
    def given(self) -> dict[str, float | str]:
        """The field that is set, if any, under its name."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def rule(self, y: np.ndarray, probabilities: np.ndarray) -> DecisionRule:
        """Choose the rule from validation rows.

        Parameters
        ----------
        y : ndarray of shape (n_samples,)
            Each row's class. Of two, 1 is the positive one.
        probabilities : ndarray of shape (n_samples, n_classes)
            Calibrated, and from models that were not fitted on the row.

        Returns
        -------
        DecisionRule
        """
        risk = probabilities[:, 1]
        if self.miss_cost is not None:
            return DecisionRule(True, 1 / (1 + self.miss_cost))
        if self.top is not None:
            return DecisionRule(True, float(np.quantile(risk, 1 - self.top)))
        if self.min_precision is not None:
            return DecisionRule(True, precise_threshold(y == 1, risk, self.min_precision))
        return best_rule(self.metric or "gmean", 1, y, probabilities, are_calibrated=True)
