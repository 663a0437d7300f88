"""Keep a decision's trials as records on disk, so that a later run builds on them."""

from pathlib import Path

from tuneworth.decision_study.plan import DecidePlan
from tuneworth.decisions.selection import TrialResult
from tuneworth.decisions.storage import InMemoryStorage
from tuneworth.store.files import slug


class RecordStorage(InMemoryStorage):
    """Trials that are older than `forced_since` are run again, and deleted when the search ends."""

    def __init__(self, plan: DecidePlan, dataset: str, forced_since: float = 0) -> None:
        super().__init__()
        self._plan, self._dataset, self._forced_since = plan, dataset, forced_since
        self._algorithms = {
            algorithm.learner.name: algorithm for algorithm in plan.algorithms[dataset]
        }
        for name, algorithm in self._algorithms.items():
            for path, record in algorithm.stored():
                if not self._is_replaced(path):
                    super().save(TrialResult(name, record))

    def save(self, trial: TrialResult) -> None:
        super().save(trial)
        self._algorithms[trial.algorithm].write(trial.spec.file_name, trial.record)

    def is_budget_spent(self) -> bool:
        return not self._forced_since and self._plan.has_run(self._dataset)

    def finish(self, is_complete: bool) -> None:
        # A forced run may try other trials than the earlier one did, and the two must not mix.
        for algorithm in self._algorithms.values():
            for path in filter(None, map(algorithm.find, algorithm.names())):
                if self._is_replaced(path):
                    path.unlink()
        if is_complete:
            names = (f"{slug(trial.algorithm)}/{trial.spec.file_name}" for trial in self.load())
            self._plan.budget(self._dataset).note_spent(names)

    def _is_replaced(self, record: Path) -> bool:
        return record.stat().st_mtime < self._forced_since
