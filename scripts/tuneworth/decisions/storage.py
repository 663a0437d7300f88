"""Where a decision keeps its trials. A client that wants them on disk passes its own storage."""

from typing import Protocol

from tuneworth.decisions.selection import TrialResult


class TrialStorage(Protocol):
    def load(self) -> list[TrialResult]:
        """Return all trials so far, including those of earlier runs."""

    def save(self, trial: TrialResult) -> None:
        """Keep a trial, in the place of any earlier one of the same algorithm and `spec`."""

    def is_budget_spent(self) -> bool:
        """Return whether an earlier run has already spent this very budget."""

    def finish(self, is_complete: bool) -> None:
        """Note that the search has ended. It is incomplete if the user's model failed."""


class InMemoryStorage:
    def __init__(self) -> None:
        self._trials: dict[tuple[str, str], TrialResult] = {}

    def load(self) -> list[TrialResult]:
        return list(self._trials.values())

    def save(self, trial: TrialResult) -> None:
        self._trials[trial.algorithm, trial.spec.file_name] = trial

    def is_budget_spent(self) -> bool:
        return False

    def finish(self, is_complete: bool) -> None:
        pass
