"""One configuration, fitted on some rows. Every part is a library's, so it loads without us."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.user_table import UserTable
from tuneworth.decisions.configuration import Configuration
from tuneworth.decisions.target_scales import TargetScale, target_transformer
from tuneworth.decisions.train.baseline import fit_baseline, fit_own_steps
from tuneworth.decisions.train.early_stopping import watched_rows
from tuneworth.decisions.train.fitted import Fitted
from tuneworth.models.calls import Call
from tuneworth.models.encoding import any_features_encoder, column_weights, dense_encoder
from tuneworth.models.libraries.plain import Library, Rows
from tuneworth.models.weights import around_one, weight_parameter

_CALIBRATION = {"cv": 3, "ensemble": False}  # for a classifier that gives only margins
_RELATIVE_GAMMA = "relative gamma"


class SetUp(NamedTuple):
    encoder: Any  # fitted
    X: Any  # the rows to fit, encoded
    library: Library
    call: Call
    table: UserTable | None  # where the encoder takes those rows, and not the dataset's matrix


def set_up(configuration: Configuration, dataset: Dataset, rows: Array) -> SetUp:
    table, categories = None, 0
    if configuration.learner.behind:
        table, encoder, X = _behind_own_steps(configuration, dataset, rows)
    else:
        encoder, X = _encoded(configuration, dataset, rows)
        categories = dataset.is_category.sum() * configuration.is_native  # they come first
    library = configuration.library(np.arange(X.shape[1]) < categories)
    call = _call(configuration, dataset, library, X)
    if dataset.labels and not hasattr(call.build(), "predict_proba"):
        call = Call("sklearn.calibration.CalibratedClassifierCV", _CALIBRATION, (call,))
    return SetUp(encoder, X, library, call, table)


def _encoded(configuration: Configuration, dataset: Dataset, rows: Array) -> tuple[Any, Any]:
    if configuration.is_native:
        encoder = configuration.library.native_encoder(dataset.is_category)
    else:
        encoder = dense_encoder(dataset.is_category, configuration.scaler)
    X = encoder.fit_transform(dataset.X[rows])
    if not configuration.weights_columns:
        return encoder, X
    weights = column_weights(X, _target(configuration, dataset, rows)[1], dataset.task)
    return make_pipeline(encoder, FunctionTransformer(partial(np.multiply, weights))), X * weights


def _behind_own_steps(
    configuration: Configuration, dataset: Dataset, rows: Array
) -> tuple[UserTable, Any, Any]:
    assert configuration.learner.behind
    baseline = Configuration(configuration.learner.behind, {}, configuration.seed)
    table, steps, X = fit_own_steps(baseline, dataset, rows)
    adapter = any_features_encoder(keeps_gaps=configuration.is_native)
    return table, make_pipeline(steps, adapter), adapter.fit_transform(X)


def fit_configuration(configuration: Configuration, dataset: Dataset, rows: Array) -> Fitted:
    if configuration.is_baseline:
        return fit_baseline(configuration, dataset, rows)
    encoder, X, library, call, table = set_up(configuration, dataset, rows)
    model = call.build()
    (seen, y), weights = _target(configuration, dataset, rows), dataset.weights_of(rows)
    fitted = Rows(X, y, None if weights is None else around_one(weights))
    if configuration.stops_early:
        aside = watched_rows(dataset, rows, configuration.seed)
        library.fit_while_improving(model, fitted.take(~aside), fitted.take(aside))
    elif configuration.is_staged:
        library.fit_in_rounds(model, fitted)
    else:
        library.fit(model, fitted)
    weighted_by = weight_parameter(model)
    if not dataset.labels:
        model = _in_target_units(model, configuration.target_scale, X, dataset.y[rows])
    pipeline = Pipeline([("encode", encoder), ("model", model)])
    return Fitted(pipeline, call, weighted_by, seen, table)


def _target(
    configuration: Configuration, dataset: Dataset, rows: Array
) -> tuple[Array | None, Array]:
    """The classes among these rows, and the target as the estimator gets it."""
    y = dataset.y[rows]
    if dataset.labels:
        # A rare class can be absent from these rows, and XGBoost refuses labels with a gap.
        return np.unique(y, return_inverse=True)
    return None, target_transformer(configuration.target_scale, y).fit_transform(y[:, None]).ravel()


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


def _in_target_units(model: Any, scale: TargetScale, X: Array, y: Array) -> Any:
    """The model is frozen, so this fit only finds the target's scale again."""
    joined = TransformedTargetRegressor(
        FrozenEstimator(model), transformer=target_transformer(scale, y), check_inverse=False
    )
    return joined.fit(X, y)
