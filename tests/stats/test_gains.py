"""A gain is the difference of two scores, on a scale that suits the metric."""

import pytest

from tuneworth.stats.gains import gain


@pytest.mark.parametrize(
    ("metric", "default", "tuned", "expected"),
    [
        ("accuracy", 0.8, 0.85, 0.05),
        ("r2", -900, 0.4, 0.4),
        ("r2", -2, -1, 0),
        ("rmse", 50, 40, 0.2),
        ("complement_rmse", -49, -39, 0.2),
        ("log_loss", 0.5, 0.6, -0.2),
        ("mae", 0, 0, 0),
        ("mae", 0, 3, -1),
        ("rmse", 1e-15, 4e-15, 0),
    ],
)
def test_gain(metric, default, tuned, expected):
    assert gain(metric, default, tuned) == pytest.approx(expected)
