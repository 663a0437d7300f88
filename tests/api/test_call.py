"""`tuneworth.decide`, from a script. test_wheel.py runs it from a notebook."""

import doctest
import subprocess
import sys
import tempfile

import matplotlib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import tuneworth
from decision_problems import ridge
from decision_runs import (
    customers,
    decide_quickly,
    linear,
    scores_of,
)
from tuneworth.api.answer import Answer
from tuneworth.cli import main

pytestmark = pytest.mark.slow

SCRIPT = """
import sys, tuneworth
assert not {"numpy", "pandas", "pydantic"} & sys.modules.keys()
import numpy as np, pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import make_scorer

class Formula(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.slope_ = round(np.polyfit(X[0], y, 1)[0])
        return self

    def predict(self, X):
        return self.slope_ * X[0].to_numpy()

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
print(answer)
"""


def test_a_script_gives_its_own_class_as_the_baseline_and_its_own_scorer(tmp_path):
    (tmp_path / "ask.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "ask.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Keep your Formula") == 1 and "trials done" in done.stderr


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
        ({"scoring": "f1"}, TypeError, "Did you mean 'metric'"),
        ({"costs": (1, 10)}, ValueError, "`costs` must be like"),
        ({"baseline": "LightGBM"}, ValueError, "must be a scikit-learn estimator"),
    ],
)
def test_a_slip_is_named(options, kind, message):
    with pytest.raises(kind, match=message):
        tuneworth.decide(customers(), **{"target": "y"} | options)


def test_a_call_writes_no_file_and_prints_only_its_progress(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    answer = decide_quickly(linear(), verbose=True)
    printed = capsys.readouterr()
    assert "R²" in answer.text and len(answer.table) and not list(tmp_path.iterdir())
    assert not printed.out and "trials done" in printed.err and "What to use" not in printed.err
    decide_quickly(linear())
    assert capsys.readouterr() == ("", "")
    assert "R²" in answer.report.read_text("utf-8") and answer.report.is_relative_to(tmp_path)


def test_the_command_and_python_agree_on_the_same_rows_and_seed_whatever_the_name(empty_folder):
    (frame := customers()).to_csv("any name.csv", index=False)
    options = {"trials": 3, "algorithms": ["Linear", "LightGBM"], "min_gain": 0.03}
    words = "--target y --trials 3 --algorithms Linear LightGBM --seed 7 --min-gain 0.03"
    main(["decide", "any name.csv", *words.split()])
    columns = ["step", "model", "score", "gain", "low", "high", "chance"]
    from_command = pd.read_csv("results/tables/decision.csv")[columns]
    for folder in (None, "kept"):
        answer = decide_quickly(frame, seed=7, folder=folder, **options)
        pd.testing.assert_frame_equal(answer.table[columns], from_command, atol=1e-5)
    assert (
        scores_of(decide_quickly(frame, seed=8, **options))["baseline"]
        != scores_of(answer)["baseline"]
    )


def test_min_gain_decides_the_verdict():
    verdicts = [
        decide_quickly(linear(), baseline=ridge(60), trials=4, min_gain=gain).baseline_verdict
        for gain in (0.005, 0.2)
    ]
    assert verdicts == ["tune", "keep defaults"]


@pytest.mark.parametrize("documented", [tuneworth.decide, Answer])
def test_the_examples_in_the_docstrings_run(documented):
    (example,) = doctest.DocTestFinder(recurse=False).find(documented, globs={})
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed
