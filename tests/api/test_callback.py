"""`StopCallback` stops real Optuna studies, whatever their unit, direction, states and workers."""

import doctest
import pickle
import subprocess
import sys

import optuna
import pytest

import tuneworth
from searches import new_study, plateau
from tuneworth import StopCallback
from tuneworth.api.audit_result import Audit


def stopped(objective=plateau, callback=None, n_trials=300, direction="maximize", **options):
    study = new_study(direction)
    study.optimize(objective, n_trials, callbacks=[callback or StopCallback()], **options)
    return study


def test_a_plateau_is_stopped_early_with_little_lost_and_the_reason_is_logged(caplog):
    study = stopped(callback=(callback := StopCallback()))
    assert 20 <= len(study.trials) < 100 and study.best_value > 0.895
    assert f"after {len(study.trials)} trials" in callback.reason
    assert caplog.messages == [callback.reason]


def test_a_search_that_keeps_improving_goes_on():
    assert len(stopped(lambda trial: 1 + trial.number / 50, n_trials=150).trials) == 150


def test_a_smaller_min_gain_stops_later():
    counts = [len(stopped(callback=StopCallback(gain)).trials) for gain in (0.05, 0.0005, 0)]
    assert counts[0] < counts[1] <= counts[2] == 300


@pytest.mark.parametrize(("factor", "offset"), [(1000, 0), (-1, 0), (-1e-4, 1), (100, -50)])
def test_the_unit_and_the_direction_change_nothing(factor, offset):
    expected = len(stopped(callback=StopCallback(0.001)).trials)
    study = stopped(
        lambda trial: offset + factor * plateau(trial),
        StopCallback(0.001 * abs(factor)),
        direction="maximize" if factor > 0 else "minimize",
    )
    assert 20 < len(study.trials) == expected < 300


def test_pruned_failed_and_diverged_trials_are_no_scores():
    def objective(trial):
        value = -plateau(trial)
        if trial.number % 4 == 0:
            trial.report(-5, step=0)  # Optuna keeps this as the pruned trial's value.
            raise optuna.TrialPruned
        if trial.number % 8 == 1:
            raise ZeroDivisionError
        return float("inf") if trial.number % 4 == 3 else value

    study = stopped(objective, direction="minimize", catch=[ZeroDivisionError])
    assert {trial.state.name for trial in study.trials} == {"COMPLETE", "PRUNED", "FAIL"}
    assert 50 < len(study.trials) < 200


def test_a_resumed_study_counts_its_earlier_trials(tmp_path):
    options = {"study_name": "mine", "storage": f"sqlite:///{tmp_path}/studies.db"}
    new_study(**options).optimize(plateau, 15, callbacks=[StopCallback(0.05)])
    resumed = new_study(seed=1, load_if_exists=True, **options)
    resumed.optimize(plateau, 100, callbacks=[pickle.loads(pickle.dumps(StopCallback(0.05)))])
    assert len(resumed.trials) == 20


def test_parallel_workers_all_stop():
    assert 20 <= len(stopped(callback=StopCallback(0.05), n_jobs=4).trials) < 40


def test_several_objectives_and_a_wrong_argument_are_refused():
    study = optuna.create_study(directions=["maximize", "minimize"])
    with pytest.raises(ValueError, match="2 objectives"):
        study.optimize(lambda trial: (1, 2), 1, callbacks=[StopCallback()])
    for min_gain in (-1, "0.01", float("nan")):
        with pytest.raises(ValueError, match="min_gain must be a number"):
            StopCallback(min_gain)


def test_the_forecast_loads_with_numpy_alone():
    program = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['scipy', 'sklearn', 'pandas', 'pydantic']))\n"
        "from tuneworth.stats.stopping import reason_to_stop\n"
        "assert reason_to_stop([0.5] * 30)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("documented", [StopCallback, tuneworth.audit, Audit])
def test_the_examples_in_the_docstrings_run(documented):
    (example,) = doctest.DocTestFinder(recurse=False).find(documented, globs={})
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed
