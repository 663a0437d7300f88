"""Calling `fit` on a saved model refits it."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from decision_runs import X_and_y, customers, decide_quickly, linear, scores_of

pytestmark = pytest.mark.slow


def test_fitting_a_clone_of_the_saved_model_learns_the_new_labels():
    X, y = X_and_y(frame := customers())
    model = decide_quickly(frame, algorithms=["Linear", "LightGBM"], trials=2).model
    before = model.predict(X)
    flipped = clone(model).fit(X, np.where(y == "left", "stayed", "left"))
    assert np.mean(flipped.predict(X) == before) < 0.05
    assert model.predict(X).tolist() == before.tolist()


@pytest.mark.parametrize("baseline", [None, make_pipeline(StandardScaler(), Ridge())])
def test_cross_validating_the_saved_model_is_honest(baseline):
    """A model that kept its fit would still score well on a shuffled target."""
    X, y = X_and_y(linear())
    answer = decide_quickly(X, y, baseline=baseline, cv=3, simple=True)
    assert cross_val_score(answer.model, X, y, cv=3).mean() == pytest.approx(
        scores_of(answer)["baseline"], abs=1e-4
    )
    shuffled = np.random.default_rng(0).permutation(y)
    assert -0.1 < cross_val_score(answer.model, X, shuffled, cv=3).mean() < 0.05


def test_a_model_that_holds_a_frozen_one_refuses_to_be_refitted():
    X, y = X_and_y(frame := linear())
    answer = decide_quickly(frame, baseline=FrozenEstimator(Ridge().fit(X, y)), test=linear(seed=1))
    with pytest.raises(ValueError, match="cannot be refitted"):
        answer.model.fit(X, y)
