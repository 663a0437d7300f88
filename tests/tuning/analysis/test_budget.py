"""The budget curve shows what each further trial has gained."""

import pandas as pd
import pytest

from tuneworth.tuning.analysis.budget import budget_curves, summarise_budget

SHARED = {"task": "regression", "dataset": "d", "n_test": 300, "n_train": 700, "baseline": 0}


def test_the_budget_curve_follows_the_validation_leader_even_downhill():
    key = {"algorithm": "a", "metric": "r2", "dataset": "d"}
    run = SHARED | key | {"default": 0.5, "default_validation": 0.5, "gain": 0.1, "trials": 8}
    runs = pd.DataFrame([run | {"replicate": r, "tuned_plain_seconds": 16} for r in (0, 1)])
    leads = [
        (0, 1, 0.5, 0.6),
        (0, 3, 0.6, 0.3),
        (0, 5, 0.8, 0.6),
        (1, 1, 0.5, 0.5),
        (1, 7, 0.8, 0.6),
    ]
    leaders = pd.DataFrame(leads, columns=["replicate", "trial", "validation", "test"]).assign(
        **key
    )
    leaders["plain_seconds"] = 2 * leaders["trial"]
    curves = budget_curves(runs, leaders, {"d": "d"}, 0.95)
    assert list(curves["test_gain"]) == pytest.approx(
        [0.05, 0.05, -0.1, -0.1, 0.05, 0.05, 0.1, 0.1]
    )
    row = summarise_budget(curves).iloc[0]
    assert list(row[["break_even_trials", "break_even_seconds", "trials_to_90"]]) == [5, 10, 7]
    assert row["not_carried_over"] == pytest.approx(0.2)
