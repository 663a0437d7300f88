"""Spends a dataset's budget: it takes up the trials that exist, and adds to them."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tuneworth.data.dataset import Dataset
from tuneworth.decisions.choices import Tried, ranked
from tuneworth.decisions.costs import FOLDS, SEARCH_SHARE, affordable_design
from tuneworth.decisions.materials import Materials
from tuneworth.decisions.plan import Trials
from tuneworth.decisions.problem import costed_columns
from tuneworth.decisions.progress import Progress
from tuneworth.decisions.records import Design
from tuneworth.decisions.settings import BASELINE, Learner
from tuneworth.decisions.train.clock import Clock
from tuneworth.decisions.train.finals import Finals
from tuneworth.decisions.train.history import History
from tuneworth.decisions.train.schedule import TimedSchedule, counted_orders
from tuneworth.decisions.train.trials import Runner
from tuneworth.decisions.train.worker import FitMade, FitTask, Fitter
from tuneworth.store.workers import Workers

_FEWEST_OF_OTHER_CLASSES = 50  # that a sample should hold, beside its commonest class
_WORTH_A_WORKER = 5  # estimated seconds of fitting. To start one takes about two
_FRESH_START_RATIO = 10
_RETRY_RATIO = 1.5  # a trial that timed out is run again once fits may take this much longer


@dataclass(frozen=True)
class JobResources:
    cores: int
    started: float  # when the clock did, in seconds since 1970
    last_try: bool = True  # no retry will bring more memory
    forced_since: float = 0  # trials that are older are run again
    show: Callable[[Progress], None] = lambda progress: None


def spend_budget(materials: Materials, resources: JobResources) -> list[str]:
    """Gives the tracebacks of the algorithms that raised an exception, one for each."""
    plan, name = materials.plan, materials.name
    if plan.has_run(name) and not resources.forced_since:
        return []
    job = _Job(materials, resources)
    history = job.run_counted(plan.settings.trials) if plan.settings.trials else job.run_timed()
    _delete_replaced(materials.algorithms, resources)
    if not history.has_failed_baseline():
        plan.budget(name).note_spent(plan.trial_names(name))
    return list(filter(None, job.traces.values()))


class _Job:
    def __init__(self, materials: Materials, resources: JobResources) -> None:
        self.materials, self.resources = materials, resources
        self.learners = list(materials.learners.values())
        self.seconds = 60 * materials.plan.settings.minutes
        self.traces: dict[str, str] = {}
        self._started: float | None = None
        self._stored = [
            Tried(algorithm.learner.name, trial)
            for algorithm in materials.algorithms
            for path, trial in algorithm.stored()
            if not _is_replaced(path, resources)
        ]

    def run_counted(self, trials: int) -> History:
        history = self._history(Design(rows=self.materials.table.training_rows, folds=FOLDS))
        worth = self.materials.plan.seconds(self.materials.name, cores=1) / _WORTH_A_WORKER
        with self._runner(history, min(self.resources.cores, math.ceil(worth))) as runner:
            runner.tick = lambda: self.resources.show(_progress(history, None))
            runner.run(counted_orders(history, self.learners, trials))
        return history

    def run_timed(self) -> History:
        """A table that is too large is searched on a sample, whose best then get more rows."""
        table, cores = self.materials.table, self.resources.cores
        search = self._history(_timed_design(table, self.seconds * cores, self._stored))
        is_sample = search.problem.design.rows < table.training_rows
        with self._timed(search, SEARCH_SHARE if is_sample else None) as (runner, clock):
            runner.run(TimedSchedule(search, self.learners, clock).orders())
        if not is_sample or search.has_failed_baseline():
            return search
        finals, search.running = Finals(search, self.learners), []
        # The answer comes from the largest finals, so an earlier run's must get the new leaders.
        designs = {one.request.design for one in self._stored}
        raced = [one for one in designs if one.raced_from == search.problem.design.rows]
        raced += filter(None, [finals.design(cores * clock.until_answer())])
        if design := max(raced, key=lambda one: one.size, default=None):
            with self._timed(self._history(design)) as (runner, clock):
                runner.fit_limit = max(runner.fit_limit, finals.least_fit_limit(design))
                runner.run(finals.orders(runner.history, clock))
        else:
            with self._timed(search) as (runner, clock):
                runner.run(TimedSchedule(search, self.learners, clock).orders())
        return search

    def _history(self, design: Design) -> History:
        earlier = [one for one in self._stored if one.request.design == design]
        return History(self.materials.problem(design, to_fit=True), earlier)

    @contextmanager
    def _runner(self, history: History, count: int) -> Iterator[Runner]:
        fitter = Fitter(history.problem, self.materials.learners_to_fit)
        with Workers[FitTask, FitMade](fitter.load, count, self.resources.last_try) as workers:
            store = partial(_store, self.materials.algorithms)
            yield Runner(history, store, workers, traces=self.traces)

    @contextmanager
    def _timed(
        self, history: History, share: float | None = None
    ) -> Iterator[tuple[Runner, Clock]]:
        """Until the answer is due, or for this share of the time until then."""
        with self._runner(history, cores := self.resources.cores) as runner:
            launched = time.time()
            runner.workers.wait_until_ready()
            # A long wait before the job, such as for a conda env, is not all taken from training.
            started = self._started or max(self.resources.started, time.time() - self.seconds / 2)
            self._started, now = started, time.time()
            clock = Clock(history, self.learners, self.seconds, started, cores, now - launched)
            if share:
                clock.stop_by = now + share * (started + self.seconds - now)
            _forget_early_timeouts(history, self.learners, clock.fit_limit)
            runner.fit_limit, runner.until_stop = clock.fit_limit, clock.until_stop
            runner.tick = lambda: self.resources.show(_progress(history, clock.until_answer()))
            yield runner, clock


def _progress(history: History, seconds_left: float | None) -> Progress:
    objective = history.problem.scoring.objective
    leader = next(iter(ranked(history.finished)), None)
    best = leader.merit() * (-1 if objective.lower else 1) if leader else None
    return Progress(len(history.finished), seconds_left, objective.label, best)


def _timed_design(table: Dataset, cpu_seconds: float, stored: list[Tried]) -> Design:
    """That of the trials that exist, unless the time allows more rows, or far outweighs theirs."""
    rows, y = table.training_rows, table.y[: table.training_rows]
    others = rows - np.bincount(y).max() if table.labels else 0
    fewest = _FEWEST_OF_OTHER_CLASSES * rows // others if others else 0
    design = affordable_design(rows, costed_columns(table), len(table.labels), cpu_seconds, fewest)
    searched = [one.request.design for one in stored if not one.request.design.raced_from]
    earlier = max(searched, key=lambda one: one.size, default=design)
    spent = sum(one.trial.seconds for one in stored if one.request.design == earlier)
    gets_more_folds = design.size > earlier.size and cpu_seconds > _FRESH_START_RATIO * spent
    return design if design.rows > earlier.rows or gets_more_folds else earlier


def _is_replaced(record: Path, resources: JobResources) -> bool:
    return record.stat().st_mtime < resources.forced_since


def _delete_replaced(algorithms: list[Trials], resources: JobResources) -> None:
    """A forced job may try other trials than the earlier one did, and the two must not mix."""
    for algorithm in algorithms:
        for path in filter(None, map(algorithm.find, algorithm.names())):
            if _is_replaced(path, resources):
                path.unlink()


def _forget_early_timeouts(history: History, learners: list[Learner], fit_limit: float) -> None:
    """Of the defaults and the portfolio. A search has moved on."""
    fixed = {learner.name: len(learner.portfolio) for learner in learners}
    history.finished = [
        one
        for one in history.finished
        if not one.trial.timed_out_below(
            fit_limit / (1 if one.algorithm == BASELINE and one.is_default else _RETRY_RATIO)
        )
        or one.request.number > fixed[one.algorithm]
    ]


def _store(algorithms: list[Trials], tried: Tried) -> None:
    algorithm = next(one for one in algorithms if one.learner.name == tried.algorithm)
    algorithm.write(tried.request.file_name, tried.trial)
