import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy, norm
from sklearn.datasets import make_classification
from sklearn.utils.estimator_checks import parametrize_with_checks

from imbench.methods import C45Classifier
from imbench.methods.c45.tree import LEAF, expected_errors

REFERENCE = Path(__file__).parents[3] / "shared" / "reference" / "c45"


class LiteralC45:
    """C4.5 by its description. A tree is None for a leaf, or (feature, threshold, left, right)."""

    def __init__(self, X, y, weights, confidence, min_leaf):
        self.X, self.y, self.weights = X, y, weights
        self.confidence, self.min_leaf = confidence, min_leaf
        self.raisings = 0
        rows = np.arange(len(y))
        self.tree = self.prune(self.collapse(self.grow(rows), rows), rows)

    def counts(self, rows):
        return np.bincount(self.y[rows], self.weights[rows], minlength=self.y.max() + 1)

    def errors(self, rows):
        return self.counts(rows).sum() - self.counts(rows).max()

    def sides(self, tree, rows):
        left = self.X[rows, tree[0]] <= tree[1]
        return rows[left], rows[~left]

    def over_leaves(self, measure, tree, rows):
        if tree is None:
            return measure(rows)
        left, right = self.sides(tree, rows)
        return self.over_leaves(measure, tree[2], left) + self.over_leaves(measure, tree[3], right)

    def best_cut(self, feature, rows):
        whole = self.counts(rows)
        least = max(self.min_leaf, min(25, 0.1 * whole.sum() / len(whole)))
        values, cuts = np.unique(self.X[rows, feature]), []
        for middle in (values[1:] + values[:-1]) / 2:
            sides = [self.counts(side) for side in self.sides((feature, middle), rows)]
            sizes = [side.sum() for side in sides]
            if min(sizes) >= least - 1e-6:
                after = np.average([bits(side) for side in sides], weights=sizes)
                cuts.append((bits(whole) - after, bits(np.array(sizes)), middle))
        if not cuts:
            return None
        gain, split_bits, middle = max(cuts, key=lambda cut: round(cut[0], 9))
        gain -= np.log2(len(cuts)) / whole.sum()
        column = self.X[:, feature]
        threshold = column[column <= middle + 1e-9].max()
        return (gain, gain / split_bits, feature, threshold) if gain > 1e-6 else None

    def grow(self, rows):
        if self.errors(rows) < 1e-6:
            return None
        cuts = [cut for f in range(self.X.shape[1]) if (cut := self.best_cut(f, rows))]
        if not cuts:
            return None
        average = np.mean([cut[0] for cut in cuts])
        good = [cut for cut in cuts if cut[0] >= average - 1e-3]
        split = max(good, key=lambda cut: round(cut[1], 9))[2:]
        return (*split, *map(self.grow, self.sides(split, rows)))

    def collapse(self, tree, rows):
        if self.over_leaves(self.errors, tree, rows) >= self.errors(rows) - 1e-3:
            return None
        return (*tree[:2], *map(self.collapse, tree[2:], self.sides(tree, rows)))

    def upper_limit(self, n, e):
        if e < 1:
            flawless = n * (1 - self.confidence ** (1 / n))
            return flawless + e * (self.upper_limit(n, 1) - flawless)
        if e + 0.5 >= n:
            return max(n, e)
        z, f = norm.isf(self.confidence), (e + 0.5) / n
        root = np.sqrt(f / n - f**2 / n + z**2 / (4 * n**2))
        return n * (f + z**2 / (2 * n) + z * root) / (1 + z**2 / n)

    def estimate(self, rows):
        return self.upper_limit(self.counts(rows).sum(), self.errors(rows))

    def prune(self, tree, rows):
        if tree is None:
            return None
        sides = self.sides(tree, rows)
        tree = (*tree[:2], *map(self.prune, tree[2:], sides))
        branch = tree[2] if self.counts(sides[0]).sum() > self.counts(sides[1]).sum() else tree[3]
        leaf, raised, kept = (
            self.over_leaves(self.estimate, t, rows) for t in (None, branch, tree)
        )
        if leaf <= min(raised, kept) + 0.1:
            return None
        if raised <= kept + 0.1:
            self.raisings += 1
            return self.prune(branch, rows)
        return tree


def bits(counts):
    shares = counts[counts > 0] / counts.sum()
    return -(shares * np.log2(shares)).sum()


def nested(tree, node=0):
    if tree.feature[node] == LEAF:
        return None
    children = (nested(tree, tree.left[node] + side) for side in (0, 1))
    return (tree.feature[node], round(tree.threshold[node], 4), *children)


def noisy(seed, n_rows=150, n_classes=2, decimals=1):
    X, y = make_classification(
        n_rows,
        4,
        n_informative=4,
        n_redundant=0,
        n_classes=n_classes,
        flip_y=0.2,
        random_state=seed,
    )
    return X.round(decimals), y


def column(*values):
    return np.array(values, dtype=float)[:, None]


