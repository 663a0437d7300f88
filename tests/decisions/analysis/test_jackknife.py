"""Intervals cover a known gain as often as they say."""

import numpy as np
import pytest
from scipy.signal import lfilter

from decision_problems import problem_of
from decision_runs import PlannedDecision, features
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.analysis import jackknife
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow


def judge_of(truth, groups=None, **keys):
    dataset = Dataset(truth[:, None], truth, "regression", [], [], split_by=groups, **keys)
    return jackknife.Jackknife(problem_of(dataset), 0.95)


def gain_of(judge, before, after):
    tested = (
        jackknife.OutOfFoldPredictions(values[judge.rows, None], values[judge.rows])
        for values in (before, after)
    )
    return judge.gain(*map(judge.scores, tested))


@pytest.mark.parametrize("copies", [1, 10])
def test_before_its_widening_an_interval_covers_a_known_gain_as_often_as_it_says(
    copies, monkeypatch
):
    """Errors of 0.8 times the size are a gain of 0.2, however often each row is copied."""
    monkeypatch.setattr(jackknife, "WIDENING", 1)
    rng, groups = np.random.default_rng(0), np.repeat(range(200), copies)
    judge, covered = judge_of(np.zeros(len(groups)), groups), 0
    for _ in range(300):
        before, after = rng.normal(size=(2, 200))[:, groups]
        gain = gain_of(judge, before, 0.8 * after)
        covered += gain.low < 0.2 < gain.high
    assert 0.92 <= covered / 300 <= 0.98


def test_only_under_time_an_interval_covers_a_gain_whose_errors_drift():
    """Neighbouring rows have much the same error, and the second step's are 0.8 times the size."""
    rng, times = np.random.default_rng(0), np.arange(800)
    truth = times % 2.0
    judges = judge_of(truth, times, splitter="time"), judge_of(truth)
    covered = np.zeros(2)
    for _ in range(100):
        before, after = lfilter([1], [1, -0.99], rng.normal(size=(2, 1200)))[:, 400:]
        gains = [gain_of(judge, truth + before, truth + 0.8 * after) for judge in judges]
        covered += [gain.low < 0.2 < gain.high for gain in gains]
    assert covered[0] >= 92 and covered[1] < 50


def test_few_heavy_rows_widen_the_interval_and_an_algorithm_without_weights_is_named(tmp_path):
    X, rng = features(500)
    frame = X.assign(y=X["x0"] + rng.normal(size=500), even=7, uneven=[100, *[1] * 9] * 50)
    near = {"class": "sklearn.neighbors.KNeighborsRegressor", "task": "regression"}
    own = {"Near": near | {"space": {"n_neighbors": [30]}}}
    even, uneven = (
        PlannedDecision(
            tmp_path / key,
            frame.drop(columns=other),
            "regression",
            ["Linear", "Near"],
            own,
            {"weight": key},
            trials=1,
        )
        for key, other in [("even", "uneven"), ("uneven", "even")]
    )
    margins = [one.decision.steps[Step.BASELINE].score.margin for one in (even, uneven)]
    assert 1.8 < margins[1] / margins[0] < 6  # The weights leave 59 rows' worth of 500.
    assert "but Near cannot take them" in " ".join(uneven.answer)
