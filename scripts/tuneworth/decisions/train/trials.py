"""Run trials, with their folds side by side in the workers, and save each as its last fold ends."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.core.worker_tasks import TaskFailure
from tuneworth.core.workers import Workers
from tuneworth.decisions.records import DecisionTrialRecord, FoldResult
from tuneworth.decisions.selection import TrialResult
from tuneworth.decisions.train.history import TrialHistory, TrialRequest
from tuneworth.decisions.train.pruning import PRUNING_FOLDS, score_if_pruned, validation_scores
from tuneworth.decisions.train.worker import FoldOutcome, FoldTask

# A schedule yields None when there is nothing to start until a running trial ends.
TrialRequests = Iterator[TrialRequest | None]
_PROGRESS_SECONDS = 1


@dataclass(eq=False)
class _RunningTrial:
    request: TrialRequest
    folds: list[int]  # These are in the order in which they are fitted.
    begun: int = 0
    rounds: list[int] = field(default_factory=list)  # A booster's first fold finds these.
    fits: list[FoldResult] = field(default_factory=list)
    started: float = field(default_factory=time.time)

    def owns(self, task: FoldTask) -> bool:
        return task.algorithm == self.request.learner.name and task.spec is self.request.spec

    def next_task(self, time_limit: float) -> FoldTask | None:
        """Return the next fold to fit. The first ones run one by one if the rest depend on them."""
        learner, spec = self.request.learner, self.request.spec
        is_staged = learner.early_stopping and bool(spec.params)
        one_by_one = PRUNING_FOLDS if self.request.incumbent else int(is_staged)
        if self.begun == len(self.folds) or len(self.fits) < min(self.begun, one_by_one):
            return None
        self.begun += 1
        return FoldTask(learner.name, spec, self.folds[self.begun - 1], self.rounds, time_limit)

    def record(self, status: Status) -> DecisionTrialRecord:
        """Return a record with no results yet."""
        seconds = round(sum(fit.seconds for fit in self.fits), 3)
        return DecisionTrialRecord(
            status=status, seconds=seconds, request=self.request.spec, started=self.started
        )


@dataclass
class TrialRunner:
    history: TrialHistory
    save: Callable[[TrialResult], None]
    workers: Workers[FoldTask, FoldOutcome]
    show_progress: Callable[[], None] = lambda: None  # It is called at least once a second.
    fit_limit: float = math.inf  # One fold may take this many seconds.
    seconds_left: Callable[[], float] = lambda: math.inf
    tracebacks: dict[str, str] = field(default_factory=dict)  # It has each algorithm's last one.
    _running: list[_RunningTrial] = field(default_factory=list)

    def run(self, requests: TrialRequests) -> None:
        """Run trials until the requests or the time run out. Unfinished trials are given up."""
        while (left := self.seconds_left()) > 0 and not self.history.has_failed_baseline():
            while self.workers.free and (task := self._next_task(requests)):
                self.workers.start(task, self.fit_limit)
            if not self._running and self.workers.free:
                return
            if ended := self.workers.next_outcome(min(left, _PROGRESS_SECONDS)):
                self._take(*ended)
            self.show_progress()

    def _next_task(self, requests: TrialRequests) -> FoldTask | None:
        for running in self._running:
            if task := running.next_task(self.fit_limit):
                return task
        if (request := next(requests, None)) is None:
            return None
        folds = self.history.problem.folds
        needed = folds.tested if request.spec.is_ablation else folds.in_order_of_fitting
        self._running.append(_RunningTrial(request, needed))
        self.history.running.append(request)
        return self._running[-1].next_task(self.fit_limit)

    def _take(self, task: FoldTask, outcome: FoldOutcome | TaskFailure) -> None:
        running = next(running for running in self._running if running.owns(task))
        if isinstance(outcome, TaskFailure):
            self.workers.abandon(running.owns)
            self.tracebacks[task.algorithm] = outcome.traceback
            self._finish(running, self._failed(running, outcome.status))
            return
        running.fits.append(outcome.result)
        running.rounds = outcome.rounds
        if len(running.fits) == len(running.folds):
            self._finish(running, self._completed(running))
        elif pruned := self._pruned(running):
            self._finish(running, pruned)

    def _failed(self, running: _RunningTrial, status: Status) -> DecisionTrialRecord:
        record = running.record(status)
        if status.kind != StatusKind.TIMEOUT:
            return record
        return record.but(timed_out_at=self.fit_limit, seconds=record.seconds + self.fit_limit)

    def _completed(self, running: _RunningTrial) -> DecisionTrialRecord:
        fits, request = sorted(running.fits, key=lambda fit: fit.fold), running.request
        stages = range(0 if request.spec.is_ablation else len(fits[0].outputs))
        problem, algorithm = self.history.problem, request.learner.name
        scores = [validation_scores(problem, algorithm, fits, stage) for stage in stages]
        return running.record(OK).but(fits=fits, rounds=running.rounds, validations=scores)

    def _pruned(self, running: _RunningTrial) -> DecisionTrialRecord | None:
        if running.request.incumbent is None or len(running.fits) > PRUNING_FOLDS:
            return None
        score = score_if_pruned(self.history.problem, running.fits, running.request.incumbent)
        return None if score is None else running.record(OK).but(dropped_at=score)

    def _finish(self, running: _RunningTrial, record: DecisionTrialRecord) -> None:
        self._running.remove(running)
        self.history.running.remove(running.request)
        self.history.finished.append(TrialResult(running.request.learner.name, record))
        self.save(self.history.finished[-1])
