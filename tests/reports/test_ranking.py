"""Every output takes its places and verdicts from one rule, here written out as plain loops."""

import itertools
import math
import re
from pathlib import Path

import numpy as np
import pytest
from made_up import in_memory, make_run, set_status, with_focus
from scipy import stats

from imbench.reports import read_results, statistics
from imbench.reports.analysis.ranking import Ranking, _mean_ranks
from imbench.reports.analysis.run import Run
from imbench.reports.findings import findings
from imbench.reports.items import Explorer, Table, Text
from imbench.reports.methods_paragraph import methods_paragraph
from imbench.reports.outputs import make_output

PUBLISHED = Path(__file__).parents[2] / "results/published/leaderboard"
LEVELS = {"none": 0.5, "smote": 0.6, "ours": 0.7}
FAILED = -math.inf


@pytest.fixture(scope="module")
def published():
    return Run.of(read_results(PUBLISHED))


def table(run, name="x", **spec):
    return next(i for i in make_output(run, "x", spec) if isinstance(i, Table) and i.name == name)


def words(run, **spec):
    """All the titles, paragraphs and notes of an output."""
    return " ".join(
        " ".join([item.title, *(item.paragraphs if isinstance(item, Text) else ()), *item.notes])
        for item in make_output(run, "x", spec)
    )


def graded(sets, levels=LEVELS, **config):
    """Methods in the order of their levels on d0, d1 and so on, with OURS as the focus."""
    names = [f"d{i}" for i in range(sets)]
    return make_run(
        names, list(levels), seeds=[0], score=lambda c: levels[c.method], focus="ours", **config
    )


def first(n):
    return f"dataset in {[f'd{i}' for i in range(n)]}"


def places_by_output(run):
    """For each output the place of each pipeline, with the focus's read from the headline."""
    ranks = table(run, kind="statistics", across="pipeline").data
    board = table(run, kind="leaderboard", metrics=["gmean"]).data.dropna(subset="place")
    rivals = table(run, kind="verdict", across="pipeline").data
    own = int(re.search(r"in place (\d+)", words(run, kind="verdict", across="pipeline"))[1])
    return [
        dict(zip(ranks["pipeline"], ranks["place"], strict=True)),
        dict(zip(board["method"] + "+" + board["classifier"], board["place"], strict=True)),
        dict(zip(rivals["rival"], rivals["rival_place"], strict=True)) | {rivals["focus"][0]: own},
    ]


def random_run(seed):
    """A run, and by [method][data set] its score, FAILED, or None where there is no contest."""
    random = np.random.default_rng(seed)
    families = {f"d{i}": f"f{random.integers(30)}" for i in range(random.integers(8, 30))}
    trouble = {"ours": 0.1, "a": 0.0, "b": 0.2, "c": 0.3, "d": 0.5, "e": 0.7}
    truth, statuses = {method: {} for method in trouble}, {}
    for (method, chance), dataset in itertools.product(trouble.items(), families):
        level = {"ours": 8, "a": 0, "b": 16}.get(method, 6)
        truth[method][dataset] = (level + random.integers(6)) / 32
        if random.random() < chance:
            statuses[method, dataset] = random.choice(["skipped", "failed", "timeout", "no value"])
    manifest, scores = make_run(
        {name: {"family": family} for name, family in families.items()},
        list(trouble),
        seeds=[0],
        score=lambda cell: truth[cell.method][cell.dataset],
        focus="ours",
    )
    for (method, dataset), status in statuses.items():
        fold = (scores["method"] == method) & (scores["dataset"] == dataset) & (scores["fold"] == 0)
        scores.loc[fold, ["status", "gmean"]] = status.replace("no value", "ok"), np.nan
        truth[method][dataset] = FAILED if status in ("failed", "timeout") else None
    return in_memory(manifest, scores), truth, families


def plain_ranked(truth, families):
    def scored(method):
        return [value for value in truth[method].values() if value not in (None, FAILED)]

    return [method for method in truth if len(scored(method)) >= len(families) / 2]


def plain_leads(own, rival, families, without=(None,)):
    leads = {}
    for family in dict.fromkeys(families.values()):
        sets = [d for d in families if families[d] == family]
        sets = [d for d in sets if own[d] not in without and rival[d] not in without]
        if sets:
            ours, theirs = (sum(side[d] for d in sets) / len(sets) for side in (own, rival))
            leads[family] = 0 if ours == theirs else round(ours - theirs, 9)
    return leads


