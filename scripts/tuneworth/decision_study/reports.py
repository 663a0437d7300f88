"""A decision together with all that is needed to put it into words and figures."""

from dataclasses import dataclass
from pathlib import Path

from tuneworth.core.interface import Interface
from tuneworth.data.summary import DatasetSummary
from tuneworth.decision_study.plan import DecidePlan
from tuneworth.decisions.records import Decision
from tuneworth.decisions.settings import DecisionOptions, Learner
from tuneworth.sources.input_format import ModelInputFormat
from tuneworth.sources.summaries import read_summary
from tuneworth.store.records import read_record


@dataclass(frozen=True)
class DecisionReport:
    decision: Decision
    table: DatasetSummary
    options: DecisionOptions
    learners: list[Learner]  # These were chosen to compete, whether or not they got to.
    confidence: float
    folder: Path | None = None  # If the results were written, they lie here.
    interface: Interface = Interface.COMMAND  # The answer names options as this spells them.

    @property
    def positive(self) -> int | None:
        """The position of the positive class. Before format 4, only the table's summary had it."""
        return self.table.positive if self.decision.positive is None else self.decision.positive

    @property
    def is_sampled(self) -> bool:
        """Whether the time allowed the comparison only some of the rows."""
        return self.decision.design.rows < self.table.training_rows

    @property
    def budget(self) -> str:
        """The name of the option that would allow a longer search."""
        return "minutes" if self.options.trials is None else "trials"

    @property
    def saved(self) -> str:
        """The adjective for the recommended model, which a call from Python need not save."""
        return "saved" if self.folder else "fitted"


def read_reports(
    plan: DecidePlan, interface: Interface = Interface.COMMAND
) -> list[DecisionReport]:
    return [
        DecisionReport(
            read_record(plan.folder(name) / "decision.json", Decision),
            _summary(plan, name),
            plan.settings,
            [algorithm.learner for algorithm in plan.algorithms[name]],
            plan.shared.analysis.confidence,
            plan.folder(name),
            interface,
        )
        for name in plan.datasets
    ]


def _summary(plan: DecidePlan, name: str) -> DatasetSummary:
    """After an upgrade the dataset is not prepared yet, but the model says how it was read."""
    reading = ModelInputFormat.path_beside(plan.model(name))
    return read_summary(plan.datasets[name]) or read_record(reading, ModelInputFormat).table
