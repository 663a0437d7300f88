"""This module defines what every engine that trains networks provides."""

from collections.abc import Callable
from typing import Any, Protocol

from tuneworth.data.dataset import Array

# An engine calls such a function after each epoch, and stops training if it returns True.
AfterEpoch = Callable[[], bool]


class NetworkEngine(Protocol):
    """An engine trains one network at a time, and keeps the last one for predicting.

    `network` is a `NetworkParams`, or a `ModelParams` for the engine of the user's own model.
    """

    def prepare(self, network: Any) -> None:
        """Do the work that must precede `fit` but is not timed, such as compiling a graph."""

    def fit(self, network: Any, deadline: float, after_epoch: AfterEpoch) -> None:
        """Train a network from its seed.

        Raise TimeoutError soon after `time.perf_counter()` passes `deadline`.
        """

    def predict(self, first_row: int, end: int | None = None) -> Array:
        """Return the predictions for the rows from `first_row` up to `end`, or to the last row."""

    def keras_model(self, network: Any) -> Any:
        """Return the network that was trained last as a Keras model that is not compiled."""
