"""Fit one configuration on some rows. Every fitted part loads without this package."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.user_table import UserTable
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.train.early_stopping import validation_mask
from tuneworth.decisions.train.fitted import FittedModel
from tuneworth.decisions.train.user_inputs import fit_user_model, fit_user_preprocessing
from tuneworth.models.calls import EstimatorCall
from tuneworth.models.encoding import any_features_encoder, column_weights, dense_encoder
from tuneworth.models.libraries.plain import Library, TrainingRows
from tuneworth.models.weights import around_one, weight_parameters

_CALIBRATION = {"cv": 3, "ensemble": False}  # This calibrates a classifier with only margins.
_RELATIVE_GAMMA = "relative gamma"


class EncodedRows(NamedTuple):
    """The training rows as one of our estimators takes them, and the call that builds it."""

    encoder: Any  # It is fitted.
    X: Any
    library: Library
    call: EstimatorCall
    table: UserTable | None  # If this is set, the encoder takes these rows, and not the matrix.


def fit_configuration(
    configuration: ModelConfiguration, dataset: Dataset, rows: Array
) -> FittedModel:
    if configuration.is_baseline:
        return fit_user_model(configuration, dataset, rows)
    encoder, X, library, call, table = encode_rows(configuration, dataset, rows)
    model = call.build()
    classes, y = _target(configuration, dataset, rows)
    weights = dataset.weights_of(rows)
    training = TrainingRows(X, y, None if weights is None else around_one(weights))
    if configuration.stops_early:
        is_validation = validation_mask(dataset, rows, configuration.seed)
        library.fit_with_early_stopping(
            model, training.take(~is_validation), training.take(is_validation)
        )
    elif configuration.is_staged:
        library.fit_in_rounds(model, training)
    else:
        library.fit(model, training)
    used_weights = weights is not None and bool(weight_parameters(model))
    if not dataset.labels:
        # The model is frozen, so this fit only finds the target's scale again.
        transformer = configuration.target_transform(dataset).transformer(dataset.y[rows])
        model = TransformedTargetRegressor(
            FrozenEstimator(model), transformer=transformer, check_inverse=False
        ).fit(X, dataset.y[rows])
    return FittedModel(
        Pipeline([("encode", encoder), ("model", model)]), used_weights, classes, table
    )


def encode_rows(configuration: ModelConfiguration, dataset: Dataset, rows: Array) -> EncodedRows:
    table, categories = None, 0
    if configuration.learner.behind:
        user = configuration.learner.user_model
        table, steps, X = fit_user_preprocessing(user, configuration.seed, dataset, rows)
        to_numbers = any_features_encoder(keeps_missing=configuration.is_native)
        encoder, X = make_pipeline(steps, to_numbers), to_numbers.fit_transform(X)
    else:
        encoder, X = _with_our_encoder(configuration, dataset, rows)
        categories = dataset.is_category.sum() if configuration.is_native else 0  # They come first.
    library = configuration.library(np.arange(X.shape[1]) < categories)
    call = _estimator_call(configuration, dataset, library, X)
    if dataset.labels and not hasattr(call.build(), "predict_proba"):
        call = EstimatorCall("sklearn.calibration.CalibratedClassifierCV", _CALIBRATION, (call,))
    return EncodedRows(encoder, X, library, call, table)


def _with_our_encoder(
    configuration: ModelConfiguration, dataset: Dataset, rows: Array
) -> tuple[Any, Any]:
    if configuration.is_native:
        encoder = configuration.library.native_encoder(dataset.is_category)
    else:
        encoder = dense_encoder(dataset.is_category, configuration.scaler)
    X = encoder.fit_transform(dataset.X[rows])
    if not configuration.weights_columns:
        return encoder, X
    weights = column_weights(X, _target(configuration, dataset, rows)[1], dataset.task)
    return make_pipeline(encoder, FunctionTransformer(partial(np.multiply, weights))), X * weights


def _target(
    configuration: ModelConfiguration, dataset: Dataset, rows: Array
) -> tuple[Array | None, Array]:
    """Return the classes among these rows, and the target as the estimator gets it."""
    y = dataset.y[rows]
    if dataset.labels:
        # A rare class can be absent from these rows, and XGBoost refuses labels that skip a number.
        return np.unique(y, return_inverse=True)
    transformer = configuration.target_transform(dataset).transformer(y)
    return None, transformer.fit_transform(y[:, None]).ravel()


def _estimator_call(
    configuration: ModelConfiguration, dataset: Dataset, library: Library, X: Array
) -> EstimatorCall:
    path, given = configuration.learner.class_path, configuration.arguments(dataset)
    # Each fit gets one thread, since fits run side by side.
    ours = library.quiet | library.threading(1) | library.category_arguments()
    ours |= library.seeding(path, configuration.seed)
    constraints = _monotone_arguments(configuration, dataset, library)
    call = EstimatorCall(path, library.unless_given(ours, given) | given | constraints)
    if _RELATIVE_GAMMA not in given:
        return call
    gamma = float(given[_RELATIVE_GAMMA] / (X.shape[1] * X.var() or 1))
    return call.without(_RELATIVE_GAMMA).given(gamma=gamma)


def _monotone_arguments(
    configuration: ModelConfiguration, dataset: Dataset, library: Library
) -> Params:
    """Return the user's monotone constraints in the order of the encoded columns."""
    if not (by_column := configuration.learner.monotone):
        return {}
    columns = sorted(dataset.columns, key=lambda column: column.kind != "category")
    directions = tuple(0 if column.part_of else by_column.get(column.name, 0) for column in columns)
    return {str(library.monotone_parameter): directions}
