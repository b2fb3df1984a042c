"""The saved model: write it without pickle, load it without running what it names, score files."""

import contextlib
import copy
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from imbench.datasets.io.files import read_table
from imbench.datasets.prepare.choices import fold
from imbench.datasets.prepare.features import text_columns
from imbench.datasets.wording import listing
from imbench.results.ledger import MODEL
from imbench.runner.comparing.model import DecisionModel
from imbench.runner.config.user_folder import UserFolder
from imbench.runner.errors import UsageError, describe

ROWS_AT_ONCE = 50_000
EXAMPLES = 3

# Beside what skops itself trusts: scikit-learn's estimators, arrays and plain values.
_SAFE_NAMES = {
    "imbench.runner.comparing": "model.DecisionModel model.Steps operating.OperatingPoint",
    "imbench.datasets.prepare.encoder": "to_floats to_objects columns_with_few_categories "
    "columns_with_many_categories",
    "imbench.methods": "controls.ClassWeighted controls.TunedThreshold decisions.DecisionRule "
    "boosted.hist.GradientBoosting c45.classifier.C45Classifier c45.tree.Tree "
    "ensembles.rusboost.RUSBoost ensembles.self_paced.SelfPacedEnsemble",
    "imbench.methods.blend": "classifier.BlendClassifier boosting.Boosting forest.Forest "
    "trees.Trees logistic.Linear logistic.Additive logistic.Kernel",
    "imblearn": "pipeline.Pipeline ensemble._forest.BalancedRandomForestClassifier "
    "ensemble._easy_ensemble.EasyEnsembleClassifier ensemble._weight_boosting.RUSBoostClassifier "
    "under_sampling._prototype_selection._random_under_sampler.RandomUnderSampler",
    "sklearn": "tree._tree.Tree ensemble._hist_gradient_boosting.predictor.TreePredictor "
    "model_selection._split.KFold neighbors._kd_tree.KDTree "
    "metrics._dist_metrics.EuclideanDistance64",
    "numpy": "dtype",
}
SAFE_TYPES = frozenset(
    f"{package}.{name}" for package, names in _SAFE_NAMES.items() for name in names.split()
)


def model_bytes(model: DecisionModel) -> bytes:
    """A skops file with what predicting needs, and without what only fitting does."""
    import skops.io

    slim, classifier = copy.copy(model), copy.copy(model.steps_.classifier)
    if hasattr(classifier, "rule_") and callable(getattr(classifier, "metric", None)):
        classifier.metric = None
    vars(classifier).pop("oof_proba_", None)
    slim.steps_ = replace(model.steps_, classifier=classifier)
    slim.classifier = slim.sampler = slim.scaler = slim.known = None
    return bytes(skops.io.dumps(slim, compression=zipfile.ZIP_DEFLATED, compresslevel=1))


def load_model(
    folder: str | Path, *, trust: bool = False, config_dir: str | Path | None = None
) -> DecisionModel:
    """Load the model that ``compare`` saved. It predicts; to fit again, use pipeline.py.

    Parameters
    ----------
    folder : path
        The result folder, or the ``model.skops`` in it.
    trust : bool, default=False
        Whether to import the classes that the file names even if they are not known to be safe.
    config_dir : path, optional
        The folder of configs that holds your own classes.

    Returns
    -------
    DecisionModel

    Raises
    ------
    UsageError
        If there is no model, or it is damaged, or it needs trust.
    """
    import skops.io

    path = Path(folder) if Path(folder).is_file() else Path(folder) / MODEL
    if not path.is_file():
        raise UsageError(f"There is no {path}. Run `imbench compare` to make one.")
    content = path.read_bytes()
    with _unreadable_as_error(path):
        named = skops.io.get_untrusted_types(data=content)
    if not trust and (unknown := sorted(set(named) - SAFE_TYPES)):
        raise UsageError(
            f"{path} names code that is not known to be safe: {listing(unknown)}.\n"
            "To run it, add --trust, and --config-dir DIR if it is in a folder of configs."
        )
    user = UserFolder(Path(config_dir) if config_dir else None)
    with _unreadable_as_error(path), _importing_from(user):
        model = skops.io.loads(content, trusted=named)
    if not isinstance(model, DecisionModel) or not hasattr(model, "steps_"):
        raise UsageError(f"{path} is not a model that `imbench compare` saved.")
    return model


def score_file(
    model: DecisionModel, path: Path, encoding: str | None = None, sheet: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each new row, with its identifiers, probability and prediction; and notes."""
    text = [name for name, kind in model.columns_.items() if not isinstance(kind, str)]
    table = read_table(path, sheet=sheet, encoding=encoding, text=[*text, *model.identifiers])
    features = model.read(table)
    blocks = [
        model.assess(features.iloc[start : start + ROWS_AT_ONCE])
        for start in range(0, len(features), ROWS_AT_ONCE)
    ]
    probabilities, predicted = map(np.concatenate, zip(*blocks, strict=True))
    labels = model.classes_[model.places_]
    is_binary = len(labels) == 2
    scored = {
        "probability": probabilities[np.arange(len(predicted)), 1 if is_binary else predicted],
        "prediction": labels[predicted],
    }
    if not is_binary:
        scored |= {f"probability_{c}": p for c, p in zip(labels, probabilities.T, strict=True)}

    wanted = set(map(fold, model.identifiers))
    names = [name for name in table.columns if fold(name) in wanted]
    copied = {f"{name}_" if name in scored else name: table[name].array for name in names}
    notes = [*table.attrs.get("notes", ()), *_unseen_categories(model, features)]
    return pd.DataFrame((copied or {"row": np.arange(1, len(table) + 1)}) | scored), notes


def _unseen_categories(model: DecisionModel, features: pd.DataFrame) -> Iterator[str]:
    for name in text_columns(features):
        column = features[name]
        unseen = column[column.notna() & ~column.isin(model.columns_[name])].astype("str")
        if len(unseen):
            values = unseen.value_counts().index
            more = f" and {len(values) - EXAMPLES:,} more" * (len(values) > EXAMPLES)
            yield (
                f"Unseen categories in {name!r}, in {len(unseen):,} of {len(column):,} rows: "
                f"{listing(repr(value[:40]) for value in values[:EXAMPLES])}{more}."
            )


@contextlib.contextmanager
def _unreadable_as_error(path: Path) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise UsageError(
            f"{path} needs the module {error.name!r}. Install it, or name the folder of configs "
            "that holds it with --config-dir."
        ) from error
    except Exception as error:
        raise UsageError(
            f"{path} is damaged, or is no model of this version ({describe(error)}). "
            "Run `imbench compare` again."
        ) from error


@contextlib.contextmanager
def _importing_from(user: UserFolder) -> Iterator[None]:
    before = sys.path[:]
    sys.path[:0] = map(str, user.code_folders("classifiers", "methods"))
    try:
        yield
    finally:
        sys.path[:] = before
