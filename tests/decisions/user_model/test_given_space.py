"""Spaces are taken in SciPy's, Optuna's and scikit-learn's forms."""

import numpy as np
import optuna
import pytest
from scipy import stats

from tuneworth.decisions.user_model.given_space import declared_space


@pytest.mark.parametrize(
    ("given", "declared"),
    [
        (stats.loguniform(0.01, 100), {"float": [0.01, 100], "log": True}),
        (stats.uniform(2, 3), {"float": [2, 5], "log": False}),
        (stats.randint(1, 9), {"int": [1, 8], "log": False}),
        (stats.norm(), {"float": pytest.approx([-2.326, 2.326], abs=1e-3), "log": False}),
        (optuna.distributions.FloatDistribution(1, 9, log=True), {"float": [1, 9], "log": True}),
        (optuna.distributions.IntDistribution(2, 8), {"int": [2, 8], "log": False}),
        (optuna.distributions.IntDistribution(2, 8, step=3), [2, 5, 8]),
        (optuna.distributions.CategoricalDistribution(["a", None]), ["a", None]),
        (np.logspace(0, 1, 2), [1, 10]),
        ("l2", ["l2"]),
    ],
)
def test_distributions_are_taken_as_their_libraries_mean_them(given, declared):
    assert declared_space({"p": given}) == ({"p": declared}, {})
