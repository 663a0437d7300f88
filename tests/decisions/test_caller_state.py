"""A decision leaves the caller's process as it found it."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


SCRIPT = """
import logging, multiprocessing, os, random, signal, warnings
from concurrent.futures import ThreadPoolExecutor
import lightgbm, matplotlib, numpy as np, optuna, sklearn, threadpoolctl
from sklearn.datasets import load_diabetes
import tuneworth

def state():
    return {
        "start method": multiprocessing.get_start_method(allow_none=True),
        "optuna": optuna.logging.get_verbosity(),
        "threads": [pool["num_threads"] for pool in threadpoolctl.threadpool_info()],
        "matplotlib": dict(dict.items(matplotlib.rcParams)),
        "sklearn": sklearn.get_config(),
        "logging": (logging.root.level, logging.root.handlers[:]),
        "random": (random.getstate(), np.random.get_state()[1].tolist()),
        "process": (os.getcwd(), dict(os.environ), signal.getsignal(signal.SIGINT)),
    }

def call(seed):
    X, y = load_diabetes(return_X_y=True)
    options = {"trials": 7, "algorithms": ["Linear"], "verbose": False}
    return tuneworth.decide(X, y, seed=seed, **options)

threadpoolctl.threadpool_limits(2)
matplotlib.rcParams["font.size"] = 31
before = state()
alone = call(1)
assert alone.report.exists()
filters = warnings.filters[:]
with ThreadPoolExecutor(2) as pool:
    first, second = pool.map(call, [1, 2])
after = state()
changed = [key for key in before if before[key] != after[key]]
assert not changed, [(key, before[key], after[key]) for key in changed]
assert warnings.filters == filters
assert first.predictions.equals(alone.predictions)
assert not second.predictions.equals(first.predictions)
multiprocessing.set_start_method("spawn")
"""


def test_calls_leave_the_process_as_it_was_even_in_two_threads(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
