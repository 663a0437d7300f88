"""Runs trials, with their fits side by side, and stores each trial as its last fit ends."""

import math
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from tuneworth.core.status import OK, Kind, Status
from tuneworth.decisions.choices import Candidate
from tuneworth.decisions.folds import HeldOut, scale_rounds
from tuneworth.decisions.problem import Problem, fit_seed
from tuneworth.decisions.records import Aside, Fit, Trial
from tuneworth.decisions.train.fitting import Configuration, fit_in_full
from tuneworth.decisions.train.history import History, Order
from tuneworth.store.workers import Workers

Orders = Iterator[Order | None]  # None: there is nothing to start until a running trial ends


@dataclass(frozen=True)
class _Task:
    order: Order
    held_out: HeldOut
    rounds: int | None


@dataclass(eq=False)
class _Running:
    order: Order
    waiting: list[HeldOut]
    count: int
    started: float = field(default_factory=time.time)
    fits: dict[HeldOut, Fit] = field(default_factory=dict)

    def next_task(self, problem: Problem) -> _Task | None:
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
            return _Task(self.order, held_out, rounds)
        return None


@dataclass
class Runner:
    history: History
    store: Callable[[Candidate], None]
    cores: int
    last_try: bool = True  # no retry will bring more memory
    fit_limit: float = math.inf  # seconds
    stop_at: Callable[[], float] = lambda: math.inf
    _running: list[_Running] = field(default_factory=list)

    def run(self, orders: Orders) -> None:
        """Until the orders run out, or the time does. What is then in flight is given up."""
        fit = partial(_fit, self.history.problem)
        with Workers(fit, self.cores, self.fit_limit, self.last_try) as workers:
            while time.time() < self.stop_at():
                while workers.free and (task := self._next_task(orders)):
                    workers.start(task)
                if not self._running or not (ended := workers.next_outcome(self.stop_at())):
                    return
                self._take(*ended, workers)

    def _next_task(self, orders: Orders) -> _Task | None:
        problem = self.history.problem
        for running in self._running:
            if task := running.next_task(problem):
                return task
        if (order := next(orders, None)) is None:
            return None
        folds = problem.posed_by(order[1]).folds(order[1].repeat)
        fits = folds.needed_fits(order[1].folds)
        fits = [(fold,) for fold in folds.tested] if order[1].aside else fits
        self._running.append(_Running(order, fits, len(fits)))
        self.history.running.append(order)
        return self._running[-1].next_task(problem)

    def _take(self, task: _Task, outcome: Fit | Status, workers: Workers[_Task, Fit]) -> None:
        running = next(one for one in self._running if one.order is task.order)
        if isinstance(outcome, Status):
            workers.cancel(lambda other: other.order is task.order)
            self._finish(running, outcome)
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


def _fit(problem: Problem, task: _Task) -> Fit:
    (learner, request), started = task.order, time.process_time()
    problem = problem.posed_by(request)
    fitted_rows, scored_rows = problem.folds(request.repeat).split(task.held_out)
    fitted_rows = problem.half_of(fitted_rows) if request.aside == Aside.HALF_ROWS else fitted_rows
    seed = fit_seed(problem.seed, request.repeat, task.held_out)
    np.random.seed(seed)  # for an estimator that takes no seed
    # Libraries warn of slow convergence and the like on every fit. Validation judges the result.
    with warnings.catch_warnings(action="ignore"):
        configuration = Configuration(learner, request.params, seed, task.rounds)
        fitted = fit_in_full(configuration, problem.dataset, fitted_rows)
        output = fitted.output(problem.dataset, scored_rows)
    if not np.isfinite(output).all() or (problem.dataset.labels and not output.any(axis=1).all()):
        raise ValueError("its predictions are not all numbers")
    return Fit(
        held_out=list(task.held_out),
        output=problem.pack(output),
        rounds=fitted.rounds,
        seconds=round(time.process_time() - started, 4),
        ignores_weights=problem.dataset.weights is not None and not fitted.weight_parameter,
    )
