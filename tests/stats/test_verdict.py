"""The rule that says whether tuning pays, against sampled truths and studies of pure noise."""

from functools import partial

import numpy as np
import pytest

import simulations as sim
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict, judge, rows_to_settle


def test_the_chance_and_the_risk_of_a_loss_are_those_of_sampled_true_gains():
    rng, seen = np.random.default_rng(0), set()
    noise = rng.normal(size=100_000)
    for value, error in zip(
        rng.normal(0.01, 0.04, 200), rng.uniform(0.002, 0.08, 200), strict=True
    ):
        verdict, chance = judge(Estimate.around(value, 1.645 * error), 0.01, 0.9, True)
        truths = value + error * noise
        assert chance == pytest.approx(np.mean(truths >= 0.01), abs=0.005)
        losses = {
            Verdict.TUNE: np.maximum(0.01 - truths, 0).mean(),
            Verdict.KEEP: np.maximum(truths - 0.01, 0).mean(),
        }
        best = min(losses, key=losses.get)
        if abs(losses[best] - 0.01) > 0.0003 and abs(value - 0.01) > 0.001:  # the sampling's noise
            assert verdict == (Verdict.UNDECIDED if losses[best] > 0.01 else best)
            seen.add(verdict)
    assert seen == set(Verdict)


def test_where_any_gain_is_worth_having_no_gain_is_still_not():
    assert judge(Estimate.around(0.001, 0.1), 0, 0.95, True).verdict == Verdict.TUNE
    assert judge(Estimate.around(0, 0), 0, 0.95, True).verdict == Verdict.KEEP


@pytest.mark.parametrize(
    "simulate", [partial(sim.one_dataset, replicates=10), partial(sim.many_datasets, families=6)]
)
def test_the_chance_is_calibrated_and_following_the_verdict_costs_little(simulate):
    verdicts = sim.calibration(simulate, studies=800)
    pays, chance = verdicts["truth"] >= sim.THRESHOLD, verdicts["chance"]
    bands = np.digitize(chance, [0.15, 0.5, 0.85])
    # Six families leave 3 degrees of freedom, whose wide interval makes the chance too cautious.
    assert list(pays.groupby(bands).mean()) == pytest.approx(
        list(chance.groupby(bands).mean()), abs=0.12
    )
    assert ((chance - pays) ** 2).mean() < pays.var() / 2
    is_too_small = (verdicts["verdict"] == "undecided") & ~verdicts["rests_on_one_family"]
    assert is_too_small.mean() < 0.1 and sim.regret(verdicts) < 0.003


@pytest.mark.parametrize("metric", ["accuracy", "rmse"])
@pytest.mark.parametrize(
    "design",
    [
        {"replicates": 5, "rows": 400},
        {"replicates": 1, "datasets": 6},
        {"replicates": 1, "rows": 1000, "test_file": True},
    ],
    ids=str,
)
def test_random_labels_seldom_get_tune_though_their_gain_is_often_large(metric, design):
    verdicts = sim.random_labels(metric, studies=100, **design)
    assert (verdicts["gain"] >= sim.THRESHOLD).mean() > 0.15
    assert sim.says_tune(verdicts) <= 0.05


def test_the_replicates_said_to_settle_a_verdict_do_so_four_times_in_five():
    settled = sim.settling(300)
    assert len(settled) > 40 and settled.mean() >= 0.8


def test_the_rows_that_would_settle_a_verdict_do_so_four_times_in_five():
    """Each row's gain is normal, so more rows are drawn from the same source."""
    rng, settled = np.random.default_rng(0), []

    def estimate(mean, rows):
        gains = rng.normal(mean, 0.8, rows)
        return Estimate.around(gains.mean(), 1.96 * gains.std(ddof=1) / rows**0.5)

    for mean in rng.uniform(-0.02, 0.04, 400):
        if judge(first := estimate(mean, 300), 0.01, 0.95, True).verdict == Verdict.UNDECIDED:
            second = estimate(mean, rows_to_settle(first, 0.01, 0.95, 300))
            settled.append(judge(second, 0.01, 0.95, True).verdict != Verdict.UNDECIDED)
    assert len(settled) > 50 and np.mean(settled) > 0.8
