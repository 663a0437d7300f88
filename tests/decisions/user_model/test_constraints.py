"""The recommended model keeps the constraints of the user's."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

from decision_runs import decide_quickly, features, words_of

pytestmark = pytest.mark.slow


def wavy():
    """The target falls in places as x0 grows, which a monotone model may not follow."""
    X, rng = features(400, 2)
    return X.assign(y=X["x0"] + 1.5 * np.sin(3 * X["x0"]) + X["x1"] + rng.normal(size=400) / 3)


@pytest.mark.parametrize(
    "model",
    [
        LGBMRegressor(monotone_constraints=[1, 0], n_estimators=3),
        XGBRegressor(monotone_constraints={"x0": 1}, n_estimators=1),
        RandomForestRegressor(5, max_depth=1, monotonic_cst=[1, 0], random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_model_that_replaces_the_users_keeps_its_monotone_constraints(model):
    algorithms = ["LightGBM", "SVM"]
    answer = decide_quickly(wavy(), baseline=model, algorithms=algorithms)
    along_x0 = answer.model.predict(pd.DataFrame({"x0": np.linspace(-2, 2, 200), "x1": 0}))
    assert "Replace your " in answer.text and (np.diff(along_x0) >= -1e-9).all()
    assert "the recommended model keeps them. That left out SVM" in words_of(answer)


def test_constraints_that_cannot_be_passed_on_leave_only_the_users_model():
    model = make_pipeline(
        StandardScaler(), LGBMRegressor(monotone_constraints=[1, 0], n_estimators=30)
    )
    answer = decide_quickly(wavy(), baseline=model, algorithms=["LightGBM"])
    assert "Keep your " in answer.text and "That left out LightGBM" in words_of(answer)
