"""The page shows how the recommended model does on each class and column."""

import numpy as np
import pytest

from decision_runs import PlannedDecision, features
from tuneworth.decision_study.reports import read_reports
from tuneworth.decision_study.sections.checks import show_checks

pytestmark = pytest.mark.slow


def test_the_page_shows_each_class_recall_and_the_answer_names_a_class_that_is_missed(tmp_path):
    X, rng = features(300, 3)
    y = np.where(rng.random(300) < 0.05, "=rare", np.where(X["x1"] > 0.5, "high", "low"))
    made = PlannedDecision(
        tmp_path, X.assign(y=y), "classification", ["Linear"], None, {"keep": "x1"}, trials=1
    )
    assert f"class is “=rare”: it finds 0 of the {np.sum(y == '=rare')} " in " ".join(made.answer)
    assert any(f"(a constant gets {np.mean(y == 'low'):.3f})" in line for line in made.answer)
    checks, columns = (one.figure for one in show_checks(read_reports(made.plan)).blocks)
    lines = made.predictions(made.decision.recommended)
    recall = (lines["prediction"] == "high")[lines["truth"] == "high"].mean()
    rows = [label.get_text() for label in checks.axes[0].get_yticklabels()]
    assert rows[:2] == ["=rare (0%)", f"high ({recall:.0%})"]
    assert columns.axes[0].get_yticklabels()[0].get_text() == "x1"
    assert abs(made.decision.importances["x0"]) < 0.02 < 0.5 < made.decision.importances["x1"]
