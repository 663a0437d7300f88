"""The gathered decisions, as the sections take them."""

from dataclasses import dataclass

from tuneworth.data.summary import Summary, read_summary
from tuneworth.decisions.plan import DecidePlan
from tuneworth.decisions.records import Decision
from tuneworth.store.records import read_record


@dataclass(frozen=True)
class Decided:
    decision: Decision
    table: Summary
    plan: DecidePlan

    @property
    def budget(self) -> str:
        return "minutes" if self.plan.settings.trials is None else "trials"


def read_decisions(plan: DecidePlan) -> list[Decided]:
    return [
        Decided(read_record(plan.folder(name) / "decision.json", Decision), summary, plan)
        for name, dataset in plan.datasets.items()
        if (summary := read_summary(dataset))
    ]
