"""This module saves the network that a search chose as a Keras model for unscaled features."""

import math
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from tuneworth.core.isolation import is_machine_fault
from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.core.struct import Params
from tuneworth.data.summary import Column
from tuneworth.networks.ranking import median_repeat
from tuneworth.networks.records import ExportRecord, ModelInput, SearchRecord
from tuneworth.networks.settings import Configuration, TrainingSettings
from tuneworth.networks.train.network import keras
from tuneworth.networks.train.split_data import SplitData
from tuneworth.networks.train.training import Trainer
from tuneworth.store.files import atomic

MODEL_FILE = "model.keras"


def save_median_network(
    trainer: Trainer, repeats: list[SearchRecord], folder: Path
) -> ExportRecord:
    """Save the best network of a search's median repeat in `folder`, and return its record.

    A search stores no weights, so the network is trained again from its seed.
    """
    median = median_repeat(repeats)
    if median is None:
        return ExportRecord(status=Status(StatusKind.SKIPPED, "no repeat has a winner"), seconds=0)
    started = time.perf_counter()
    network = trainer.settings.configuration(median.winner.params)
    test = trainer.train(network).test
    if test is None:
        failed = Status(StatusKind.ERROR, "the winner failed when it was trained again")
        return ExportRecord(status=failed, seconds=0)
    predictions = _test_predictions(trainer)
    status = _save(trainer, network, folder / MODEL_FILE)
    return ExportRecord(
        status=status,
        repeat=median.repeat,
        params=median.winner.params,
        file=MODEL_FILE if status == OK else "",
        inputs=describe_inputs(trainer.data),
        test=test,
        # The scores can differ on another kind of processor, whose different rounding an unstable
        # network magnifies.
        reproduced=all(
            math.isclose(value or 0, getattr(median.winner.test, name) or 0, abs_tol=1e-6)
            for name, value in test
        ),
        seconds=round(time.perf_counter() - started, 3),
        **predictions,
    )


def _test_predictions(trainer: Trainer) -> Params:
    """Return the fields of an export record that hold the test rows and their predictions."""
    data = trainer.data
    test = slice(data.n_train, None)
    key = "test_predictions" if data.is_regression else "test_probabilities"
    arrays = {
        "test_rows": data.rows[test],
        "test_targets": data.y[test],
        "test_weights": data.weights_of(test),
        key: trainer.engine.predict(data.n_train),
    }
    return {name: values.tolist() for name, values in arrays.items() if values is not None}


def _save(trainer: Trainer, network: Configuration, path: Path) -> Status:
    """Save the network that was trained last, and return whether that worked.

    Keras cannot save or load every model that it can train, so the user's own is loaded as a test.
    """
    try:
        with atomic(path) as temporary:
            standalone_model(trainer, network).save(temporary)
            if trainer.settings.model:
                load_network(temporary, trainer.settings)
    except Exception as error:
        if is_machine_fault(error) or not trainer.settings.model:
            raise
        return Status.of_error(error)
    return OK


def load_network(path: Path, settings: TrainingSettings) -> Any:
    """Load a saved network. The user's own may have custom layers and lambdas from its module."""
    if not settings.model:
        return keras.saving.load_model(path)
    module = import_module(settings.model.rpartition(".")[0])
    return keras.saving.load_model(path, custom_objects=dict(vars(module)), safe_mode=False)


def standalone_model(trainer: Trainer, network: Configuration) -> Any:
    """Return the network that was trained last as a Keras model that standardises its input.

    For a regression, the model also returns its predictions in the units of the target.
    """
    data = trainer.data
    scaler = data.preprocessor["scale"]
    # A frozen BatchNormalization layer computes exactly (x - mean) / std. Keras' Normalization
    # layer is not used, because it raises a very small standard deviation to a minimum.
    standardise = keras.layers.BatchNormalization(
        epsilon=0.0, center=False, scale=False, trainable=False, dtype="float64", name="standardise"
    )
    inputs = keras.Input(data.X.shape[1:], dtype="float64")
    outputs = trainer.engine.keras_model(network)(keras.ops.cast(standardise(inputs), "float32"))
    if data.is_regression:
        mean, deviation = data.target_scale
        outputs = keras.layers.Rescaling(deviation, mean, dtype="float64")(outputs)
    standardise.set_weights([scaler.mean_, scaler.scale_**2])
    return keras.Model(inputs, outputs)


def describe_inputs(data: SplitData) -> list[ModelInput]:
    """Describe the saved model's input columns: first the numeric ones, then the one-hot ones."""
    numbers = [column for column in data.dataset.columns if column.kind != "category"]
    categories = [column for column in data.dataset.columns if column.kind == "category"]
    inputs = [ModelInput(column=column.name) for column in numbers]
    encoders = getattr(data.preprocessor["encode"], "named_transformers_", None)
    if encoders and numbers:
        medians = encoders["numbers"].statistics_.tolist()
        inputs = [
            model_input.but(if_missing=median)
            for model_input, median in zip(inputs, medians, strict=True)
        ]
    if encoders and categories:
        one_hot = encoders["categories"]
        for column, codes, infrequent_codes in zip(
            categories, one_hot.categories_, one_hot.infrequent_categories_, strict=True
        ):
            infrequent = [] if infrequent_codes is None else _level_names(column, infrequent_codes)
            groups = [[name] for name in _level_names(column, codes) if name not in infrequent]
            if infrequent:
                groups.append(infrequent)
            inputs += [ModelInput(column=column.name, levels=group) for group in groups]
    return inputs


def _level_names(column: Column, codes: Any) -> list[Any]:
    """Return the categories that these codes stand for, with None for a missing value."""
    return [None if math.isnan(code) else column.levels[int(code)] for code in codes]
