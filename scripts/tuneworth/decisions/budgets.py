"""Which budgets have been spent on a dataset, so that the same command does not spend one again.

A timed run could always add trials. So a run that ends notes the trials that it ended with, in a
file that is named by the settings alone, and that outlasts an upgrade or a move of the folder.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuneworth.core.seeds import canonical, digest
from tuneworth.core.struct import Struct
from tuneworth.store.files import slug
from tuneworth.store.jobs import Receipt, receipt_path
from tuneworth.store.records import DamagedRecord, read_record, write_record


class _Spent(Struct):
    trials: list[str]  # each as ALGORITHM/FILE


@dataclass(frozen=True)
class Budget:
    output_dir: Path
    dataset: str
    settings: list[Any]  # of each algorithm's trials, as JSON
    minutes: float
    trials: int | None

    def bought(self) -> set[str] | None:
        """None if it has not been spent."""
        with suppress(FileNotFoundError, DamagedRecord):
            return set(read_record(self._path, _Spent).trials)
        return None

    def note_spent(self, bought: Iterable[str]) -> None:
        write_record(self._path, _Spent(trials=sorted(bought)))

    @property
    def _path(self) -> Path:
        key = digest([self.settings, self.trials or float(self.minutes)])
        return self.output_dir / "workflow/budgets" / f"{slug(self.dataset)}.{key}.json"


def carry_over_budgets(saved_plan: Path, output_dir: Path) -> None:
    """Format 2 noted a spent budget as a receipt, whose name follows from its saved plan."""
    with suppress(ValueError, KeyError):  # a damaged plan, or one of format 1
        plan = json.loads(saved_plan.read_bytes())["decide"]
        for name, algorithms in plan["algorithms"].items():
            minutes = plan["settings"]["minutes"]
            job = digest(canonical({"algorithms": algorithms, "minutes": minutes}))[:12]
            pattern = receipt_path(Path(), "try_configurations", f"{slug(name)}.{job}*")
            budget = Budget(
                output_dir, name, [one["settings"] for one in algorithms], minutes, None
            )
            for path in sorted(output_dir.glob(str(pattern))):
                records = read_record(path, Receipt).records
                budget.note_spent(f"{one.parents[1].name}/{one.name}" for one in records)
