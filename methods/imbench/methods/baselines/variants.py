"""An adapter that makes a sampler of the smote-variants package safe to use as a baseline."""

import difflib
import importlib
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

from imbench.methods.sampler import BinarySampler

CHANGES_COLUMNS = ("E_SMOTE", "ISOMAP_Hybrid")


class SmoteVariant(BinarySampler):
    """Any oversampler of smote-variants, by name.

    Each call builds the sampler anew, seeds it, and leaves NumPy's global generator as it was.
    The package's log is silenced; where the sampler does nothing, its reason becomes a warning.

    Parameters
    ----------
    name : str
        The class name in smote-variants, such as "ProWSyn". E_SMOTE and ISOMAP_Hybrid are refused:
        they change the columns, which a sampler cannot do for test rows.
    params : dict or None, default=None
        Arguments of that class.
    random_state : int, RandomState or None, default=None

    References
    ----------
    Kovács, "Smote-variants: A python implementation of 85 minority oversampling techniques", 2019.

    Examples
    --------
    >>> SmoteVariant("ProWSyn", {"n_neighbors": 3}).check_params()
    """

    def __init__(
        self, name: str, params: Mapping[str, Any] | None = None, random_state: Any = None
    ) -> None:
        self.name = name
        self.params = params
        self.random_state = random_state

    def check_params(self) -> None:
        """Refuse an unknown name or parameter, a bad value, or a missing package."""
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
        signature = inspect.signature(samplers[self.name]).parameters.values()
        known = [p.name for p in signature if p.kind is not p.VAR_KEYWORD]
        _refuse_unknown(params, known, f"{self.name} has no parameter")
        with _isolated(seed=0):
            if params.get("ss_params"):
                known = samplers[self.name]().get_params()["ss_params"]
                _refuse_unknown(params["ss_params"], known, "ss_params has no key")
            try:
                self._build(seed=0)
            except TypeError as error:
                raise ValueError(f"{self.name} cannot take {params}: {error}") from error

    def _build(self, seed: int) -> Any:
        return _samplers()[self.name](**deepcopy(dict(self.params or {})), random_state=seed)

    def _resample(self, X: np.ndarray, is_minority: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        with _isolated(int(seed)) as log:
            rows, labels = self._build(int(seed)).sample(X.copy(), is_minority.astype(int))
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
            package = importlib.import_module("smote_variants")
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
