"""Optuna studies are read whatever the states of their trials."""

import optuna
import pytest

import tuneworth
from searches import finished_study, new_study, plateau


def test_failed_and_pruned_trials_are_counted_and_running_ones_are_not():
    def objective(trial):
        if trial.number % 10 == 3:
            raise ZeroDivisionError
        value = plateau(trial)
        if trial.number % 10 < 2:
            trial.report(2, step=0)
            raise optuna.TrialPruned
        return value

    study = finished_study(objective, 50)
    study.ask()
    result = tuneworth.audit(study)
    assert result.best_score == study.best_value < 1
    assert "Of the 50 trials, 10 were pruned and 5 failed." in result.text


def test_a_conditional_parameter_is_read():
    def objective(trial):
        if trial.suggest_categorical("kernel", ["linear", "rbf", None]) == "rbf":
            return 1 - trial.suggest_float("gamma", 1e-3, 1, log=True)
        return trial.suggest_float("x", 0, 0.1)

    assert "kernel" in tuneworth.audit(finished_study(objective)).importances


def test_a_space_that_was_tried_whole_has_nothing_left():
    result = tuneworth.audit(finished_study(lambda trial: trial.suggest_int("depth", 2, 6) % 4, 40))
    assert result.forecast().high == 0 and "every configuration" in result.text


def test_studies_that_have_no_single_best_trial_are_refused():
    several = optuna.create_study(directions=["maximize", "minimize"])
    several.optimize(lambda trial: (1, 2), 2)
    with pytest.raises(ValueError, match="2 objectives"):
        tuneworth.audit(several)
    for study in (new_study(), finished_study(lambda trial: 1 / 0, 3)):
        with pytest.raises(ValueError, match="no completed trial"):
            tuneworth.audit(study)


def test_fold_scores_of_another_metric_are_refused():
    def objective(trial):
        trial.set_user_attr("fold_scores", [0.1, 0.2])
        return plateau(trial)

    with pytest.raises(ValueError, match="not the means of their 'fold_scores'"):
        tuneworth.audit(finished_study(objective, 5))
