"""One replicate of one arm, from the dataset to its record."""

import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sklearn.exceptions import ConvergenceWarning

from tuneworth.core.protocol import Settings
from tuneworth.core.records import OK, Record
from tuneworth.data.dataset import Dataset
from tuneworth.tuning.contest import Contest
from tuneworth.tuning.engines import make_engine
from tuneworth.tuning.problem import Problem, prepare_problem

Arm = Callable[[Contest, Settings, int], Record]
# Solving a kernel system holds about this many rows x rows matrices of 8-byte numbers.
KERNEL_COPIES = 3


def run_replicate(arm: Arm, dataset: Dataset, settings: Settings, replicate: int) -> Record:
    started = time.process_time()
    with expected_warnings_hidden():
        problem = prepare_problem(dataset, settings, replicate)
        record: Record = {
            "status": reason_to_skip(problem, settings) or OK,
            "split_seed": problem.split_seed,
            "fold_seed": problem.fold_seed,
            "n_train": len(problem.final.y),
            "n_test": len(problem.final.y_new),
        }
        if record["status"] == OK:
            engine = make_engine(problem, settings)
            record["metrics"] = {
                metric: arm(Contest(engine, metric), settings, replicate)
                for metric in settings["metrics"]
            }
    return record | {"seconds": round(time.process_time() - started, 6)}


def reason_to_skip(problem: Problem, settings: Settings) -> str | None:
    algorithm, X = settings["algorithm"], problem.final.X
    if algorithm.get("non_negative") and X.min() < 0:
        return (
            f"skipped: it needs non-negative features, and scaler {settings['scaler']} leaves some"
        )
    gigabytes = KERNEL_COPIES * 8 * len(X) ** 2 / 1e9
    if algorithm.get("kernel_matrix") and gigabytes > settings["memory_limit_gb"]:
        return (
            f"skipped: its kernel matrix for {len(X):,} rows needs {gigabytes:,.1f} GB, "
            f"above tuning.memory_limit_gb ({settings['memory_limit_gb']:g})"
        )
    return None


@contextmanager
def expected_warnings_hidden() -> Iterator[None]:
    """A search tries poor settings on small folds by design. Deprecations still show."""
    with warnings.catch_warnings():
        for category in (ConvergenceWarning, RuntimeWarning, UserWarning):
            warnings.filterwarnings("ignore", category=category)
        yield
