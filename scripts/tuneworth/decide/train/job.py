"""A job of a decision: it takes up the trials that exist, and adds to them."""

import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tuneworth.core.errors import UserError, describe
from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Dataset
from tuneworth.decide.choices import Candidate
from tuneworth.decide.costs import FOLDS, affordable_design
from tuneworth.decide.plan import DecideJob, Trials
from tuneworth.decide.problem import Problem, load_table
from tuneworth.decide.records import Design
from tuneworth.decide.train.clock import Clock
from tuneworth.decide.train.history import History
from tuneworth.decide.train.schedule import TimedSchedule, counted_orders
from tuneworth.decide.train.trials import Runner
from tuneworth.store.jobs import JobRun
from tuneworth.store.own_code import make_importable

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
    learners = [one.learner for one in job.algorithms if _takes_part(one, history.problem)]
    runner = Runner(history, partial(_store, job, run), grant.cores)
    if job.minutes:
        seconds = 60 * job.minutes
        # A long wait before the job, such as for a conda env, is not all taken from its training.
        started = max(grant.started or job_started, time.time() - seconds / 2)
        clock = Clock(history, seconds, started, grant.cores, import_seconds)
        runner.fit_limit, runner.stop_at = clock.fit_limit, clock.stop_at
        _forget_early_timeouts(history, clock.fit_limit)
        runner.run(TimedSchedule(history, learners, clock).orders())
    elif job.trials and learners:
        runner.run(counted_orders(history, learners[0], job.trials))
    run.finish()


def load_algorithm(algorithm: Trials) -> None:
    make_importable(algorithm.code_folder)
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
    """The design of the trials that exist, unless the time now allows more rows."""
    rows = len(table.y)
    if not job.minutes:
        return Design(rows=rows, folds=FOLDS)
    design = affordable_design(
        rows, len(table.columns), len(table.labels), 60 * job.minutes * cores
    )
    return max([*(one.request.design for one in stored), design], key=lambda one: one.rows)


def _takes_part(algorithm: Trials, problem: Problem) -> bool:
    return problem.table_rows <= (algorithm.learner.max_rows or problem.table_rows)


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
