"""Train one configuration and score it, with either engine."""

import time
from pathlib import Path
from typing import Protocol

from tuneworth.core.errors import UserError, describe
from tuneworth.core.isolation import is_machine_fault
from tuneworth.core.records import OK, Record
from tuneworth.core.spaces import Params
from tuneworth.data.dataset import Array
from tuneworth.nn.compiled import CompiledEngine
from tuneworth.nn.draws import Draws, draw, network_seed
from tuneworth.nn.network import tf
from tuneworth.nn.problem import load_problem
from tuneworth.nn.reference import ReferenceEngine
from tuneworth.nn.scores import score_probabilities

DIVERGED = "diverged: the validation predictions are not numbers"


class Engine(Protocol):
    def prepare(self, params: Params) -> None:
        """Whatever must precede `fit` and is no part of one configuration's time."""

    def fit(self, params: Params, draws: Draws) -> None: ...

    def predict(self, start: int) -> Array:
        """The fitted network's probabilities for the problem's rows from `start` on."""

    def weights(self) -> list[Array]: ...


class Trainer:
    def __init__(self, data: Path, settings: Record) -> None:
        self.settings = settings
        self.problem = load_problem(data, settings)
        kind = CompiledEngine if settings["engine"] == "fast" else ReferenceEngine
        self.engine: Engine = kind(self.problem, settings)

    def train(self, params: Params) -> Record:
        """A result. A fault of the network goes in its status; a fault of the machine is raised."""
        started = time.perf_counter()
        try:
            self.engine.prepare(params)
            started = time.perf_counter()
            outcome = self._fit_and_score(params)
        except (UserError, tf.errors.ResourceExhaustedError):
            raise
        except Exception as error:
            if is_machine_fault(error) or "out of memory" in str(error).lower():
                raise
            outcome = {"status": f"error: {describe(error)}", "validation": None, "test": None}
        return outcome | {
            "params": params,
            "seed": network_seed(self.settings, params),
            "seconds": round(time.perf_counter() - started, 5),
        }

    def _fit_and_score(self, params: Params) -> Record:
        draws = draw(self.problem, self.settings, params)
        self.engine.fit(params, draws)
        start, end, y = draws.order.shape[1], self.problem.n_train, self.problem.y
        probabilities = self.engine.predict(start)
        validation = score_probabilities(y[start:end], probabilities[: end - start])
        if validation is None:
            return {"status": DIVERGED, "validation": None, "test": None}
        test = score_probabilities(y[end:], probabilities[end - start :])
        return {"status": OK, "validation": validation, "test": test}
