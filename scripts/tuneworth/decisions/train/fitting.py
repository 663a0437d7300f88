"""One configuration, fitted on some rows. Every part is a library's, so it loads without us."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from tuneworth.data.dataset import Array, Dataset
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.train.baseline import fit_baseline
from tuneworth.decisions.train.early_stopping import watched_rows
from tuneworth.decisions.train.fitted import Fitted
from tuneworth.models.calls import Call
from tuneworth.models.encoding import dense_encoder
from tuneworth.models.libraries.plain import Library, Rows
from tuneworth.models.weights import around_one, weight_parameter

_CALIBRATION = {"cv": 3, "ensemble": False}  # for a classifier that gives only margins
_RELATIVE_GAMMA = "relative gamma"


class SetUp(NamedTuple):
    encoder: Any  # fitted
    X: Any  # the rows to fit, encoded
    library: Library
    call: Call


def set_up(configuration: Configuration, dataset: Dataset, rows: Array) -> SetUp:
    if configuration.is_native:
        encoder = configuration.library.native_encoder(dataset.is_category)
    else:
        encoder = dense_encoder(dataset.is_category, configuration.scaler)
    X = encoder.fit_transform(dataset.X[rows])
    categories = dataset.is_category.sum() if configuration.is_native else 0  # they come first
    library = configuration.library(np.arange(X.shape[1]) < categories)
    call = _call(configuration, dataset, library, X)
    if dataset.labels and not hasattr(call.build(), "predict_proba"):
        call = Call("sklearn.calibration.CalibratedClassifierCV", _CALIBRATION, (call,))
    return SetUp(encoder, X, library, call)


def fit_configuration(configuration: Configuration, dataset: Dataset, rows: Array) -> Fitted:
    if configuration.is_baseline:
        return fit_baseline(configuration, dataset, rows)
    encoder, X, library, call = set_up(configuration, dataset, rows)
    model = call.build()
    seen, fitted = _rows_to_fit(dataset, rows, X)
    if configuration.stops_early:
        aside = watched_rows(dataset, rows, configuration.seed)
        library.fit_while_improving(model, fitted.take(~aside), fitted.take(aside))
    elif configuration.is_staged:
        library.fit_in_rounds(model, fitted)
    else:
        library.fit(model, fitted)
    weighted_by = weight_parameter(model)
    if not dataset.labels:
        model = _in_target_units(model, X, dataset.y[rows])
    pipeline = Pipeline([("encode", encoder), ("model", model)])
    return Fitted(pipeline, call, weighted_by, seen)


def _rows_to_fit(dataset: Dataset, rows: Array, X: Any) -> tuple[Array | None, Rows]:
    """And the classes among them."""
    seen, y, weights = None, dataset.y[rows], dataset.weights_of(rows)
    if dataset.labels:
        # A rare class can be absent from these rows, and XGBoost refuses labels with a gap.
        seen, y = np.unique(y, return_inverse=True)
    else:
        y = StandardScaler().fit_transform(y[:, None]).ravel()
    return seen, Rows(X, y, None if weights is None else around_one(weights))


def _call(configuration: Configuration, dataset: Dataset, library: Library, X: Array) -> Call:
    path, given = configuration.learner.class_path, configuration.arguments(dataset)
    # Each fit gets one thread, since fits run side by side.
    ours = library.quiet | library.threading(1) | library.category_arguments()
    ours |= library.seeding(path, configuration.seed)
    call = Call(path, library.unless_given(ours, given) | given)
    if _RELATIVE_GAMMA not in given:
        return call
    gamma = float(given[_RELATIVE_GAMMA] / (X.shape[1] * X.var() or 1))
    return call.without(_RELATIVE_GAMMA).given(gamma=gamma)


def _in_target_units(model: Any, X: Array, y: Array) -> Any:
    """The model is frozen, so this fit only finds the target's scale again."""
    joined = TransformedTargetRegressor(
        FrozenEstimator(model), transformer=StandardScaler(), check_inverse=False
    )
    return joined.fit(X, y)
