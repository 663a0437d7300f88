"""A call with `folder` builds on earlier calls."""

import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score

from decision_runs import X_and_y, decide_quickly, linear, scores_of

pytestmark = pytest.mark.slow


def test_a_folder_keeps_the_trials_for_the_same_model_and_folds_and_for_no_others(tmp_path):
    def records_after(**options):
        answer = decide_quickly(
            linear(), folder=tmp_path, **{"baseline": Ridge(), "cv": 3} | options
        )
        records = tmp_path.glob("results/decide/records/**/*.json")
        return scores_of(answer)["baseline"], {path: path.stat().st_mtime_ns for path in records}

    score, records = records_after()
    assert records and records_after() == (score, records)
    X, y = X_and_y(linear())
    for options in ({"cv": KFold(3, shuffle=True, random_state=0)}, {"baseline": Ridge(300)}):
        expected = cross_val_score(options.get("baseline", Ridge()), X, y, cv=options.get("cv", 3))
        assert records_after(**options)[0] == pytest.approx(expected.mean())
