"""An audit's findings are right on searches with a known truth."""

import json

import numpy as np
import pytest

import tuneworth
from searches import finished_study, fitted_search, new_study, plateau


def test_it_finds_the_parameter_that_matters_and_the_trial_at_which_the_callback_stops():
    result = tuneworth.audit(study := finished_study(trials=150))
    assert result.best_score == study.best_value and result.importances["x"] > 0.7
    assert result.gain is result.verdict is None and "give the data" in " ".join(
        result.text.split()
    )
    stopped = new_study()
    stopped.optimize(plateau, 150, callbacks=[tuneworth.StopCallback()])
    assert result.could_have_stopped_at == len(stopped.trials) < 150
    later = study.trials[len(stopped.trials) :]
    saved = sum(trial.duration.total_seconds() for trial in later)
    assert result.to_dict()["seconds_saved"] == pytest.approx(saved)
    assert "Stop here" in result.text and not result.at_bounds


def test_the_forecast_grows_with_the_trials_and_follows_the_unit():
    result = tuneworth.audit(finished_study(trials=25))
    gains = [result.forecast(trials=count).value for count in (1, 20, 200, 2000)]
    assert 0 < gains[0] < gains[1] < gains[2] < gains[3]
    error = finished_study(lambda trial: 1000 * (1 - plateau(trial)), 25, direction="minimize")
    ours, theirs = result.forecast(trials=50), tuneworth.audit(error).forecast(trials=50)
    assert ours.low < ours.value < ours.high
    assert [theirs.value, *theirs.ends] == pytest.approx(1000 * np.array([ours.value, *ours.ends]))
    assert tuneworth.audit(error).expected_score.value >= error.best_value


def test_a_best_value_at_a_bound_is_reported_unless_the_bound_is_natural():
    def objective(trial):
        depth, share = trial.suggest_int("depth", 2, 5), trial.suggest_categorical("kind", "ab")
        return (
            depth
            - trial.suggest_int("leaf", 1, 3)
            + (share == "a")
            - abs(trial.suggest_float("x", -9, 9)) / 9
        )

    assert tuneworth.audit(finished_study(objective, 200)).at_bounds == ["depth"]


def test_with_fold_scores_the_luck_of_the_best_of_many_guesses_is_removed():
    """Every trial has the true score 0.5, and each fold's score is that plus noise."""
    rng, found = np.random.default_rng(0), []

    def objective(trial):
        trial.set_user_attr("fold_scores", scores := rng.normal(0.5, 0.05, 5).tolist())
        return trial.suggest_float("x", 0, 1) * 0 + np.mean(scores)

    for _ in range(20):
        result = tuneworth.audit(finished_study(objective, 100))
        found.append([result.best_score, result.expected_score.value, *result.expected_score.ends])
    best, expected, low, high = np.transpose(found) - 0.5
    assert abs(expected.mean()) < 0.3 * best.mean() and np.mean((low < 0) & (high > 0)) >= 0.85


def test_few_trials_give_none_and_the_text_says_what_is_lacking():
    result = tuneworth.audit(finished_study(trials=1))
    assert [result.forecast(), result.expected_score, result.importances] == [None] * 3
    assert "at least 2 completed trials" in " ".join(result.text.split())
    assert "Stop here" not in tuneworth.audit(finished_study(lambda trial: 0.5, trials=4)).text


def test_the_json_has_the_attributes_values_and_the_page_has_the_text():
    result = tuneworth.audit(fitted_search())
    keys = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert keys["best_score"] == result.best_score == fitted_search().best_score_
    assert keys["forecast"]["high"] == result.forecast(trials=keys["forecast_trials"]).high
    page = result.report.read_text("utf-8")
    assert page.count("<img") == 1 and "Audit of RandomizedSearchCV, 30 trials" in page


def test_a_parameters_name_stays_text_on_the_page():
    study = finished_study(lambda trial: trial.suggest_float("<b>$x$", 0, 1), study_name="<i>")
    page = tuneworth.audit(study).report.read_text("utf-8")
    assert "<b>" not in page and "<i>" not in page and "&lt;i&gt;" in page


@pytest.mark.parametrize("search", [None, "study.db", 3])
def test_anything_but_a_search_is_refused(search):
    with pytest.raises(ValueError, match="is no search"):
        tuneworth.audit(search)
