"""Killed workers and failed trials never pass for a gain from tuning."""

import shutil
from pathlib import Path

import pytest

from decision_runs import PlannedDecision, linear
from tuneworth.cli import main
from tuneworth.decision_study.sections.step_rows import steps_table
from tuneworth.decisions.records import Step
from workflow_runs import ROOT

pytestmark = pytest.mark.slow


def with_a_fault(folder, fault, algorithms=("Faulty",)):
    """Decide with an algorithm whose default has this fault, and whose tuned trials have none."""
    shutil.copy(ROOT / "tests/faulty.py", folder)
    own = {"class": "faulty.Faulty", "task": "regression", "fixed": {"fault": fault}}
    own["space"] = {"alpha": [2, 3], "fault": [None]}
    return PlannedDecision(
        folder, linear(), "regression", list(algorithms), {"Faulty": own}, trials=3
    )


def test_a_default_whose_worker_is_killed_once_is_retried(tmp_path, empty_folder):
    made = with_a_fault(tmp_path, "killed")
    assert Path("killed").exists() and not made.decision.failures
    assert abs(made.decision.steps[Step.TUNED].gain.value) < 0.01


def test_no_gain_is_claimed_over_a_default_without_a_score_and_a_rerun_tries_it_again(
    tmp_path, empty_folder
):
    made = with_a_fault(tmp_path, "always_killed")
    assert "Faulty got no score with default parameters" in made.answer[0]
    assert "That is" not in " ".join(made.answer) and "tuning," not in " ".join(made.answer)
    assert steps_table([made.decision]).set_index("step")["gain"][["tuned", "blend"]].isna().all()
    Path("cured").touch()
    again = with_a_fault(tmp_path, "always_killed")
    assert not again.decision.failures and "not paid so far" in again.answer[0]


def test_the_command_fails_if_every_trial_that_tunes_the_users_model_does(empty_folder):
    linear().to_csv("t.csv", index=False)
    Path("space.yaml").write_text("alpha: [-1, -2]")
    options = (
        "--baseline sklearn.linear_model.Ridge --space space.yaml --trials 3 --algorithms Linear"
    )
    with pytest.raises(SystemExit, match="every trial that tuned your model failed"):
        main(["decide", "t.csv", "--target", "y", *options.split()])
