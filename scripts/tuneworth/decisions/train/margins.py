"""Probabilities for a classifier of the user's that has only a `decision_function`."""

from collections.abc import Callable

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from tuneworth.data.dataset import Array

_CALIBRATION_FOLDS = 3
_LEAST_SLOPE = 1e-3


def fit_calibrator(
    margins: Array,
    y: Array,
    weights: Array | None,
    class_order: Array,
    held_out_margins: Callable[[Array], Array],
) -> Pipeline:
    """Return a logistic regression from the classifier's margins to the classes' positions.

    `held_out_margins` refits the classifier without the marked rows, and returns their margins.
    CalibratedClassifierCV would recode the labels, and so misplace a `class_weight`.
    """
    margins = np.array(margins, float).reshape(len(y), -1)
    if np.unique(y, return_counts=True)[1].min() >= _CALIBRATION_FOLDS:
        for _, test in StratifiedKFold(_CALIBRATION_FOLDS).split(margins, y):
            is_held_out = np.isin(np.arange(len(y)), test)
            margins[is_held_out] = np.reshape(held_out_margins(is_held_out), (len(test), -1))
    regression = LogisticRegression()
    calibrator = make_pipeline(StandardScaler(), regression)
    calibrator.fit(margins, y, logisticregression__sample_weight=weights)
    if margins.shape[1] == 1:
        # The probabilities must rank the rows as the margins do, to keep the model's AUC.
        direction = np.sign(class_order[1] - class_order[0])
        regression.coef_ = direction * np.maximum(direction * regression.coef_, _LEAST_SLOPE)
    return calibrator
