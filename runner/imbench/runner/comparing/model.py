"""The model that `compare` evaluates and ships: from raw rows to probabilities and decisions."""

import hashlib
import os
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from imbench.datasets.dataset import Dataset, Rows
from imbench.datasets.errors import DataError
from imbench.datasets.io.files import read_table
from imbench.datasets.prepare.choices import ALL_NUMBERS, NO_TIME, find_column
from imbench.datasets.prepare.features import (
    ColumnTypes,
    column_types,
    read_features,
    text_columns,
    tidy,
)
from imbench.datasets.prepare.preparing import from_arrays
from imbench.methods.decisions import calibrate, log_probabilities
from imbench.methods.folds import fewest_groups, forward_folds, stratified_folds
from imbench.runner.comparing.operating import OperatingPoint
from imbench.runner.evaluation import pipeline
from imbench.runner.evaluation.pipeline import decisions_of

INNER_FOLDS = 3
# Added to probabilities before their logarithm is taken, as a forest's are often exactly 0.
SMOOTHING = 1e-3
# A model has not overfitted if its training loss is at least this share of its validation loss.
NOT_OVERFITTED = 0.9


class DecisionModel(ClassifierMixin, BaseEstimator):
    """Cleans and encodes raw rows, scores them, calibrates the scores and decides.

    The calibration and the operating point are fitted on validation folds of the training rows.
    Those folds keep groups whole, and run forward in time if the rows have times.

    Parameters
    ----------
    columns : mapping of str to (str or list of str)
        The features, as ``column_types`` describes them.
    classifier : classifier
        It gets the groups if its ``fit`` takes them, and nothing is resampled.
    sampler, scaler : estimator, optional
        They come between the encoding and the classifier, the scaler first.
    point : OperatingPoint, optional
        By default the classifier's own ``predict`` decides.
    labels : dict, optional
        ``positive``, ``drop_classes`` and ``merge_classes``, as for ``from_arrays``.
    roles : dict of str to str, optional
        The columns of ``X`` that hold the ``groups``, the ``time`` or a recurring ``identifier``.
    identifiers : tuple of str
        The columns that ``imbench predict`` copies to its output.
    known : dict, optional
        For the rows that were compared, the groups and times that are in none of their columns.
    many_categories : {"target", "pool"}
        As for ``make_encoder``.
    random_state : int
        Seeds the encoding and the validation folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    positive_ : label or None
        The positive one of two classes.
    threshold_ : float or None
        A probability of the positive class above it flags a row. None without an operating point.
    """

    def __init__(
        self,
        columns: ColumnTypes,
        classifier: Any,
        *,
        sampler: Any = None,
        scaler: Any = None,
        point: OperatingPoint | None = None,
        labels: Mapping[str, Any] | None = None,
        roles: Mapping[str, str] | None = None,
        identifiers: tuple[str, ...] = (),
        known: Mapping[str, Mapping[str, Any]] | None = None,
        many_categories: Any = "target",
        random_state: int = 0,
    ) -> None:
        self.columns = columns
        self.classifier = classifier
        self.sampler = sampler
        self.scaler = scaler
        self.point = point
        self.labels = labels
        self.roles = roles
        self.identifiers = identifiers
        self.known = known
        self.many_categories = many_categories
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None) -> Self:
        """Clean the rows and the labels as ``compare`` did, and fit.

        Parameters
        ----------
        X : DataFrame, array-like or path of shape (n_rows, n_columns)
            Columns that are no features are ignored.
        y : array-like of shape (n_rows,)
            The labels, as they were given to ``compare``.
        groups, time : array-like of shape (n_rows,), optional
            By default they are taken from the same columns as in the comparison.

        Returns
        -------
        self
        """
        text = [name for name, kind in self.columns.items() if not isinstance(kind, str)]
        table = read_table(X, text=text) if isinstance(X, str | os.PathLike) else tidy(X, text)
        features = read_features(table, self.columns)
        options = {**(self.labels or {}), **self._roles_in(table)}
        options |= self.known.get(fingerprint(features, y), {}) if self.known else {}
        options |= {k: v for k, v in {"groups": groups, "time": time}.items() if v is not None}
        for role in sorted({"groups", "time"} & {*(self.roles or ())} - options.keys()):
            warnings.warn(
                f"The comparison used each row's {role}, which X lacks. Pass fit(X, y, {role}=...) "
                "for a model that behaves as the evaluated one did.",
                stacklevel=2,
            )
        return self.fit_rows(_as_dataset(features, y, options))

    def fit_rows(self, data: Dataset, rows: np.ndarray | None = None) -> Self:
        """Fit on a data set that is already prepared.

        Parameters
        ----------
        data : Dataset
        rows : ndarray of int, optional
            The training rows. By default, all.

        Returns
        -------
        self
        """
        if list(data.X.columns) != list(self.columns):
            data = replace(data, X=data.X[list(self.columns)])
        with pipeline.global_generators_restored():
            return self._fit(data, np.arange(len(data.y)) if rows is None else rows)

    def _fit(self, data: Dataset, rows: np.ndarray) -> Self:
        self.columns_ = column_types(data.X)
        self.classes_, self.places_ = _sorted_labels(data.classes)
        self.positive_ = data.classes[1] if len(data.classes) == 2 else None
        self.steps_ = self._fit_steps(data, rows)

        self.calibration_ = None
        y, probabilities = data.y[rows], getattr(self.steps_.classifier, "oof_proba_", None)
        if probabilities is None or self.sampler is not None or data.time is not None:
            y, scores = self._validation_scores(data, rows)
            self.calibration_ = calibrate(scores.T[None], y)
            probabilities = self._calibrated(scores)
        self.rule_ = None
        if self.point and self.point.top:
            # The share that is flagged depends on this very fit, which the folds' fits only
            # resemble. Its own scores of the training rows serve, unless it has overfitted them.
            own = self.assess(data.X.iloc[rows])[0]
            if _log_loss(data.y[rows], own) > NOT_OVERFITTED * _log_loss(y, probabilities):
                y, probabilities = data.y[rows], own
        self.rule_ = self.point.rule(y, probabilities) if self.point else None
        self.threshold_ = self.rule_.threshold if self.rule_ else None
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Estimate each class's probability, at the class frequencies of the training rows.

        Parameters
        ----------
        X : DataFrame, array-like or path of shape (n_rows, n_columns)

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            In the order of ``classes_``.
        """
        return self.assess(self.read(X))[0][:, np.argsort(self.places_)]

    def predict(self, X: Any) -> np.ndarray:
        """Decide on each row, which need not give it the most probable class.

        Parameters
        ----------
        X : DataFrame, array-like or path of shape (n_rows, n_columns)

        Returns
        -------
        ndarray of shape (n_rows,)
            Labels from ``classes_``.
        """
        codes = self.assess(self.read(X))[1]
        return self.classes_[self.places_[codes]]

    def read(self, X: Any) -> pd.DataFrame:
        """Clean new rows.

        Parameters
        ----------
        X : DataFrame, array-like or path of shape (n_rows, n_columns)

        Returns
        -------
        DataFrame of shape (n_rows, n_features)
        """
        check_is_fitted(self)
        return read_features(X, self.columns_)

    def assess(self, features: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Score clean rows, with the classes numbered as in ``Dataset.y``.

        Parameters
        ----------
        features : DataFrame of shape (n_rows, n_features)

        Returns
        -------
        probabilities : ndarray of shape (n_rows, n_classes)
        predicted : ndarray of int of shape (n_rows,)
        """
        numbers, classifier = self.steps_.transform(features), self.steps_.classifier
        probabilities = (
            classifier.predict_proba(numbers)
            if self.calibration_ is None
            else self._calibrated(_log_scores(classifier, numbers, len(self.classes_)))
        )
        if self.rule_:
            return probabilities, self.rule_.choose(probabilities)
        return probabilities, np.ravel(classifier.predict(numbers)).astype(np.intp)

    def _roles_in(self, table: pd.DataFrame) -> dict[str, pd.Series]:
        found = {}
        for role, name in (self.roles or {}).items():
            try:
                found[role] = table[find_column(name, table.columns)]
            except DataError:
                continue
        return found

    def _fit_steps(self, data: Dataset, rows: np.ndarray) -> "Steps":
        def maker(template: Any) -> pipeline.Maker:
            return partial(clone, template, safe=False)

        seed, make_scaler = self.random_state, None if self.scaler is None else maker(self.scaler)
        train = pipeline.encode_and_scale(
            data, rows, make_scaler, self.many_categories, seed, for_new_rows=True
        )
        if self.sampler is not None:
            train = pipeline.resample(train, maker(self.sampler), seed)
        return Steps(list(train.transformers), pipeline.fit(train, maker(self.classifier), seed))

    def _validation_scores(self, data: Dataset, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The classes and the scores of training rows, from fits that did not see them."""
        validated, scores = [], []
        for train, validation in _inner_folds(data, rows, self.random_state):
            steps = self._fit_steps(data, rows[train])
            numbers = steps.transform(data.X.iloc[rows[validation]])
            scores.append(_log_scores(steps.classifier, numbers, len(data.classes)))
            validated.append(rows[validation])
        return data.y[np.concatenate(validated)], np.concatenate(scores)

    def _calibrated(self, scores: np.ndarray) -> np.ndarray:
        assert self.calibration_ is not None
        factor, offsets = self.calibration_
        return np.exp(log_probabilities((factor * scores + offsets).T)).T


@dataclass(frozen=True)
class Steps:
    """What new rows pass through. A sampler has done its work by then, and is not kept."""

    transformers: list[Any]
    classifier: Any

    def transform(self, X: Any) -> np.ndarray:
        return pipeline.transformed(X, self.transformers)


def fingerprint(features: pd.DataFrame, y: Any) -> str:
    """Equal for the same rows and labels in the same order."""
    labels = pd.util.hash_array(np.ravel(np.asarray(y, dtype=str)).astype(object))
    content = Dataset(features, np.empty(0)).content_hash
    return hashlib.sha256(content.encode() + labels.tobytes()).hexdigest()[:16]


def _as_dataset(features: pd.DataFrame, y: Any, options: dict[str, Any]) -> Dataset:
    """The columns keep the roles that they had in the comparison, so none is looked for."""
    kept: dict[str, Any] = {"keep": list(features.columns), "categorical": text_columns(features)}
    kept["numeric"] = ALL_NUMBERS
    if options.get("time") is None:
        options["time"] = NO_TIME
    if (identifier := options.pop("identifier", None)) is not None:
        # It is found again, and joins rows into groups as it did in the comparison.
        features = features.assign(**{str(identifier.name): identifier.array})
    try:
        return from_arrays(features, y, **kept, **options)
    except DataError:
        # Two labels other than the comparison's, such as those of `result.data.y`.
        labels = set(pd.unique(np.ravel(y)))
        if len(labels) != 2:
            raise
        roles: dict[str, Any] = {role: options.get(role) for role in ("groups", "time")}
        return from_arrays(features, y, positive=1 if labels == {0, 1} else None, **kept, **roles)


def _sorted_labels(classes: tuple[Any, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The labels in sorted order, and each class's place among them."""
    is_mixed = len({isinstance(label, str) for label in classes}) > 1
    order = np.argsort([str(label) for label in classes] if is_mixed else list(classes))
    has_text = any(isinstance(label, str) for label in classes)
    return np.array(classes, dtype=object if has_text else None)[order], np.argsort(order)


def _inner_folds(data: Dataset, rows: np.ndarray, seed: int) -> list[Rows]:
    y, groups = data.y[rows], None if data.groups is None else data.groups[rows]
    folds = (
        [] if data.time is None else forward_folds(data.time[rows], y, groups, INNER_FOLDS, None)
    )
    for units in (groups, None):
        if not folds and (fewest := fewest_groups(y, units)) > 1:
            folds = stratified_folds(y, units, min(INNER_FOLDS, fewest), seed)
            folds = folds if all(np.isin(y, y[train]).all() for train, _ in folds) else []
    # A class of a single row cannot be held out.
    return folds or [(np.arange(len(y)), np.arange(len(y)))]


def _log_scores(classifier: Any, X: np.ndarray, n_classes: int) -> np.ndarray:
    """Scores on the scale of log-odds: one column for two classes, and else one for each."""
    if (decisions := decisions_of(classifier, X)) is not None:
        return decisions.reshape(len(X), -1)
    if hasattr(classifier, "predict_proba"):
        shares = np.asarray(classifier.predict_proba(X), dtype=np.float64)
    else:
        shares = np.eye(n_classes)[np.ravel(classifier.predict(X)).astype(np.intp)]
    logs = np.log(shares + SMOOTHING)
    return np.diff(logs, axis=1) if n_classes == 2 else logs


def _log_loss(y: np.ndarray, probabilities: np.ndarray) -> float:
    return float(-np.log(probabilities[np.arange(len(y)), y] + 1e-12).mean())
