"""The predicted time and memory of a fit follow the table's size and the catalog."""

import pickle

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from tuneworth.models.catalog import built_in_algorithms, catalog, default_fit_cost
from tuneworth.models.costs import fitted_model_mb
from tuneworth.networks.costs import BASELINES
from tuneworth.networks.train.baselines import make_classifier


def test_a_booster_pays_for_each_of_three_or_more_classes():
    cost = built_in_algorithms()["XGBClassifier"].fit_cost
    assert cost.seconds(1000, 10, classes=2) == cost.seconds(1000, 10)
    assert cost.seconds(1000, 10, classes=5) == pytest.approx(5 * cost.seconds(1000, 10))


@pytest.mark.parametrize(
    ("cost", "power"),
    [
        (default_fit_cost("LightGBM"), 1),
        (default_fit_cost("RandomForest"), 1),
        (default_fit_cost("SVM"), 2),
        (built_in_algorithms()["KernelRidge"].fit_cost, 3),
    ],
)
def test_only_kernel_methods_grow_faster_than_their_rows(cost, power):
    assert cost.seconds(2e6, 10) / cost.seconds(1e6, 10) == pytest.approx(2**power, rel=0.01)


@pytest.mark.parametrize(("model", "entry"), BASELINES.items())
def test_each_baseline_of_the_network_study_takes_the_cost_of_its_own_class(model, entry):
    class_name = type(make_classifier(model, seed=0)).__name__
    assert catalog()[entry].classes["classification"].endswith(f".{class_name}")
    assert default_fit_cost(entry).seconds(1000, 10) > 0


def test_a_forests_predicted_size_is_near_its_real_size():
    rng = np.random.default_rng(0)
    forest = ExtraTreesRegressor(10, random_state=0).fit(rng.random((500, 3)), rng.random(500))
    predicted = fitted_model_mb("sklearn.ensemble.ExtraTreesRegressor", 500, classes=0, trees=10)
    assert predicted == pytest.approx(len(pickle.dumps(forest)) / 1e6, rel=0.05)
    assert fitted_model_mb("sklearn.linear_model.Ridge", 500, classes=0) == 0