def plain_mean_ranks(truth, families, votes=None):
    ranks = dict.fromkeys(plain_ranked(truth, families), 1)
    for own, rival in itertools.permutations(ranks, 2):
        lost = met = 0
        for family, lead in plain_leads(truth[own], truth[rival], families).items():
            weight = votes[family] if votes else 1
            lost, met = lost + weight * ((lead < 0) + (lead == 0) / 2), met + weight
        ranks[own] += lost / met if met else 0.5
    return ranks


def plain_verdicts(truth, families):
    rivals = [method for method in plain_ranked(truth, families) if method != "ours"]
    found = []
    for without in ((None,), (None, FAILED)):
        leads = [
            [*plain_leads(truth["ours"], truth[r], families, without).values()] for r in rivals
        ]
        p_values = statistics.holm([statistics.wilcoxon(lead, 0).p_value for lead in leads])
        differing = [np.array([value for value in lead if value]) for lead in leads]
        sides = [np.sign(np.sign(lead) @ stats.rankdata(abs(lead))) for lead in differing]
        found.append(np.array(sides) * (p_values < 0.05))
    verdicts = {}
    for rival, harsh, mild, lead in zip(rivals, *found, leads, strict=True):
        if harsh == mild != 0:
            verdicts[rival] = "beats" if mild > 0 else "loses"
        else:
            verdicts[rival] = "ties" if len(rivals) * 2 / 2 ** len(lead) < 0.05 else "untested"
    return verdicts


@pytest.mark.parametrize("seed", range(25))
def test_all_outputs_follow_the_rule_with_random_gaps(seed):
    run, truth, families = random_run(seed)
    ranks = plain_mean_ranks(truth, families)
    places = {
        f"{method}+knn": 1 + sum(other < rank - 1e-9 for other in ranks.values())
        for method, rank in ranks.items()
    }
    assert places_by_output(run) == [places] * 3
    for data, column in (
        (table(run, kind="statistics").data, "mean_rank"),
        (table(run, kind="statistics", test="nemenyi").data, "mean_rank"),
        (table(run, kind="scores").data, "mean_rank"),
        (table(run, kind="rank_cost").data, "mean_rank"),
        (table(run, kind="rank_by_classifier").data, "KNN"),
        (table(run, "x_methods", kind="leaderboard", metrics=["gmean"]).data, "mean_rank"),
    ):
        assert data.set_index("method")[column].dropna().to_dict() == pytest.approx(ranks)

    verdicts = plain_verdicts(truth, families)
    assert table(run, kind="verdict").data.set_index("rival")["verdict"].to_dict() == verdicts
    board = table(run, kind="leaderboard", metrics=["gmean"]).data.query("focus != ''")
    assert board.set_index("method")["focus"].to_dict() == verdicts
    rows = table(run, kind="statistics").data.query("verdict != ''").set_index("method")["verdict"]
    assert rows.replace({"beats": "loses", "loses": "beats"}).to_dict() == verdicts


def test_the_random_runs_have_every_outcome():
    found = {v for seed in range(25) for v in plain_verdicts(*random_run(seed)[1:]).values()}
    assert found == {"beats", "ties", "loses", "untested"}


def test_a_bootstrap_sample_weighs_the_families():
    run, truth, families = random_run(0)
    ranking = Ranking(run, "gmean")
    votes = {family: i % 3 for i, family in enumerate(dict.fromkeys(families.values()))}
    (found,) = _mean_ranks(ranking.leads, np.array([list(votes.values())]))
    expected = plain_mean_ranks(truth, families, votes)
    assert dict(zip(ranking.names, found, strict=True)) == pytest.approx(expected)


def test_the_published_multiclass_scores_give_one_place_to_each_pipeline(published):
    ranks, board, verdict = places_by_output(with_focus(published.part("multiclass"), "prowsyn"))
    assert ranks == board == verdict and len(ranks) == 75
    assert ranks["prowsyn+logistic"] == 6


