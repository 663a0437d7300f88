"""The details and the page agree with the opening lines, and hide no error behind a score."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from decision_problems import ridge
from decision_runs import customers, decide_quickly, features, held_out, linear, scores_of, words_of
from tuneworth.core.status import Status, StatusKind
from tuneworth.decision_study.sections.answer import answer_text
from tuneworth.decision_study.sections.figures import plot_steps
from tuneworth.decision_study.sections.summary import summarise
from tuneworth.decision_study.sections.tables import list_algorithms, list_steps
from tuneworth.decisions.records import FailedTrials, Step
from tuneworth.stats.verdict import Verdict

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def ensemble():
    """Return the report of a table on which a line explains nearly all, and a booster a little."""
    X, rng = features(500)
    frame = X.assign(y=3 * X["x0"] + 0.25 * np.sin(3 * X["x1"]) + 0.3 * rng.normal(size=500))
    report = decide_quickly(frame, trials=2, algorithms=["Linear", "LightGBM"])._report
    assert report.decision.recommended == Step.BLEND
    return report


def changed(report, **changes):
    return replace(report, decision=report.decision.but(**changes))


def test_a_saved_ensemble_has_its_own_verdict_and_a_reason(ensemble):
    assert ensemble.decision.steps[Step.BLEND].verdict == Verdict.KEEP
    (layout,) = list_steps([ensemble]).blocks[0].layouts
    (row,) = (row for row in layout.rows if "use this" in row[0])
    assert row[layout.header.index("Verdict")] == "adds little"
    reason = re.search(r"ensemble of \d models \(.*\): (.*averaging.*)", summarise(ensemble).model)[
        1
    ]
    assert layout.notes[0].endswith(f"although it adds little: {reason}")


def test_a_default_that_scores_above_the_selected_model_is_explained(ensemble):
    tuned, (first, *others) = ensemble.decision.steps[Step.TUNED], ensemble.decision.algorithms
    report = changed(ensemble, algorithms=[first.but(default=0.9999), *others])
    note = list_algorithms([report]).blocks[0].layouts[0].notes[0]
    assert "1.000 here is better than" in note and f"“Tuned” ({tuned.score.value:.3f})" in note
    assert "best single" not in answer_text(report).lower()


def test_the_gain_from_more_rows_is_given_only_for_the_model_that_it_was_measured_on(ensemble):
    def mentions(report):
        labels = [
            label.get_text() for label in plot_steps(report.decision).axes[0].get_yticklabels()
        ]
        return ["twice as much data" in answer_text(report), "half the rows" in " ".join(labels)]

    assert mentions(ensemble) == [False, False]
    assert mentions(changed(ensemble, recommended=Step.BASELINE)) == [True, True]


def test_failed_trials_are_counted_among_all_trials(ensemble):
    failure = FailedTrials(algorithm="SVM", status=Status(StatusKind.ERROR, "Boom"), trials=3)
    assert "3 of 7 trials (SVM) failed" in answer_text(changed(ensemble, failures=[failure]))


def test_a_high_accuracy_does_not_hide_the_positive_rows_that_are_missed():
    X, rng = features(600)
    frame = X.assign(y=np.where(X["x0"] + 1.2 * rng.normal(size=600) > 1.6, "yes", "no"))
    answer = decide_quickly(frame, metric="accuracy")
    lines = held_out(answer, answer.to_dict()["model"]["step"])
    (_, false_alarms), (missed, found) = confusion_matrix(lines["truth"], lines["prediction"])
    assert missed > found
    assert (
        f"It misses {missed} of the {missed + found} “yes” rows."
        in words_of(answer).split(" - ")[2]
    )
    assert f"predicts “yes” for {false_alarms} of the other rows" in words_of(answer)


def test_the_users_model_is_named_and_a_relative_gain_is_a_percentage():
    answer = decide_quickly(linear(), baseline=ridge(300), metric="rmse", trials=3)
    said, scores = words_of(answer), scores_of(answer)
    assert "your Ridge pipeline" in said.split(" - ")[2] and "Ridge(alpha=300)" in said
    reduction = 1 - scores["baseline_tuned"] / scores["baseline"]
    assert f"RMSE was {reduction:.1%} lower" in said and f"a gain of +{reduction:.1%} (" in said


@pytest.mark.parametrize("has_folder", [False, True])
def test_an_answer_from_python_names_arguments_and_uses_the_groups(has_folder, tmp_path):
    frame = customers(200)
    answer = decide_quickly(
        frame, groups=np.arange(200) // 2, metric="f1", folder=tmp_path if has_folder else None
    )
    said = words_of(answer)
    assert "`keep=`" in said and "`positive=`" in said and "--" not in said
    assert (
        "grouped by “groups”" in said
        and "left out: “customer_id” (looks like an identifier)." in said
    )
    assert not re.search(r"--[a-z]", " ".join(answer.to_dict()["details"]))
