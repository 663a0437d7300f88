"""This module saves the network that a search chose as a Keras model for unscaled features."""

import math
import time
from pathlib import Path
from typing import Any

from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.data.summary import Column
from tuneworth.networks.ranking import median_repeat
from tuneworth.networks.records import ExportRecord, ModelInput, SearchRecord
from tuneworth.networks.settings import NetworkParams
from tuneworth.networks.train.network import build_network, keras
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
    network = NetworkParams(**median.winner.params)
    data = trainer.data
    test = trainer.train(network).test
    if test is None:
        failed = Status(StatusKind.ERROR, "the winner failed when it was trained again")
        return ExportRecord(status=failed, seconds=0)
    with atomic(folder / MODEL_FILE) as temporary:
        standalone_model(trainer, network).save(temporary)
    return ExportRecord(
        status=OK,
        repeat=median.repeat,
        params=median.winner.params,
        file=MODEL_FILE,
        inputs=describe_inputs(data),
        test=test,
        # The scores can differ on another kind of processor, whose different rounding an unstable
        # network magnifies.
        reproduced=all(
            math.isclose(value or 0, getattr(median.winner.test, name) or 0, abs_tol=1e-6)
            for name, value in test
        ),
        test_rows=data.rows[data.n_train :].tolist(),
        test_targets=data.y[data.n_train :].astype(int).tolist(),
        test_probabilities=trainer.engine.predict(data.n_train).tolist(),
        seconds=round(time.perf_counter() - started, 3),
    )


def standalone_model(trainer: Trainer, params: NetworkParams) -> Any:
    """Return the network that was trained last as a Keras model that standardises its input."""
    scaler = trainer.data.preprocessor["scale"]
    n_features = trainer.data.X.shape[1]
    network = build_network(
        n_features,
        trainer.settings.input_width,
        params.hidden_layers,
        params.activation,
        params.dropout,
    )
    network.set_weights(trainer.engine.weights())
    # A frozen BatchNormalization layer computes exactly (x - mean) / std. Keras' Normalization
    # layer is not used, because it raises a very small standard deviation to a minimum.
    standardise = keras.layers.BatchNormalization(
        epsilon=0.0, center=False, scale=False, trainable=False, dtype="float64", name="standardise"
    )
    inputs = keras.Input((n_features,), dtype="float64")
    model = keras.Model(inputs, network(keras.ops.cast(standardise(inputs), "float32")))
    standardise.set_weights([scaler.mean_, scaler.scale_**2])
    return model


def describe_inputs(data: SplitData) -> list[ModelInput]:
    """Describe the saved model's input columns: first the numeric ones, then the one-hot ones."""
    numbers = [column for column in data.columns if column.kind != "category"]
    categories = [column for column in data.columns if column.kind == "category"]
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
