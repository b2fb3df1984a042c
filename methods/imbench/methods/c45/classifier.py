"""The scikit-learn estimator around C4.5's growing and pruning."""

from numbers import Integral, Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from imbench.methods.c45.tree import fit_tree, sort_rows
from imbench.methods.two_classes import refuse_multilabel


class C45Classifier(ClassifierMixin, BaseEstimator):
    """C4.5 release 8 for numeric features, which builds the trees of Weka's J48.

    Parameters
    ----------
    confidence : float in (0, 0.5], default=0.25
        The confidence level of error-based pruning. Smaller values prune more.
    min_samples_leaf : int, default=2
        The least weight on each side of a split.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    tree_ : imbench.methods.c45.tree.Tree
        The pruned tree.

    References
    ----------
    J. R. Quinlan, "C4.5: Programs for Machine Learning", Morgan Kaufmann, 1993.

    J. R. Quinlan, "Improved use of continuous attributes in C4.5", JAIR 4, 77-90, 1996.

    Examples
    --------
    >>> tree = C45Classifier().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
    >>> tree.predict([[0], [10]]).tolist(), tree.get_n_leaves()
    (['a', 'b'], 2)
    """

    def __init__(self, confidence: float = 0.25, min_samples_leaf: int = 2) -> None:
        self.confidence = confidence
        self.min_samples_leaf = min_samples_leaf

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow and prune the tree.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite, numeric features.
        y : array-like of shape (n_samples,)
            Labels of any number of classes.
        sample_weight : array-like of shape (n_samples,), default=None
            A row of weight 2 counts as two rows. Weights that average less than 1, such as
            boosting's, are first scaled to average 1.

        Returns
        -------
        self
            The fitted classifier.
        """
        check_parameters(self.confidence, self.min_samples_leaf)
        refuse_multilabel(y)
        rows, targets = validate_data(self, X, y, dtype=np.float64)
        if targets.dtype.kind not in "biu":
            check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        weights = None
        if sample_weight is not None:
            weights = _checked_weights(sample_weight, len(rows))
            rows, labels, weights = rows[weights > 0], labels[weights > 0], weights[weights > 0]
        training = sort_rows(rows, labels, weights, len(self.classes_))
        self.tree_ = fit_tree(training, self.min_samples_leaf, self.confidence)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Estimate the class probabilities of each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite, numeric features.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Each class's share of the training weight in the row's leaf, without smoothing.
        """
        check_is_fitted(self)
        weights = self.tree_.leaf_weights(validate_data(self, X, dtype=np.float64, reset=False))
        return weights / weights.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the class of each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Dense, finite, numeric features.

        Returns
        -------
        ndarray of shape (n_samples,)
            The heaviest class in the row's leaf; the first of ``classes_`` on a tie.
        """
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        return self.classes_[self.tree_.predict(rows)]

    def get_n_leaves(self) -> int:
        """Count the leaves of the fitted tree.

        Returns
        -------
        int
            The number of leaves after pruning.
        """
        check_is_fitted(self)
        return self.tree_.count_leaves()


def check_parameters(confidence: float, min_samples_leaf: int) -> None:
    """Raise ValueError for settings that C4.5 does not define."""
    if not (isinstance(confidence, Real) and 0 < confidence <= 0.5):
        raise ValueError(f"confidence must be above 0 and at most 0.5, not {confidence!r}.")
    if not (isinstance(min_samples_leaf, Integral) and min_samples_leaf >= 1):
        raise ValueError(
            f"min_samples_leaf must be a whole number of at least 1, not {min_samples_leaf!r}."
        )


def _checked_weights(sample_weight: ArrayLike, n_rows: int) -> np.ndarray:
    weights = check_array(
        sample_weight,
        dtype=np.float64,
        ensure_2d=False,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row; at least one must be positive.")
    return weights
