"""An adapter that makes a sampler of the smote-variants package safe to use as a baseline."""

import difflib
import importlib.util
import inspect
import logging
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from logging.handlers import BufferingHandler
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from imbench.methods.sampler import Changes, OverSampler
from imbench.methods.two_classes import count_classes, find_minority

CHANGES_COLUMNS = ("E_SMOTE", "ISOMAP_Hybrid")
_ONLY_A_MINORITY = "smote-variants can add rows only to a class that holds under half of the rows."


class SmoteVariant(OverSampler):
    """Any oversampler of smote-variants, by name.

    Each call builds the sampler anew, seeds it, and leaves NumPy's global generator as it was.
    The package's log is silenced; where the sampler does nothing, its reason becomes a warning.

    With two classes the output is the package's own. With more, each class to grow is run against
    all other rows, and only that class's rows are taken from the result.

    Parameters
    ----------
    name : str
        The class name in smote-variants, such as "ProWSyn". E_SMOTE and ISOMAP_Hybrid are refused:
        they change the columns, which a sampler cannot do for test rows.
    params : dict or None, default=None
        Arguments of that class.
    random_state : int, RandomState or None, default=None
        Seeds the sampler.
    sampling_strategy : str, float, dict or callable, default="auto"
        The classes to grow and their sizes, as in imbalanced-learn. It sets the sampler's
        ``proportion``, so a sampler without that parameter takes only "auto". A ``proportion`` in
        ``params`` is the share of those new rows that is made.

    Attributes
    ----------
    sampling_strategy_ : dict
        The number of rows that ``sampling_strategy`` asks to add, by label.

    References
    ----------
    Kovács, "Smote-variants: A python implementation of 85 minority oversampling techniques", 2019.

    Examples
    --------
    >>> SmoteVariant("ProWSyn", {"n_neighbors": 3}).check_params()
    """

    def __init__(
        self,
        name: str,
        params: Mapping[str, Any] | None = None,
        random_state: Any = None,
        *,
        sampling_strategy: Any = "auto",
    ) -> None:
        self.name = name
        self.params = params
        self.random_state = random_state
        self.sampling_strategy = sampling_strategy

    def check_params(self) -> None:
        """Refuse an unknown name or parameter, a bad value, or a missing package."""
        super().check_params()
        samplers = _samplers()
        _refuse_unknown([self.name], samplers, "smote-variants has no sampler")
        if self.name in CHANGES_COLUMNS:
            raise ValueError(
                f"{self.name} changes the columns of the training rows, and test rows never pass "
                "through a sampler. Choose another."
            )
        if self.name == "DEAGO" and importlib.util.find_spec("tensorflow") is None:
            raise ImportError("DEAGO needs TensorFlow. Install it with: pip install tensorflow")
        if not isinstance(self.params, Mapping | None):
            raise ValueError(f"params must map names to values, not be {self.params!r}.")
        params = self.params or {}
        if "random_state" in params:
            raise ValueError("Give random_state to SmoteVariant itself, not in params.")
        defaults = _defaults(self.name)
        _refuse_unknown(params, defaults, f"{self.name} has no parameter")
        if self.sampling_strategy != "auto" and "proportion" not in defaults:
            raise ValueError(f"{self.name} has no proportion, so sampling_strategy must be 'auto'.")
        with _isolated(seed=0):
            if params.get("ss_params"):
                known = samplers[self.name]().get_params()["ss_params"]
                _refuse_unknown(params["ss_params"], known, "ss_params has no key")
            try:
                self._build(params, seed=0)
            except TypeError as error:
                raise ValueError(f"{self.name} cannot take {params}: {error}") from error

    def _build(self, params: Mapping[str, Any], seed: int) -> Any:
        return _samplers()[self.name](**deepcopy(dict(params)), random_state=seed)

    def _resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if len(count_classes(y)[0]) > 2:
            return super()._resample(X, y)
        labels, is_minority = find_minority(y)
        runs = self._plan(y)
        if runs[0].sampler is not self:
            raise ValueError(_ONLY_A_MINORITY)
        # Some samplers reorder or move rows of both classes, so their output is passed on whole.
        rows, is_minority = self._sample(X, is_minority, runs[0].size)
        return rows, labels[is_minority.astype(np.intp)]

    def _oversample(self, X: np.ndarray, is_minority: np.ndarray, size: int) -> Changes:
        n_minority = int(np.count_nonzero(is_minority))
        if 2 * n_minority >= len(X):
            raise ValueError(_ONLY_A_MINORITY)
        rows, in_minority = self._sample(X, is_minority, size)
        made, replaced = rows[in_minority], np.flatnonzero(is_minority)
        if np.array_equal(made[:n_minority], X[is_minority]):
            made, replaced, size = made[n_minority:], replaced[:0], size - n_minority
        if len(made) > size and "proportion" not in (self.params or {}):
            # Some samplers match the class to all the others together, or round up a long way.
            chosen = check_random_state(self.random_state).choice(len(made), size, replace=False)
            made = made[np.sort(chosen)]
        return Changes(replaced, made)

    def _params_for(self, is_minority: np.ndarray, size: int) -> dict[str, Any]:
        """``params``, with the proportion of the gap between the classes that gives ``size``."""
        params, defaults = dict(self.params or {}), _defaults(self.name)
        n_minority = int(np.count_nonzero(is_minority))
        count, gap = max(0, size - n_minority), len(is_minority) - 2 * n_minority
        if "proportion" in defaults and count != gap:
            share = params.get("proportion", defaults["proportion"])
            # The package rounds down, so half a row is added against rounding errors.
            params["proportion"] = (int(share * count) + 0.5) / max(gap, 1)
        return params

    def _sample(
        self, X: np.ndarray, is_minority: np.ndarray, size: int
    ) -> tuple[np.ndarray, np.ndarray]:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        with _isolated(int(seed)) as log:
            sampler = self._build(self._params_for(is_minority, size), int(seed))
            rows, labels = sampler.sample(X.copy(), is_minority.astype(int))
        rows, labels = np.asarray(rows, dtype=np.float64), np.asarray(labels)
        if rows.shape != (len(labels), X.shape[1]) or not np.isfinite(rows).all():
            raise ValueError(f"{self.name} returned other columns, or values that are not finite.")
        if np.array_equal(rows, X) and np.array_equal(labels, is_minority):
            # The first record only announces the call.
            reason = log[-1].getMessage().removeprefix(f"{self.name}: ") if len(log) > 1 else None
            warnings.warn(f"{self.name} did nothing: {reason or 'no reason given'}.", stacklevel=3)
        return rows, labels == 1