@parametrize_with_checks([C45Classifier()])
def test_common_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["glass", "haberman", "pima", "synthetic1", "vehicle"])
def test_builds_the_tree_of_j48(name):
    if not REFERENCE.is_dir():
        pytest.skip("J48's reference predictions are not beside this checkout")
    table = pd.read_csv(REFERENCE / f"{name}.csv")
    X, train = table.filter(regex=r"^x\d"), table.test == 0
    model = C45Classifier().fit(X[train], table.y[train])
    assert np.array_equal(model.predict(X), table.j48)
    assert model.get_n_leaves() == json.loads((REFERENCE / "leaves.json").read_text())[name]


@pytest.mark.parametrize("weighted", [False, True])
def test_builds_the_tree_of_a_literal_version(weighted):
    raisings = 0
    for seed in range(12):
        X, y = noisy(seed, n_classes=2 + seed % 3, decimals=seed % 2)
        weights = np.random.default_rng(seed).uniform(0.5, 3, len(y)) ** weighted
        confidence, min_leaf = [(0.25, 2), (0.05, 1), (0.5, 1), (0.1, 5)][seed // 3]
        literal = LiteralC45(X, y, weights, confidence, min_leaf)
        assert nested(C45Classifier(confidence, min_leaf).fit(X, y, weights).tree_) == literal.tree
        raisings += literal.raisings
    assert raisings > 0


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([6, 0], 1.2378),  # 6 (1 - 0.25 ** (1 / 6))
        ([1, 0], 0.75),
        ([15, 1], 2.4757),  # the upper root of (p - 1.5 / 16) ** 2 = z ** 2 p (1 - p) / 16
        ([0, 0], 0),
    ],
)
def test_expected_errors_by_hand(counts, expected):
    found = expected_errors(np.array(counts, dtype=float), 0.25, norm.isf(0.25))
    assert found == pytest.approx(expected, abs=1e-4)


def test_threshold_is_a_training_value_not_the_middle():
    model = C45Classifier().fit(column(1, 2, 3, 7, 8, 9), list("aaabbb"))
    assert model.predict(column(3, 3.1)).tolist() == ["a", "b"]


def test_a_cut_must_pay_for_its_choice():
    # Both cuts gain 8 (1 - H(1/4)) = 1.51 bits; naming one of five costs 2.32, and one of one, 0.
    y = [0, 1, 0, 0, 1, 1, 0, 1]
    assert 8 * (1 - entropy([1, 3], base=2)) < np.log2(5)
    assert C45Classifier().fit(column(*range(8)), y).get_n_leaves() == 1
    model = C45Classifier().fit(column(0, 0, 0, 0, 1, 1, 1, 1), y)
    assert model.predict_proba(column(0, 1)).tolist() == [[0.75, 0.25], [0.25, 0.75]]


@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**-30, 2.0**-17, 2.0**40, 2.0**1000])
def test_the_scale_of_a_feature_does_not_matter(scale):
    X, y = noisy(0, n_rows=400)
    X = (X * 10).round()
    scaled = X * [scale, 1, scale, scale]
    expected = C45Classifier().fit(X[:300], y[:300]).predict_proba(X)
    assert np.array_equal(
        C45Classifier().fit(scaled[:300], y[:300]).predict_proba(scaled), expected
    )


def test_an_outlier_does_not_hide_a_scaled_feature():
    X, y = column(*range(40), 1e9) / 1e9, np.arange(41) >= 20
    assert C45Classifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("low", [1.0, 1 + 2.0**-52, 1e17, -1.7e308, 5e-324])
def test_adjacent_floats_are_told_apart(low):
    X, y = column(low, np.nextafter(low, np.inf)).repeat(3, axis=0), [0, 0, 0, 1, 1, 1]
    with np.errstate(over="ignore"):
        assert C45Classifier().fit(X, y).score(X, y) == 1


def test_a_tree_deeper_than_the_recursion_limit():
    n_blocks = sys.getrecursionlimit() + 100
    x = np.arange(30 * n_blocks)
    X, y = x[:, None], x // 30 % 2
    model = C45Classifier().fit(X, y)
    assert model.get_n_leaves() == n_blocks
    assert model.score(X, y) == 1


def test_whole_weights_repeat_rows():
    X, y = noisy(3)
    repeats = np.random.default_rng(0).integers(0, 4, len(y))
    repeated = C45Classifier().fit(X.repeat(repeats, axis=0), y.repeat(repeats))
    assert nested(C45Classifier().fit(X, y, repeats).tree_) == nested(repeated.tree_) is not None


def test_weights_that_sum_to_one_still_grow_a_tree():
    X, y = noisy(4)
    plain = C45Classifier().fit(X, y)
    assert nested(C45Classifier().fit(X, y, np.full(150, 1 / 150)).tree_) == nested(plain.tree_)
    assert plain.get_n_leaves() > 1


def test_identical_rows_give_one_leaf():
    model = C45Classifier().fit(np.ones((8, 2)), [0] * 6 + [1] * 2)
    assert model.predict_proba([[5, 5]]).tolist() == [[0.75, 0.25]]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("confidence", 0),
        ("confidence", 0.6),
        ("confidence", "0.1"),
        ("min_samples_leaf", 0),
        ("min_samples_leaf", 1.5),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        C45Classifier(**{name: value}).fit(*noisy(0))
