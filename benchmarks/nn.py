"""This benchmark measures the CPU time of both network engines on a seeded sample of networks."""

import argparse
import itertools
import math
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

# The benchmark uses one thread and no GPU. This must be set before the libraries are imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", CUDA_VISIBLE_DEVICES="")

import numpy as np
import pmlb

from tuneworth.config.loading import read_config
from tuneworth.core.extensions import WORKFLOW
from tuneworth.core.seeds import canonical
from tuneworth.core.status import StatusKind
from tuneworth.data.dataset import Dataset
from tuneworth.data.summary import Column, PreparationNotes
from tuneworth.networks.settings import NetworkParams, TrainingSettings
from tuneworth.networks.train.training import Trainer
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.settings import DatasetIdentity
from tuneworth.store.files import Row, write_text

# The synthetic dataset is as large as Santander's, with 150,000 training rows of 200 features.
SYNTHETIC = "synthetic"
# Each dataset has its epochs, its batch size, and the number of networks of each architecture.
CASES = {"wdbc": (10, 128, 4), "spambase": (10, 128, 3), SYNTHETIC: (5, 512, 1)}
SPACE = read_config(WORKFLOW / "presets/paper.yaml")["nn"]["space"]


def load(name: str, cache: Path) -> Dataset:
    """Return a PMLB dataset by its name, or generate the synthetic one."""
    if name == SYNTHETIC:
        X = np.random.default_rng(0).normal(size=(200_000, 200))
        y = (X[:, :20].sum(axis=1) > 5.7).astype(int)  # About a tenth of the rows are positive.
    else:
        X, y = pmlb.fetch_data(name, return_X_y=True, local_cache_dir=str(cache))
    columns = [Column(name=str(index), kind="number") for index in range(X.shape[1])]
    return Dataset(X.astype(float), y, "classification", columns, [0, 1], positive=1)


def sample_configurations(per_architecture: int) -> list[NetworkParams]:
    """Sample random networks, the same number of each architecture.

    All networks of an architecture use the same optimizer, so only one graph is compiled for each.
    """
    rng = random.Random(0)
    optimizers = rng.sample(SPACE["optimizer"], len(SPACE["hidden_layers"]))
    return [
        NetworkParams(**{name: rng.choice(values) for name, values in SPACE.items()}).but(
            hidden_layers=layers, optimizer=optimizer
        )
        for layers, optimizer in zip(SPACE["hidden_layers"], optimizers, strict=True)
        for _ in range(per_architecture)
    ]


def cpu_seconds(work: Callable[[], Any]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def useful_flops(trainer: Trainer, params: NetworkParams) -> int:
    """Count the floating-point operations in the matrix products of training and predicting.

    The first layer is cheaper than the others, because it needs no gradient of its input.
    """
    data = trainer.data
    settings = trainer.settings
    widths = [data.X.shape[1], settings.input_width, *params.hidden_layers, 1]
    weights = [math.prod(pair) for pair in itertools.pairwise(widths)]
    n_training_rows = len(data.validation_split(params.validation_split)[0])
    training = settings.epochs * n_training_rows * (6 * sum(weights) - 2 * weights[0])
    return int(training + 2 * sum(weights) * (len(data.y) - n_training_rows))


def peak_flops() -> float:
    """Measure one core's peak rate of float32 operations per second, on a large matrix product."""
    matrix = np.ones((1500, 1500), np.float32)
    return 2 * 1500**3 / min(cpu_seconds(lambda: matrix @ matrix) for _ in range(8))


def measure(name: str, cache: Path) -> list[Row]:
    """Time the compilation, and the training in both engines, of each sampled network."""
    epochs, batch_size, per_architecture = CASES[name]
    settings = TrainingSettings(
        dataset=DatasetIdentity(name=name, checksum=""),
        seed=0,
        split_seed=0,
        test_size=0.25,
        epochs=epochs,
        batch_size=batch_size,
        input_width=200,
        engine="fast",
    )
    with tempfile.TemporaryDirectory() as folder:
        save_dataset(load(name, cache), Path(folder), PreparationNotes())
        fast = Trainer(Path(folder), settings)
        reference = Trainer(Path(folder), settings.but(engine="reference"))
    configurations = sample_configurations(per_architecture)
    if name != SYNTHETIC:
        # The first fit in a process imports more of Keras, and so is not timed.
        reference.train(configurations[0])
    rows = []
    for params in configurations:
        row = {
            "params": params.as_json(),
            "compile": cpu_seconds(partial(fast.engine.prepare, params)),
        }
        for engine, trainer in (("fast", fast), ("reference", reference)):
            trainer.engine.prepare(params)
            row[engine] = cpu_seconds(partial(train_or_stop, trainer, params))
        rows.append(row | {"flops": useful_flops(fast, params)})
    return rows


def train_or_stop(trainer: Trainer, params: NetworkParams) -> None:
    """Train a network, and end the benchmark if that raises an error."""
    status = trainer.train(params).status
    if status.kind == StatusKind.ERROR:
        raise SystemExit(f"{params}: {status}")


def summary_line(name: str, rows: list[Row], peak: float) -> str:
    """Format the mean measurements on one dataset as a row of the Markdown table."""
    fast, reference, flops = (
        statistics.mean(row[key] for row in rows) for key in ("fast", "reference", "flops")
    )
    compiling = sum(row["compile"] for row in rows) / len(SPACE["hidden_layers"])
    return (
        f"| {name} | {len(rows)} | {reference:.2f} | {fast:.3f} | {reference / fast:.1f} "
        f"| {compiling:.1f} | {flops / fast / peak:.0%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--pmlb-cache", type=Path, default=Path("pmlb_cache"))
    parser.add_argument("--data", nargs="+", choices=list(CASES), default=list(CASES))
    args = parser.parse_args()
    peak = peak_flops()
    measured = {name: measure(name, args.pmlb_cache) for name in args.data}
    lines = [
        "| Data | Networks | Reference, s | Fast, s | Ratio | Compile, s | Share of peak |",
        "|---|---:|---:|---:|---:|---:|---:|",
        *(summary_line(name, rows, peak) for name, rows in measured.items()),
        f"\nMean CPU seconds a network. The core's float32 peak: {peak / 1e9:.0f} GFLOP/s.\n",
    ]
    write_text(
        args.output / "measurements.json", canonical({"peak_flops": peak, "networks": measured})
    )
    write_text(args.output / "summary.md", "\n".join(lines))
    print("\n".join(lines))


if __name__ == "__main__":
    main()
