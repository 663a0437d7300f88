"""CPU time of the reference and the fast tuning engine, under the paper's protocol.

Each measurement is stored as it finishes, so the same command resumes. The reference's are kept
until you delete them; the fast engine's are taken again whenever the training code has changed.
"""

import argparse
import os
import statistics
from functools import partial
from pathlib import Path
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before numpy loads

import numpy as np
import pmlb

from tuneworth import catalog
from tuneworth.core.isolation import run_isolated
from tuneworth.core.records import Record, read_record, write_record
from tuneworth.core.seeds import digest
from tuneworth.data.dataset import Dataset
from tuneworth.plan.software import script_digest
from tuneworth.search import load_search
from tuneworth.tuning.default_arm import evaluate_defaults
from tuneworth.tuning.estimators import import_algorithm
from tuneworth.tuning.replicate import run_replicate
from tuneworth.tuning.tuned_arm import tune

SUITES: dict[str, tuple[int, dict[str, list[str]]]] = {  # trials, and datasets by task
    "paper": (
        50,
        {
            "classification": ["biomed", "wine_recognition", "wdbc"],
            "regression": ["229_pwLinear", "604_fri_c4_500_10"],
        },
    ),
    "large": (3, {"classification": ["phoneme"], "regression": ["225_puma8NH"]}),
}
METRICS = {
    "classification": ["accuracy", "balanced_accuracy", "f1_macro"],
    "regression": ["r2", "adjusted_r2", "complement_rmse"],
}
ARMS = {"default": evaluate_defaults, "bayesian": tune}
ENGINES = ["reference", "fast"]
TIME_LIMIT = 86400


def load(name: str, task: str, cache: Path) -> Dataset:
    X, y = pmlb.fetch_data(name, return_X_y=True, local_cache_dir=str(cache))
    columns = [{"name": str(index), "kind": "number"} for index in range(X.shape[1])]
    if task == "regression":
        return Dataset(X.astype(float), y.astype(float), task, columns, [])
    labels, codes = np.unique(y, return_inverse=True)
    return Dataset(X.astype(float), codes, task, columns, labels.tolist())


def measure(algorithm: str, name: str, trials: int, engine: str, args: Any) -> list[Record]:
    """One replicate of both arms."""
    entry = catalog.entries("algorithms")[algorithm] | {"name": algorithm}
    code = (
        ""
        if engine == "reference"
        else digest([script_digest(s) for s in ("tune", "evaluate_defaults")])
    )
    records = []
    for arm, run in ARMS.items():
        path = args.output / engine / code / algorithm / name / f"{arm}.json"
        if not path.exists():
            settings = {
                **{"seed": 0, "dataset": {"name": f"pmlb/{name}"}, "algorithm": entry, "arm": arm},
                **{"trials": trials, "folds": 5, "test_size": 0.3, "scaler": "minmax"},
                **{"metrics": METRICS[entry["task"]], "engine": engine, "memory_limit_gb": 16},
            }
            import_algorithm(entry)
            load_search("bayesian")  # so that its import is not timed
            dataset = load(name, entry["task"], args.pmlb_cache)
            work = partial(run_replicate, run, dataset, settings, 0)
            write_record(path, run_isolated(work, TIME_LIMIT))
        records.append(read_record(path, "metrics"))
    return records


def results_only(value: Any) -> Any:
    """A record without what may differ between engines: times, and the paths taken."""
    if isinstance(value, list):
        return [results_only(item) for item in value]
    if isinstance(value, dict):
        kept = (key for key in value if not key.endswith("seconds") and key != "paths")
        return {key: results_only(value[key]) for key in kept}
    return value


def compare(suite: str, args: Any) -> None:
    trials, datasets = SUITES[suite]
    print(f"\n{suite} suite, {trials} trials\n")
    print("| Algorithm | Reference (s) | Fast (s) | Ratio | Identical |\n|---|--:|--:|--:|---|")
    totals = []
    for algorithm in args.algorithms:
        names = datasets[catalog.entries("algorithms")[algorithm]["task"]]
        names = [name for name in names if not args.datasets or name in args.datasets]
        records = {
            engine: [r for name in names for r in measure(algorithm, name, trials, engine, args)]
            for engine in args.engines
        }
        if not names or len(records) < len(ENGINES):
            continue
        slow, fast = (sum(record["seconds"] for record in records[engine]) for engine in ENGINES)
        same = results_only(records["reference"]) == results_only(records["fast"])
        totals.append((slow, fast))
        cells = f"{slow:.1f} | {fast:.1f} | {slow / fast:.1f} | {'yes' if same else 'NO'}"
        print(f"| {algorithm} | {cells} |", flush=True)
    if totals:
        slow, fast = map(sum, zip(*totals, strict=True))
        mean = statistics.geometric_mean(one / other for one, other in totals)
        print(f"| Total | {slow:.0f} | {fast:.0f} | {slow / fast:.1f} | |")
        print(f"| Geometric mean | | | {mean:.1f} | |")


def main() -> None:
    paper = [name for name, entry in catalog.entries("algorithms").items() if "space" in entry]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--algorithms", nargs="+", choices=paper, default=paper, metavar="NAME")
    parser.add_argument("--datasets", nargs="+", metavar="NAME", help="only these of a suite's")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    args = parser.parse_args()
    for suite in args.suites:
        compare(suite, args)


if __name__ == "__main__":
    main()
