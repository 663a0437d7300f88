"""The importances name the parameters that are known to decide the score."""

import optuna

import tuneworth
from searches import finished_study, plateau


def test_a_parameter_without_effect_is_last_even_where_the_sampler_has_settled_on_it():
    def objective(trial):
        trial.suggest_float("idle", 0, 1)
        return plateau(trial)

    for seed in range(5):
        study = optuna.create_study(
            direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed)
        )
        study.optimize(objective, 40)
        shares = tuneworth.audit(study).importances
        assert next(iter(shares)) == "x" and shares["idle"] < 0.15


def test_a_conditional_parameter_counts_and_one_diverged_trial_does_not():
    def objective(trial):
        if trial.suggest_float("idle", 0, 1) > 0.97:
            return -1e12
        is_poly = trial.suggest_categorical("kernel", ["poly", "rbf", None]) == "poly"
        return trial.suggest_int("degree", -5, 5) if is_poly else 0.5

    shares = tuneworth.audit(finished_study(objective, 120)).importances
    assert next(iter(shares)) == "degree" and shares["idle"] < 0.2
