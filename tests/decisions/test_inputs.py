"""A table that cannot be validated is refused."""

import numpy as np
import pytest

from decision_runs import PlannedDecision, features
from tuneworth.core.errors import UserError

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("y", "entry", "message"),
    [
        ([1] * 3 + [0] * 57, {}, "fewer than 5 rows outside its commonest class"),
        ([0, 1] * 30, {"group": "shop"}, "in 3 groups are too few for 5 folds"),
    ],
)
def test_a_table_that_cannot_be_validated_is_refused(tmp_path, y, entry, message):
    frame = features(60)[0].assign(y=y, shop=np.arange(60) % 3)
    with pytest.raises(UserError, match=message):
        PlannedDecision(tmp_path, frame, "classification", ["Linear"], entry=entry, trials=1)
