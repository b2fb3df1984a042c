"""What every shortcut is given, and the tests by which it groups settings and trusts scores."""

import pickle
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from imbench.methods.metrics import Need
from imbench.runner.evaluation.pipeline import Answer

# One for each model. None leaves that model to a plain fit.
Answers = list[Answer | None]
# Our subclasses that change only a library's defaults.
OTHER_DEFAULTS = {
    "imbench.GradientBoosting": "sklearn.HistGradientBoostingClassifier",
    "imbench.XGBoost": "xgboost.XGBClassifier",
    "imbench.LightGBM": "lightgbm.LGBMClassifier",
}
_generator = np.random.RandomState()


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows and held-out rows, as finite C-ordered float64 arrays.

    ``original`` is the problem from which this one was resampled. ``memo`` keeps what shortcuts
    have found out about the rows, for as long as the problem lives.
    """

    X: np.ndarray
    y: np.ndarray
    X_test: np.ndarray
    groups: np.ndarray | None = None
    sample_weight: np.ndarray | None = None
    original: "Problem | None" = None
    memo: dict[Any, Any] = field(default_factory=dict, init=False)

    @cached_property
    def classes(self) -> np.ndarray:
        """The sorted labels of the training rows."""
        return np.flatnonzero(np.bincount(self.y))

    @cached_property
    def codes(self) -> np.ndarray:
        """Each training row's place in ``classes``."""
        is_complete = self.classes[-1] == len(self.classes) - 1
        return self.y if is_complete else np.searchsorted(self.classes, self.y)

    @cached_property
    def largest_norm(self) -> float:
        """The largest squared length of any row, which bounds the rounding of distances."""
        with np.errstate(over="ignore"):
            return max(np.einsum("ij,ij->i", X, X).max() for X in (self.X, self.X_test))

    def remembered(self, key: Any, compute: Callable[[], Any]) -> Any:
        """The result of ``compute``, which is called once for each key."""
        if key not in self.memo:
            self.memo[key] = compute()
        return self.memo[key]


Shortcut = Callable[[Sequence[Any], Problem, Need], Answers]


def kind_of(model: Any) -> str:
    """Such as ``sklearn.SVC``. This imports no library, and a user's subclass matches nothing."""
    name = f"{type(model).__module__.partition('.')[0]}.{type(model).__qualname__}"
    return OTHER_DEFAULTS.get(name, name)


def identity(model: Any, ignoring: Sequence[str] = ()) -> bytes:
    """Equal for two unfitted models only if they agree in all their other parameters."""
    kept = [item for item in vars(model).items() if item[0] not in ignoring]
    return pickle.dumps([type(model).__qualname__, kept])


def by_group(
    models: Sequence[Any], key: Callable[[Any], Any], answer: Callable[[list[Any]], Answers]
) -> Answers:
    """Answer the models of each key together. Those whose key is None get no answer."""
    groups = defaultdict(list)
    for place, model in enumerate(models):
        groups[key(model)].append(place)
    groups.pop(None, None)
    answers: dict[int, Answer | None] = {}
    for places in groups.values():
        answers.update(zip(places, answer([models[place] for place in places]), strict=True))
    return [answers.get(place) for place in range(len(models))]


def seeded(seed: int) -> np.random.RandomState:
    """A generator at the start of this seed's stream, until the next call. A new one is slower."""
    _generator.seed(seed)
    return _generator


def global_random_state() -> bytes:
    """Changes when code draws from a global generator. Such a fit cannot stand in for others."""
    return pickle.dumps([np.random.get_state(), random.getstate()])


def is_within(value: object, low: float, high: float) -> bool:
    """Whether it is a number in this closed range."""
    return isinstance(value, Real) and low <= float(value) <= high


def is_whole(value: object, low: float, high: float = 2**32 - 1) -> bool:
    """Whether it is an integer in this closed range."""
    return isinstance(value, Integral) and low <= int(value) <= high


def overlapping(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Which inexact values may, within the errors, change places with another on the last axis."""
    order = np.argsort(values, axis=-1)
    low, high = (np.take_along_axis(v, order, -1) for v in (values - errors, values + errors))
    ceiling = np.maximum.accumulate(high, axis=-1)[..., :-1]
    floor = np.minimum.accumulate(low[..., ::-1], axis=-1)[..., -2::-1]
    touches = np.zeros(values.shape, dtype=bool)
    touches[..., 1:] = low[..., 1:] <= ceiling
    touches[..., :-1] |= high[..., :-1] >= floor
    found = np.empty_like(touches)
    np.put_along_axis(found, order, touches, -1)
    return found & (errors > 0)
