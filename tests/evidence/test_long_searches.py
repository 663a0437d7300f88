"""The shipped long searches open, and each has what a replay of it needs."""

from statistics import fmean

from tuneworth.evidence.long_searches import read_long_searches


def test_every_incumbent_has_a_test_score_and_no_other_trial_has():
    searches = read_long_searches()
    assert len({search.table.family for search in searches}) >= 25
    for search in searches:
        sign, best = 1 if search.direction == "maximize" else -1, -float("inf")
        assert 150 <= len(search.trials) <= 200 and search.default.test_score is not None
        for trial in search.trials:
            score = sign * fmean(trial.fold_scores) if trial.fold_scores else best
            assert (trial.test_score is not None) == (score > best), search.name
            best = max(best, score)