def test_no_view_of_the_published_board_ranks_on_under_half_of_its_sets(published):
    items = make_output(published, "x", {"kind": "leaderboard", "metrics": ["gmean"]})
    data = next(item for item in items if isinstance(item, Explorer)).data()
    empty = []
    for board in data["boards"]:
        for classifier, views in zip(board["classifiers"], board["views"][0], strict=True):
            for band, view in zip(board["bands"], views, strict=True):
                rows = [dict(zip(data["columns"], row, strict=True)) for row in view]
                ranked = [row["place"] is not None for row in rows]
                assert ranked == [2 * row["datasets"] >= band["datasets"] for row in rows]
                empty += [(board["label"], classifier["label"], band["label"])] * (not any(ranked))
    assert empty == [("Multi-class", "Gradient boosting", "Ratio from 20")]


def test_sets_on_which_everyone_was_skipped_count_towards_the_half():
    manifest, scores = graded(4)
    set_status(scores, first(3), "skipped")
    run = in_memory(manifest, scores)
    for kind in ("statistics", "verdict", "leaderboard", "rank_by_classifier", "rank_by_imbalance"):
        (item,) = make_output(run, "x", {"kind": kind})
        assert "(skipped on 3 of 4)" in " ".join(item.notes)
    assert table(run, kind="scores").data["mean_rank"].isna().all()
    assert "nothing can be ranked" in findings(run)[0]


@pytest.mark.parametrize("kind", ["verdict", "leaderboard", "statistics"])
def test_a_rival_that_always_crashed_is_named_and_not_beaten(kind):
    manifest, scores = graded(8)
    set_status(scores, "method == 'smote'", "failed")
    text = words(in_memory(manifest, scores), kind=kind)
    assert re.search(r"Not ranked, [^.]*: SMOTE( \+ KNN)? \(failed on 8 of 8\)", text)
    assert kind == "statistics" or "It beats NONE; ties with no rival; loses to no rival." in text

    set_status(scores, "method == 'none'", "timeout")
    text = words(in_memory(manifest, scores), kind=kind)
    assert "(timed out on 8 of 8)" in text and "(failed on 8 of 8)" in text and "beats" not in text


def test_a_focus_that_mostly_crashed_has_no_place():
    manifest, scores = graded(8)
    set_status(scores, f"method == 'ours' and {first(5)}", "failed")
    set_status(scores, "method == 'ours' and dataset == 'd0'", "skipped")
    run = in_memory(manifest, scores)
    for kind in ("verdict", "leaderboard"):
        text = words(run, kind=kind)
        assert "OURS is not ranked" in text and "(skipped on 1 and failed on 4 of 8)" in text
        assert "in place" not in text


@pytest.mark.parametrize("kind", ["verdict", "leaderboard"])
def test_too_few_families_are_untested_and_never_tie(kind):
    run = in_memory(*graded(6))
    text = words(run, kind=kind)
    assert "It is untested against every rival" in text and "ties with" not in text
    outcomes = table(run, kind=kind).data["verdict" if kind == "verdict" else "focus"]
    assert set(outcomes) - {""} == {"untested"}


def test_one_rival_can_be_untested_while_another_is_beaten():
    manifest, scores = graded(10)
    set_status(scores, f"method == 'smote' and {first(5)}", "skipped")
    run = in_memory(manifest, scores)
    sentence = "It beats NONE; ties with no rival; loses to no rival. It is untested against SMOTE:"
    assert all(sentence in words(run, kind=kind) for kind in ("verdict", "leaderboard"))
    assert [row[1].text for row in table(run, kind="verdict").cells] == ["untested", "beats it"]
    pairs = table(run, "x_pairwise", kind="statistics")
    assert pairs.data["verdict"].tolist() == ["untested", "beats", "untested"]
    assert "Untested: OURS against SMOTE and SMOTE against NONE." in " ".join(pairs.notes)


def test_no_test_finds_a_difference_that_only_crashes_make():
    manifest, scores = graded(24, {"weights": 0.7, "ours": 0.7})
    set_status(scores, f"method == 'weights' and {first(12)}", "failed")
    run = in_memory(manifest, scores)
    (duel,) = table(run, kind="verdict").data.to_dict("records")
    assert (duel["verdict"], duel["wins"], duel["p_holm"], duel["rival_place"]) == (
        "ties",
        12,
        1,
        2,
    )
    assert "OURS is no better than class weights." in words(run, kind="verdict")
    assert (table(run, kind="statistics", test="nemenyi").data["p_nemenyi"] == 1).all()
    bayesian = table(run, kind="statistics", test="bayesian").data
    assert bayesian[["p_equivalent", "decision"]].to_numpy().tolist() == [[1, "undecided"]]


