"""The gathered decisions, as the sections take them."""

from dataclasses import dataclass

from tuneworth.data.summary import Summary
from tuneworth.decisions.plan import DecidePlan
from tuneworth.decisions.records import Decision
from tuneworth.sources.summaries import ModelReading, read_summary
from tuneworth.store.records import read_record


@dataclass(frozen=True)
class Decided:
    decision: Decision
    table: Summary
    plan: DecidePlan

    @property
    def is_sampled(self) -> bool:
        """True if the time allowed the comparison only some of the rows."""
        return self.decision.design.rows < self.table.training_rows

    @property
    def budget(self) -> str:
        return "minutes" if self.plan.settings.trials is None else "trials"


def read_decisions(plan: DecidePlan) -> list[Decided]:
    return [
        Decided(
            read_record(plan.folder(name) / "decision.json", Decision), _table(plan, name), plan
        )
        for name in plan.datasets
    ]


def _table(plan: DecidePlan, name: str) -> Summary:
    """After an upgrade it is not prepared yet, but the model says how it was read."""
    reading = ModelReading.path_beside(plan.model(name))
    return read_summary(plan.datasets[name]) or read_record(reading, ModelReading).table
