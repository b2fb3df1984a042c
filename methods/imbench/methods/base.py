"""What the estimators share: parameters that are checked before any data are seen."""

from collections.abc import Callable
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar

# Given a parameter's value and name, it raises ValueError or TypeError if the value is invalid.
Rule = Callable[[Any, str], object]

whole = partial(check_scalar, target_type=Integral)
real = partial(check_scalar, target_type=Real)
COUNT: Rule = partial(whole, min_val=1)
POSITIVE: Rule = partial(real, min_val=0, include_boundaries="neither")
SHARE: Rule = partial(real, min_val=0, max_val=1)
FLAG: Rule = partial(check_scalar, target_type=(bool, np.bool_))


def must_be(description: str, is_valid: Callable[[Any], object]) -> Rule:
    """A rule from a test, and the words for what passes it."""

    def check(value: Any, name: str) -> None:
        if not is_valid(value):
            raise ValueError(f"{name} must be {description}, not {value!r}.")

    return check


def one_of(*choices: str) -> Rule:
    *others, last = map(repr, choices)
    return must_be(f"{', '.join(others)} or {last}", lambda value: value in choices)


def or_none(rule: Rule) -> Rule:
    return lambda value, name: value is None or rule(value, name)


JOBS = must_be(
    "None or an integer other than 0", lambda n: n is None or (isinstance(n, Integral) and n != 0)
)


class CheckedEstimator(BaseEstimator):
    """An estimator whose class lists a rule for each parameter, beside those of its bases."""

    _rules: ClassVar[dict[str, Rule]] = {}

    def check_params(self) -> None:
        """Raise ValueError or TypeError if a parameter is invalid whatever the data."""
        for base in reversed(type(self).__mro__):
            for name, rule in vars(base).get("_rules", {}).items():
                rule(getattr(self, name), name)

    def _begin_fit(self) -> None:
        """Check the parameters, and forget the last fit, whose attributes depend on its classes."""
        self.check_params()
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
