"""Seeding for estimators that draw random numbers without a `random_state` of their own."""

import random
import sys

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
