"""Runs trials, with their fits side by side, and stores each trial as its last fit ends."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tuneworth.core.status import OK, Kind, Status
from tuneworth.decisions.choices import Tried
from tuneworth.decisions.records import Fit, Trial
from tuneworth.decisions.train.history import History, Order
from tuneworth.decisions.train.racing import RACED_FOLDS, hopeless_merit, validate
from tuneworth.decisions.train.worker import FitMade, FitTask
from tuneworth.store.workers import Failed, Workers

Orders = Iterator[Order | None]  # None: there is nothing to start until a running trial ends
_TICK_SECONDS = 1


@dataclass(eq=False)
class _Running:
    order: Order
    folds: list[int]  # in the order in which they are fitted
    begun: int = 0
    rounds: list[int] = field(default_factory=list)  # of a booster, which its first fit finds
    fits: list[Fit] = field(default_factory=list)
    started: float = field(default_factory=time.time)

    def owns(self, task: FitTask) -> bool:
        return task.algorithm == self.order.learner.name and task.request is self.order.request

    def next_task(self, time_limit: float) -> FitTask | None:
        """The first folds run one by one, where the others depend on them."""
        learner, request = self.order.learner, self.order.request
        is_staged = learner.early_stopping and bool(request.params)
        one_by_one = RACED_FOLDS if self.order.rival else int(is_staged)
        if self.begun == len(self.folds) or len(self.fits) < min(self.begun, one_by_one):
            return None
        self.begun += 1
        return FitTask(learner.name, request, self.folds[self.begun - 1], self.rounds, time_limit)


@dataclass
class Runner:
    history: History
    store: Callable[[Tried], None]
    workers: Workers[FitTask, FitMade]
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
        for running in self._running:
            if task := running.next_task(self.fit_limit):
                return task
        if (order := next(orders, None)) is None:
            return None
        folds = self.history.problem.folds
        needed = folds.tested if order.request.is_probe else folds.in_order_of_fitting
        self._running.append(_Running(order, needed))
        self.history.running.append(order)
        return self._running[-1].next_task(self.fit_limit)

    def _take(self, task: FitTask, outcome: FitMade | Failed) -> None:
        running = next(one for one in self._running if one.owns(task))
        if isinstance(outcome, Failed):
            self.workers.cancel(running.owns)
            self.traces[task.algorithm] = outcome.trace
            self._finish(running, self._failed(running, outcome.status))
            return
        running.fits.append(outcome.fit)
        running.rounds = outcome.rounds
        if len(running.fits) == len(running.folds):
            self._finish(running, self._whole(running))
        elif dropped := self._dropped(running):
            self._finish(running, dropped)

    def _failed(self, running: _Running, status: Status) -> Trial:
        trial = _bare_trial(running, status)
        if status.kind != Kind.TIMEOUT:
            return trial
        return trial.but(timed_out_at=self.fit_limit, seconds=trial.seconds + self.fit_limit)

    def _whole(self, running: _Running) -> Trial:
        fits = sorted(running.fits, key=lambda fit: fit.fold)
        stages = 0 if running.order.request.is_probe else len(fits[0].outputs)
        validations = [validate(self.history.problem, fits, stage) for stage in range(stages)]
        trial = _bare_trial(running, OK)
        return trial.but(fits=fits, rounds=running.rounds, validations=validations)

    def _dropped(self, running: _Running) -> Trial | None:
        if running.order.rival is None or len(running.fits) > RACED_FOLDS:
            return None
        problem, stages = self.history.problem, len(running.fits[0].outputs)
        merit = hopeless_merit(problem, running.fits, stages, running.order.rival)
        return None if merit is None else _bare_trial(running, OK).but(dropped_at=merit)

    def _finish(self, running: _Running, trial: Trial) -> None:
        self._running.remove(running)
        self.history.running.remove(running.order)
        self.history.finished.append(Tried(running.order.learner.name, trial))
        self.store(self.history.finished[-1])


def _bare_trial(running: _Running, status: Status) -> Trial:
    seconds, request = round(sum(fit.seconds for fit in running.fits), 3), running.order.request
    return Trial(status=status, seconds=seconds, request=request, started=running.started)
