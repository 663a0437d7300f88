"""One configuration, fitted on some rows. Every part is a library's, so it loads without us."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import TIME
from tuneworth.decisions.folds import cut_rows, scale_rounds
from tuneworth.decisions.settings import BASELINE, Learner
from tuneworth.decisions.train.baseline import first_columns, frame_decoder
from tuneworth.models.calls import Call
from tuneworth.models.encoding import dense_encoder
from tuneworth.models.libraries import library_of
from tuneworth.models.libraries.plain import Library, Rows
from tuneworth.models.weights import around_one, weight_parameter

_MAX_ROUNDS = 1000
_WATCHED_SHARE = 0.15  # of the rows to fit, which early stopping sets aside
_EXTRA_ROUNDS = 10  # on few watched rows the stop is noisy, and late costs less than early
_REFITTED_BELOW = 3000  # rows
_CALIBRATION = {"cv": 3, "ensemble": False}  # for a classifier that gives only margins
_SCALING, _RELATIVE_GAMMA = "input scaling", "relative gamma"


@dataclass(frozen=True)
class Configuration:
    learner: Learner
    params: Params  # empty for the library's defaults, which never stop early
    seed: int
    rounds: int | None = None  # of boosting, where earlier fits have found them

    @property
    def stops_early(self) -> bool:
        return self.learner.early_stopping and bool(self.params) and self.rounds is None

    @property
    def is_baseline(self) -> bool:
        """The user's model gets only what it cannot do without: no scaling, and no new features."""
        return self.learner.name == BASELINE

    @property
    def library(self) -> type[Library]:
        return library_of(self.learner.class_path, self.learner.estimator)

    @property
    def is_native(self) -> bool:
        is_booster = self.library is not Library
        return self.learner.native_categories or (self.is_baseline and is_booster)

    @property
    def scaler(self) -> str:
        return str(self.params.get(_SCALING, "standard" if self.learner.scaled else "none"))


@dataclass(frozen=True)
class Fitted:
    model: Pipeline  # from the dataset's matrix to probabilities, or to the target's own units
    call: Call
    fit_arguments: Params
    weight_parameter: str | None
    seen: Array | None  # the classes of the rows that it was fitted on
    rounds: int | None

    def output(self, dataset: Dataset, rows: Array) -> Array:
        """A column for each class of the dataset, or one for a quantity."""
        if self.seen is None:
            return np.asarray(self.model.predict(dataset.X[rows]), float).reshape(len(rows), 1)
        probabilities = np.zeros((len(rows), len(dataset.labels)))
        probabilities[:, self.seen] = self.model.predict_proba(dataset.X[rows])
        return probabilities


def fit_in_full(configuration: Configuration, dataset: Dataset, rows: Array) -> Fitted:
    """On few rows, a booster that stopped early is fitted again, with the watched rows too.

    Losing those rows would cost it about as much as tuning gains, and defaults lose none. Under
    `time` they are the latest, and matter however many there are.
    """
    fitted = fit_configuration(configuration, dataset, rows)
    if not configuration.stops_early or fitted.rounds is None:
        return fitted
    rounds = scale_rounds([fitted.rounds + _EXTRA_ROUNDS], 1 / (1 - _WATCHED_SHARE))
    if len(rows) >= _REFITTED_BELOW and dataset.splitter != TIME:
        return replace(fitted, rounds=rounds)
    return fit_configuration(replace(configuration, rounds=rounds), dataset, rows)


