"""Probabilities for a user's classifier that gives only margins."""

from operator import methodcaller
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from tuneworth.data.dataset import Array
from tuneworth.data.raw.steps import chain
from tuneworth.models.calls import unfitted_copy
from tuneworth.models.libraries.plain import Library, Rows

_CALIBRATION_FOLDS = 3


def with_probabilities(model: Any, library: Library, rows: Rows) -> Pipeline:
    """For a fitted classifier. Its `predict` stays its own.

    CalibratedClassifierCV would recode the labels, and so misplace a `class_weight`.
    """
    count = np.unique(rows.y, return_counts=True)[1].min()
    margins = _as_columns(model.decision_function(rows.X))
    if count >= _CALIBRATION_FOLDS:  # with fewer, a fold's margins would lack a class
        for _, scored in StratifiedKFold(_CALIBRATION_FOLDS).split(margins, rows.y):
            is_scored = np.isin(np.arange(len(margins)), scored)
            library.fit(copy := unfitted_copy(model), rows.take(~is_scored))
            margins[is_scored] = _as_columns(copy.decision_function(rows.X[is_scored]))
    scaler = StandardScaler().fit(margins)
    calibrator = LogisticRegression().fit(scaler.transform(margins), rows.y, rows.weights)
    as_columns = chain([model.decision_function, methodcaller("reshape", -1, margins.shape[1])])
    calibrated = make_pipeline(*(step for _, step in as_columns.steps), scaler, calibrator)
    calibrated.predict = model.predict
    return calibrated


def _as_columns(margins: Array) -> Array:
    return np.array(margins, float).reshape(len(margins), -1)
