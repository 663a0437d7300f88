"""Gains, intervals, verdicts and rank tests, against hand calculations and known truths."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import simulations as sim
from tuneworth.stats.gains import gain
from tuneworth.stats.intervals import over_splits
from tuneworth.stats.ranks import holm, rank_methods, signed_rank_p
from tuneworth.tuning.analysis.published import median_interval


@pytest.mark.parametrize(
    ("metric", "default", "tuned", "expected"),
    [
        ("accuracy", 0.8, 0.85, 0.05),
        ("r2", -900, 0.4, 0.4),
        ("r2", -2, -1, 0),
        ("rmse", 50, 40, 0.2),
        ("complement_rmse", -49, -39, 0.2),
        ("log_loss", 0.5, 0.6, -0.2),
        ("mae", 0, 0, 0),
        ("mae", 0, 3, -1),
        ("rmse", 1e-15, 4e-15, 0),
    ],
)
def test_gain(metric, default, tuned, expected):
    assert gain(metric, default, tuned) == pytest.approx(expected)


def test_one_datasets_interval_is_the_plain_one_widened_for_overlap():
    gains = np.random.default_rng(0).normal(0.03, 0.02, 30)
    row = sim.judge(gains.reshape(1, 1, -1)).iloc[0]
    plain = stats.ttest_1samp(gains, 0).confidence_interval()
    assert row["gain"] == pytest.approx(gains.mean())
    assert (row["high"] - row["low"]) / (plain.high - plain.low) == pytest.approx(3.7225, abs=1e-4)


def test_families_count_once_and_replicates_are_averaged_first():
    gains = np.random.default_rng(0).normal(0.03, 0.02, (1, 9, 3))
    row = sim.judge(gains, [0, 0, 0, 0, 1, 2, 3, 4, 5]).iloc[0]
    means = [gains[0, :4].mean(), *gains[0, 4:].mean(axis=1)]
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(tuple(expected))
    assert row["p_value"] == pytest.approx(stats.wilcoxon(means).pvalue)
    assert row["wins"] + row["ties"] + row["losses"] == row["n"] == 6


@pytest.mark.parametrize(
    ("shape", "families"), [((1, 1, 1), None), ((1, 4, 30), range(4)), ((1, 8, 3), [0, 1] * 4)]
)
def test_too_small_a_sample_gives_no_verdict_however_large_the_gain(shape, families):
    row = sim.judge(np.random.default_rng(0).normal(0.5, 0.001, shape), families).iloc[0]
    assert row["verdict"] == "undecided"
    assert np.isnan(row["low"])


def test_two_equal_gains_are_not_certainty_but_thirty_suffice():
    assert sim.judge(np.zeros((1, 1, 2)))["verdict"].item() == "undecided"
    assert sim.judge(np.zeros((1, 1, 30)))["verdict"].item() == "keep defaults"


@pytest.mark.parametrize(
    "design",
    [{"families": 5}, {"families": 12, "shape": "heavy-tailed"}, {"families": 8, "largest": 40}],
    ids=str,
)
def test_intervals_over_families_cover(design):
    verdicts = sim.many_datasets(sim.THRESHOLD, **design)
    assert 0.9 <= sim.coverage(verdicts, sim.THRESHOLD) < 0.99


@pytest.mark.parametrize("replicates", [2, 5, 30])
def test_intervals_over_splits_cover(replicates):
    verdicts = sim.one_dataset(sim.THRESHOLD, replicates)
    assert 0.9 <= sim.coverage(verdicts, sim.THRESHOLD) < 0.99
    assert sim.coverage(*sim.real_splits(replicates)) >= 0.9


def test_a_clear_gain_is_found():
    assert sim.says_tune(sim.many_datasets(0.04, families=20, studies=100)) > 0.9


def test_holm():
    adjusted = holm([0.01, np.nan, 0.04, 0.03, 0.005])
    np.testing.assert_allclose(adjusted, [0.03, np.nan, 0.06, 0.06, 0.02])


def test_bars_join_the_methods_that_do_not_differ():
    levels = {"a": 3, "b": 3, "c": 1.5, "d": 0, "e": 0}
    scores = pd.DataFrame(np.random.default_rng(1).normal(list(levels.values()), 0.3, (20, 5)))
    ranking = rank_methods(scores.set_axis(list(levels), axis=1), 0.05)
    assert ranking.cliques() == [(0, 1), (3, 4)]
    assert ranking.ranks["c"] == 3
    assert rank_methods(pd.DataFrame(np.ones((9, 3))), 0.05).cliques() == [(0, 2)]


def test_the_medians_interval_matches_scipys_bootstrap():
    values = np.random.default_rng(0).normal(5, 2, 200)
    rows = pd.DataFrame({"dataset": range(200), "improvement_pct": values})
    ours = median_interval(rows, {name: name for name in range(200)}, 0.95, 0)
    theirs = stats.bootstrap([values], np.median, method="percentile", rng=0).confidence_interval
    assert ours == pytest.approx(tuple(theirs), abs=0.08)


def test_equal_gains_of_one_rare_row_are_no_certainty():
    one_rare_row, one_row = 1 / 30, 1 / 1500
    assert over_splits([one_rare_row] * 2, 3 / 7, 0.95, one_row).low is None
    assert over_splits([0.0] * 4, 3 / 7, 0.95).high is None
    assert over_splits([one_rare_row] * 5, 3 / 7, 0.95, one_row).low < one_rare_row / 2


def test_wilcoxons_p_is_exact_with_ties():
    assert signed_rank_p([2, 2, -2, 2, -1, 2, 1, 2, 2, 2]) == pytest.approx(56 / 1024)
    rng = np.random.default_rng(0)
    for differences in rng.choice([-2, -1, 1, 2, 3], (30, 9)):
        ranks = stats.rankdata(abs(differences))
        sums = np.array(list(itertools.product([-1, 1], repeat=9))) @ ranks
        as_extreme = abs(sums) >= abs(np.sign(differences) @ ranks)
        assert signed_rank_p(differences) == pytest.approx(as_extreme.mean())
