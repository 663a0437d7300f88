"""Save each search's winner as a Keras model that takes unscaled features."""

import math
import time
from pathlib import Path
from typing import Any

from tuneworth.core.files import atomic
from tuneworth.core.nn_ranking import median_repeat
from tuneworth.core.records import OK, Record, read_result, result_path, write_record
from tuneworth.core.spaces import Params
from tuneworth.nn.job import stamp, unwritten
from tuneworth.nn.network import build_network, keras
from tuneworth.nn.problem import Problem
from tuneworth.nn.training import Trainer

MODEL_FILE = "model.keras"


def save_winners(job: Record) -> Record:
    trainer = Trainer(Path(job["data"]), job["networks"]["settings"])
    to_save = list(unwritten(job["winners"]))
    for winner, _, path in to_save:
        repeats = range(winner["settings"]["repeats"])
        searches = [read_result(result_path(Path(winner["searches"]), n)) for n in repeats]
        started = time.perf_counter()
        outcome = stamp(winner) | _save_median(trainer, searches, path.with_name(MODEL_FILE))
        write_record(path, outcome | {"seconds": round(time.perf_counter() - started, 3)})
    return {"saved": len(to_save)}


def _save_median(trainer: Trainer, searches: list[Record], path: Path) -> Record:
    """The store keeps no weights, so the winner is trained again from its seed."""
    median = median_repeat(searches)
    if median is None:
        return {"status": "skipped: no repeat has a winner"}
    params, problem = median["winner"]["params"], trainer.problem
    result = trainer.train(params)
    if result["test"] is None:
        return {"status": "error: the winner failed when it was trained again"}
    with atomic(path) as draft:
        standalone_model(trainer, params).save(draft)
    reported = median["winner"]["test"]
    return {
        "status": OK,
        "repeat": median["repeat"],
        "params": params,
        "file": path.name,
        "inputs": describe_inputs(problem),
        "test": result["test"],
        # Another kind of processor can round differently, which an unstable network magnifies.
        "reproduced": all(
            math.isclose(value or 0, reported[name] or 0, abs_tol=1e-6)
            for name, value in result["test"].items()
        ),
        "test_rows": problem.rows[problem.n_train :].tolist(),
        "test_targets": problem.y[problem.n_train :].astype(int).tolist(),
        "test_probabilities": trainer.engine.predict(problem.n_train).tolist(),
    }


def standalone_model(trainer: Trainer, params: Params) -> Any:
    """The network just trained, behind the scaler of its training part."""
    scaler, features = trainer.problem.preprocessor["scale"], trainer.problem.X.shape[1]
    width, layers = trainer.settings["input_width"], params["hidden_layers"]
    network = build_network(features, width, layers, params["activation"], params["dropout"])
    network.set_weights(trainer.engine.weights())
    # Frozen, this is (x - mean) / deviation. Normalization would put a floor under the deviation.
    standardise = keras.layers.BatchNormalization(
        epsilon=0.0, center=False, scale=False, trainable=False, dtype="float64", name="standardise"
    )
    inputs = keras.Input((features,), dtype="float64")
    model = keras.Model(inputs, network(keras.ops.cast(standardise(inputs), "float32")))
    standardise.set_weights([scaler.mean_, scaler.scale_**2])
    return model


def describe_inputs(problem: Problem) -> list[Record]:
    """The model's columns: a number, with what fills its gaps, or 1 for any of some levels."""
    numbers = [column for column in problem.columns if column["kind"] != "category"]
    categories = [column for column in problem.columns if column["kind"] == "category"]
    inputs: list[Record] = [{"column": column["name"]} for column in numbers]
    encoders = getattr(problem.preprocessor["encode"], "named_transformers_", None)
    if encoders and numbers:
        for entry, median in zip(inputs, encoders["numbers"].statistics_, strict=True):
            entry["if_missing"] = float(median)
    if encoders and categories:
        one_hot = encoders["categories"]
        for column, seen, rare in zip(
            categories, one_hot.categories_, one_hot.infrequent_categories_, strict=True
        ):
            others = [] if rare is None else _level_names(column, rare)
            groups = [[name] for name in _level_names(column, seen) if name not in others]
            groups += [others] if others else []
            inputs += [{"column": column["name"], "levels": group} for group in groups]
    return inputs


def _level_names(column: Record, codes: Any) -> list[Any]:
    return [None if math.isnan(code) else column["levels"][int(code)] for code in codes]
