from collections import Counter

import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles, make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from imbench.methods import DPSVM, ESVM, KCNNSVM, NNSVM, AdjustedWarning, BoostingSVM
from imbench.methods.svm import dp_svm
from imbench.methods.svm.base import decide


def noisy(rows=300, share=0.3, width=3, seed=0):
    return make_classification(
        rows, width, n_redundant=0, weights=[1 - share], flip_y=0.2, random_state=seed
    )


def base_svm(X, **params):
    return SVC(gamma=1 / (X.shape[1] * X.var()), **params)


def others_by_distance(X):
    distances = cdist(X, X)
    np.fill_diagonal(distances, np.inf)
    return np.sort(distances), np.argsort(distances)


def literal_stage_one(X, y, k, quantile):
    """The overlap table, row by row: the branch taken, and the resulting rows and labels."""
    score = base_svm(X).fit(X, y).decision_function(X)
    low, high = score[y == 1].min(), score[y == 0].max()
    limit = [
        np.quantile(others_by_distance(X[y == label])[0][:, :k].std(axis=1), quantile)
        for label in (0, 1)
    ]
    distances, order = others_by_distance(X)
    steps = []
    for i, row in enumerate(X):
        neighbours = order[i, :k]
        p, sigma = y[neighbours].sum(), distances[i, :k].std()
        if not low <= score[i] <= high:
            steps.append(("outside", row, y[i]))
        elif p == 0:
            steps.append(("majority", row, 0) if sigma <= limit[0] else ("discarded: p = 0",))
        elif p == k:
            steps.append(("minority", row, 1) if sigma <= limit[1] else ("discarded: p = k",))
        elif k - p > p:
            steps.append(("discarded: outvoted",))
        else:
            centre = X[neighbours[y[neighbours] == 1]].mean(axis=0)
            steps.append(("moved", (1 - p / k) * row + p / k * centre, 1))
    kept = [step for step in steps if len(step) == 3]
    return np.array([s[0] for s in steps]), [s[1] for s in kept], [s[2] for s in kept], limit


class TestOverlap:
    @pytest.mark.parametrize(("k", "width"), [(5, 3), (4, 3), (3, 8)])
    def test_every_branch_has_its_effect(self, k, width):
        X, y = noisy(500, width=width)
        branches, rows, labels, limits = literal_stage_one(X, y, k, 0.7)
        assert len(set(branches)) == 7
        # Rows change class in both directions.
        assert {("majority", 1), ("minority", 0), ("moved", 0)} <= set(
            zip(branches, y, strict=True)
        )

        model = DPSVM(n_neighbors=k, limit_quantile=0.7, random_state=0).fit(X, y)
        assert model.actions_.tolist() == [branch.split(":")[0] for branch in branches]
        assert_array_equal(model.overlap_, branches != "outside")
        assert_allclose([model.majority_limit_, model.minority_limit_], limits)
        assert_allclose(model.resolved_X_, rows)
        assert_array_equal(model.resolved_y_, labels)

    def test_protection_keeps_exactly_the_minority_rows_that_would_be_lost(self):
        X, y = noisy()
        plain = DPSVM(random_state=0).fit(X, y)
        model = DPSVM(protect_minority=True, random_state=0).fit(X, y)
        lost = (y == 1) & np.isin(plain.actions_, ["discarded", "majority"])
        assert lost.any()
        assert_array_equal(model.actions_, np.where(lost, "protected", plain.actions_))
        at = lost[model.actions_ != "discarded"]
        assert_array_equal(model.resolved_X_[at], X[lost])
        assert model.resolved_y_[at].all()

    def test_without_overlap_the_rows_stay(self):
        X, y = make_blobs([40, 10], centers=[[0, 0], [9, 9]], random_state=0)
        model = DPSVM().fit(X, y)
        assert not model.overlap_.any()
        assert_array_equal(model.resolved_X_, X)

    def test_a_wiped_out_minority_is_restored(self):
        X = np.arange(60.0)[:, None]
        y = (np.arange(60) % 20 == 10).astype(int)
        with pytest.warns(AdjustedWarning, match="minority .* restored"):
            model = DPSVM(random_state=0).fit(X, y)
        assert_array_equal(model.resolved_X_[model.resolved_y_ == 1], X[y == 1])
        assert set(model.actions_[model.overlap_ & (y == 1)]) == {"restored"}

    def test_restoring_the_majority_cannot_empty_the_minority(self):
        actions = np.array(["moved", "moved", "discarded", "discarded", "discarded"])
        with pytest.warns(AdjustedWarning) as caught:
            restored = dp_svm.restore_lost_classes(actions, np.arange(5) > 2)
        assert set(restored) == {"restored"}
        assert len(caught) == 2

    def test_too_few_rows_lower_k(self):
        with pytest.warns(AdjustedWarning) as caught:
            DPSVM(random_state=0).fit([[0], [0], [1], [1], [2]], [0, 1, 0, 1, 0])
        assert "n_neighbors=5; used 4" in str(caught[0].message)

    def test_ties_between_duplicates_do_not_follow_row_order(self):
        # At each of 40 spots, 6 rows of one class and then 6 of the other.
        X = np.tile(np.arange(40.0).repeat(6), 2)[:, None]
        y = np.repeat([0, 1], 240)
        order = np.random.default_rng(0).permutation(len(X))
        around = dp_svm.survey(X, y == 1, np.ones(len(X), dtype=bool), 5, order)[1]
        assert 0.4 < y[around.neighbors].mean() < 0.6
        kept = NNSVM(random_state=0).fit(X, y).kept_
        assert abs(kept[y == 0].mean() - kept[y == 1].mean()) < 0.4


