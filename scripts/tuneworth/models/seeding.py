"""These functions seed estimators that draw random numbers without a `random_state`."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import numpy as np


def seed_global_generators(seed: int) -> None:
    """Seed the global random generators of Python, NumPy, TensorFlow, PyTorch and Keras.

    The last three are seeded only if they are already imported, so build the estimator first.
    This changes the state of the whole process: call it in a worker, and never in the process
    of someone who uses tuneworth as a library.
    """
    if keras := sys.modules.get("keras"):
        keras.utils.set_random_seed(seed)
    if tensorflow := sys.modules.get("tensorflow"):
        tensorflow.random.set_seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    random.seed(seed)
    np.random.seed(seed)


@contextmanager
def global_generators_seeded(seed: int) -> Iterator[None]:
    """Seed the global generators for a block, and then restore those of Python and NumPy.

    A search that draws from them therefore proposes the same trials whatever the models draw.
    """
    with preserved_random_state():
        seed_global_generators(seed)
        yield


def with_nested_seeds(estimator: Any, seed: int) -> Any:
    """Return the estimator with the seed as each nested `random_state` that is None."""
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    unseeded = [name for name in params if name.endswith("__random_state") and params[name] is None]
    if not unseeded:
        return estimator
    # A nested estimator may be the default of an argument, which all instances share.
    return deepcopy(estimator).set_params(**dict.fromkeys(unseeded, seed))


@contextmanager
def preserved_random_state() -> Iterator[None]:
    """Restore Python's and NumPy's global generators after a fit in the caller's own process."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
