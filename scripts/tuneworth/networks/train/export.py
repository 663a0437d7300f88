"""Save each search's winner as a Keras model that takes unscaled features."""

import math
import time
from pathlib import Path
from typing import Any

from tuneworth.core.status import OK, Kind, Status
from tuneworth.data.summary import Column
from tuneworth.networks.ranking import median_repeat
from tuneworth.networks.records import ExportRecord, ModelInput, SearchRecord
from tuneworth.networks.settings import Configuration
from tuneworth.networks.train.network import build_network, keras
from tuneworth.networks.train.problem import NetworkProblem
from tuneworth.networks.train.training import Trainer
from tuneworth.store.files import atomic

MODEL_FILE = "model.keras"


def save_median(trainer: Trainer, searches: list[SearchRecord], folder: Path) -> ExportRecord:
    """No weights are stored with the results, so the winner is trained again from its seed."""
    if (median := median_repeat(searches)) is None:
        return ExportRecord(status=Status(Kind.SKIPPED, "no repeat has a winner"), seconds=0)
    started = time.perf_counter()
    network, problem = Configuration(**median.winner.params), trainer.problem
    if (test := trainer.train(network).test) is None:
        failed = Status(Kind.ERROR, "the winner failed when it was trained again")
        return ExportRecord(status=failed, seconds=0)
    with atomic(folder / MODEL_FILE) as draft:
        standalone_model(trainer, network).save(draft)
    return ExportRecord(
        status=OK,
        repeat=median.repeat,
        params=median.winner.params,
        file=MODEL_FILE,
        inputs=describe_inputs(problem),
        test=test,
        # Another kind of processor can round differently, which an unstable network magnifies.
        reproduced=all(
            math.isclose(value or 0, getattr(median.winner.test, name) or 0, abs_tol=1e-6)
            for name, value in test
        ),
        test_rows=problem.rows[problem.n_train :].tolist(),
        test_targets=problem.y[problem.n_train :].astype(int).tolist(),
        test_probabilities=trainer.engine.predict(problem.n_train).tolist(),
        seconds=round(time.perf_counter() - started, 3),
    )


def standalone_model(trainer: Trainer, chosen: Configuration) -> Any:
    """The network just trained, behind the scaler of its training part."""
    scaler, features = trainer.problem.preprocessor["scale"], trainer.problem.X.shape[1]
    width, layers = trainer.settings.input_width, chosen.hidden_layers
    network = build_network(features, width, layers, chosen.activation, chosen.dropout)
    network.set_weights(trainer.engine.weights())
    # Frozen, this is (x - mean) / deviation. Normalization would put a floor under the deviation.
    standardise = keras.layers.BatchNormalization(
        epsilon=0.0, center=False, scale=False, trainable=False, dtype="float64", name="standardise"
    )
    inputs = keras.Input((features,), dtype="float64")
    model = keras.Model(inputs, network(keras.ops.cast(standardise(inputs), "float32")))
    standardise.set_weights([scaler.mean_, scaler.scale_**2])
    return model


def describe_inputs(problem: NetworkProblem) -> list[ModelInput]:
    """The saved model's columns, in order."""
    numbers = [column for column in problem.columns if column.kind != "category"]
    categories = [column for column in problem.columns if column.kind == "category"]
    inputs = [ModelInput(column=column.name) for column in numbers]
    encoders = getattr(problem.preprocessor["encode"], "named_transformers_", None)
    if encoders and numbers:
        medians = encoders["numbers"].statistics_.tolist()
        inputs = [one.but(if_missing=median) for one, median in zip(inputs, medians, strict=True)]
    if encoders and categories:
        one_hot = encoders["categories"]
        for column, seen, rare in zip(
            categories, one_hot.categories_, one_hot.infrequent_categories_, strict=True
        ):
            others = [] if rare is None else _level_names(column, rare)
            groups = [[name] for name in _level_names(column, seen) if name not in others]
            groups += [others] if others else []
            inputs += [ModelInput(column=column.name, levels=group) for group in groups]
    return inputs


def _level_names(column: Column, codes: Any) -> list[Any]:
    return [None if math.isnan(code) else column.levels[int(code)] for code in codes]
