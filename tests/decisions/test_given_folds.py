"""Folds that the caller gives are used as scikit-learn uses them."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    PredefinedSplit,
    RepeatedKFold,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
)

from decision_problems import inputs_of_a_call
from decision_runs import X_and_y, decide_quickly, features, linear, scores_of, yes_or_no
from tuneworth.data.user_folds import given_folds

pytestmark = pytest.mark.slow


GROUPS = np.arange(300) // 6
PAIRS = [(np.arange(100, 300), np.arange(100)), (np.arange(200), np.arange(200, 300))]


@pytest.mark.parametrize(
    ("cv", "groups"),
    [
        (4, None),
        (KFold(3, shuffle=True, random_state=1), None),
        (RepeatedKFold(n_splits=3, n_repeats=2, random_state=0), None),
        (ShuffleSplit(3, test_size=0.3, random_state=0), None),
        (GroupKFold(3), GROUPS),
        (TimeSeriesSplit(4, gap=5), None),
        (PredefinedSplit(np.where(np.arange(300) < 200, -1, 0)), None),
        (PAIRS, None),
    ],
    ids=lambda value: type(value).__name__,
)
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_baselines_score_is_cross_val_scores(task, cv, groups):
    is_regression = task == "regression"
    X, y = X_and_y(linear() if is_regression else yes_or_no())
    model, metric = (Ridge(30), "r2") if is_regression else (LogisticRegression(), "f1_macro")
    answer = decide_quickly(X, y, baseline=model, cv=cv, groups=groups, metric=metric, trials=2)
    expected = cross_val_score(model, X, y, cv=cv, groups=groups, scoring=metric).mean()
    assert scores_of(answer)["baseline"] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "cv",
    [
        TimeSeriesSplit(3),
        RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
        ShuffleSplit(3, random_state=0),
    ],
    ids=repr,
)
def test_a_folds_model_is_selected_on_its_own_training_rows_alone(cv):
    inputs = inputs_of_a_call(frame := linear())
    inputs = replace(inputs, cv=given_folds(cv, frame, frame["y"], None, False))
    folds = inputs.problem(inputs.whole_table).folds
    assert len(folds.tested) == cv.get_n_splits()
    for fold, (train, test) in zip(folds.tested, cv.split(frame), strict=True):
        assert folds.split(fold)[1].tolist() == test.tolist()
        assert set(folds.rows_of(folds.selecting(fold))) <= set(train)


def test_repeating_the_folds_does_not_narrow_an_interval_as_more_rows_would():
    def margin(repeats):
        cv = RepeatedKFold(n_splits=3, n_repeats=repeats, random_state=0)
        row = decide_quickly(linear(), cv=cv).table.set_index("step").loc["baseline"]
        return row["score_high"] - row["score_low"]

    assert margin(4) == pytest.approx(margin(1), rel=0.2)


def test_groups_that_only_the_folds_know_do_not_leak_into_a_target_encoding():
    """Each shop has a level of its own, and a new shop's cannot be known."""
    X, rng = features(1200, 1)
    shop = rng.integers(0, 150, 1200)
    y = X["x0"] + 2 * rng.normal(size=150)[shop]
    X["shop"] = [f"s{number}" for number in shop]
    pairs = list(GroupKFold(4).split(X, y, shop))
    with_shop, without = (
        scores_of(decide_quickly(rows, y, cv=pairs))["baseline"] for rows in (X, X[["x0"]])
    )
    assert with_shop == pytest.approx(without, abs=0.04)