def test_winning_wherever_it_does_not_crash_beats_nobody():
    manifest, scores = graded(20, {"weights": 0.6, "ours": 0.7})
    set_status(scores, f"method == 'ours' and {first(8)}", "timeout")
    run = in_memory(manifest, scores)
    assert table(run, kind="verdict").data["verdict"].tolist() == ["ties"]
    assert (table(run, kind="statistics", test="nemenyi").data["p_nemenyi"] > 0.05).all()
    assert table(run, kind="statistics", test="bayesian").data["decision"][0] == "undecided"


def test_class_weights_can_be_untested_with_one_classifier():
    manifest, scores = graded(10, {"weights": 0.6, "ours": 0.7}, classifiers=["cart", "svm"])
    set_status(scores, f"method == 'weights' and classifier == 'svm' and {first(5)}", "skipped")
    text = words(in_memory(manifest, scores), kind="verdict")
    assert "better than class weights with CART. With SVM the two are untested." in text


def test_a_set_on_which_all_fail_does_not_level_its_family():
    manifest, scores = graded(2)
    for entry in manifest["config"]["datasets"].values():
        entry["family"] = "one"
    set_status(scores, first(1), "failed")
    ranks = table(in_memory(manifest, scores), kind="statistics")
    assert ranks.data["mean_rank"].tolist() == [1, 2, 3]
    assert "Nothing that is ranked has scores on D0." in ranks.notes


def test_tests_that_need_complete_blocks_say_which_they_used():
    manifest, scores = make_run([f"d{i}" for i in range(9)], seeds=[0])
    set_status(scores, f"method == 'smote' and {first(3)}", "skipped")
    run = in_memory(manifest, scores)
    blocks = scores.groupby(["dataset", "method"])["gmean"].mean().unstack().dropna()
    statistic = stats.friedmanchisquare(*blocks.to_numpy().T).statistic
    note = f"over the 6 data sets on which all have scores: chi-squared = {statistic:.2f}"
    assert note in words(run, kind="statistics")
    ranks, _, diagram = make_output(run, "x", {"kind": "statistics", "test": "nemenyi"})
    expected = statistics.nemenyi(blocks[ranks.data["method"]])[0]
    np.testing.assert_allclose(ranks.data["p_nemenyi"], expected)
    assert "only the 6 data sets on which all have scores" in " ".join(diagram.notes)
    lines = diagram.paint().axes[0].lines
    assert [line.get_xdata()[0] for line in lines[:3]] == ranks.data["mean_rank"].tolist()
    assert "ruler" not in [line.get_gid() for line in lines]


def test_two_that_never_met_are_untested():
    manifest, scores = graded(4)
    set_status(scores, f"method == 'smote' and {first(2)}", "skipped")
    set_status(scores, f"method == 'ours' and not {first(2)}", "skipped")
    run = in_memory(manifest, scores)
    assert "it is ahead of NONE." in words(run, kind="verdict")
    bayesian = table(run, kind="statistics", test="bayesian").data.set_index("second")
    assert bayesian.at["smote", "decision"] == "untested"
    assert "2 data sets on which all have scores" in words(run, kind="statistics", test="nemenyi")


def test_counts_leave_out_the_cells_that_were_never_meant_to_run(published):
    health = {tuple(row[:3]): row[3] for row in table(published, kind="health").rows}
    assert health["main", "K-means SMOTE", "fallback"] == "774 of 1,410"
    assert health["multiclass", "K-means SMOTE", "skipped"] == "55 of 390"
    assert health["multiclass", "K-means SMOTE", "fallback"] == "232 of 335"
    notes = table(published.part("multiclass"), "x_c45", kind="scores").notes
    statuses = published.part("multiclass").scores.query(
        "method == 'kmeans_smote' and classifier == 'c45' and status != 'skipped'"
    )["status"]
    share = f"{(statuses == 'fallback').sum()} of {len(statuses)} folds"
    assert f"K-means SMOTE in {share}" in " ".join(notes)


def test_the_methods_paragraph_counts_only_cells_that_ran():
    manifest, scores = graded(2)
    manifest["origins"] = {"other": {"command": ""}}
    scores["origin"] = np.where(scores["method"] == "ours", "", "other")
    set_status(scores, first(1), "skipped")
    text = methods_paragraph(in_memory(manifest, scores))
    assert "We computed 2 cells" in text and "We took 4 cells" in text
