"""The reference engine: every model fitted afresh by its library, and scored by scikit-learn."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tuneworth.core.status import OK, Kind, Status
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.metrics import reference
from tuneworth.metrics.settings import METRICS
from tuneworth.models.estimators import (
    NoSuchOutput,
    NoWeights,
    Part,
    Predictor,
    estimator_call,
    fit_plain,
)
from tuneworth.models.settings import Estimator
from tuneworth.store.isolation import OUT_OF_MEMORY, is_machine_fault, try_twice_for_memory
from tuneworth.store.workers import in_own_process
from tuneworth.tuning.train.problem import TuningProblem

PLAIN = "plain"
FitFunction = Callable[[Part], Predictor]


@dataclass(frozen=True)
class Evaluation:
    score: float | None  # None unless the status is ok
    seconds: float  # of CPU
    status: Status = OK
    path: str = PLAIN  # the code that fitted the model
    jackknife: list[float | None] | None = None  # on a test file: the score without each block


class ReferenceTuningEngine:
    scorers = reference.SCORERS

    def __init__(self, problem: TuningProblem, algorithm: Estimator) -> None:
        self.problem = problem
        self.algorithm = algorithm
        self.isolates_fits = False  # slow, but a fit that runs out of memory then fails alone

    def validate(self, params: Params, seed: int, metric: str) -> Evaluation:
        """The mean score over the folds of the training part."""
        return self.evaluate(params, seed, metric, self.problem.folds)

    def test(self, params: Params, seed: int, metric: str) -> Evaluation:
        """The score on the test part, after a fit to the whole training part."""
        return self.evaluate(params, seed, metric, [self.problem.final])

    def test_plainly(self, params: Params, seed: int, metric: str) -> Evaluation:
        """The same, but always through the library's public API, in every engine."""
        return self.test(params, seed, metric)

    def evaluate(self, params: Params, seed: int, metric: str, parts: list[Part]) -> Evaluation:
        return self.measure(self.plain_fit(params, seed), [metric], parts)[metric]

    def plain_fit(self, params: Params, seed: int) -> FitFunction:
        def fit(part: Part) -> Predictor:
            call = estimator_call(self.algorithm, params, seed, part.y)
            return fit_plain(call, part, self.problem.classes, seed)

        return fit

    def measure(
        self, fit: FitFunction, metrics: list[str], parts: list[Part], path: str = PLAIN
    ) -> dict[str, Evaluation]:
        """Fit each part once and score it on every metric. A failure is an answer, too."""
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
        self, fit: FitFunction, metrics: list[str], parts: list[Part], path: str
    ) -> dict[str, Evaluation]:
        started = time.process_time()
        scores: dict[str, list[float]] = {metric: [] for metric in metrics}
        failures: dict[str, Status] = {}
        jackknives: dict[str, list[float | None]] = {}
        try:
            for part in parts:
                self._score_part(fit(part), part, scores, failures, jackknives)
        except Exception as error:
            failures = dict.fromkeys(metrics, _status_of(error)) | failures
        seconds = time.process_time() - started
        return {
            metric: replace(
                _summarise(scores[metric], failures.get(metric), seconds, path),
                jackknife=jackknives.get(metric),
            )
            for metric in metrics
        }

    def _score_part(
        self,
        predict: Predictor,
        part: Part,
        scores: dict[str, list[float]],
        failures: dict[str, Status],
        jackknives: dict[str, list[float | None]],
    ) -> None:
        outputs: dict[str, Array] = {}
        for metric in scores:
            needs = METRICS[metric].needs
            try:
                if needs not in outputs:
                    outputs[needs] = _finite(predict(needs))
                score = partial(self._score, metric, part, outputs[needs])
                scores[metric].append(score(slice(None)))
                if (blocks := part.blocks_new) is not None and len(np.unique(blocks)) > 1:
                    found = [score(blocks != block) for block in np.unique(blocks)]
                    jackknives[metric] = [one if math.isfinite(one) else None for one in found]
            except Exception as error:
                failures.setdefault(metric, _status_of(error))

    def _score(self, metric: str, part: Part, output: Array, rows: Array | slice) -> float:
        context = self.problem.context
        if part.weights_new is not None:
            context = replace(context, weights=part.weights_new[rows])
        return float(self.scorers[metric](part.y_new[rows], output[rows], context))


def _finite(output: Array) -> Array:
    if not np.isfinite(output).all():
        raise ArithmeticError("the model predicted values that are not finite")
    return output


def _status_of(error: Exception) -> Status:
    if is_machine_fault(error):
        raise error
    return (
        Status(Kind.SKIPPED, str(error))
        if isinstance(error, NoSuchOutput | NoWeights)
        else Status.of_error(error)
    )


def _summarise(
    scores: list[float], failure: Status | None, seconds: float, path: str
) -> Evaluation:
    # Whether a fold is undefined depends on its rows alone, so every model skips the same ones.
    defined = [score for score in scores if not math.isnan(score)]
    if not failure and not defined:
        failure = Status(Kind.UNDEFINED, "too few rows, or a single class, among the rows scored")
    if not failure and not all(map(math.isfinite, defined)):
        failure = Status(Kind.ERROR, "the score overflowed")
    if failure:
        return Evaluation(None, seconds, failure, path)
    return Evaluation(statistics.fmean(defined), seconds, OK, path)
