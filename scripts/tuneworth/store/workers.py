"""A pool of forked processes whose tasks can each be stopped, and may each crash."""

import math
import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Generic, Self, TypeVar

from tuneworth.core.status import Kind, Status
from tuneworth.store.isolation import MachineError, OutOfMemory, explain_exit, follow_parent

Task = TypeVar("Task")
Made = TypeVar("Made")


@dataclass(eq=False)
class _Worker:
    process: BaseProcess
    pipe: Connection

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Workers(Generic[Task, Made]):
    """The standard pools can stop no single task, and one crash breaks them."""

    def __init__(
        self, work: Callable[[Task], Made], count: int, time_limit: float, last_try: bool = True
    ) -> None:
        """Only on the `last_try` is a lack of memory a task's own failure."""
        self._last_try = last_try
        self._work, self._count, self._time_limit = work, count, time_limit
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, tuple[Task, float]] = {}  # and when its time is up

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in [*self._idle, *self._busy]:
            worker.end()

    @property
    def free(self) -> int:
        return self._count - len(self._busy)

    def start(self, task: Task) -> None:
        worker = self._idle.pop() if self._idle else self._fork()
        worker.pipe.send(task)
        self._busy[worker] = task, time.time() + self._time_limit

    def cancel(self, is_unwanted: Callable[[Task], bool]) -> None:
        for worker in [one for one, (task, _) in self._busy.items() if is_unwanted(task)]:
            del self._busy[worker]
            worker.end()

    def next_outcome(self, until: float) -> tuple[Task, Made | Status] | None:
        """The next task to end, and what it made or why it failed. None if the time comes first."""
        worker = min(self._busy, key=lambda one: self._busy[one][1])
        due = self._busy[worker][1]
        seconds = None if math.isinf(min(due, until)) else max(min(due, until) - time.time(), 0)
        if ready := wait([one.pipe for one in self._busy], seconds):
            worker = next(one for one in self._busy if one.pipe in ready)
            return self._busy.pop(worker)[0], self._receive(worker)
        if until < due:
            return None
        worker.end()
        timeout = Status(Kind.TIMEOUT, f"a fit took over {self._time_limit:.1f} s")
        return self._busy.pop(worker)[0], timeout

    def _receive(self, worker: _Worker) -> Made | Status:
        try:
            outcome: Made | Status = worker.pipe.recv()
        except (EOFError, ConnectionError):
            worker.process.join()
            cause = explain_exit(worker.process.exitcode or 0)
            is_final = self._last_try and isinstance(cause, OutOfMemory)
            if isinstance(cause, MachineError) and not is_final:
                raise cause from None
            return cause if isinstance(cause, Status) else Status(Kind.CRASH, str(cause))
        self._idle.append(worker)
        return outcome

    def _fork(self) -> _Worker:
        context = multiprocessing.get_context("fork")  # the child inherits the imports and the data
        ours, theirs = context.Pipe()
        process = context.Process(target=self._serve, args=(theirs,))
        process.start()
        theirs.close()
        return _Worker(process, ours)

    def _serve(self, pipe: Connection) -> None:
        follow_parent()
        while True:
            task = pipe.recv()
            try:
                pipe.send(self._work(task))
            except Exception as error:
                pipe.send(Status.of_error(error))
