"""Show a decision's progress as one line on the terminal, in a notebook or in a log."""

import math
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from tuneworth.core.wording import counted, duration
from tuneworth.data.summary import DatasetSummary
from tuneworth.decisions.settings import DecisionOptions

_SECONDS_BETWEEN_REDRAWS, _SECONDS_BETWEEN_LINES = 0.5, 15


def describe_start(name: str, table: DatasetSummary, options: DecisionOptions) -> str:
    """Return the lines that say what was read, and how long the decision will take."""
    rows, features = counted(table.training_rows, "row"), counted(table.features, "feature")
    lines = [f"{name}: {rows}, {features}, {table.task}."]
    if table.rows_left_out:
        lines.append(f"Rows left out: {table.describe_rows_left_out()}.")
    if columns := table.describe_columns_left_out():
        lines.append(f"Columns left out: {columns}.")
    if options.trials:
        lines.append(f"Trying {counted(options.trials, 'configuration')} of each algorithm.")
    else:
        at_most = "" if options.minutes else "at most "
        lines.append(f"The answer takes {at_most}{duration(options.seconds)}.")
    return "\n".join(lines)


@dataclass(frozen=True)
class SearchProgress:
    trials: int
    seconds_left: float | None  # This is the time until the answer, unless `trials` is fixed.
    metric: str
    best: float | None  # This is the best validation score so far.

    def __str__(self) -> str:
        parts = [f"{counted(self.trials, 'trial')} done"]
        if self.seconds_left is not None:
            parts.insert(0, f"{duration(math.ceil(self.seconds_left))} left")
        if self.best is not None:
            parts.append(f"best {self.metric} so far {self.best:.4g} on validation")
        return f"Deciding: {', '.join(parts)}"


class ProgressLine:
    """A terminal or a notebook redraws one line. A log gets a line now and then, and the last."""

    def __init__(self, is_shown: bool = True) -> None:
        self._is_shown = is_shown
        self._redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._pause = _SECONDS_BETWEEN_REDRAWS if self._redraws else _SECONDS_BETWEEN_LINES
        self._shown, self._shown_at, self._latest = "", time.monotonic(), ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._latest and (self._redraws or self._latest != self._shown):
            self._print(end="\n")

    def show(self, progress: SearchProgress) -> None:
        if not self._is_shown:
            return
        self._latest = str(progress)
        if time.monotonic() - self._shown_at >= self._pause:
            self._print(end="" if self._redraws else "\n")

    def _print(self, end: str) -> None:
        line = f"\r{self._latest:<{len(self._shown)}}" if self._redraws else self._latest
        self._shown, self._shown_at = self._latest, time.monotonic()
        with suppress(OSError):  # The terminal may have been closed.
            print(line, end=end, file=sys.stderr, flush=True)
