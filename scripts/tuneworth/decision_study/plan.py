"""The plan of the decisions: which trials belong to them, and which budgets have been spent."""

from collections.abc import Iterator
from pathlib import Path

from tuneworth.config.origin import why_stale
from tuneworth.config.shared import SharedSettings
from tuneworth.core.extensions import Registry
from tuneworth.core.isolation import was_killed
from tuneworth.core.status import OK
from tuneworth.decision_study.budgets import DecisionBudget
from tuneworth.decision_study.settings import DecideSettings
from tuneworth.decision_study.stored_trials import AlgorithmTrials, plan_trials
from tuneworth.decisions import costs
from tuneworth.decisions.records import Decision, DecisionTrialRecord
from tuneworth.decisions.settings import BASELINE, CONSTANT
from tuneworth.sources.settings import PlannedDataset
from tuneworth.sources.summaries import read_summary
from tuneworth.store.files import slug
from tuneworth.store.libraries import Environment
from tuneworth.store.records import read_record
from tuneworth.study import PlannedRecord, RecordCounts, StudyPlan, count_statuses


class DecidePlan(StudyPlan):
    key = "decide"
    title = "decision"
    sections = Registry("section", "tuneworth.decision_study.sections")

    settings: DecideSettings
    algorithms: dict[str, list[AlgorithmTrials]]  # The key is the dataset's name.

    def folder(self, dataset: str) -> Path:
        return self.out / self.key / slug(dataset)

    def model(self, dataset: str) -> Path:
        return self.folder(dataset) / "model.joblib"

    def budget(self, dataset: str) -> DecisionBudget:
        asked = [algorithm.settings.as_json() for algorithm in self.algorithms[dataset]]
        return DecisionBudget(self.out, dataset, asked, self.settings.minutes, self.settings.trials)

    def has_run(self, dataset: str) -> bool:
        """Return whether the budget was spent, its trials count, and no default was killed."""
        if (spent_on := self.budget(dataset).spent_on()) is None:
            return False
        trials = self.stored_trials(dataset)
        defaults = (record for record in trials.values() if record.request.number == 0)
        return spent_on <= trials.keys() and not any(
            was_killed(record.status) for record in defaults
        )

    def stored_trials(self, dataset: str) -> dict[str, DecisionTrialRecord]:
        """Return the records that count, by ALGORITHM/FILE."""
        return {
            f"{slug(algorithm.learner.name)}/{path.name}": record
            for algorithm in self.algorithms[dataset]
            for path, record in algorithm.stored()
        }

    def memory_mb(self, dataset: str) -> int:
        class_paths = [algorithm.learner.class_path for algorithm in self.algorithms[dataset]]
        minutes = None if self.settings.trials else self.settings.seconds / 60
        return costs.memory_mb(*self._shape(dataset), class_paths, minutes)

    def seconds(self, dataset: str, cores: int) -> float:
        """Estimate the wall time of the dataset's job."""
        if self.settings.trials is None:
            return self.settings.seconds
        each = costs.seconds_for_trials(*self._shape(dataset), self.settings.trials)
        return each * len(self.algorithms[dataset]) / cores

    def _shape(self, dataset: str) -> tuple[int, int, int]:
        planned = self.datasets[dataset]
        return planned.rows, planned.features, planned.classes

    def records(self) -> Iterator[PlannedRecord]:
        """Yield the records that exist, since no plan can tell which there will be."""
        for algorithms in self.algorithms.values():
            for algorithm in algorithms:
                for name in algorithm.names(outdated_too=True):
                    yield PlannedRecord(algorithm, name, algorithm.find(name))

    def notes_on_earlier_records(self) -> list[str]:
        notes = [
            f"The trials of {name!r} were run on an earlier release's folds. They stay on disk, "
            "and so does its answer until a new run, which starts its trials afresh."
            for name, algorithms in self.algorithms.items()
            if not any(algorithm.names() for algorithm in algorithms)
            and algorithms[0].has_trials_of_other_protocol()
        ]
        return notes + super().notes_on_earlier_records()

    def progress(self) -> dict[str, RecordCounts]:
        records = (
            record for name in self.algorithms for record in self.stored_trials(name).values()
        )
        return {
            "decisions": count_statuses(OK if self._is_decided(n) else None for n in self.datasets),
            "decision trials": count_statuses(record.status for record in records),
        }

    def _is_decided(self, dataset: str) -> bool:
        is_from_earlier_release = not self.can_judge(dataset) and self.has_stored_decision(dataset)
        return is_from_earlier_release or self.has_run(dataset)

    def can_judge(self, dataset: str) -> bool:
        """Return whether the dataset is prepared, and has the trials that a verdict needs."""
        algorithms = {algorithm.learner.name: algorithm for algorithm in self.algorithms[dataset]}
        scored = {
            name
            for name, algorithm in algorithms.items()
            if any(record.status == OK for _, record in algorithm.stored())
        }
        needed = {CONSTANT, BASELINE} & algorithms.keys()
        is_prepared = read_summary(self.datasets[dataset]) is not None
        return is_prepared and needed <= scored and len(scored) > 1

    def so_far(self) -> "DecidePlan":
        """Return the plan for the datasets that can be judged, or whose stored decision holds."""
        ready = {
            name: dataset
            for name, dataset in self.datasets.items()
            if self.can_judge(name) or self.has_stored_decision(name)
        }
        return self.but(datasets=ready)

    def has_stored_decision(self, dataset: str) -> bool:
        """Return whether a finished run has left a decision and its model for this question."""
        names = ("decision.json", "predictions.csv", "model.reading.json")
        if not all((self.folder(dataset) / name).exists() for name in names):
            return False
        table = next(iter(self.datasets[dataset].files), None)
        question = self.settings.question(self.shared, dataset)
        is_fresh = why_stale(self.model(dataset), table, question) is None
        return is_fresh and read_record(self.folder(dataset) / names[0], Decision).has_its_model

    def placeholders(self) -> dict[str, list[str]]:
        return {"dataset": [dataset.slug for dataset in self.datasets.values()]}


def plan_decisions(
    settings: DecideSettings,
    shared: SharedSettings,
    datasets: dict[str, PlannedDataset],
    environment: Environment,
) -> DecidePlan:
    algorithms = {
        name: plan_trials(settings, shared, dataset, environment)
        for name, dataset in datasets.items()
    }
    return DecidePlan(shared=shared, datasets=datasets, settings=settings, algorithms=algorithms)
