"""Compare the CPU time of the reference and the fast engine, under Sipper's protocol.

Each measurement is stored when it finishes, so the same command resumes. Those of the reference
engine are kept until you delete them. Those of the fast engine are repeated whenever the code has
changed.
"""

import argparse
import os
import statistics
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

# The numbers of threads must be set before numpy is imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
import pmlb

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Task
from tuneworth.core.worker_tasks import run_isolated
from tuneworth.data.dataset import Dataset
from tuneworth.data.summary import Column
from tuneworth.models.catalog import built_in_algorithms
from tuneworth.search import load_search
from tuneworth.sources.settings import DatasetIdentity
from tuneworth.store.code_digests import workflow_digest
from tuneworth.store.records import read_record, write_record
from tuneworth.tuning.records import Replicate
from tuneworth.tuning.settings import EngineName, ReplicateSettings
from tuneworth.tuning.train.replicate import run_replicate

PAPER_METRICS = {
    "classification": ["accuracy", "balanced_accuracy", "f1_macro"],
    "regression": ["r2", "adjusted_r2", "complement_rmse"],
}


class Suite(NamedTuple):
    """A suite names the datasets, metrics and number of trials of one benchmark table."""

    trials: int
    datasets: dict[str, list[str]]  # This maps each task to the names of its PMLB datasets.
    metrics: dict[str, list[str]] = PAPER_METRICS
    # If this is set, the practical spaces are used, and algorithms without one are left out.
    is_practical: bool = False


SUITES = {
    "paper": Suite(
        50,
        {
            "classification": ["biomed", "wine_recognition", "wdbc"],
            "regression": ["229_pwLinear", "604_fri_c4_500_10"],
        },
    ),
    "large": Suite(3, {"classification": ["phoneme"], "regression": ["225_puma8NH"]}),
    "practical": Suite(
        15,
        {"classification": ["biomed"], "regression": ["229_pwLinear"]},
        {"classification": ["roc_auc"], "regression": ["r2"]},
        is_practical=True,
    ),
}
DEFAULT_AND_SEARCH = ["default", "bayesian"]
ENGINES = ["reference", "fast"]
TIME_LIMIT = 86400


def load_pmlb(name: str, task: Task, cache: Path) -> Dataset:
    X, y = pmlb.fetch_data(name, return_X_y=True, local_cache_dir=str(cache))
    columns = [Column(name=str(index), kind="number") for index in range(X.shape[1])]
    if task == "regression":
        return Dataset(X.astype(float), y.astype(float), task, columns, [])
    labels, codes = np.unique(y, return_inverse=True)
    return Dataset(X.astype(float), codes, task, columns, labels.tolist())


def measure(
    algorithm: str, name: str, suite: str, engine: EngineName, args: Any
) -> list[Replicate]:
    """Return the default and the tuned record of one replicate, computing any that is missing."""
    trials, _, metrics, is_practical = SUITES[suite]
    entry = built_in_algorithms()[algorithm]
    if is_practical:
        entry = entry.but(space=entry.practical)
    code = "" if engine == "reference" else workflow_digest()
    records = []
    for arm in DEFAULT_AND_SEARCH:
        path = args.output / engine / code / suite / algorithm / name / f"{arm}.json"
        if not path.exists():
            settings = ReplicateSettings(
                seed=0,
                dataset=DatasetIdentity(name=f"pmlb/{name}", checksum=""),
                algorithm=entry,
                arm=arm,
                trials=trials,
                folds=5,
                test_size=0.3,
                scaler="minmax",
                metrics=metrics[entry.task],
                engine=engine,
                memory_limit_gb=16,
            )
            import_object(entry.class_path)
            load_search("bayesian")  # The imports happen here, so that they are not timed.
            work = partial(run_replicate, load_pmlb(name, entry.task, args.pmlb_cache), settings, 0)
            write_record(path, run_isolated(work, Replicate, TIME_LIMIT))
        records.append(read_record(path, Replicate))
    return records


def results_only(value: Any) -> Any:
    """Return a record's JSON without what may differ between engines: times and code paths."""
    if isinstance(value, Replicate):
        return results_only(value.as_json())
    if isinstance(value, list):
        return [results_only(item) for item in value]
    if isinstance(value, dict):
        kept = (key for key in value if not key.endswith("seconds") and key != "paths")
        return {key: results_only(value[key]) for key in kept}
    return value


def compare(suite: str, args: Any) -> None:
    """Print a Markdown table of both engines' times, and of whether their results are equal."""
    trials, datasets, _, is_practical = SUITES[suite]
    print(f"\n{suite} suite, {trials} trials\n")
    print("| Algorithm | Reference (s) | Fast (s) | Ratio | Identical |\n|---|--:|--:|--:|---|")
    totals = []
    for algorithm in args.algorithms:
        entry = built_in_algorithms()[algorithm]
        names = datasets[entry.task] if entry.practical or not is_practical else []
        names = [name for name in names if not args.datasets or name in args.datasets]
        records = {
            engine: [
                record for name in names for record in measure(algorithm, name, suite, engine, args)
            ]
            for engine in args.engines
        }
        if not names or len(records) < len(ENGINES):
            continue
        slow, fast = (sum(record.seconds for record in records[engine]) for engine in ENGINES)
        same = results_only(records["reference"]) == results_only(records["fast"])
        totals.append((slow, fast))
        cells = f"{slow:.1f} | {fast:.1f} | {slow / fast:.1f} | {'yes' if same else 'NO'}"
        print(f"| {algorithm} | {cells} |", flush=True)
    if totals:
        slow = sum(reference_seconds for reference_seconds, _ in totals)
        fast = sum(fast_seconds for _, fast_seconds in totals)
        mean = statistics.geometric_mean(
            reference_seconds / fast_seconds for reference_seconds, fast_seconds in totals
        )
        print(f"| Total | {slow:.0f} | {fast:.0f} | {slow / fast:.1f} | |")
        print(f"| Geometric mean | | | {mean:.1f} | |")


def main() -> None:
    algorithms = [name for name, entry in built_in_algorithms().items() if entry.space]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument(
        "--algorithms", nargs="+", choices=algorithms, default=algorithms, metavar="NAME"
    )
    parser.add_argument("--datasets", nargs="+", metavar="NAME", help="only these of a suite's")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    args = parser.parse_args()
    for suite in args.suites:
        compare(suite, args)


if __name__ == "__main__":
    main()
