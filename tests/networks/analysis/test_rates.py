"""The intervals of accuracy and AUC are checked against formulas and simulation."""

import numpy as np
import pytest
from scipy import stats

from tuneworth.networks.analysis.rates import (
    accuracy_interval,
    auc_interval,
    widened_for_blocks,
)


def test_accuracy_interval_solves_wilsons_equation():
    for end in accuracy_interval(0.81, 100, 0.95):
        assert abs(0.81 - end) == pytest.approx(1.959964 * np.sqrt(end * (1 - end) / 100))


def test_auc_interval_covers_the_truth():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [100, 40])
    truth = stats.norm.cdf(1.5 / np.sqrt(2))
    intervals = [auc_interval(y, rng.normal(1.5 * y), 0.9) for _ in range(400)]
    assert np.mean([low < truth < high for low, high in intervals]) == pytest.approx(0.9, abs=0.04)


def test_an_interval_covers_the_truth_where_rows_come_in_groups():
    """A group's 20 rows are all right or all wrong, so 800 rows tell as much as 40."""
    rng, groups, covered = np.random.default_rng(0), np.arange(800) // 20, []
    for _ in range(200):
        is_right = (rng.random(40) < 0.7)[groups]
        plain = accuracy_interval(is_right.mean(), 800, 0.95)
        wide = widened_for_blocks(plain, lambda kept, one=is_right: one[kept].mean(), groups, 0.95)
        covered.append([low < 0.7 < high for low, high in (plain, wide)])
    as_independent, as_groups = np.mean(covered, axis=0)
    assert as_independent < 0.5 and 0.91 < as_groups < 0.99