@cache
def _samplers() -> dict[str, Any]:
    try:
        # Importing the package seeds NumPy's global generator.
        with _isolated(seed=0):
            import smote_variants as package
    except ImportError as error:
        raise ImportError(
            f"SmoteVariant needs the smote-variants package ({error}). "
            'In a clone of imbench, run: pip install ".[variants]"'
        ) from error
    return {
        name: member
        for name, member in vars(package.oversampling).items()
        if inspect.isclass(member) and issubclass(member, package.base.OverSamplingBase)
    }


def _defaults(name: str) -> dict[str, Any]:
    parameters = inspect.signature(_samplers()[name]).parameters.values()
    return {p.name: p.default for p in parameters if p.kind is not p.VAR_KEYWORD}


def _refuse_unknown(names: Iterable[Any], known: Collection[str], problem: str) -> None:
    by_lower_case = {name.lower(): name for name in known}
    for name in names:
        if name not in known:
            nearest = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=0)
            raise ValueError(f"{problem} {name!r}. The nearest is {by_lower_case[nearest[0]]!r}.")


@contextmanager
def _isolated(seed: int) -> Iterator[list[logging.LogRecord]]:
    """Seed the global generator, which some samplers use, and collect the package's log."""
    logger = logging.getLogger("smote_variants")
    log = BufferingHandler(capacity=2**62)
    before = logger.handlers, logger.propagate, logger.disabled, logger.level, np.random.get_state()
    logger.handlers, logger.propagate, logger.disabled = [log], False, False
    logger.setLevel(logging.INFO)
    np.random.seed(seed)
    try:
        yield log.buffer
    finally:
        logger.handlers, logger.propagate, logger.disabled, level, state = before
        logger.setLevel(level)
        np.random.set_state(state)
