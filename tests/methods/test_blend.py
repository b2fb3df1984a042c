import dataclasses
import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, matthews_corrcoef, recall_score, roc_auc_score

from imbench.methods import AdjustedWarning, BlendClassifier
from imbench.methods.blend.member import thin
from imbench.methods.blend.trees import LEAF, UNIT, Growth, Trees, grow_tree
from imbench.methods.decisions import best_rule, calibrate
from imbench.methods.metrics import METRICS


def gmean(y, predicted):
    recalls = recall_score(y, predicted, average=None)
    return recalls.prod() ** (1 / len(recalls))


def draw(probabilities, rng):
    return (rng.random((len(probabilities), 1)) > probabilities.cumsum(axis=1)).sum(axis=1)


def known_truth(n_rows, n_classes, seed):
    """Rows, labels, and the probabilities that the labels were drawn from."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4))
    scores = [0 * X[:, 0], X[:, 0] + 2 * (X[:, 1] * X[:, 2] > 0.3) - 3.5, 1.5 * X[:, 3] - 3]
    truth = softmax(np.column_stack(scores[:n_classes]), axis=1)
    return X, draw(truth, rng), truth


@pytest.fixture(scope="module")
def fitted():
    return BlendClassifier(random_state=0).fit(*known_truth(600, 2, seed=0)[:2])


@pytest.mark.parametrize("n_classes", [2, 3])
def test_it_is_calibrated_and_near_the_best_possible_rule(n_classes):
    X, y, _ = known_truth(3000, n_classes, seed=0)
    X_new, y_new, truth = known_truth(8000, n_classes, seed=1)
    model = BlendClassifier(random_state=0).fit(X, y)
    found = model.predict_proba(X_new)
    for label in range(n_classes):
        for fifth in np.array_split(np.argsort(found[:, label]), 5):
            assert found[fifth, label].mean() == pytest.approx(truth[fifth, label].mean(), abs=0.04)
    for single in (LogisticRegression(), HistGradientBoostingClassifier(max_iter=30, max_depth=4)):
        alone = single.fit(X, y).predict_proba(X_new)
        assert np.mean((found - truth) ** 2) < np.mean((alone - truth) ** 2)
    best = gmean(y_new, (truth / truth.mean(axis=0)).argmax(axis=1))
    assert gmean(y_new, model.rule_.choose(found)) > best - 0.03


def test_the_rule_follows_the_metric_and_the_probabilities_do_not(fitted):
    X, y, _ = known_truth(600, 2, seed=0)
    by_name, by_function, by_accuracy = (
        BlendClassifier(metric, random_state=0).fit(X, y) for metric in ("f1", f1_score, "accuracy")
    )
    assert fitted.threshold_ < by_name.threshold_ < by_accuracy.threshold_ == 0.5
    assert_array_equal(by_function.predict_proba(X), fitted.predict_proba(X))
    scores = by_function.oof_proba_[:, 1]
    best = max(f1_score(y, scores >= cut) for cut in scores[y == 1])
    assert f1_score(y, scores > by_function.threshold_) == best


def test_every_built_in_metric_has_a_rule_and_another_name_is_refused():
    for name in METRICS:
        BlendClassifier(name).check_params()
    with pytest.raises(ValueError, match="one of gmean"):
        BlendClassifier("g-mean").fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    ("name", "metric"), [("gmean", gmean), ("f1", f1_score), ("mcc", matthews_corrcoef)]
)
def test_the_expected_best_threshold_is_best_on_labels_in_those_proportions(name, metric):
    positives = np.array([1, 2, 4, 8, 14, 22, 35, 45])
    rows_by_level = 50 * np.array([30, 10, 6, 4, 2, 2, 1, 1])
    levels = positives / 50
    p = np.repeat(levels, rows_by_level)
    y = (np.arange(len(p)) % 50 < np.repeat(positives, rows_by_level)).astype(int)
    rule = best_rule(name, None, y, np.column_stack([1 - p, p]), are_calibrated=True)
    assert metric(y, p > rule.threshold) == max(metric(y, p > cut) for cut in levels[:-1])


def test_groups_keep_copies_of_a_row_from_vouching_for_each_other():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(150), 4)
    X, y = rng.normal(size=(150, 5))[groups], (rng.random(150) < 0.3)[groups]
    grouped = BlendClassifier(random_state=0).fit(X, y, groups=groups.astype(str))
    assert roc_auc_score(y, grouped.oof_proba_[:, 1]) < 0.62
    assert roc_auc_score(y, BlendClassifier(random_state=0).fit(X, y).oof_proba_[:, 1]) > 0.9


@pytest.mark.parametrize("n_positives", [2, 3, 5])
def test_a_handful_of_positives_is_enough(n_positives):
    rng = np.random.default_rng(n_positives)
    y = np.arange(1000) % 500 < np.repeat([n_positives, 100], 500)
    X = rng.normal(size=(1000, 3)) + 2.5 * y[:, None]
    model = BlendClassifier(random_state=0).fit(X[:500], y[:500])
    assert gmean(y[500:], model.predict(X[500:])) > 0.8


def test_a_class_in_one_row_or_one_group_is_marked():
    X, y, _ = known_truth(200, 2, seed=0)
    with pytest.warns(AdjustedWarning, match="only one row"):
        model = BlendClassifier(random_state=0).fit(X, np.append(y[:-1], 2))
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    with pytest.warns(AdjustedWarning, match="only one group"):
        model.fit(X + 3 * y[:, None], y, groups=np.where(y, -1, np.arange(200)))
    assert gmean(y, model.predict(X + 3 * y[:, None])) > 0.9


def test_units_and_wild_values_do_not_matter(fitted):
    X, y, _ = known_truth(600, 2, seed=0)
    moved = X * [1e-8, 1, 1e12, 60] + [0, 0, 0, 1.7e9]
    found = BlendClassifier(random_state=0).fit(moved, y).predict_proba(moved)
    assert np.abs(found - fitted.predict_proba(X)).mean() < 0.01
    assert np.isfinite(fitted.predict_proba([[1e300, -1e300, 0, 0]])).all()


def test_it_is_stored_without_pickle(fitted):
    skops = pytest.importorskip("skops.io")
    stored = skops.dumps(fitted)
    unknown = skops.get_untrusted_types(data=stored)
    assert all(name.startswith("imbench.methods.") for name in unknown)
    X = known_truth(100, 2, seed=5)[0]
    loaded = skops.loads(stored, trusted=unknown)
    assert_array_equal(loaded.predict_proba(X), fitted.predict_proba(X))
    assert_array_equal(loaded.predict(X), fitted.predict(X))


@pytest.mark.parametrize(
    ("array", "wrong"),
    [("feature", 4), ("feature", -2), ("child", 0), ("child", 10**8), ("roots", -1)],
)
def test_damaged_trees_are_refused(fitted, array, wrong):
    trees = fitted.members_["forest"].trees
    values = getattr(trees, array).copy()
    values[0] = wrong
    with pytest.raises(ValueError, match="damaged"):
        dataclasses.replace(trees, **{array: values}).total(np.zeros((1, 4), np.float32))


def grown(X, gradient, hessian, growth, seed):
    terms = (np.vstack([gradient, hessian]) * UNIT).astype(np.int32, order="C")
    rows = np.arange(len(X), dtype=np.uint32)
    return grow_tree(np.ascontiguousarray(X.T), rows, terms, growth, seed)


@pytest.mark.parametrize("seed", range(6))
def test_leaves_hold_the_newton_step_of_the_rows_that_reach_them(seed):
    rng = np.random.default_rng(seed)
    X = np.hstack([rng.normal(size=(1100, 2)), rng.random((1100, 4)) < 0.1]).astype(np.float32)
    gradient, hessian = rng.normal(size=(2, 1100)) + X[:, :2].T, rng.random((2, 1100))
    tree = grown(X, gradient, hessian, Growth(5, 7, 3, 2, seed % 2 == 0, 1.5), seed)
    feature, threshold, child, _ = tree

    def leaf_of(row, node=0, depth=0):
        assert depth <= 5
        if feature[node] == LEAF:
            return node
        return leaf_of(row, node + child[node] + (row[feature[node]] > threshold[node]), depth + 1)

    leaves, found = np.array([leaf_of(row) for row in X]), Trees.join([tree]).total(X)
    assert len(set(leaves)) > 8
    for inside in (leaves == leaf for leaf in set(leaves)):
        assert inside.sum() >= 7
        step = gradient[:, inside].sum(axis=1) / (hessian[:, inside].sum(axis=1) + 1.5)
        assert_allclose(found[inside], np.tile(step, (inside.sum(), 1)), atol=1e-4)


def test_a_full_tree_separates_parity_although_no_single_cut_gains():
    X = np.array(list(itertools.product([0, 1], repeat=6)), np.float32)
    y = X.sum(axis=1) % 2
    tree = grown(X, y, np.ones(64), Growth(30, 1, 2, 1, False, 0.0), 0)
    assert_allclose(Trees.join([tree]).total(X)[:, 0], y)


def test_stacking_recovers_the_weights_behind_the_labels():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(3, 1, 20_000))
    codes = (rng.random(20_000) < expit(1.5 * scores[0, 0] + 0.5 * scores[1, 0] - 2)).astype(int)
    weights, offsets = calibrate(scores, codes)
    assert_allclose([*weights, *offsets], [1.5, 0.5, 0, -2], atol=0.08)


def test_thinning_spares_the_small_classes():
    codes = np.repeat([0, 1, 2], [900, 300, 20])
    kept = thin(np.arange(1220), codes, 220, np.random.default_rng(0))
    assert np.bincount(codes[np.unique(kept)]).tolist() == [100, 100, 20]


def test_more_rows_than_the_members_take():
    X, y = make_classification(21_000, 4, weights=[0.995], class_sep=2, flip_y=0, random_state=0)
    found = BlendClassifier(random_state=0).fit(X[:17_000], y[:17_000]).predict_proba(X[17_000:])
    assert roc_auc_score(y[17_000:], found[:, 1]) > 0.95
    assert found[:, 1].mean() == pytest.approx(y[17_000:].mean(), rel=0.3)