class TestKernel:
    def test_linear_only_where_a_plane_separates(self):
        blobs = make_blobs([40, 10], centers=[[0, 0], [9, 9]], random_state=0)
        rings = make_circles((40, 20), factor=0.3, random_state=0)
        assert [DPSVM().fit(*data).svc_.kernel for data in (blobs, rings)] == ["linear", "rbf"]

    @pytest.mark.parametrize("descend", [True, False])
    def test_agrees_with_one_programme_over_all_rows(self, descend, monkeypatch):
        if not descend:
            monkeypatch.setattr(dp_svm, "_descend", lambda signed: 0 * signed[0])
        verdicts = Counter()
        for seed in range(20):
            rng = np.random.default_rng(seed)
            X = rng.normal(size=(400, 4))
            y = X @ rng.normal(size=4) + rng.normal(size=400) * rng.choice([0, 0.05]) > 0.5
            signed = (2 * y[:, None] - 1) * np.column_stack([X, np.ones(400)])
            expected = linprog(np.zeros(5), -signed, -np.ones(400), bounds=(None, None)).success
            assert dp_svm.is_linearly_separable(X * [1e6, 1, 1e-6, 1], y) == expected
            verdicts[expected] += 1
        assert min(verdicts[True], verdicts[False]) >= 3


