"""The pool in which fits run."""

import math
import os
import signal
import sys
import time

import pytest

from tuneworth.core.isolation import MachineError, OutOfMemory
from tuneworth.core.status import StatusKind
from tuneworth.core.workers import Workers


def misbehave(task):
    if task == "hang":
        time.sleep(600)
    if task == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    return 1 / task


def test_workers_outlive_an_error_a_crash_and_a_hang():
    outcomes = {}
    with Workers(lambda: misbehave, 1, last_try=True) as workers:
        for task in (0, "crash", "hang", 4):
            workers.start(task, time_limit=0.5 if task == "hang" else math.inf)
            assert task != "hang" or workers.next_outcome(0) is None
            outcomes[task] = workers.next_outcome()[1]
    assert outcomes.pop(4) == 0.25
    assert [one.status.kind for one in outcomes.values()] == [
        StatusKind.ERROR,
        StatusKind.CRASH,
        StatusKind.TIMEOUT,
    ]


def test_a_worker_killed_for_memory_fails_the_job_while_a_retry_can_bring_more():
    with Workers(lambda: misbehave, 1, last_try=False) as workers:
        workers.start("crash")
        with pytest.raises(OutOfMemory):
            workers.next_outcome()


def test_a_worker_inherits_no_memory_and_gets_one_thread(monkeypatch):
    monkeypatch.setattr(sys, "is_the_caller", True, raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "8")

    def look(_):
        return hasattr(sys, "is_the_caller"), os.environ["OMP_NUM_THREADS"]

    with Workers(lambda: look, 1) as workers:
        workers.start(None)
        assert workers.next_outcome() == (None, (False, "1"))


def test_a_worker_that_cannot_start_says_why():
    with Workers(lambda: 1 / 0, 1) as workers, pytest.raises(MachineError, match="ZeroDivision"):
        workers.start(None)
        workers.next_outcome()
