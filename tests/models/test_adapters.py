"""A parameter that a library has removed is translated to the same model."""

import numpy as np
import pytest
from sklearn.linear_model import PassiveAggressiveClassifier, PassiveAggressiveRegressor

from samples import ALGORITHMS, awkward_dataset
from tuneworth.models.estimators import estimator_call


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("original", [PassiveAggressiveClassifier, PassiveAggressiveRegressor])
@pytest.mark.parametrize("params", [{}, {"C": 0.03, "fit_intercept": False, "max_iter": 20}])
def test_the_passive_aggressive_translation_is_the_original_model(original, params):
    algorithm = ALGORITHMS[original.__name__]
    data = awkward_dataset(algorithm.task, 1)
    translated = estimator_call(algorithm, params, 7, data.y).build().fit(data.X, data.y)
    np.testing.assert_array_equal(
        translated.coef_, original(random_state=7, **params).fit(data.X, data.y).coef_
    )


def test_friedmans_threshold_is_on_the_summed_squared_error():
    X, y = np.arange(10.0).reshape(-1, 1), np.repeat([0.0, 1.0], 5)  # the one split saves 2.5

    def leaves(threshold):
        params = {"criterion": "friedman_mse", "min_impurity_decrease": threshold}
        return (
            estimator_call(ALGORITHMS["DecisionTreeRegressor"], params, 0, y)
            .build()
            .fit(X, y)
            .get_n_leaves()
        )

    assert (leaves(2.4), leaves(2.6)) == (2, 1)
