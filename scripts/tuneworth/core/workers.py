"""Fits run in a pool of worker processes, so that a hang or a crash never reaches the caller."""

import math
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

import pebble

from tuneworth.core.isolation import MachineError, OutOfMemory
from tuneworth.core.status import Status, StatusKind
from tuneworth.core.worker_processes import WorkerProcess, WorkerSetup, take_worker
from tuneworth.core.worker_tasks import TaskFailure, finite_or_none, outcome_of

TaskType = TypeVar("TaskType")
Output = TypeVar("Output")

_ATTEMPTS = 3  # A task is run this often before a killed worker counts as its own failure.


@dataclass
class _RunningTask(Generic[TaskType]):
    task: TaskType
    time_limit: float
    worker: WorkerProcess
    attempt: int
    is_abandoned: bool = False


class Workers(Generic[TaskType, Output]):
    """In this pool, every task has its own time limit, and is retried if its worker is killed."""

    def __init__(
        self, load: Callable[[], Callable[[TaskType], Output]], count: int, last_try: bool = False
    ) -> None:
        """Start `count` workers. Each calls `load` once, and then its result for each task.

        A task that keeps running out of memory raises `OutOfMemory`, so that the job can be
        started again with more. On the job's `last_try` it returns a `TaskFailure` instead.
        """
        self._setup, self._last_try = WorkerSetup.of(load), last_try
        self._idle = [take_worker() for _ in range(count)]
        self._running: dict[futures.Future[Any], _RunningTask[TaskType]] = {}
        self._set_up = [worker.set_up(self._setup) for worker in self._idle]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            self._wait_briefly_for_running_tasks()
        for running in self._running.values():
            running.worker.stop()
        for worker in self._idle:
            worker.release()

    @property
    def free(self) -> int:
        """Return the number of workers that can take a task now."""
        return len(self._idle)

    def wait_until_ready(self) -> float:
        """Wait for a worker to be ready, and return the seconds that its imports have taken."""
        for future in futures.as_completed(self._set_up):
            try:
                return future.result()
            except (pebble.ProcessExpired, futures.BrokenExecutor):
                continue  # Its replacement is set up with its first task.
        return 0.0

    def start(self, task: TaskType, time_limit: float = math.inf) -> None:
        self._submit(_RunningTask(task, time_limit, self._idle.pop(), attempt=1))

    def abandon(self, is_unwanted: Callable[[TaskType], bool]) -> None:
        """Ignore the outcomes of these tasks. Stopping them would cost a new worker each."""
        for running in self._running.values():
            running.is_abandoned |= is_unwanted(running.task)

    def next_outcome(
        self, seconds: float = math.inf
    ) -> tuple[TaskType, Output | TaskFailure] | None:
        """Return the next task to end, with its outcome, or None if none ends within `seconds`."""
        while self._running:
            ended = futures.wait(self._running, finite_or_none(seconds), futures.FIRST_COMPLETED)
            if not ended.done:
                break
            future = next(future for future in self._running if future in ended.done)
            running, outcome = self._collect(future)
            if running.is_abandoned:
                self._idle.append(running.worker)
                break
            if isinstance(outcome, OutOfMemory) and running.attempt < _ATTEMPTS:
                running.attempt += 1
                self._submit(running)
                continue
            self._idle.append(running.worker)
            return running.task, self._raise_machine_faults(outcome)
        return None

    def _submit(self, running: _RunningTask[TaskType]) -> None:
        future = running.worker.submit(self._setup, running.task, running.time_limit)
        self._running[future] = running

    def _collect(self, future: futures.Future[Any]) -> tuple[_RunningTask[TaskType], Any]:
        running = self._running.pop(future)
        outcome = outcome_of(future, running.time_limit)
        if future.exception() is not None or isinstance(outcome, OutOfMemory):
            running.worker.note_replaced()
        return running, outcome

    def _raise_machine_faults(
        self, outcome: Output | TaskFailure | MachineError
    ) -> Output | TaskFailure:
        if isinstance(outcome, OutOfMemory) and self._last_try:
            return TaskFailure(Status(StatusKind.CRASH, str(outcome)))
        if isinstance(outcome, MachineError):
            raise outcome
        return outcome

    def _wait_briefly_for_running_tasks(self) -> None:
        """Let short tasks end, since their workers then need not be started again."""
        if self._running:
            for future in futures.wait(self._running, self.wait_until_ready() / 2).done:
                self._idle.append(self._collect(future)[0].worker)
