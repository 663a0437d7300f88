"""Remember which budgets have been spent on a dataset, so that the same command spends none twice.

A timed run could always add trials. So a run that ends notes its trials in a file that is named by
the settings alone, and that outlasts an upgrade or a move of the folder.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuneworth.core.seeds import digest
from tuneworth.core.struct import Struct
from tuneworth.store.files import slug
from tuneworth.store.records import DamagedRecord, read_record, write_record


class _SpentBudget(Struct):
    trials: list[str]  # Each is given as ALGORITHM/FILE.


@dataclass(frozen=True)
class DecisionBudget:
    output_dir: Path
    dataset: str
    settings: list[Any]  # These are the settings of each algorithm's trials, as JSON.
    minutes: float | None
    trials: int | None

    def spent_on(self) -> set[str] | None:
        """Return the trials that the budget was spent on, or None if it has not been spent."""
        with suppress(FileNotFoundError, DamagedRecord):
            return set(read_record(self._path, _SpentBudget).trials)
        return None

    def note_spent(self, trials: Iterable[str]) -> None:
        write_record(self._path, _SpentBudget(trials=sorted(trials)))

    @property
    def _path(self) -> Path:
        key = digest([self.settings, self.trials or float(self.minutes or 0)])
        return self.output_dir / "workflow/budgets" / f"{slug(self.dataset)}.{key}.json"
