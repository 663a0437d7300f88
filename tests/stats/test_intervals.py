"""The intervals of a gain are checked against hand calculations and known truths."""

import numpy as np
import pytest
from scipy import stats

import simulations as sim
from tuneworth.stats.intervals import over_splits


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
    yuen = stats.ttest_ind(means, np.zeros(6), trim=0.2, equal_var=False)
    expected = yuen.confidence_interval()
    assert row["mean"] == pytest.approx(np.mean(means))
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


def test_equal_gains_of_one_rare_row_are_no_certainty():
    one_rare_row, one_row = 1 / 30, 1 / 1500
    assert over_splits([one_rare_row] * 2, 3 / 7, 0.95, one_row).low is None
    assert over_splits([0.0] * 4, 3 / 7, 0.95).high is None
    assert over_splits([one_rare_row] * 5, 3 / 7, 0.95, one_row).low < one_rare_row / 2
