"""A job of a decision: it takes up the trials that exist, and adds to them."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tuneworth.core.errors import UserError, describe
from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.choices import Candidate
from tuneworth.decisions.costs import FOLDS, affordable_design
from tuneworth.decisions.plan import DecideJob, Trials
from tuneworth.decisions.problem import Problem, load_table
from tuneworth.decisions.records import Design
from tuneworth.decisions.train.clock import Clock
from tuneworth.decisions.train.history import History
from tuneworth.decisions.train.schedule import TimedSchedule, counted_orders
from tuneworth.decisions.train.trials import Runner
from tuneworth.store.jobs import JobRun

_FEWEST_OF_OTHER_CLASSES = 50  # that a sample should hold, beside its commonest class
_FRESH_START_RATIO = 10
_RETRY_RATIO = 1.5  # a trial that timed out is run again once fits may take this much longer


@dataclass(frozen=True)
class Grant:
    """What the workflow gives a job."""

    cores: int
    started: float | None  # when the clock started, if that was before the job


def run_decide_job(job: DecideJob, run: JobRun, grant: Grant) -> None:
    for algorithm in job.algorithms:
        load_algorithm(algorithm)
    import_seconds, first = time.process_time(), job.algorithms[0]
    job_started = time.time() - import_seconds
    table, stored = load_table(first.data, first.settings), _stored(job, run)
    design = _design(job, table, grant.cores, list(stored.values()))
    history = History(Problem.pose(table, first.settings, design), [])
    history.finished += [one for one in stored.values() if one.request.design == design]
    del table
    for path in stored:
        run.note(path)
    learners = [
        one.learner for one in job.algorithms if one.learner.takes(history.problem.table_rows)
    ]
    runner = Runner(history, partial(_store, job, run), grant.cores, run.last_try)
    if job.minutes:
        seconds = 60 * job.minutes
        # A long wait before the job, such as for a conda env, is not all taken from its training.
        started = max(grant.started or job_started, time.time() - seconds / 2)
        clock = Clock(history, learners, seconds, started, grant.cores, import_seconds)
        runner.fit_limit, runner.stop_at = clock.fit_limit, clock.stop_at
        _forget_early_timeouts(history, clock.fit_limit)
        runner.run(TimedSchedule(history, learners, clock).orders())
    elif job.trials and learners:
        runner.run(counted_orders(history, learners[0], job.trials))
    _delete_replaced(job, run)
    run.finish()


def load_algorithm(algorithm: Trials) -> None:
    algorithm.import_code()
    try:
        import_object(path := algorithm.learner.class_path)
    except Exception as error:
        name = algorithm.learner.name
        raise UserError(f"algorithm {name}: cannot import {path} ({describe(error)}).") from error
    algorithm.require_planned_software()


def _stored(job: DecideJob, run: JobRun) -> dict[Path, Candidate]:
    return {
        path: Candidate(algorithm.learner.name, trial)
        for algorithm in job.algorithms
        for path, trial in algorithm.stored()
        if run.reusable(path)
    }


def _design(job: DecideJob, table: Dataset, cores: int, stored: list[Candidate]) -> Design:
    """That of the trials that exist, unless the time allows more rows, or far outweighs theirs."""
    rows, y = table.training_rows, table.y[: table.training_rows]
    if not job.minutes:
        return Design(rows=rows, folds=FOLDS)
    budget, others = (
        60 * job.minutes * cores,
        rows - np.bincount(y).max() if table.labels else 0,
    )
    fewest = _FEWEST_OF_OTHER_CLASSES * rows // others if others else 0
    design = affordable_design(rows, len(table.columns), len(table.labels), budget, fewest)
    earlier = max((one.request.design for one in stored), key=lambda one: one.size, default=design)
    spent = sum(one.trial.seconds for one in stored if one.request.design == earlier)
    gets_more_folds = design.size > earlier.size and budget > _FRESH_START_RATIO * spent
    return design if design.rows > earlier.rows or gets_more_folds else earlier


def _delete_replaced(job: DecideJob, run: JobRun) -> None:
    """A forced job may try other trials than the earlier one did, and the two must not mix."""
    for algorithm in job.algorithms:
        for path in filter(None, map(algorithm.find, algorithm.names())):
            if not run.reusable(path):
                path.unlink()


def _forget_early_timeouts(history: History, fit_limit: float) -> None:
    """Of the defaults and the portfolio. A search has moved on."""
    history.finished = [
        one
        for one in history.finished
        if not one.trial.timed_out_below(fit_limit / _RETRY_RATIO)
        or one.request.folds != history.folds(one.request.repeat)
    ]


def _store(job: DecideJob, run: JobRun, candidate: Candidate) -> None:
    algorithm = next(one for one in job.algorithms if one.learner.name == candidate.algorithm)
    name, trial = candidate.request.file_name, candidate.trial
    run.note(algorithm.write(name, trial))
    run.computed += 1
    print(f"{candidate.algorithm} {name}: {trial.status} ({trial.seconds:.1f} s)", flush=True)
