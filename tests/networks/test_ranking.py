"""Networks with equal validation scores have a fixed order."""

from types import SimpleNamespace

from tuneworth.networks.ranking import ranking_key


def test_ties_go_to_the_lower_brier_score_and_failed_or_pruned_networks_come_last():
    trials = [(0.9, 0.1, 1), (0.9, 0.2, 9), (0.9, 0.2, 2), (0.0, 1.0, 3), (None, None, 99)]
    records = [
        SimpleNamespace(validation=v, brier=brier, seed=seed, pruned_at=None)
        for v, brier, seed in trials
    ]
    records.append(SimpleNamespace(validation=1.0, brier=None, seed=0, pruned_at=3))
    assert sorted(records, key=ranking_key) == records[::-1]
