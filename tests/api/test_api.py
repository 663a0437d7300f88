"""`tuneworth.decide`, from a script. test_wheel.py runs it from a notebook."""

import subprocess
import sys

import matplotlib
import numpy as np
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import tuneworth
from decision_runs import customers

pytestmark = pytest.mark.slow

SCRIPT = """
import sys, tuneworth
assert not {"numpy", "pandas", "pydantic"} & sys.modules.keys()
import numpy as np, pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import make_scorer

class Formula(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.is_fitted_ = True
        return self

    def predict(self, X):
        return 3 * X[:, 0]

def worst_error(truth, predicted):
    return np.abs(truth - predicted).max()

frame = pd.DataFrame(np.random.default_rng(0).normal(size=(130, 2)))
frame["y"] = 3 * frame[0]
answer = tuneworth.decide(
    frame[:100], "y", test=frame[100:], baseline=Formula(), algorithms="Linear", trials=2,
    metric=make_scorer(worst_error, greater_is_better=False), folder="kept", keep=0,
)
assert answer.table.set_index("step")["score"]["baseline"] == 0 and answer.report.exists()
assert answer.model.predict(frame).tolist() == frame["y"].tolist()
"""


def test_a_script_gives_its_own_class_as_the_baseline_and_its_own_scorer(tmp_path):
    (tmp_path / "ask.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "ask.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Keep your model" in done.stdout and "trials done" in done.stderr


def test_a_lambda_is_taken_as_it_is_and_the_callers_state_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = make_pipeline(FunctionTransformer(lambda rows: rows[["x0"]]), LogisticRegression())
    np.random.seed(7)
    with (
        matplotlib.rc_context({"font.size": 31}),
        sklearn.config_context(transform_output="pandas"),
    ):
        answer = tuneworth.decide(
            customers(), "y", baseline=mine, algorithms="Linear", trials=1, cores=1
        )
        assert matplotlib.rcParams["font.size"] == 31
    assert np.random.random() == np.random.RandomState(7).random()
    assert answer.table.set_index("step")["score"]["baseline"] > 0.85
    assert not hasattr(mine[-1], "coef_") and not list(tmp_path.iterdir())


def test_a_baseline_that_raises_stops_the_call_and_shows_where():
    def misspelt(rows):
        return rows[["x9"]]

    mine = make_pipeline(FunctionTransformer(misspelt), LogisticRegression())
    with pytest.raises(ValueError, match=r"(?s)your baseline could not be fitted.*x9") as caught:
        tuneworth.decide(customers(), "y", baseline=mine, algorithms="Linear", minutes=60, cores=1)
    assert "in misspelt" in caught.value.__cause__.__notes__[0]


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"target": "z"}, ValueError, "^unknown target column 'z'"),
        ({"minutes": -1}, ValueError, "decide.minutes"),
        ({"tme": "x0"}, TypeError, "Did you mean 'time'"),
        ({"costs": (1, 10)}, ValueError, "`costs` must be like"),
        ({"baseline": "LightGBM"}, ValueError, "must be a scikit-learn estimator"),
    ],
)
def test_a_slip_is_named(options, kind, message):
    with pytest.raises(kind, match=message):
        tuneworth.decide(customers(), **{"target": "y"} | options)
