"""The forecast follows a search's scores, in any unit, and is not misled by a diverged trial."""

import numpy as np
import pytest

from tuneworth.stats.forecast import forecast_gain


@pytest.mark.parametrize("seed", range(10))
def test_it_follows_the_unit_ignores_the_offset_and_grows_with_the_trials(seed):
    rng = np.random.default_rng(seed)
    scores = -rng.lognormal(size=rng.integers(2, 3000))
    gains = np.array([forecast_gain(scores, trials) for trials in (1, 10, 1000)])
    value, low, high = gains.T
    assert (low <= value).all() and (value <= high).all() and (np.diff(value) > 0).all()
    assert forecast_gain(1e6 * scores + 5, 10) == pytest.approx(1e6 * gains[1])


def test_diverged_trials_count_only_as_bad_ones_wherever_they_come():
    scores = np.random.default_rng(0).uniform(0.8, 0.9, 12)
    bad, diverged = (np.r_[[score] * 10, scores] for score in (0, -1e30))
    assert forecast_gain(bad, 200) == forecast_gain(diverged, 200)
    assert forecast_gain(np.r_[[-1e30] * 11, scores], 200).value < 0.1


def test_equal_scores_promise_nothing_and_one_score_tells_nothing():
    assert forecast_gain([0.5] * 30, 200) == (0, 0, 0)
    assert forecast_gain([0.5, np.nan, -np.inf], 200) is None
