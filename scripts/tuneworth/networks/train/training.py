"""This module trains and scores one network, with either the fast or the reference engine."""

import math
import time
from pathlib import Path
from typing import Protocol

from tuneworth.core.errors import UserError
from tuneworth.core.isolation import is_machine_fault, timeout
from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.data.dataset import Array
from tuneworth.networks.records import BinaryScores, NetworkResult
from tuneworth.networks.settings import NetworkParams, TrainingSettings
from tuneworth.networks.train.compiled import CompiledEngine
from tuneworth.networks.train.initialization import (
    Initialization,
    draw_initialization,
    network_seed,
)
from tuneworth.networks.train.reference import PlainKerasEngine
from tuneworth.networks.train.scores import score_probabilities
from tuneworth.networks.train.split_data import load_split_data

DIVERGED = Status(StatusKind.DIVERGED, "the validation predictions are not numbers")


class NetworkEngine(Protocol):
    """An engine trains one network at a time, and keeps the last one for predicting."""

    def prepare(self, network: NetworkParams) -> None:
        """Do the work that must precede `fit` but is not timed, such as compiling a graph."""

    def fit(
        self, network: NetworkParams, initialization: Initialization, deadline: float = math.inf
    ) -> None:
        """Train a network.

        Raise TimeoutError soon after `time.perf_counter()` passes `deadline`.
        """

    def predict(self, first_row: int) -> Array:
        """Return the probability of the positive class for all rows from `first_row` on."""

    def weights(self) -> list[Array]:
        """Return each layer's kernel and bias, in the order of `Model.get_weights`."""


class Trainer:
    """A trainer loads a prepared dataset once, and then trains and scores networks on it."""

    def __init__(self, dataset_folder: Path, settings: TrainingSettings) -> None:
        self.settings = settings
        self.data = load_split_data(dataset_folder, settings)
        engine_type = CompiledEngine if settings.engine == "fast" else PlainKerasEngine
        self.engine: NetworkEngine = engine_type(self.data, settings)

    def train(self, network: NetworkParams, time_limit: float = math.inf) -> NetworkResult:
        """Train a network, and return its validation and test scores.

        If the network diverges, times out or raises an error, the result's status says so. A fault
        of the machine, such as a lack of memory, and a mistake in the config are raised.
        """
        started = time.perf_counter()
        try:
            self.engine.prepare(network)
            started = time.perf_counter()
            validation, test = self._fit_and_score(network, started + time_limit)
            status = OK if validation else DIVERGED
        except TimeoutError:
            result = self.result_without_scores(network, timeout(time_limit), time_limit)
            return result.but(timed_out_at=time_limit)
        except UserError:
            raise
        except Exception as error:
            if is_machine_fault(error) or "out of memory" in str(error).lower():
                raise
            status = Status.of_error(error)
            validation = test = None
        result = self.result_without_scores(network, status, time.perf_counter() - started)
        return result.but(validation=validation, test=test)

    def result_without_scores(
        self, network: NetworkParams, status: Status, seconds: float
    ) -> NetworkResult:
        return NetworkResult(
            params=network.as_json(),
            seed=network_seed(self.settings, network),
            status=status,
            seconds=round(seconds, 5),
            validation=None,
            test=None,
        )

    def _fit_and_score(
        self, network: NetworkParams, deadline: float
    ) -> tuple[BinaryScores | None, BinaryScores | None]:
        """Return the validation and test scores. Both are None if the network diverged."""
        initialization = draw_initialization(self.data, self.settings, network)
        self.engine.fit(network, initialization, deadline)
        validation_start = initialization.order.shape[1]
        n_validation = self.data.n_train - validation_start
        # The validation rows and then the test rows follow the rows that were fitted.
        y = self.data.y[validation_start:]
        probabilities = self.engine.predict(validation_start)
        validation = score_probabilities(y[:n_validation], probabilities[:n_validation])
        if validation is None:
            return None, None
        return validation, score_probabilities(y[n_validation:], probabilities[n_validation:])
