"""The gathered decisions, as the sections take them."""

from dataclasses import dataclass

from tuneworth.data.summary import Summary, read_summary
from tuneworth.decide.plan import DecidePlan
from tuneworth.decide.records import Decision
from tuneworth.store.records import read_record


@dataclass(frozen=True)
class Decided:
    decision: Decision
    table: Summary
    plan: DecidePlan

    @property
    def min_gain(self) -> float:
        return self.plan.shared.analysis.min_gain


def read_decisions(plan: DecidePlan) -> list[Decided]:
    return [
        Decided(read_record(plan.folder(name) / "decision.json", Decision), summary, plan)
        for name, dataset in plan.datasets.items()
        if (summary := read_summary(dataset))
    ]
