"""One configuration, fitted on some rows. Every part is a library's, so it loads without us."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import TIME
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.folds import scale_rounds
from tuneworth.decisions.train.baseline import fit_baseline
from tuneworth.decisions.train.early_stopping import WATCHED_SHARE, watched_rows
from tuneworth.decisions.train.fitted import Fitted
from tuneworth.models.calls import Call
from tuneworth.models.encoding import dense_encoder
from tuneworth.models.libraries.plain import Library, Rows
from tuneworth.models.weights import around_one, weight_parameter

_MAX_ROUNDS = 1000
_EXTRA_ROUNDS = 10  # on few watched rows the stop is noisy, and late costs less than early
_REFITTED_BELOW = 3000  # rows
_CALIBRATION = {"cv": 3, "ensemble": False}  # for a classifier that gives only margins
_RELATIVE_GAMMA = "relative gamma"


def fit_in_full(configuration: Configuration, dataset: Dataset, rows: Array) -> Fitted:
    """On few rows, a booster that stopped early is fitted again, with the watched rows too.

    Losing those rows would cost it about as much as tuning gains, and defaults lose none. Under
    `time` they are the latest, and matter however many there are.
    """
    fitted = fit_configuration(configuration, dataset, rows)
    if not configuration.stops_early or fitted.rounds is None:
        return fitted
    rounds = scale_rounds([fitted.rounds + _EXTRA_ROUNDS], 1 / (1 - WATCHED_SHARE))
    if len(rows) >= _REFITTED_BELOW and dataset.splitter != TIME:
        return replace(fitted, rounds=rounds)
    return fit_configuration(replace(configuration, rounds=rounds), dataset, rows)


def fit_configuration(configuration: Configuration, dataset: Dataset, rows: Array) -> Fitted:
    if configuration.is_baseline:
        return fit_baseline(configuration, dataset, rows)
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
    model, rounds = call.build(), configuration.rounds
    seen, fitted = _rows_to_fit(dataset, rows, X)
    if configuration.stops_early:
        aside = watched_rows(dataset, rows, configuration.seed)
        rounds = library.fit_while_improving(model, fitted.take(~aside), fitted.take(aside))
    else:
        library.fit(model, fitted)
    weighted_by = weight_parameter(model)
    if not dataset.labels:
        model = _in_target_units(model, X, dataset.y[rows])
    pipeline = Pipeline([("encode", encoder), ("model", model)])
    return Fitted(pipeline, call, weighted_by, seen, library.fit_arguments(), rounds)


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
    if library.rounds_parameter and configuration.stops_early:
        ours[library.rounds_parameter] = _MAX_ROUNDS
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
