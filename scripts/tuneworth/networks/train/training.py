"""Train one configuration and score it, with either engine."""

import math
import time
from pathlib import Path
from typing import Protocol

from tuneworth.core.errors import UserError
from tuneworth.core.status import OK, Kind, Status
from tuneworth.data.dataset import Array
from tuneworth.networks.records import NetworkResult, Scores
from tuneworth.networks.settings import Configuration, TrainingSettings
from tuneworth.networks.train.compiled import CompiledEngine
from tuneworth.networks.train.problem import load_problem
from tuneworth.networks.train.random_start import RandomStart, network_seed, random_start
from tuneworth.networks.train.reference import ReferenceEngine
from tuneworth.networks.train.scores import score_probabilities
from tuneworth.store.isolation import is_machine_fault, timeout

DIVERGED = Status(Kind.DIVERGED, "the validation predictions are not numbers")


class Engine(Protocol):
    def prepare(self, network: Configuration) -> None:
        """Whatever must precede `fit` and is no part of one configuration's time."""

    def fit(self, network: Configuration, start: RandomStart, deadline: float = math.inf) -> None:
        """It raises TimeoutError soon after `time.perf_counter()` passes the deadline."""

    def predict(self, start: int) -> Array:
        """The fitted network's probabilities for the problem's rows from `start` on."""

    def weights(self) -> list[Array]: ...


class Trainer:
    def __init__(self, data: Path, settings: TrainingSettings) -> None:
        self.settings = settings
        self.problem = load_problem(data, settings)
        kind = CompiledEngine if settings.engine == "fast" else ReferenceEngine
        self.engine: Engine = kind(self.problem, settings)

    def train(self, network: Configuration, time_limit: float = math.inf) -> NetworkResult:
        """A result. A fault of the network goes in its status; a fault of the machine is raised."""
        started = time.perf_counter()
        try:
            self.engine.prepare(network)
            started = time.perf_counter()
            validation, test = self._fit_and_score(network, started + time_limit)
            status = OK if validation else DIVERGED
        except TimeoutError:
            return self.result(network, timeout(time_limit), time_limit).but(
                timed_out_at=time_limit
            )
        except UserError:
            raise
        except Exception as error:
            if is_machine_fault(error) or "out of memory" in str(error).lower():
                raise
            status, validation, test = Status.of_error(error), None, None
        return self.result(network, status, time.perf_counter() - started).but(
            validation=validation, test=test
        )

    def result(self, network: Configuration, status: Status, seconds: float) -> NetworkResult:
        """Without scores."""
        return NetworkResult(
            params=network.as_json(),
            seed=network_seed(self.settings, network),
            status=status,
            seconds=round(seconds, 5),
            validation=None,
            test=None,
        )

    def _fit_and_score(
        self, network: Configuration, deadline: float
    ) -> tuple[Scores | None, Scores | None]:
        """The validation scores and the test scores."""
        start = random_start(self.problem, self.settings, network)
        self.engine.fit(network, start, deadline)
        first, end, y = start.order.shape[1], self.problem.n_train, self.problem.y
        probabilities = self.engine.predict(first)
        validation = score_probabilities(y[first:end], probabilities[: end - first])
        return validation, validation and score_probabilities(y[end:], probabilities[end - first :])
