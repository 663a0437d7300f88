"""A table that cannot be validated is refused."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from decision_runs import PlannedDecision, decide_quickly, features, scores_of, words_of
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


@pytest.mark.parametrize(
    ("labels", "metric"),
    [((1, 0), "f1"), ((True, False), "average_precision"), ((1, 2), "precision")],
)
def test_the_label_1_is_positive_as_in_scikit_learn_even_if_it_is_the_commoner(
    labels, metric, tmp_path
):
    X, rng = features(300)
    y = np.where(X["x0"] + rng.normal(size=300) > -0.8, *labels)
    answer = decide_quickly(X, y, baseline=LogisticRegression(), cv=3, metric=metric)
    expected = cross_val_score(LogisticRegression(), X, y, cv=3, scoring=metric).mean()
    assert scores_of(answer)["baseline"] == pytest.approx(expected)
    assert f"The positive class is “{labels[0]}”" in words_of(answer)
    made = PlannedDecision(
        tmp_path, X.assign(y=y), "classification", ["Linear"], trials=1, metric=metric
    )
    assert made.decision.steps["baseline"].score.value > 0.7
