"""C4.5: one sort serves every tree, and one grown tree every pruning confidence."""

from typing import Any

import numpy as np

from imbench.methods.c45.classifier import check_parameters
from imbench.methods.c45.growing import grow_each, prepare
from imbench.methods.c45.pruning import prune

PARAMETERS = {"confidence", "min_samples_leaf"}


def predict_grid(
    settings: list[dict[str, Any]], X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray
) -> np.ndarray | None:
    """Predictions for each setting."""
    try:
        for setting in settings:
            check_parameters(**setting)
    except ValueError:
        return None
    training = prepare(X_train, y_train, np.ones(len(y_train)), n_classes=2)
    grown = grow_each(training, {setting["min_samples_leaf"] for setting in settings})
    pruned = (prune(grown[s["min_samples_leaf"]], training, s["confidence"]) for s in settings)
    return np.array([tree.predict(X_test) for tree in pruned])
