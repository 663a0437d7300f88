"""Networks with equal validation scores have a fixed order."""

from types import SimpleNamespace

from tuneworth.networks.ranking import ranking_key


def test_ties_go_to_the_lower_brier_score_and_failures_last():
    trials = [(0.9, 0.1, 1), (0.9, 0.2, 9), (0.9, 0.2, 2), (0.0, 1.0, 3), (None, None, 99)]
    records = [SimpleNamespace(validation=v, brier=brier, seed=seed) for v, brier, seed in trials]
    assert sorted(records, key=ranking_key) == records[::-1]
