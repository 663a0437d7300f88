"""A user's estimator that seeding cannot make reproducible is named before any training."""

import pytest

from steps import until_training
from tuneworth.sources.summaries import checked_path
from tuneworth.store.records import CheckResult, read_record
from workflow_runs import Study, tuning_only

ESTIMATORS = """
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin


class GlobalGenerator(RegressorMixin, BaseEstimator):
    def __init__(self, scale=0):
        self.scale = scale

    def draw(self, size):
        return np.random.normal(size=size)

    def fit(self, X, y):
        self.coef_ = 1 + self.scale * self.draw(X.shape[1])
        return self

    def predict(self, X):
        return X @ self.coef_


class OwnGenerator(GlobalGenerator):
    def draw(self, size):
        return np.random.default_rng().normal(size=size)
"""


@pytest.mark.slow
def test_only_the_estimator_with_an_unseeded_generator_of_its_own_gets_a_warning(tmp_path):
    names = ["GlobalGenerator", "OwnGenerator"]
    algorithms = {
        name: {"class": f"noisy.{name}", "task": "regression", "space": {"scale": [1, 2]}}
        for name in names
    }
    study = Study(tmp_path, tuning_only(["sklearn/diabetes"], names) | {"algorithms": algorithms})
    (tmp_path / "noisy.py").write_text(ESTIMATORS)
    until_training(study)
    (note,) = read_record(checked_path(study.results), CheckResult).notes
    assert note.startswith("Warning: OwnGenerator is not reproducible.") and "random_state" in note
