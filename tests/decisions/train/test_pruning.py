"""Only a trial that is clearly behind is pruned."""

import pytest

from decision_problems import NEIGHBOURS
from decision_runs import PlannedDecision, features

pytestmark = pytest.mark.slow


def test_a_poor_configuration_is_pruned_early_and_a_good_one_is_not(tmp_path):
    X, rng = features(500)
    frame = X.assign(y=X["x0"] + rng.normal(size=500))
    own = {"Near": NEIGHBOURS | {"space": {"n_neighbors": [1, 30, 399]}}}
    made = PlannedDecision(tmp_path, frame, "regression", ["Near"], own, trials=4)
    fits = {one.request.params.get("n_neighbors"): len(one.fits) for one in made.trials("Near")}
    assert fits == {None: 5, 1: 0, 30: 5, 399: 0} and not made.decision.failures
    assert made.decision.algorithms[0].configurations == 4
