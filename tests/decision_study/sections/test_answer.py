"""A decision claims no gain, and no interval, for a comparison that it did not make."""

import numpy as np
import pytest

from decision_runs import PlannedDecision, features, linear
from tuneworth.decision_study.reports import read_reports
from tuneworth.decision_study.sections.figures import plot_steps
from tuneworth.decision_study.sections.tables import list_algorithms, list_steps
from tuneworth.decisions.records import Step
from tuneworth.stats.verdict import Verdict

pytestmark = pytest.mark.slow

# Every other value of `alpha` shrinks the model to a constant.
OVERREGULARISED = {"class": "sklearn.linear_model.Ridge", "task": "regression"}
OVERREGULARISED["space"] = {"alpha": [1e8, 1e9]}


def linear_table():
    X, rng = features(200, 2)
    return X.assign(y=X["x0"] + 0.1 * rng.normal(size=200))


def shown(made):
    """The tidy rows by step, and all words of the answer, the tables and the figure."""
    results = read_reports(made.plan)
    (steps,), (algorithms,) = list_steps(results).blocks, list_algorithms(results).blocks
    cells = [cell for table in (steps, algorithms) for row in table.layouts[0].rows for cell in row]
    figure = plot_steps(made.decision).findobj(lambda one: hasattr(one, "get_text"))
    return steps.tidy.set_index("step"), [*made.answer, *cells, *(t.get_text() for t in figure)]


def test_where_nothing_was_tuned_no_gain_of_tuning_is_given(tmp_path):
    made = PlannedDecision(tmp_path, linear_table(), "regression", ["Linear"], trials=1)
    tidy, words = shown(made)
    assert any(line.startswith("Nothing was tuned") for line in made.answer)
    assert "Tuned" not in words and "more_tuning" not in tidy.index
    assert not [line for line in made.answer if "over the best default" in line]
    assert (tidy.loc[["tuned", "blend"], ["gain", "low", "high"]] == 0).all(axis=None)
    assert tidy.loc["tuned", "verdict"] == Verdict.UNDECIDED


def test_a_default_that_every_fold_kept_is_not_compared_with_itself(tmp_path):
    made = PlannedDecision(
        tmp_path, linear_table(), "regression", ["Mine"], {"Mine": OVERREGULARISED}, trials=3
    )
    tidy, words = shown(made)
    assert made.predictions("tuned")["prediction"].equals(
        made.predictions("baseline")["prediction"]
    )
    assert "every fold kept the best default" in made.answer[0]
    assert made.answer[1].startswith(
        "Use Mine with default parameters"
    ) and "That is" not in " ".join(made.answer)
    assert words.count("no change") == 5  # twice in the steps and in the figure, and for Mine
    assert tidy.loc["tuned", "verdict"] == Verdict.KEEP


def test_a_better_default_is_not_called_a_gain_of_tuning(tmp_path):
    stump = {"class": "sklearn.tree.DecisionTreeRegressor", "params": {"max_depth": 1}}
    made = PlannedDecision(
        tmp_path, linear_table(), "regression", ["Linear"], trials=1, baseline=stump
    )
    text = " ".join(made.answer)
    assert made.decision.steps[Step.TUNED].gain.low > 0.2
    assert text.startswith("Nothing was tuned") and "That is a gain of +0." in text


def test_a_threshold_that_moved_no_prediction_has_no_interval(tmp_path):
    X, _ = features(200, 2)
    table = X.assign(x0=X["x0"] + 5 * np.sign(X["x0"]), y=np.where(X["x0"] > 0, "a", "b"))
    made = PlannedDecision(
        tmp_path,
        table,
        "classification",
        ["Linear"],
        None,
        {"keep": "x0"},
        trials=1,
        metric="accuracy",
    )
    assert made.decision.constant_scores["roc_auc"] == 0.5
    assert any("moving the threshold, no change" in line for line in made.answer)
    assert made.decision.steps[Step.THRESHOLD].gain.ends == (0, 0)


def test_with_no_known_space_nothing_is_claimed_about_tuning_the_model(tmp_path):
    model = {"class": "sklearn.linear_model.BayesianRidge"}
    made = PlannedDecision(tmp_path, linear(), "regression", ["Linear"], trials=2, baseline=model)
    assert made.answer[0].startswith(
        "Whether tuning your model pays is unknown: no space is known for BayesianRidge."
    )
    assert made.answer[2].endswith("with --space.")
    assert Step.BASELINE_TUNED not in made.decision.steps