class TestPruning:
    @staticmethod
    def unpruned(X, y):
        svc = base_svm(X).fit(X, y)
        return svc, X[np.sort(svc.support_[y[svc.support_] == 0])]

    @staticmethod
    def case_two():
        """A small minority, partly in a clump, inside a wide majority."""
        rng = np.random.default_rng(0)
        X = np.vstack([rng.normal(size=(400, 8)), rng.normal(size=(12, 8))])
        X = np.vstack([X, rng.normal(1.2, 0.5, size=(18, 8))])
        return X, np.repeat([0, 1], [400, 30])

    @pytest.mark.parametrize(
        ("m", "s", "case"), [(10, 15, 1), (15, 10, 1), (10, 16, 2), (16, 10, 3)]
    )
    def test_the_bounds_of_balance(self, m, s, case):
        assert dp_svm.pruning_case(m, s, 1.5) == case

    def test_case_one_drops_the_majority_rows_that_are_no_support_vectors(self):
        X, y = noisy()
        svc, vectors = self.unpruned(X, y)
        model = DPSVM(resolve_overlap=False).fit(X, y)
        assert model.case_ == 1
        assert model.svc_.shape_fit_[0] == y.sum() + len(vectors) < len(X)
        assert_allclose(model.decision_function(X), svc.decision_function(X), atol=0.02)

    def test_case_three_cuts_the_minority_to_the_majoritys_support_vectors(self):
        X, y = make_circles((200, 100), factor=0.4, noise=0.12, random_state=1)
        svc, vectors = self.unpruned(X, y)
        model = DPSVM(resolve_overlap=False).fit(X, y)
        assert (model.case_, model.kernel_) == (3, "rbf")
        assert model.svc_.shape_fit_[0] == len(vectors) + max(svc.n_support_)
        assert_allclose(model.decision_function(X), svc.decision_function(X), atol=0.02)

    @pytest.mark.parametrize(("count", "expected"), [(4, [9, 2, 3, 1]), (1, [9, 1])])
    def test_case_three_tops_up_with_the_rows_nearest_the_boundary(self, count, expected):
        svc = SVC(kernel="linear").fit([[-1], [1]], [False, True])
        minority = np.array([[9.0], [2], [5], [3], [1]])
        is_vector = np.array([True, False, False, False, True])
        assert (
            dp_svm.nearest_to_boundary(minority, is_vector, count, svc)[:, 0].tolist() == expected
        )

    def test_case_two_by_smote_balances_with_verified_rows(self):
        X, y = self.case_two()
        svc, vectors = self.unpruned(X, y)
        model = DPSVM(resolve_overlap=False, remedy="smote", random_state=0).fit(X, y)
        assert (model.case_, model.remedy_) == (2, "smote")
        assert model.n_accepted_ == len(vectors) - 30
        assert model.svc_.shape_fit_[0] == 2 * len(vectors)
        assert model.decision_function(X[-18:]).mean() > svc.decision_function(X[-18:]).mean()

    def test_smote_accepts_only_what_the_classifier_calls_minority(self):
        svc = SVC(kernel="linear").fit([[-1], [1]], [False, True])
        rng = np.random.RandomState(0)
        made = dp_svm.verified_smote(np.array([[-3.0], [-1], [2]]), 50, svc, rng)
        assert len(made) == 50
        assert 0 < made.min() < made.max() < 2
        assert len(dp_svm.verified_smote(np.array([[-3.0], [-1]]), 50, svc, rng)) == 0

    def test_case_two_by_weights_keeps_the_densest_support_vectors(self):
        X, y = self.case_two()
        svc, vectors = self.unpruned(X, y)
        parzen = rbf_kernel(vectors, X[y == 0], gamma=svc.gamma).mean(axis=1)
        rows = np.vstack([X[y == 1], vectors[np.argsort(-parzen)[:30]]])
        expected = base_svm(X).fit(rows, np.repeat([1, 0], 30))
        model = DPSVM(resolve_overlap=False, remedy="weights").fit(X, y)
        assert (model.case_, model.remedy_, model.n_accepted_) == (2, "weights", 0)
        assert_allclose(model.decision_function(X), expected.decision_function(X), atol=0.02)
        assert model.predict(X).sum() > svc.predict(X).sum()

    def test_case_two_takes_the_remedy_with_the_higher_gmean(self):
        X, y = self.case_two()
        winners = set()
        for gamma in (0.12, 0.2, 0.3, 1.0):
            models = {
                remedy: DPSVM(1, gamma, resolve_overlap=False, remedy=remedy, random_state=0)
                for remedy in ("smote", "weights", "best")
            }
            score = {r: geometric_mean_score(y, m.fit(X, y).predict(X)) for r, m in models.items()}
            winner = "weights" if score["weights"] > score["smote"] else "smote"
            assert (models["best"].remedy_, score["best"]) == (winner, score[winner])
            winners.add(winner)
        assert winners == {"smote", "weights"}


