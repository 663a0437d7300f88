"""Boosters within the user's model get one thread, keep quiet, and can stop early."""

import subprocess
import sys

import pytest
from lightgbm import LGBMRegressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingRegressor, VotingRegressor
from sklearn.metrics import (
    roc_auc_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRegressor

from decision_problems import inputs_of_a_call, model_with
from decision_runs import X_and_y, decide_quickly, words_of, yes_or_no
from tuneworth.decisions.user_model.boosters import hold_boosters_back

pytestmark = pytest.mark.slow


def test_every_nested_booster_gets_one_thread_and_nothing_else_changes():
    catboost = pytest.importorskip("catboost")
    members = [
        ("a", make_pipeline(StandardScaler(), LGBMRegressor(num_threads=8, num_leaves=5))),
        ("b", BaggingRegressor(XGBRegressor(max_depth=2))),
        ("c", catboost.CatBoostRegressor(iterations=5)),
    ]
    before = (model := VotingRegressor(members)).get_params()
    hold_boosters_back(model)
    changed = {
        name: value
        for name, value in model.get_params().items()
        if name not in before or value is not before[name]
    }
    assert changed == {
        "a__lgbmregressor__n_jobs": 1,
        "a__lgbmregressor__num_threads": 1,
        "a__lgbmregressor__verbose": -1,
        "b__estimator__n_jobs": 1,
        "c__thread_count": 1,
        "c__verbose": False,
        "c__allow_writing_files": False,
    }


NOISY_SCRIPT = """
import catboost, lightgbm, tuneworth
from sklearn.datasets import load_diabetes
from sklearn.ensemble import VotingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
members = [("a", lightgbm.LGBMRegressor(n_estimators=20)), ("b", catboost.CatBoostRegressor(5))]
model = make_pipeline(StandardScaler(), VotingRegressor(members))
X, y = load_diabetes(return_X_y=True)
tuneworth.decide(X, y, baseline=model, trials=1, algorithms=["Linear"], verbose=False)
"""


def test_nested_boosters_print_nothing_and_leave_no_file(tmp_path):
    pytest.importorskip("catboost")
    done = subprocess.run([sys.executable, "-c", NOISY_SCRIPT], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("library", ["xgboost", "lightgbm", "catboost"])
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_a_booster_that_stops_early_gets_validation_rows(library, in_pipeline):
    module = pytest.importorskip(library)
    name = {"xgboost": "XGB", "lightgbm": "LGBM", "catboost": "CatBoost"}[library] + "Classifier"
    booster = getattr(module, name)(n_estimators=500, learning_rate=0.3, early_stopping_rounds=5)
    model = make_pipeline(StandardScaler(), booster) if in_pipeline else booster
    saved = model_with(inputs_of_a_call(yes_or_no(), model), {"Baseline": 1})
    fitted = saved[-1].model_.members[0][-1].estimator
    fitted = fitted[-1] if in_pipeline else fitted
    assert (fitted.best_iteration if library == "xgboost" else fitted.best_iteration_) < 50
    X, y = X_and_y(yes_or_no(seed=1))
    assert roc_auc_score(y, saved.predict_proba(X)[:, 1]) > 0.8


def test_the_answer_says_that_rows_were_set_aside_and_a_wrapper_is_refused():
    booster = XGBClassifier(n_estimators=200, early_stopping_rounds=5)
    assert "stops early on 15% of its training rows" in words_of(
        decide_quickly(yes_or_no(), baseline=booster)
    )
    with pytest.raises(ValueError, match="Give it a fixed number of rounds"):
        decide_quickly(yes_or_no(), baseline=CalibratedClassifierCV(booster))
