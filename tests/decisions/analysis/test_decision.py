"""Verdicts are right on tables with a known truth."""

import numpy as np
import pytest

from decision_problems import NEIGHBOURS
from decision_runs import PlannedDecision, features
from tuneworth.decisions.records import Step
from tuneworth.stats.verdict import Verdict

pytestmark = pytest.mark.slow


TREE = {"class": "sklearn.tree.DecisionTreeClassifier", "task": "classification"}


def test_tuning_pays_where_the_default_overfits_and_not_where_it_is_right(tmp_path):
    X, rng = features(600)
    frame = X.assign(y=X["x0"] + rng.normal(size=600))
    own = {"Near": NEIGHBOURS | {"space": {"n_neighbors": [30, 40]}}}
    poor = PlannedDecision(tmp_path / "a", frame, "regression", ["Near"], own, trials=3)
    tuned = poor.decision.steps[Step.TUNED]
    # The noise is half of the variance, and k neighbours add 1/k of it: 0.5 * (1/5 - 1/35).
    assert tuned.gain.low < 0.085 < tuned.gain.high + 0.03 and tuned.verdict == Verdict.TUNE
    assert poor.answer[0].startswith("Tuning pays: R² was 0.")
    right = PlannedDecision(
        tmp_path / "b", frame, "regression", ["Near", "Linear"], own, trials=3, simple=True
    )
    assert (
        "not paid so far" in right.answer[0]
        and right.decision.steps[Step.TUNED].chance < 0.2 < 0.9 < tuned.chance
    )
    assert right.answer[1].startswith("Use a linear model with default parameters (R² 0.")
    assert "on standardised numbers and a standardised target." in " ".join(right.answer)
    verdicts = {one.algorithm: one.verdict for one in right.decision.algorithms}
    assert verdicts == {"Near": Verdict.TUNE, "Linear": Verdict.KEEP}


@pytest.mark.parametrize("metric", ["auto", "brier_skill", "accuracy"])
def test_duplicate_rows_with_random_labels_get_no_verdict(tmp_path, metric):
    """A deep tree memorises the copies, and a shallow one beats it without learning anything."""
    X, rng = features(120)
    frame = X.assign(y=rng.integers(0, 2, 120)).loc[np.repeat(range(120), 3)]
    own = {"Tree": TREE | {"fixed": {"max_depth": 6}, "space": {"max_depth": [1, 30]}}}
    made = PlannedDecision(
        tmp_path, frame, "classification", ["Tree"], own, trials=3, metric=metric
    )
    assert "no model is shown to beat a constant prediction" in made.answer[0]
    assert Verdict.TUNE not in [one.verdict for one in made.decision.steps.values()]
    assert (made.predictions("tuned")["fold"].to_numpy().reshape(120, 3).std(axis=1) == 0).all()