def fit_configuration(configuration: Configuration, dataset: Dataset, rows: Array) -> Fitted:
    encoder = _encoder(configuration, dataset)
    X = encoder.fit_transform(dataset.X[rows])
    is_category = _columns_of(configuration, dataset).is_category
    categories = is_category.sum() if configuration.is_native else 0  # they come first
    library = configuration.library(np.arange(X.shape[1]) < categories)
    call = _call(configuration, library, X)
    if dataset.labels and not hasattr(call.build(), "predict_proba"):
        call = Call("sklearn.calibration.CalibratedClassifierCV", _CALIBRATION, (call,))
    model, rounds = call.build(), configuration.rounds
    seen, fitted = _rows_to_fit(configuration, dataset, rows, X)
    if configuration.stops_early:
        _, watched = cut_rows(dataset, rows, 1 - _WATCHED_SHARE, configuration.seed)
        aside = _held_out(dataset, rows, watched)
        rounds = library.fit_while_improving(model, fitted.take(~aside), fitted.take(aside))
    else:
        library.fit(model, fitted)
    arguments = library.fit_arguments(), weight_parameter(model)
    if not dataset.labels and not configuration.is_baseline:
        model = _in_target_units(model, X, dataset.y[rows])
    return Fitted(Pipeline([("encode", encoder), ("model", model)]), call, *arguments, seen, rounds)


def _columns_of(configuration: Configuration, dataset: Dataset) -> Dataset:
    """Calendar features come last, so the others keep their positions."""
    own = [column for column in dataset.columns if not column.part_of]
    return replace(dataset, columns=own) if configuration.is_baseline else dataset


def _encoder(configuration: Configuration, dataset: Dataset) -> Any:
    learner, used = configuration.learner, _columns_of(configuration, dataset)
    if configuration.is_baseline and isinstance(
        Call(learner.class_path, learner.fixed, estimator=learner.estimator).build(), Pipeline
    ):
        return frame_decoder(used.columns)  # it does its own encoding, by the columns' names
    if configuration.is_native:
        encoder = configuration.library.native_encoder(used.is_category)
    else:
        encoder = dense_encoder(used.is_category, configuration.scaler)
    is_whole = len(used.columns) == len(dataset.columns)
    return encoder if is_whole else make_pipeline(first_columns(len(used.columns)), encoder)


def _rows_to_fit(
    configuration: Configuration, dataset: Dataset, rows: Array, X: Any
) -> tuple[Array | None, Rows]:
    """And the classes among them."""
    seen, y, weights = None, dataset.y[rows], dataset.weights_of(rows)
    if dataset.labels:
        # A rare class can be absent from these rows, and XGBoost refuses labels with a gap.
        seen, y = np.unique(y, return_inverse=True)
    if not configuration.is_baseline:
        y = y if dataset.labels else StandardScaler().fit_transform(y[:, None]).ravel()
        weights = None if weights is None else around_one(weights)
    return seen, Rows(X, y, weights)


def _call(configuration: Configuration, library: Library, X: Array) -> Call:
    learner = configuration.learner
    params = {name: value for name, value in configuration.params.items() if name != _SCALING}
    if _RELATIVE_GAMMA in params:
        params["gamma"] = float(params.pop(_RELATIVE_GAMMA) / (X.shape[1] * X.var() or 1))
    # Each fit gets one thread, since fits run side by side.
    arguments = library.quiet | library.threading(1) | library.category_arguments()
    if learner.estimator is None or library.rounds_parameter:
        arguments |= library.seeding(learner.class_path, configuration.seed)
    if library.rounds_parameter and configuration.stops_early:
        arguments[library.rounds_parameter] = _MAX_ROUNDS
    call = Call(learner.class_path, arguments | learner.fixed | params, estimator=learner.estimator)
    if library.rounds_parameter and configuration.rounds is not None:
        call = call.given(**{library.rounds_parameter: max(configuration.rounds, 1)})
    return call


def _held_out(dataset: Dataset, rows: Array, chosen: Array) -> Array:
    """Which of `rows` are `chosen`, except that one row of each class stays to be fitted."""
    aside = np.isin(rows, chosen)
    if dataset.labels:
        classes, firsts = np.unique(dataset.y[rows], return_index=True)
        aside[firsts[~np.isin(classes, dataset.y[rows[~aside]])]] = False
    return aside


def _in_target_units(model: Any, X: Array, y: Array) -> Any:
    """The model is frozen, so this fit only finds the target's scale again."""
    joined = TransformedTargetRegressor(
        FrozenEstimator(model), transformer=StandardScaler(), check_inverse=False
    )
    return joined.fit(X, y)
