"""This module trains and scores one network, and records its learning curve."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.core.isolation import is_machine_fault, timeout
from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.networks.records import Curve, NetworkResult, Scores
from tuneworth.networks.settings import R2, Configuration, TrainingSettings
from tuneworth.networks.train.compiled import CompiledEngine
from tuneworth.networks.train.engine import NetworkEngine
from tuneworth.networks.train.initialization import network_seed
from tuneworth.networks.train.network import clock
from tuneworth.networks.train.own_model import OwnModelEngine
from tuneworth.networks.train.reference import PlainKerasEngine
from tuneworth.networks.train.split_data import SplitData, load_split_data

DIVERGED = Status(StatusKind.DIVERGED, "the validation predictions are not numbers")
PRUNED = Status(StatusKind.PENDING, "a pruner stopped the training")


class Trainer:
    """A trainer loads a prepared dataset once, and then trains and scores networks on it."""

    def __init__(self, dataset_folder: Path, settings: TrainingSettings) -> None:
        self.settings = settings
        self.data = load_split_data(dataset_folder, settings)
        built_in = CompiledEngine if settings.engine == "fast" else PlainKerasEngine
        engine_type = OwnModelEngine if settings.model else built_in
        self.engine: NetworkEngine = engine_type(self.data, settings)

    def train(
        self,
        network: Configuration,
        time_limit: float = math.inf,
        should_stop: Callable[[Curve], bool] | None = None,
    ) -> NetworkResult:
        """Train a network, and return its validation and test scores, and its learning curve.

        `should_stop` is given the curve so far after each epoch, and can end the training. If the
        network is stopped, diverges, times out or raises an error, the result's status says so. A
        fault of the machine, such as a lack of memory, and a mistake in the config are raised.
        """
        recorder = _Recorder(self.engine, self.data, network, should_stop)
        validation = test = None
        try:
            self.engine.prepare(network)
            recorder.start()
            self.engine.fit(network, time.perf_counter() + time_limit, recorder.after_epoch)
            if recorder.is_stopped:
                status = PRUNED
            else:
                validation, test = recorder.final_scores()
                status = OK if validation else DIVERGED
        except TimeoutError:
            result = self.result_without_scores(network, timeout(time_limit), time_limit)
            return result.but(timed_out_at=time_limit, curve=recorder.curve)
        except UserError:
            raise
        except Exception as error:
            if is_machine_fault(error) or "out of memory" in str(error).lower():
                raise
            status = Status.of_error(error)
        result = self.result_without_scores(network, status, recorder.seconds)
        return result.but(validation=validation, test=test, curve=recorder.curve)

    def result_without_scores(
        self, network: Configuration, status: Status, seconds: float
    ) -> NetworkResult:
        return NetworkResult(
            params=network.as_json(),
            seed=network_seed(self.settings, network),
            status=status,
            seconds=round(seconds, 5),
            validation=None,
            test=None,
        )


class _Recorder:
    """A recorder scores and times a network while an engine trains it."""

    def __init__(
        self,
        engine: NetworkEngine,
        data: SplitData,
        network: Configuration,
        should_stop: Callable[[Curve], bool] | None,
    ) -> None:
        self._engine = engine
        self._data = data
        self._should_stop = should_stop
        _, self._rows = data.validation_split(network.validation_split)
        self._first_row = int(self._rows[0])
        objectives = [R2] if data.is_regression else ["accuracy", "auc"]
        self.curve = Curve(scores={name: [] for name in objectives}, seconds=[])
        self.is_stopped = False
        self.start()

    def start(self) -> None:
        """Start the timing afresh."""
        self._epoch_started = clock()
        self._training_seconds = 0.0

    @property
    def seconds(self) -> float:
        """Return the time so far, without that for the curve, which most searches do not need."""
        return self._training_seconds + clock() - self._epoch_started

    def after_epoch(self) -> bool:
        """Add the epoch that has just ended to the curve, and return whether to stop training."""
        self._training_seconds = self.seconds
        predictions = self._engine.predict(self._first_row, self._data.n_train)
        self.curve.seconds.append(round(clock() - self._epoch_started, 5))
        scores = self._data.score(self._rows, predictions[self._rows - self._first_row])
        for name, values in self.curve.scores.items():
            score = getattr(scores, name, None)
            values.append(None if score is None else round(score, 6))
        self.is_stopped = self._should_stop is not None and self._should_stop(self.curve)
        self._epoch_started = clock()
        return self.is_stopped

    def final_scores(self) -> tuple[Scores | None, Scores | None]:
        """Return the validation and test scores. Both are None if the network diverged."""
        data = self._data
        # The test rows follow the validation rows, so one call predicts both.
        predictions = self._engine.predict(self._first_row)
        validation = data.score(self._rows, predictions[self._rows - self._first_row])
        if validation is None:
            return None, None
        test_predictions = predictions[data.n_train - self._first_row :]
        return validation, data.score(slice(data.n_train, None), test_predictions)
