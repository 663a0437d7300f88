"""The benchmark of the forecast replays the product's own rule, and its fits find a known truth."""

import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.append(str(Path(__file__).parents[2] / "benchmarks/long"))

from learn import Examples, pinball_loss, poisson_loss
from replays import read_replays
from stopping_rules import paces, with_default_min_gain, with_patience
from tuneworth.stats.forecast import GainCurve, shipped_model
from tuneworth.stats.stopping import first_stop


def test_the_replayed_rules_stop_where_the_callback_and_a_plain_loop_do():
    for replay in read_replays()[::6]:
        stop = with_default_min_gain(replay, paces(replay, shipped_model()))
        assert stop == (first_stop(replay.scores) or len(replay))
        trials = 1
        while trials < len(replay) and trials - 1 - np.nanargmax(replay.scores[:trials]) < 10:
            trials += 1
        assert with_patience(replay, 10) == trials


def test_the_fits_recover_the_mean_and_a_quantile_of_simulated_gains():
    rng = np.random.default_rng(0)
    inputs = (
        rng.exponential(0.01, (5000, 3)),
        rng.integers(5, 150, 5000),
        rng.integers(5, 200, 5000),
    )
    mean = GainCurve([0.2, 0.1, 0.05], 0.2, 0.6).at(*inputs)
    examples = Examples(*inputs, rng.exponential(mean))
    assert examples.fit(poisson_loss).at(*inputs) == pytest.approx(mean, rel=0.3)
    bound = examples.fit(pinball_loss(0.9)).at(*inputs)
    assert np.median(bound / mean) == pytest.approx(np.log(10), rel=0.1)
