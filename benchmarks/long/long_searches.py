"""Run long Optuna searches, to learn what further trials add to a search, and pack the results.

`run` works through the plan of long_plan.py on one thread. It skips the searches that are packed or
finished, and an interrupted search starts again and gives the same result. `pack` adds the finished
searches to the shipped study `long`, as one compressed JSON file each, and changes no other file.

In such a file, `trials` lists every trial in order, and `default` and `dummy` are the algorithm
with default parameters and a constant prediction. Each has its `params`, `fold_scores`, the
`cpu_seconds` of its cross-validation and its `error`, if any. A trial's value is the mean of its
fold scores. The default, the dummy and each trial that beat all earlier trials are refitted on the
whole table, and get a `test_score` on other rows. The sampler never sees a test score.
"""

import argparse
import json
import lzma
import math
import sys
import time
import warnings
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import lightgbm
import optuna
import xgboost
from sklearn.model_selection import KFold, StratifiedKFold
from threadpoolctl import threadpool_limits

sys.path.extend(str(Path(__file__).parents[1] / folder) for folder in ("decide", "evidence"))

from long_models import ScoredSplit, narrow_space, wide_space
from long_plan import PlannedSearch, plan
from machine import add_machine_argument
from plain_models import Params
from plain_search import Problem

PACKED = Path(__file__).parents[2] / "scripts/tuneworth/evidence/studies/long"
SAMPLERS = {"tpe": optuna.samplers.TPESampler, "random": optuna.samplers.RandomSampler}


@dataclass
class Evaluation:
    """The scores of one configuration. A failed cross-validation has no fold scores."""

    params: Params
    fold_scores: list[float] | None = None
    cpu_seconds: float = 0
    test_score: float | None = None
    error: str | None = None


class Evaluator:
    """Cross-validates configurations on a search's table, and scores them on its test rows."""

    def __init__(self, search: PlannedSearch, table_folder: Path) -> None:
        whole = Problem.read(table_folder, search.table.task).whole
        X, y, classes = whole.X_train, whole.y_train, whole.classes
        splitter = StratifiedKFold if classes else KFold
        splits = splitter(search.folds, shuffle=True, random_state=search.seed).split(X, y)
        self.folds = [ScoredSplit(X.iloc[a], y[a], X.iloc[b], y[b], classes) for a, b in splits]
        self.whole = ScoredSplit(X, y, whole.X_test, whole.y_test, classes)
        self.scoring = search.scoring

    def cross_validate(self, algorithm: str, params: Params) -> Evaluation:
        result, started = Evaluation(params), time.process_time()
        try:
            result.fold_scores = [self._score(fold, algorithm, params) for fold in self.folds]
        except Exception as error:
            result.error = _describe(error)
        result.cpu_seconds = round(time.process_time() - started, 3)
        return result

    def add_test_score(self, algorithm: str, result: Evaluation) -> Evaluation:
        try:
            result.test_score = self._score(self.whole, algorithm, result.params)
        except Exception as error:
            result.error = _describe(error)
        return result

    def _score(self, split: ScoredSplit, algorithm: str, params: Params) -> float:
        if not math.isfinite(score := split.score(algorithm, params, self.scoring)):
            raise ValueError(f"The score is {score}.")
        return float(_rounded(score, digits=6))


def _describe(error: Exception) -> str:
    """Return only the first line of the message, since a library may append its stack trace."""
    return f"{type(error).__name__}: {error}".splitlines()[0]


def _rounded(value: Any, digits: int) -> Any:
    """Round a float before it is used, so that the short value that is stored is the exact one."""
    return float(f"{value:.{digits}g}") if isinstance(value, float) else value


def run_search(search: PlannedSearch, table_folder: Path) -> dict[str, Any]:
    """Run one search from its first trial, and return its record."""
    evaluator, algorithm = Evaluator(search, table_folder), search.algorithm
    whole, record = evaluator.whole, asdict(search)
    record |= {"name": search.name, "seed": search.seed, "direction": search.direction}
    record |= {"objective": search.objective, "classes": whole.classes}
    record |= {"features": whole.X_train.shape[1], "test_rows": len(whole.X_test)}
    for key, name in (("dummy", "Dummy"), ("default", algorithm)):
        record[key] = asdict(evaluator.add_test_score(name, evaluator.cross_validate(name, {})))
    if search.space == "wide":
        space = wide_space(algorithm, search.table.rows, whole.classes)
    else:
        space = narrow_space(algorithm, whole.classes)
    record["distributions"] = {
        name: json.loads(optuna.distributions.distribution_to_json(distribution))
        for name, distribution in space.items()
    }
    sampler = SAMPLERS[search.sampler](seed=search.seed)
    study = optuna.create_study(direction=search.direction, sampler=sampler)
    record["trials"] = []
    for _ in range(search.trials):
        trial = study.ask(space)
        params = {name: _rounded(value, digits=3) for name, value in trial.params.items()}
        result = evaluator.cross_validate(algorithm, params)
        if result.fold_scores is None:
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
        else:
            study.tell(trial, fmean(result.fold_scores))
            if study.best_trial.number == trial.number:
                evaluator.add_test_score(algorithm, result)
        record["trials"].append(asdict(result))
    return record


def run(
    searches: list[PlannedSearch], output: Path, pmlb_cache: Path, packed: Path, machine: str
) -> None:
    """Run the searches that are neither packed nor finished, and write each when it ends."""
    libraries = ("numpy", "optuna", "pandas", "scikit-learn", "scipy")
    versions = {name: version(name) for name in libraries}
    versions |= {module.__name__: module.__version__ for module in (lightgbm, xgboost)}
    for number, search in enumerate(searches, start=1):
        file = f"{search.name}.json.xz"
        if (packed / file).exists() or (output / file).exists():
            continue
        started = time.process_time()
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            record = run_search(search, search.table.write(pmlb_cache, output / "tables"))
        seconds = round(time.process_time() - started, 1)
        record |= {"cpu_seconds": seconds, "machine": machine, "versions": versions}
        _write(output / file, lzma.compress(json.dumps(record, separators=(",", ":")).encode()))
        results = [record["dummy"], record["default"], *record["trials"]]
        failures = sum(result["error"] is not None for result in results)
        progress = f"{number}/{len(searches)} {search.name}"
        print(f"{progress}: {seconds} CPU seconds, {failures} failures", flush=True)


def pack(searches: list[PlannedSearch], output: Path, packed: Path) -> None:
    """Copy the finished searches of the plan that are not yet packed."""
    files = [f"{search.name}.json.xz" for search in searches]
    new = [file for file in files if (output / file).exists() and not (packed / file).exists()]
    for file in new:
        _write(packed / file, (output / file).read_bytes())
    total = sum((packed / file).exists() for file in files)
    print(f"Added {len(new)}. Now {total} of {len(files)} searches are packed.")


def _write(path: Path, content: bytes) -> None:
    """Write the file atomically, since its existence marks a search as finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (partial := path.with_suffix(".partial")).write_bytes(content)
    partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", choices=["run", "pack"])
    parser.add_argument("--output", type=Path, required=True, help="the folder of unpacked results")
    parser.add_argument("--pmlb-cache", type=Path, default=Path("pmlb_cache"))
    add_machine_argument(parser)
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    if arguments.command == "run":
        run(plan(), arguments.output, arguments.pmlb_cache, PACKED, arguments.machine)
    else:
        pack(plan(), arguments.output, PACKED)


if __name__ == "__main__":
    main()
