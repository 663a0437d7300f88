"""Spends a dataset's budget: it takes up the trials that exist, and adds to them."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tuneworth.core.errors import UserError, describe
from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Dataset, load_dataset
from tuneworth.data.own_columns import read_own_table
from tuneworth.data.own_table import OwnTable
from tuneworth.decisions.choices import Tried, ranked
from tuneworth.decisions.costs import FOLDS, affordable_design
from tuneworth.decisions.plan import DecidePlan, Trials
from tuneworth.decisions.problem import Problem, load_table
from tuneworth.decisions.progress import Progress
from tuneworth.decisions.records import Design
from tuneworth.decisions.settings import BASELINE, DecideSettings, Learner
from tuneworth.decisions.train.clock import Clock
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


def spend_budget(plan: DecidePlan, name: str, resources: JobResources) -> list[str]:
    """Gives the tracebacks of the algorithms that raised an exception, one for each."""
    algorithms = plan.algorithms[name]
    for algorithm in algorithms:
        load_algorithm(algorithm)
    if plan.has_run(name) and not resources.forced_since:
        return []
    history = _take_up(algorithms, plan.settings, resources)
    learners = [one.learner for one in algorithms if one.learner.takes(history.problem.table_rows)]
    own = baseline_table(plan, name)
    fitter = Fitter(history.problem, {one.name: one.with_table(own) for one in learners})
    count = min(resources.cores, math.ceil(plan.seconds(name, cores=1) / _WORTH_A_WORKER))
    count = count if plan.settings.trials else resources.cores
    with Workers[FitTask, FitMade](fitter.load, count, resources.last_try) as workers:
        runner = Runner(history, partial(_store, algorithms), workers)
        if trials := plan.settings.trials:
            runner.tick = lambda: resources.show(_progress(history, None))
            runner.run(counted_orders(history, learners, trials))
        else:
            _run_timed(runner, learners, 60 * plan.settings.minutes, resources)
    _delete_replaced(algorithms, resources)
    if not history.has_failed_baseline():
        plan.budget(name).note_spent(plan.trial_names(name))
    return list(filter(None, runner.traces.values()))


def load_algorithm(algorithm: Trials) -> None:
    algorithm.import_code()
    name, path = algorithm.learner.name, algorithm.learner.class_path
    try:
        if algorithm.learner.estimator is None:
            import_object(path)
    except Exception as error:
        raise UserError(f"algorithm {name}: cannot import {path} ({describe(error)}).") from error
    algorithm.require_planned_software()


def baseline_table(plan: DecidePlan, name: str) -> OwnTable | None:
    """A benchmark needs none, since its matrix is the table as it is."""
    planned, given = plan.datasets[name], plan.settings.baseline
    if given is None or planned.is_benchmark:
        return None
    return read_own_table(planned, load_dataset(planned.folder), given.frames, given.keep)


def _take_up(algorithms: list[Trials], budget: DecideSettings, resources: JobResources) -> History:
    first = algorithms[0]
    table = load_table(first.data, first.settings)
    stored = [
        Tried(algorithm.learner.name, trial)
        for algorithm in algorithms
        for path, trial in algorithm.stored()
        if not _is_replaced(path, resources)
    ]
    design = Design(rows=table.training_rows, folds=FOLDS)
    if not budget.trials:
        design = _timed_design(table, 60 * budget.minutes * resources.cores, stored)
    problem = Problem.pose(table, first.settings, design)
    return History(problem, [one for one in stored if one.request.design == design])


def _run_timed(
    runner: Runner, learners: list[Learner], seconds: float, resources: JobResources
) -> None:
    history, launched = runner.history, time.time()
    runner.workers.wait_until_ready()
    # A long wait before the job, such as for a conda env, is not all taken from its training.
    started = max(resources.started, time.time() - seconds / 2)
    clock = Clock(history, learners, seconds, started, resources.cores, time.time() - launched)
    runner.fit_limit, runner.until_stop = clock.fit_limit, clock.until_stop
    runner.tick = lambda: resources.show(_progress(history, clock.until_answer()))
    _forget_early_timeouts(history, learners, clock.fit_limit)
    runner.run(TimedSchedule(history, learners, clock).orders())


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
    design = affordable_design(rows, len(table.columns), len(table.labels), cpu_seconds, fewest)
    earlier = max((one.request.design for one in stored), key=lambda one: one.size, default=design)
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
            fit_limit / (1 if one.algorithm == BASELINE else _RETRY_RATIO)
        )
        or one.request.number > fixed[one.algorithm]
    ]


def _store(algorithms: list[Trials], tried: Tried) -> None:
    algorithm = next(one for one in algorithms if one.learner.name == tried.algorithm)
    algorithm.write(tried.request.file_name, tried.trial)
