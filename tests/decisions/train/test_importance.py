"""The feature importances and rebuild.py describe the saved model, also if it is an ensemble."""

import numpy as np
import pytest
from sklearn.inspection import permutation_importance

from decision_runs import PlannedDecision, features, rebuilt
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow

TREE = {"fixed": {"max_leaf_nodes": 3}, "space": {"min_samples_leaf": [1, 2]}}


def test_the_importances_are_those_of_the_saved_ensemble(tmp_path):
    """A line cannot use x1, and a small tree little else, so neither has these importances."""
    X, rng = features(1600)
    y = X["x0"] + X["x2"] + 4 * (X["x1"].abs() > 0.7) + 0.3 * rng.normal(size=1600)
    own = {"Tree": TREE | {"class": "sklearn.tree.DecisionTreeRegressor", "task": "regression"}}
    made = PlannedDecision(
        tmp_path, X.assign(y=y)[:800], "regression", ["Linear", "Tree"], own, trials=1
    )
    assert made.decision.recommended == Step.BLEND
    expected = permutation_importance(made.model(), X[800:], y[800:], random_state=0)
    found = [made.decision.importances[column] for column in X]
    assert found == pytest.approx(expected.importances_mean, rel=0.25, abs=0.01)
    assert min(found) > 0.03


def test_the_script_of_an_ensemble_predicts_as_the_saved_model(tmp_path, monkeypatch):
    X, rng = features(400)
    X["shop"] = rng.integers(0, 60, 400).astype(str) + np.full(400, "th")
    risk = X["x0"] + X["x2"] + 3 * (X["x1"].abs() > 0.7) + 0.3 * rng.normal(size=400)
    frame = X.assign(y=np.where(risk > 2, "yes", "no"))
    own = {
        "Tree": TREE | {"class": "sklearn.tree.DecisionTreeClassifier", "task": "classification"}
    }
    entry = {"categorical": ["shop"], "group": "none"}
    made = PlannedDecision(
        tmp_path,
        frame,
        "classification",
        ["Linear", "Tree"],
        own,
        entry,
        trials=1,
        metric="f1",
    )
    spec = made.decision.steps[made.decision.recommended].recipe
    assert len(spec.members) == 2 and spec.threshold is not None
    new = X.assign(x0=X["x0"][::-1].to_numpy())
    assert rebuilt(made, new, monkeypatch).tolist() == made.model().predict(new).tolist()
