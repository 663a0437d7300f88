"""Estimators without a `random_state` of their own give the same score for the same seed."""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone
from xgboost import XGBRegressor

from tuneworth.models.calls import EstimatorCall
from tuneworth.models.estimators import TrainTestData, fit_plain
from tuneworth.models.seeding import (
    global_generators_seeded,
    seed_global_generators,
    with_nested_seeds,
)

X = np.random.default_rng(0).normal(size=(100, 3))
Y = X[:, 0] + X[:, 1]


def test_the_global_generators_draw_what_new_generators_with_that_seed_draw():
    seed_global_generators(7)
    assert random.random() == random.Random(7).random()
    assert np.random.rand() == np.random.RandomState(7).rand()


def test_a_seeded_block_leaves_the_generators_of_a_search_as_they_were():
    seed_global_generators(7)
    with global_generators_seeded(1):
        random.random(), np.random.rand()
    assert random.random() == random.Random(7).random()
    assert np.random.rand() == np.random.RandomState(7).rand()


class GlobalNoise(BaseEstimator):
    def __init__(self):
        self.offset = random.random()

    def fit(self, X, y):
        self.offset += np.random.rand()
        return self

    def predict(self, X):
        return self.offset + np.random.rand(len(X))


SHARED_BOOSTER = XGBRegressor(n_estimators=3, subsample=0.5, n_jobs=1)


class Wrapper(BaseEstimator):
    """XGBoost ignores the global generators, and takes 0 for a seed that is None."""

    def __init__(self, booster=SHARED_BOOSTER):
        self.booster = booster

    def fit(self, X, y):
        self.booster_ = clone(self.booster).fit(X, y)
        return self

    def predict(self, X):
        return self.booster_.predict(X)


def keras_regressor():
    import keras

    def build(X, y):
        layers = [keras.layers.Dense(4), keras.layers.Dropout(0.5), keras.layers.Dense(1)]
        model = keras.Sequential([keras.Input(X.shape[1:]), *layers])
        model.compile("sgd", "mse")
        return model

    return keras.wrappers.SKLearnRegressor(build, fit_kwargs={"epochs": 2, "verbose": 0})


def predictions(factory, seed):
    part = TrainTestData(X[:80], Y[:80], X[80:], Y[80:])
    return fit_plain(EstimatorCall(f"{__name__}.{factory}"), part, 0, seed)("labels").tolist()


@pytest.mark.parametrize("factory", ["GlobalNoise", "Wrapper"])
def test_the_seed_decides_the_predictions_of_an_estimator_without_random_state(factory):
    assert predictions(factory, 1) == predictions(factory, 1) != predictions(factory, 2)


@pytest.mark.slow
def test_the_seed_decides_the_predictions_of_a_keras_wrapper():
    """TensorFlow is imported in another process, since later tests fork this one."""
    program = (
        "from test_seeding import predictions\n"
        "first, again, other = (predictions('keras_regressor', seed) for seed in (1, 1, 2))\n"
        "assert first == again != other"
    )
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parent, check=True)


def test_a_nested_estimator_gets_the_seed_unless_it_has_one():
    expected = clone(SHARED_BOOSTER).set_params(random_state=5).fit(X[:80], Y[:80]).predict(X[80:])
    assert predictions("Wrapper", 5) == expected.tolist()
    assert SHARED_BOOSTER.random_state is None
    assert with_nested_seeds(Wrapper(XGBRegressor(random_state=3)), 5).booster.random_state == 3
