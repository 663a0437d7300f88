"""On a large table, the best trials on a sample are promoted to all rows."""

import numpy as np
import pytest
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.tree import DecisionTreeRegressor

from decision_runs import PlannedDecision, features
from tuneworth.decisions.records import CVConfig, Step
from tuneworth.decisions.train import budget

pytestmark = pytest.mark.slow


def test_the_best_of_a_sample_are_judged_on_all_rows(tmp_path, monkeypatch):
    """The spaces are so small that the search ends long before its time does."""
    monkeypatch.setattr(budget, "affordable_config", lambda *_: CVConfig(rows=300, folds=3))
    X, rng = features(4000, 2)
    frame = X.assign(y=np.sin(3 * X["x0"]) + 0.5 * rng.normal(size=4000))
    tree = {"class": "sklearn.tree.DecisionTreeRegressor", "task": "regression"}
    own = {"Tree": tree | {"space": {"min_samples_leaf": [10, 20]}}}
    made = PlannedDecision(tmp_path, frame, "regression", ["Tree"], own, minutes=30)
    assert made.decision.design == CVConfig(rows=4000, folds=3, raced_from=300)
    assert made.decision.algorithms[0].configurations == 3
    assert any("took the best of a search on 300 rows" in line for line in made.answer)
    assert len(made.predictions("baseline")) == 4000 - 300  # the sample's rows score nothing
    folds = KFold(3, shuffle=True, random_state=0)
    default, tuned = (
        r2_score(
            frame["y"],
            cross_val_predict(
                DecisionTreeRegressor(min_samples_leaf=leaf), X, frame["y"], cv=folds
            ),
        )
        for leaf in (1, 20)
    )
    assert made.decision.steps[Step.TUNED].gain.value == pytest.approx(tuned - default, abs=0.04)