class TestBaselines:
    @staticmethod
    def assert_fitted_on(model, X, y, kept):
        assert 0 < (~kept).sum() < len(X)
        assert_array_equal(model.fit(X, y).kept_, kept)
        expected = base_svm(X).fit(X[kept], y[kept]).decision_function(X)
        assert_allclose(model.decision_function(X), expected, atol=1e-8)

    def test_nn_svm(self):
        X, y = noisy()
        self.assert_fitted_on(NNSVM(), X, y, y[others_by_distance(X)[1][:, 0]] == y)

    def test_kcnn_svm(self):
        X, y = noisy()
        mean = [np.sort(cdist([x], X[y == c])[0])[1:6].mean() for x, c in zip(X, y, strict=True)]
        kept = np.ones(len(X), dtype=bool)
        for i, j in enumerate(others_by_distance(X)[1][:, 0]):
            if y[i] != y[j]:
                kept[i if mean[i] > mean[j] else j] = False
        self.assert_fitted_on(KCNNSVM(), X, y, kept)

    def test_kcnn_svm_deletes_the_majority_row_on_a_tie(self):
        X, y = np.array([[-6.0], [-5], [-1], [1], [5], [6]]), np.array([0, 0, 0, 1, 1, 1])
        self.assert_fitted_on(KCNNSVM(), X, y, X[:, 0] != -1)

    @pytest.mark.parametrize("margin", [0.99, 0])
    def test_esvm(self, margin):
        X, y = noisy()
        margins = (2 * y - 1) * base_svm(X).fit(X, y).decision_function(X)
        self.assert_fitted_on(ESVM(margin=margin), X, y, margins >= margin)

    @pytest.mark.parametrize("model", [NNSVM(), KCNNSVM(), ESVM()])
    def test_a_wiped_out_class_is_restored(self, model):
        y = np.arange(60) % 20 == 10
        with pytest.warns(AdjustedWarning, match="minority .* restored"):
            assert model.fit(np.arange(60.0)[:, None], y).kept_[y].all()

    def test_boosting_svm(self):
        X, y = noisy(share=0.4, seed=2)

        def votes(rows, labels, asked):
            cost = len(labels) / (2 * np.bincount(labels)[labels])
            w, total = np.ones(len(labels)), 0
            for _ in range(10):
                svc = base_svm(X).fit(rows, labels, sample_weight=w * cost / (w * cost).mean())
                wrong = svc.predict(rows) != labels
                e = w[wrong].sum() / w.sum()
                if e >= 0.5:
                    return
                a = np.log((1 - e) / e) / 2
                w = w * np.exp(a * wrong)
                total = total + a * (2 * svc.predict(asked) - 1)
                yield total

        rounds = set()
        for seed in range(4):
            rows, held, labels, truth = train_test_split(X, y, stratify=y, random_state=seed)
            scores = [geometric_mean_score(truth, vote > 0) for vote in votes(rows, labels, held)]
            best = int(np.argmax(scores))
            model = BoostingSVM(random_state=seed).fit(X, y)
            assert_allclose(model.decision_function(X), list(votes(X, y, X))[best])
            rounds.add(len(model.estimators_))
        assert max(rounds) > 1

    def test_boosting_svm_uses_a_perfect_first_model_alone(self):
        X, y = make_blobs([40, 10], centers=[[0, 0], [9, 9]], random_state=0)
        model = BoostingSVM(random_state=0).fit(X, y)
        assert len(model.estimators_) == 1
        assert_array_equal(model.predict(X), y)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_decide_equals_the_decision_function(kernel):
    X, y = noisy()
    svc = SVC(kernel=kernel, gamma=0.4).fit(X + 100, y)
    assert_allclose(decide(svc, X + 100), svc.decision_function(X + 100), atol=1e-7)


@pytest.mark.parametrize("svm", [DPSVM, NNSVM, KCNNSVM, ESVM, BoostingSVM])
class TestEverySVM:
    def test_scores_are_positive_for_the_second_label(self, svm):
        X, y = make_blobs([40, 10], centers=[[0, 0], [9, 9]], random_state=0)
        for labels in (y, 1 - y):
            assert_array_equal(svm().fit(X, labels).decision_function(X) > 0, labels == 1)

    def test_equal_rows_get_equal_scores(self, svm):
        X, y = noisy()
        model = svm().fit(X, y)
        for row in X[:10]:
            assert np.ptp(model.decision_function(np.tile(row, (131, 1)))) == 0

    def test_a_class_of_one_row_is_an_error(self, svm):
        with pytest.raises(ValueError, match="needs 2 rows"):
            svm().fit([[0], [1], [2]], [0, 0, 1])

    def test_a_bad_parameter_is_refused_without_data(self, svm):
        with pytest.raises(ValueError, match="gamma"):
            svm(gamma="scael").check_params()
