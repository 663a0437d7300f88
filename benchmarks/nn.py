"""CPU time of the reference and the fast network engine, on a seeded sample of the space."""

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

# One thread and no GPU, set before the libraries load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", CUDA_VISIBLE_DEVICES="")

import numpy as np
import pmlb

from tuneworth.config.loading import read_config
from tuneworth.core.extensions import WORKFLOW
from tuneworth.core.seeds import canonical
from tuneworth.core.status import Kind
from tuneworth.data.dataset import Dataset, save_dataset
from tuneworth.data.settings import DatasetIdentity
from tuneworth.data.summary import Column, Notes
from tuneworth.networks.settings import NetworkParams, TrainingSettings
from tuneworth.networks.train.training import Trainer
from tuneworth.store.files import Row, write_text

SYNTHETIC = "synthetic"  # of Santander's size: 150,000 training rows of 200 features
# Epochs, batch size, and configurations for each of the four architectures.
CASES = {"wdbc": (10, 128, 4), "spambase": (10, 128, 3), SYNTHETIC: (5, 512, 1)}
SPACE = read_config(WORKFLOW / "presets/paper.yaml")["nn"]["space"]


def load(name: str, cache: Path) -> Dataset:
    if name == SYNTHETIC:
        X = np.random.default_rng(0).normal(size=(200_000, 200))
        y = (X[:, :20].sum(axis=1) > 5.7).astype(int)  # about a tenth are positive
    else:
        X, y = pmlb.fetch_data(name, return_X_y=True, local_cache_dir=str(cache))
    columns = [Column(name=str(index), kind="number") for index in range(X.shape[1])]
    return Dataset(X.astype(float), y, "classification", columns, [0, 1], positive=1)


def sample_configurations(each: int) -> list[NetworkParams]:
    """Every architecture with an optimizer of its own, so that four graphs serve the sample."""
    rng = random.Random(0)
    optimizers = rng.sample(SPACE["optimizer"], len(SPACE["hidden_layers"]))
    return [
        NetworkParams(**{name: rng.choice(values) for name, values in SPACE.items()}).but(
            hidden_layers=layers, optimizer=optimizer
        )
        for layers, optimizer in zip(SPACE["hidden_layers"], optimizers, strict=True)
        for _ in range(each)
    ]


def cpu_seconds(work: Callable[[], Any]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def useful_flops(trainer: Trainer, params: NetworkParams) -> int:
    """Of the matrix products alone. The first layer needs no gradient of its input."""
    data, settings = trainer.data, trainer.settings
    widths = [data.X.shape[1], settings.input_width, *params.hidden_layers, 1]
    weights = [math.prod(pair) for pair in itertools.pairwise(widths)]
    fitted = data.validation_start(params.validation_split)
    training = settings.epochs * fitted * (6 * sum(weights) - 2 * weights[0])
    return int(training + 2 * sum(weights) * (len(data.y) - fitted))


def peak_flops() -> float:
    matrix = np.ones((1500, 1500), np.float32)
    return 2 * 1500**3 / min(cpu_seconds(lambda: matrix @ matrix) for _ in range(8))


def measure(name: str, cache: Path) -> list[Row]:
    epochs, batch_size, each = CASES[name]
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
        save_dataset(load(name, cache), Path(folder), Notes())
        fast = Trainer(Path(folder), settings)
        reference = Trainer(Path(folder), settings.but(engine="reference"))
    configurations = sample_configurations(each)
    if name != SYNTHETIC:
        reference.train(configurations[0])  # the first fit of a process loads more of Keras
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
    status = trainer.train(params).status
    if status.kind == Kind.ERROR:
        raise SystemExit(f"{params}: {status}")


def summary_line(name: str, rows: list[Row], peak: float) -> str:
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
