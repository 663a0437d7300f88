"""Small finished searches, for the tests of `audit` and `StopCallback`."""

from functools import cache

import numpy as np
import optuna
from scipy.stats import loguniform, uniform
from sklearn.model_selection import RandomizedSearchCV
from sklearn.svm import SVR

from decision_runs import X_and_y, linear

optuna.logging.set_verbosity(optuna.logging.WARNING)


def plateau(trial):
    """Return a score that depends much on x and hardly on z, and peaks at 0.9 where x is 0.3."""
    x, z = trial.suggest_float("x", 0, 2), trial.suggest_float("z", 0, 2)
    noise = np.random.default_rng(trial.number).normal(0, 0.001)
    return 0.9 - 0.1 * (x - 0.3) ** 2 - 0.001 * (z - 1) ** 2 + noise


def new_study(direction="maximize", seed=0, **options):
    sampler = optuna.samplers.RandomSampler(seed)
    return optuna.create_study(direction=direction, sampler=sampler, **options)


def finished_study(objective=plateau, trials=60, **options):
    study = new_study(**options)
    study.optimize(objective, n_trials=trials, catch=[ZeroDivisionError])
    return study


def scaled_table(rows=200, seed=0):
    """Return X and y, where y is so large that an SVR's default `C` underfits it."""
    X, y = X_and_y(linear(rows, seed))
    return X, 100 * y


@cache
def fitted_search():
    space = {"C": loguniform(1, 1e4), "epsilon": uniform(0.01, 1), "shrinking": [True, False]}
    return RandomizedSearchCV(SVR(), space, n_iter=30, cv=4, random_state=0).fit(*scaled_table())
