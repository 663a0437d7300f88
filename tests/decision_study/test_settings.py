"""A wrong setting under `decide` is named."""

from pathlib import Path

import pytest

from tuneworth.core.errors import UserError
from tuneworth.pipeline.plan import make_plan

MINE = {"class": "sklearn.svm.SVR", "task": "regression", "space": {"kernel": ["rbf"], "C": [1]}}


@pytest.mark.parametrize(
    ("decide", "own", "message"),
    [
        ({"metric": "roc_auc"}, {}, "roc_auc is no metric for the regression"),
        ({"metric": "rsme"}, {}, "Did you mean 'rmse'"),
        ({"minutes": 0}, {}, "decide.minutes: 0 must be above 0"),
        ({"algorithms": ["LGBM"]}, {}, "Did you mean 'LightGBM'"),
        ({"algorithms": ["Mine"]}, {"task": "classification"}, "no regression algorithm"),
        ({}, {"only_if": {"c": {"kernel": ["rbf"]}}}, "Did you mean 'C'"),
        ({}, {"only_if": {"C": {"kernel": ["poly"]}}}, "among the choices of 'kernel'"),
        ({}, {"early_stopping": True}, "only decide follows `early_stopping`"),
    ],
)
def test_a_wrong_setting_is_named(decide, own, message):
    settings = {"decide": {"datasets": ["sklearn/diabetes"]} | decide}
    with pytest.raises(UserError, match=message):
        make_plan(settings | {"algorithms": {"Mine": MINE | own}}, [Path("unread.yaml")])
