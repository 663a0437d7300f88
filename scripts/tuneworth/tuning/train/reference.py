"""The reference engine fits every model through its library's public API, without caching.

It scores with scikit-learn's metrics, and defines the results that the fast engine must match.
"""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tuneworth.core.isolation import OUT_OF_MEMORY, is_machine_fault, try_twice_for_memory
from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.core.struct import Params
from tuneworth.core.worker_tasks import in_own_process
from tuneworth.data.dataset import Array
from tuneworth.metrics import reference
from tuneworth.metrics.settings import METRICS
from tuneworth.models.estimators import (
    NoSuchOutput,
    NoWeights,
    Predictor,
    TrainTestData,
    estimator_call,
    fit_plain,
)
from tuneworth.models.settings import AlgorithmSettings
from tuneworth.tuning.train.problem import TuningProblem

# Records use this name for a fit through the library's public API.
PLAIN = "plain"
# A FitFunction fits a model to a split's training rows, and returns its predictor.
FitFunction = Callable[[TrainTestData], Predictor]


@dataclass(frozen=True)
class Evaluation:
    """An Evaluation is one configuration's mean score in one metric, or its failure."""

    score: float | None  # This is None unless the status is OK.
    seconds: float  # This is the CPU time of fitting and scoring.
    status: Status = OK
    path: str = PLAIN  # This names the code that fitted the model.
    # With a fixed test file, these are the scores with each block of rows left out in turn.
    jackknife: list[float | None] | None = None


class ReferenceTuningEngine:
    """A ReferenceTuningEngine fits and scores an algorithm's configurations on one replicate."""

    scorers = reference.SCORERS

    def __init__(self, problem: TuningProblem, algorithm: AlgorithmSettings) -> None:
        self.problem = problem
        self.algorithm = algorithm
        # If this is set, each evaluation runs in its own process. That is slow, but one that runs
        # out of memory then fails alone.
        self.isolates_fits = False

    def validate(self, params: Params, seed: int, metric: str) -> Evaluation:
        """Return the mean cross-validation score on the training rows."""
        return self.evaluate(params, seed, metric, self.problem.folds)

    def test(self, params: Params, seed: int, metric: str) -> Evaluation:
        """Fit the configuration to all training rows, and return its score on the test rows."""
        return self.evaluate(params, seed, metric, [self.problem.final])

    def test_with_public_api(self, params: Params, seed: int, metric: str) -> Evaluation:
        """Return the test score of a fit through the library's public API, in any engine."""
        return self.test(params, seed, metric)

    def evaluate(
        self, params: Params, seed: int, metric: str, parts: list[TrainTestData]
    ) -> Evaluation:
        """Fit the configuration to each of `parts`, and return its mean score."""
        return self.measure(self.plain_fit(params, seed), [metric], parts)[metric]

    def plain_fit(self, params: Params, seed: int) -> FitFunction:
        """Return a function that fits the configuration through the library's public API."""

        def fit(part: TrainTestData) -> Predictor:
            call = estimator_call(self.algorithm, params, seed, part.y)
            return fit_plain(call, part, self.problem.classes, seed)

        return fit

    def measure(
        self, fit: FitFunction, metrics: list[str], parts: list[TrainTestData], path: str = PLAIN
    ) -> dict[str, Evaluation]:
        """Fit once to each of `parts`, and return the mean score in every metric.

        A failed fit is returned as an Evaluation without a score. Only a fault of the machine, such
        as a lack of memory, can be raised.
        """
        work = partial(self._measure, fit, metrics, parts, path)
        if not self.isolates_fits:
            return work()
        started = time.monotonic()
        measured = try_twice_for_memory(partial(in_own_process, work)) or OUT_OF_MEMORY
        if isinstance(measured, Status):
            return dict.fromkeys(
                metrics, Evaluation(None, time.monotonic() - started, measured, path)
            )
        return measured

    def _measure(
        self, fit: FitFunction, metrics: list[str], parts: list[TrainTestData], path: str
    ) -> dict[str, Evaluation]:
        """Do the work of `measure` in the current process."""
        started = time.process_time()
        scores: dict[str, list[float]] = {metric: [] for metric in metrics}
        failures: dict[str, Status] = {}
        jackknives: dict[str, list[float | None]] = {}
        try:
            for part in parts:
                self._score_part(fit(part), part, scores, failures, jackknives)
        except Exception as error:
            failures = dict.fromkeys(metrics, _failure_status(error)) | failures
        seconds = time.process_time() - started
        return {
            metric: replace(
                _mean_evaluation(scores[metric], failures.get(metric), seconds, path),
                jackknife=jackknives.get(metric),
            )
            for metric in metrics
        }

    def _score_part(
        self,
        predict: Predictor,
        part: TrainTestData,
        scores: dict[str, list[float]],
        failures: dict[str, Status],
        jackknives: dict[str, list[float | None]],
    ) -> None:
        """Score one model in each metric, adding to `scores`, `failures` and `jackknives`."""
        outputs: dict[str, Array] = {}
        for metric in scores:
            needs = METRICS[metric].needs
            try:
                if needs not in outputs:
                    outputs[needs] = _require_finite(predict(needs))
                score = partial(self._score, metric, part, outputs[needs])
                scores[metric].append(score(slice(None)))
                blocks = part.blocks_new
                if blocks is not None and len(np.unique(blocks)) > 1:
                    left_out = [score(blocks != block) for block in np.unique(blocks)]
                    jackknives[metric] = [
                        value if math.isfinite(value) else None for value in left_out
                    ]
            except Exception as error:
                failures.setdefault(metric, _failure_status(error))

    def _score(self, metric: str, part: TrainTestData, output: Array, rows: Array | slice) -> float:
        context = self.problem.context
        if part.weights_new is not None:
            context = replace(context, weights=part.weights_new[rows])
        return float(self.scorers[metric](part.y_new[rows], output[rows], context))


def _require_finite(output: Array) -> Array:
    if not np.isfinite(output).all():
        raise ArithmeticError("the model predicted values that are not finite")
    return output


def _failure_status(error: Exception) -> Status:
    """Return the status that records an error, or raise the error if the machine is at fault."""
    if is_machine_fault(error):
        raise error
    if isinstance(error, NoSuchOutput | NoWeights):
        return Status(StatusKind.SKIPPED, str(error))
    return Status.of_error(error)


def _mean_evaluation(
    scores: list[float], failure: Status | None, seconds: float, path: str
) -> Evaluation:
    """Return the mean of the folds' scores, ignoring folds on which the metric is undefined."""
    # Whether a metric is undefined depends only on a fold's rows, so all models skip the same
    # folds.
    defined = [score for score in scores if not math.isnan(score)]
    if not failure and not defined:
        failure = Status(
            StatusKind.UNDEFINED, "too few rows, or a single class, among the rows scored"
        )
    if not failure and not all(map(math.isfinite, defined)):
        failure = Status(StatusKind.ERROR, "the score overflowed")
    if failure:
        return Evaluation(None, seconds, failure, path)
    return Evaluation(statistics.fmean(defined), seconds, OK, path)
