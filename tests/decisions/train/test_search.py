"""The search stays within its space, and beats random sampling."""

import numpy as np
import pytest

from decision_problems import TASKS, learners_of
from tuneworth.decisions.catalog import built_in_learners, portfolio
from tuneworth.decisions.train.search import propose
from tuneworth.search.contract import Trial
from tuneworth.search.spaces import parse_space


def test_the_search_closes_in_on_an_optimum_sooner_than_chance():
    learner, scored = built_in_learners("regression")["LightGBM"], []
    for number in range(1, 41):
        params = propose(learner, number, scored, [], seed=0)
        scored.append(Trial(params, -abs(params["colsample_bytree"] - 0.4)))
    # A random draw from 0.3 to 1 misses 0.4 by a median of 0.25.
    assert np.median([-one.score for one in scored[20:]]) < 0.1


@pytest.mark.parametrize("task", TASKS)
def test_the_portfolio_and_the_search_keep_to_the_spaces(task):
    learners = built_in_learners(task)
    drawn = [(learners[one.algorithm], one.params) for one in portfolio().entries]
    for learner in map(learners.get, learners_of(task)):
        tried = []
        for number in range(1, 12):
            scored = [Trial(params, score) for score, params in enumerate(tried)]
            tried.append(propose(learner, number, scored, tried, seed=0))
            drawn.append((learner, tried[-1]))
        assert len({str(sorted(one.items())) for one in tried}) == len(tried)
    for learner, params in drawn:
        space, active = parse_space(learner.space), learner.active(params)
        assert active and all(value in space[name] for name, value in active.items())
        assert ("degree" in active) == (active.get("kernel") == "poly")
