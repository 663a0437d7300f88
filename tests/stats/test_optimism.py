"""The expected score is judged on simulated searches, whose true scores are known."""

import numpy as np
import pytest

from tuneworth.stats.optimism import expected_score, selection_bias


@pytest.mark.parametrize("true_spread", [0, 0.02, 0.1])
def test_with_fold_scores_most_of_the_optimism_is_removed(true_spread):
    rng, errors = np.random.default_rng(0), []
    for _ in range(400):
        truth = rng.normal(0.7, true_spread, 100)
        folds = truth[:, None] + rng.normal(0, 0.05, (100, 5))
        scores = folds.mean(axis=1)
        found = expected_score(scores, folds)
        errors.append(np.array([scores.max(), found.value, *found.ends]) - truth[scores.argmax()])
    best, expected, low, high = np.transpose(errors)
    assert abs(expected.mean()) < 0.5 * best.mean() and np.mean((low < 0) & (high > 0)) > 0.88


def test_a_trial_that_wins_every_fold_has_no_bias_and_a_failed_one_is_ignored():
    folds = np.array([[0.9, 0.8, 0.7], [0.5, 0.6, 0.4], [np.nan, 1, 1]])
    assert selection_bias(folds.mean(axis=1), folds) == 0


def test_a_trial_that_diverges_on_one_fold_does_not_pass_for_bias():
    folds = np.random.default_rng(0).normal(0.7, 0.01, (20, 5))
    with_diverged = np.r_[folds, [[0.8, 0.8, 0.8, 0.8, -50]]]
    assert selection_bias(with_diverged.mean(axis=1), with_diverged) < 0.02


def test_equal_fold_scores_give_no_false_certainty():
    folds = np.array([[0.92] * 5, [0.9] * 5])
    assert expected_score(folds.mean(axis=1), folds).margin > 0.01
