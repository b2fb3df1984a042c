"""The extension of the two-class samplers and SVMs to more classes."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE, BorderlineSMOTE
from imblearn.under_sampling import NearMiss, RandomUnderSampler
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.svm import SVC

from imbench.methods import (
    DPEC,
    DPSVM,
    ESVM,
    KCNNSVM,
    NNSVM,
    SNNDPCOF,
    SOMO,
    AdjustedWarning,
    BoostingSVM,
    CappedBorderlineSMOTE,
    CappedNearMiss,
    CappedSMOTE,
    DPCUnderSampler,
    SearchingKMeansSMOTE,
    SmoteVariant,
    SyMProD,
)
from imbench.methods.sampler import Changes, OverSampler

pytestmark = [
    pytest.mark.filterwarnings("ignore::imbench.methods.AdjustedWarning"),
    pytest.mark.filterwarnings("ignore::imbench.methods.FallbackWarning"),
]

X, codes = make_blobs([30, 90, 15, 50], 3, cluster_std=5, random_state=0)
y = np.array(list("abcd"))[codes]
STRATEGIES = ["auto", "not minority", "not majority", "all"]
OVER = [*STRATEGIES, "minority", {"a": 40, "b": 100}, lambda y: {"c": 20}]
UNDER = [*STRATEGIES, "majority", {"b": 40, "c": 0}, lambda y: {"d": 20}]
SVMS = [DPSVM(random_state=0), NNSVM(random_state=0), KCNNSVM(random_state=0), ESVM()]
SVMS += [BoostingSVM(max_rounds=2, random_state=0)]


@pytest.mark.parametrize("strategy", OVER)
@pytest.mark.parametrize(
    ("ours", "theirs"), [(CappedSMOTE, SMOTE), (CappedBorderlineSMOTE, BorderlineSMOTE)]
)
def test_smote_is_bit_identical_to_imbalanced_learn(ours, theirs, strategy):
    ours, theirs = (make(sampling_strategy=strategy, random_state=0) for make in (ours, theirs))
    for result, expected in zip(ours.fit_resample(X, y), theirs.fit_resample(X, y), strict=True):
        assert_array_equal(result, expected)
    assert ours.sampling_strategy_ == theirs.sampling_strategy_


@pytest.mark.parametrize("strategy", OVER)
@pytest.mark.parametrize(
    "sampler",
    [SearchingKMeansSMOTE(), SOMO(), SyMProD(), SNNDPCOF(ensemble_filter=False)],
    ids=repr,
)
def test_oversamplers_reach_imbalanced_learns_class_sizes(sampler, strategy):
    sampler = clone(sampler).set_params(sampling_strategy=strategy, random_state=0)
    expected = SMOTE(sampling_strategy=strategy, random_state=0).fit_resample(X, y)[1]
    assert Counter(sampler.fit_resample(X, y)[1]) == Counter(expected)


@pytest.mark.parametrize("strategy", UNDER)
@pytest.mark.parametrize("make", [DPEC, DPCUnderSampler])
def test_undersamplers_reach_imbalanced_learns_class_sizes(make, strategy):
    ours, theirs = make(sampling_strategy=strategy), RandomUnderSampler(sampling_strategy=strategy)
    rows, labels = ours.fit_resample(X, y)
    assert Counter(labels) == Counter(theirs.fit_resample(X, y)[1])
    assert ours.sampling_strategy_ == theirs.sampling_strategy_
    assert_array_equal(rows, X[ours.sample_indices_])


@pytest.mark.parametrize(("ratio", "kept"), [(0.5, 30), (0.1, 90)])
def test_an_undersampler_takes_a_ratio_for_two_classes(ratio, kept):
    pair = np.isin(y, ["b", "c"])
    labels = DPEC(sampling_strategy=ratio).fit_resample(X[pair], y[pair])[1]
    assert Counter(labels) == {"b": kept, "c": 15}


@pytest.mark.parametrize("n_rows", [15, 2])
def test_near_miss_is_imbalanced_learns_with_the_neighbours_there_are(n_rows):
    rows = (y != "c") | ((y == "c").cumsum() <= n_rows)
    ours = CappedNearMiss().fit_resample(X[rows], y[rows])
    theirs = NearMiss(n_neighbors=min(3, n_rows)).fit_resample(X[rows], y[rows])
    assert_array_equal(ours[0], theirs[0])
    assert_array_equal(ours[1], theirs[1])


def test_dpec_keeps_what_it_would_against_the_smallest_class_alone():
    rows, labels = DPEC().fit_resample(X, y)
    for label in "abd":
        pair = np.isin(y, [label, "c"])
        assert_array_equal(
            rows[np.isin(labels, [label, "c"])], DPEC().fit_resample(X[pair], y[pair])[0]
        )


def test_snn_dpc_of_is_one_run_against_the_rest_for_each_class():
    rows, labels = SNNDPCOF(random_state=0).fit_resample(X, y)
    kept_by_all = np.flatnonzero(y == "b")
    for label in "acd":
        alone = SNNDPCOF(sampling_strategy={True: 90}, random_state=0)
        alone_rows, is_own = alone.fit_resample(X, y == label)
        assert_array_equal(rows[labels == label], alone_rows[is_own])
        kept_by_all = np.intersect1d(kept_by_all, alone.kept_indices_)
    assert len(kept_by_all) < 90
    assert_array_equal(rows[labels == "b"], X[kept_by_all])


class DeletesByParity(OverSampler):
    def _oversample(self, X, is_minority, size):
        first = int(np.count_nonzero(is_minority)) % 2
        return Changes(np.flatnonzero(y == "b")[first::2], X[:0])


def test_several_runs_cannot_delete_a_class_between_them():
    with pytest.warns(AdjustedWarning, match="all of class b"):
        assert_array_equal(DeletesByParity().fit_resample(X, y)[1], y)


@pytest.mark.parametrize("name", ["ProWSyn", "polynom_fit_SMOTE_star", "G_SMOTE"])
def test_a_smote_variant_grows_only_the_classes_asked_for(name):
    pytest.importorskip("smote_variants")
    sampler = SmoteVariant(name, random_state=0, sampling_strategy={"a": 60, "d": 55})
    rows, labels = sampler.fit_resample(X, y)
    sizes = Counter(labels)
    assert_array_equal(rows[np.isin(labels, ["b", "c"])], X[np.isin(y, ["b", "c"])])
    assert (sizes["a"], sizes["d"]) == (60, 55)


def test_a_cleaning_smote_variant_gives_the_packages_rows_for_the_class():
    package = pytest.importorskip("smote_variants")
    sampler = SmoteVariant("SMOTE_TomekLinks", random_state=0, sampling_strategy={"a": 60})
    rows, labels = sampler.fit_resample(X, y)
    theirs = package.SMOTE_TomekLinks(proportion=30 / 125, random_state=0)
    their_rows, is_own = theirs.sample(X, (y == "a").astype(int))
    assert np.count_nonzero(labels == "a") < 60
    assert_array_equal(rows[labels == "a"], their_rows[is_own == 1])
    assert_array_equal(rows[labels != "a"], X[y != "a"])


def test_a_smote_variant_takes_a_ratio_for_two_classes():
    pytest.importorskip("smote_variants")
    labels = SmoteVariant("SMOTE", sampling_strategy=0.4).fit_resample(X, y == "c")[1]
    assert Counter(labels) == {False: 170, True: 68}


@pytest.mark.parametrize("svm", SVMS, ids=repr)
def test_svms_vote_as_their_two_class_fits_do(svm):
    model = clone(svm).fit(X, codes)
    votes = np.zeros((len(X), 4))
    for pair in combinations(range(4), 2):
        rows = np.isin(codes, pair)
        alone = clone(svm).set_params(gamma=1 / (3 * X.var())).fit(X[rows], codes[rows])
        votes[np.arange(len(X)), alone.predict(X)] += 1
    assert_allclose(model.decision_function(X), votes, atol=1 / 3)
    assert_array_equal(votes[np.arange(len(X)), model.predict(X)], votes.max(axis=1))


def test_an_svm_that_deletes_nothing_predicts_as_svc_does():
    predicted = ESVM(margin=-np.inf).fit(X, y).predict(X)
    assert_array_equal(predicted, SVC(break_ties=True).fit(X, y).predict(X))


@pytest.mark.filterwarnings("ignore:No minority row is borderline")
@pytest.mark.parametrize(
    "estimator",
    [
        *SVMS,
        *(make(random_state=0) for make in (CappedSMOTE, CappedBorderlineSMOTE, SOMO, SyMProD)),
        *(make(random_state=0) for make in (SearchingKMeansSMOTE, SNNDPCOF, DPEC)),
    ],
    ids=repr,
)
def test_classes_of_one_and_two_rows_survive(estimator):
    tiny = np.append(["e", "f", "f"], y[3:])
    if hasattr(estimator, "fit_resample"):
        numbers, labels = clone(estimator).fit_resample(X, tiny)
        assert set(labels) == set("abcdef")
    else:
        with pytest.warns(AdjustedWarning, match="Class e has only one row"):
            numbers = clone(estimator).fit(X, tiny).decision_function(X)
        assert numbers.shape == (len(X), 6)
    assert np.isfinite(numbers).all()


def test_a_refit_leaves_no_attributes_of_the_earlier_data():
    sampler = DPEC().fit(X, y == "c").fit(X, y)
    assert not hasattr(sampler, "cutoff_")
    assert {label: len(fit.gamma_) for label, fit in sampler.samplers_.items()} == {
        "a": 30,
        "b": 90,
        "d": 50,
    }
    assert not hasattr(DPSVM().fit(X, y == "c").fit(X, y), "svc_")
