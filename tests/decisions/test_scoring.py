"""Scores are scikit-learn's, with and without weights."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from decision_runs import PlannedDecision, features
from metric_samples import EXPECTED, draw
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.records import Step
from tuneworth.decisions.scoring import Scoring
from tuneworth.metrics.settings import METRICS

pytestmark = pytest.mark.slow


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", sorted(METRICS.keys() - {"adjusted_r2"}))
def test_a_score_is_scikit_learns_and_a_weight_counts_as_copies_do(name):
    rng = np.random.default_rng(0)
    for _ in range(10):
        truth, output = draw(name, rng)
        if output.ndim == 2:  # with ties and zeros, as a forest gives
            output = rng.multinomial(8, output) / 8
        rows = np.arange(len(truth))
        for weights in (None, rng.integers(1, 4, len(truth))):
            dataset = Dataset(truth[:, None], truth, "regression", [], [], weights=weights)
            score = Scoring.by_name(name, dataset).score(rows, output, output)
            copies = rows if weights is None else np.repeat(rows, weights)
            expected = EXPECTED[name](truth[copies], output[copies])
            assert score == pytest.approx(expected, rel=1e-9, abs=1e-12)


def two_kinds_of_rows():
    """Nine rows in ten follow a line. The others follow a curve, and weigh 100 times as much."""
    X, rng = features(1000, 2)
    is_heavy = rng.random(1000) < 0.1
    y = np.where(is_heavy, 2 * X["x0"].abs(), X["x1"]) + 0.1 * rng.normal(size=1000)
    return X.assign(y=y, w=np.where(is_heavy, 1e-2, 1e-4))


def test_weights_change_the_winner_and_count_in_every_score(tmp_path):
    frame, names = two_kinds_of_rows(), ["Linear", "Stumps"]
    tree = {"class": "sklearn.tree.DecisionTreeRegressor", "task": "regression"}
    own = {"Stumps": tree | {"fixed": {"max_depth": 2}, "space": {"max_depth": [2]}}}
    plain, weighted = (
        PlannedDecision(tmp_path / str(n), frame, "regression", names, own, entry, trials=1)
        for n, entry in enumerate([{"drop": ["w"]}, {"weight": "w"}])
    )
    winners = [one.decision.steps[Step.BASELINE].recipe.members[0] for one in (plain, weighted)]
    assert [one.algorithm for one in winners] == names
    for step, result in weighted.decision.steps.items():
        lines = weighted.predictions(step)
        score = metrics.r2_score(lines["truth"], lines["prediction"], sample_weight=frame["w"])
        assert result.score.value == pytest.approx(score) and lines["weight"].equals(frame["w"])
    heavy = pd.DataFrame({"x0": [-2, 2], "x1": [-2, -2]})
    assert (weighted.model().predict(heavy) > 1.5).all() and (
        plain.model().predict(heavy) < 0
    ).all()
