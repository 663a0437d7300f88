"""The rank tests and Holm's correction are checked against worked cases."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tuneworth.stats.ranks import holm, rank_methods, signed_rank_p


def test_holm():
    adjusted = holm([0.01, np.nan, 0.04, 0.03, 0.005])
    np.testing.assert_allclose(adjusted, [0.03, np.nan, 0.06, 0.06, 0.02])


def test_bars_join_the_methods_that_do_not_differ():
    levels = {"a": 3, "b": 3, "c": 1.5, "d": 0, "e": 0}
    scores = pd.DataFrame(np.random.default_rng(1).normal(list(levels.values()), 0.3, (20, 5)))
    ranking = rank_methods(scores.set_axis(list(levels), axis=1), 0.05)
    assert ranking.cliques() == [(0, 1), (3, 4)]
    assert ranking.ranks["c"] == 3
    assert rank_methods(pd.DataFrame(np.ones((9, 3))), 0.05).cliques() == [(0, 2)]


def test_wilcoxons_p_is_exact_with_ties():
    assert signed_rank_p([2, 2, -2, 2, -1, 2, 1, 2, 2, 2]) == pytest.approx(56 / 1024)
    rng = np.random.default_rng(0)
    for differences in rng.choice([-2, -1, 1, 2, 3], (30, 9)):
        ranks = stats.rankdata(abs(differences))
        sums = np.array(list(itertools.product([-1, 1], repeat=9))) @ ranks
        as_extreme = abs(sums) >= abs(np.sign(differences) @ ranks)
        assert signed_rank_p(differences) == pytest.approx(as_extreme.mean())
