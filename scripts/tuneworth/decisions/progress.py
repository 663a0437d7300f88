"""How far a decision has come, as one line on the terminal, in a notebook or in a log."""

import math
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from tuneworth.core.wording import counted, duration

_SECONDS_BETWEEN_REDRAWS, _SECONDS_BETWEEN_LINES = 0.5, 15


@dataclass(frozen=True)
class Progress:
    trials: int
    seconds_left: float | None  # until the answer. None with a fixed number of trials
    metric: str
    best: float | None  # on validation

    def __str__(self) -> str:
        parts = [f"{counted(self.trials, 'trial')} done"]
        if self.seconds_left is not None:
            parts.insert(0, f"{duration(math.ceil(self.seconds_left))} left")
        if self.best is not None:
            parts.append(f"best {self.metric} so far {self.best:.4g} on validation")
        return f"Deciding: {', '.join(parts)}"


class ProgressLine:
    """A terminal or a notebook redraws one line. A log gets a line now and then, and the last."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._pause = _SECONDS_BETWEEN_REDRAWS if self._redraws else _SECONDS_BETWEEN_LINES
        self._shown, self._shown_at, self._latest = "", time.monotonic(), ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._latest and (self._redraws or self._latest != self._shown):
            self._print(end="\n")

    def show(self, progress: Progress) -> None:
        self._latest = str(progress)
        if time.monotonic() - self._shown_at >= self._pause:
            self._print(end="" if self._redraws else "\n")

    def _print(self, end: str) -> None:
        line = f"\r{self._latest:<{len(self._shown)}}" if self._redraws else self._latest
        self._shown, self._shown_at = self._latest, time.monotonic()
        with suppress(OSError):  # the terminal has been closed
            print(line, end=end, file=sys.stderr, flush=True)
