"""Algorithms of the user's, and ours behind the user's preprocessing, compete in a decision."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import tuneworth
from decision_runs import PlannedDecision, customers, features
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow


def test_an_own_algorithm_gets_its_conditions_and_probabilities(tmp_path):
    space = {"kernel": ["rbf", "poly"], "degree": [2, 3]}
    svm = {"class": "sklearn.svm.SVC", "task": "classification", "space": space}
    own = {"Mine": svm | {"only_if": {"degree": {"kernel": ["poly"]}}}}
    frame = customers(100).drop(columns="customer_id")
    made = PlannedDecision(tmp_path, frame, "classification", ["Mine"], own, trials=9)
    tried = [t.request.params for t in made.trials("Mine")]
    expected = [{"kernel": "rbf"}, *({"kernel": "poly", "degree": n} for n in (2, 3))]
    assert sorted(filter(None, tried), key=str) == sorted(expected, key=str)
    assert made.decision.steps[Step.TUNED].score.value > 0.8


def test_our_algorithm_wins_behind_the_users_features(tmp_path):
    """The target bends with a ratio that only their step computes."""
    X, rng = features(300, 2)
    frame = X.assign(y=np.abs(np.sin(9 * X["x0"] + 7 * X["x1"])) + 0.02 * rng.normal(size=300))
    wave = FunctionTransformer(lambda rows: np.sin(9 * rows[["x0"]] + 7 * rows[["x1"]].to_numpy()))
    options = {"algorithms": ["LightGBM"], "trials": 2, "cores": 1, "simple": True}
    answer = tuneworth.decide(frame, "y", baseline=make_pipeline(wave, Ridge()), **options)
    text = " ".join(answer.text.split())
    assert "Switching to ours is worth it" in text and "your pipeline’s earlier steps" in text
    new = features(200, 2, seed=1)[0]
    assert r2_score(np.abs(np.sin(9 * new["x0"] + 7 * new["x1"])), answer.model.predict(new)) > 0.9
