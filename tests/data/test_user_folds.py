"""The arguments `cv` and `groups` are checked."""

import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, LeaveOneOut

from decision_runs import decide_quickly, held_out, linear

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 5, "groups": np.arange(300) // 3}, r"would ignore the groups.*GroupKFold\(5\)"),
        ({"cv": GroupKFold(3)}, "`cv` cannot split this table.*groups"),
        ({"cv": LeaveOneOut()}, "between 1 and 100 folds"),
        ({"cv": [(np.arange(200), np.arange(150, 300))]}, "tests 50 of its own training rows"),
        ({"cv": [(np.arange(200), np.arange(200, 301))]}, "`cv` cannot split this table"),
        ({"cv": "five"}, "`cv` cannot split this table"),
        ({"groups": [1, 2]}, "a value for each of the 300 rows"),
    ],
)
def test_folds_that_cannot_be_meant_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        decide_quickly(linear(), **options)


def test_groups_without_cv_stay_whole():
    groups = np.arange(300) // 6
    lines = held_out(decide_quickly(linear(), groups=groups))
    assert (lines["fold"].groupby(groups[lines["row"]]).nunique() == 1).all()
