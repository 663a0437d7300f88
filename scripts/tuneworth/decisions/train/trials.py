"""Runs trials, with their fits side by side, and stores each trial as its last fit ends."""

import math
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tuneworth.core.status import OK, Kind, Status
from tuneworth.decisions.choices import Candidate
from tuneworth.decisions.folds import HeldOut, scale_rounds
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import Fit, Trial
from tuneworth.decisions.train.history import History, Order
from tuneworth.decisions.train.worker import FitTask
from tuneworth.store.workers import Failed, Workers

Orders = Iterator[Order | None]  # None: there is nothing to start until a running trial ends
_TICK_SECONDS = 1


@dataclass(eq=False)
class _Running:
    order: Order
    waiting: list[HeldOut]
    count: int
    started: float = field(default_factory=time.time)
    fits: dict[HeldOut, Fit] = field(default_factory=dict)

    def owns(self, task: FitTask) -> bool:
        return task.algorithm == self.order[0].name and task.request is self.order[1]

    def next_task(self, problem: Problem) -> FitTask | None:
        """A fold's test fit waits for its validating fits, which tell it how long to boost."""
        learner, request = self.order
        folds = problem.folds(request.repeat)
        for held_out in self.waiting:
            is_test = len(held_out) == 1 and held_out[0] in request.folds
            is_told = is_test and learner.early_stopping and request.params
            earlier = folds.rounds_from(held_out[0]) if is_told else []
            if not self.fits.keys() >= set(earlier):
                continue
            rounds = None
            if earlier:
                sizes = [len(folds.split(fit)[0]) for fit in (held_out, *earlier)]
                growth = sizes[0] / statistics.fmean(sizes[1:])
                rounds = scale_rounds([self.fits[one].rounds for one in earlier], growth)
            self.waiting.remove(held_out)
            return FitTask(learner.name, request, held_out, rounds)
        return None


@dataclass
class Runner:
    history: History
    store: Callable[[Candidate], None]
    workers: Workers[FitTask, Fit]
    tick: Callable[[], None] = lambda: None  # called about once a second, or more often
    fit_limit: float = math.inf  # seconds
    until_stop: Callable[[], float] = lambda: math.inf  # seconds
    traces: dict[str, str] = field(default_factory=dict)  # of each algorithm's last exception
    _running: list[_Running] = field(default_factory=list)

    def run(self, orders: Orders) -> None:
        """Until the orders run out, or the time does. What is then in flight is given up."""
        while (left := self.until_stop()) > 0 and not self.history.has_failed_baseline():
            while self.workers.free and (task := self._next_task(orders)):
                self.workers.start(task, self.fit_limit)
            if not self._running:
                return
            if ended := self.workers.next_outcome(min(left, _TICK_SECONDS)):
                self._take(*ended)
            self.tick()

    def _next_task(self, orders: Orders) -> FitTask | None:
        problem = self.history.problem
        for running in self._running:
            if task := running.next_task(problem):
                return task
        if (order := next(orders, None)) is None:
            return None
        folds = problem.folds(order[1].repeat)
        fits = folds.needed_fits(order[1].folds)
        fits = [(fold,) for fold in folds.tested] if order[1].aside else fits
        self._running.append(_Running(order, fits, len(fits)))
        self.history.running.append(order)
        return self._running[-1].next_task(problem)

    def _take(self, task: FitTask, outcome: Fit | Failed) -> None:
        running = next(one for one in self._running if one.owns(task))
        if isinstance(outcome, Failed):
            self.workers.cancel(running.owns)
            self.traces[task.algorithm] = outcome.trace
            self._finish(running, outcome.status)
            return
        running.fits[task.held_out] = outcome
        if len(running.fits) == running.count:
            self._finish(running, OK)

    def _finish(self, running: _Running, status: Status) -> None:
        learner, request = running.order
        fits = [running.fits[held_out] for held_out in sorted(running.fits)]
        seconds = round(sum(fit.seconds for fit in fits), 3)
        trial = Trial(status=status, seconds=seconds, request=request, started=running.started)
        if status.kind == Kind.TIMEOUT:
            trial = trial.but(timed_out_at=self.fit_limit, seconds=seconds + self.fit_limit)
        elif status == OK:
            trial = _validated(trial.but(fits=fits), self.history.problem)
        self._running.remove(running)
        self.history.running.remove(running.order)
        self.history.finished.append(Candidate(learner.name, trial))
        self.store(self.history.finished[-1])


def _validated(trial: Trial, problem: Problem) -> Trial:
    request = trial.request
    validations = {
        fold: problem.scoring.validate(
            problem.folds(request.repeat).validation_rows(fold),
            problem.validation_output(trial.fits, request.repeat, fold),
        )
        for fold in ([] if request.aside else request.folds)
    }
    return trial.but(validations=validations)
