"""The tuning study's plan: which replicates there are, and what decides each."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tuneworth.core.extensions import Registry
from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK, Status
from tuneworth.core.struct import Struct
from tuneworth.core.wording import counted, listed
from tuneworth.data.settings import SplitNeeds
from tuneworth.data.sources import public_datasets
from tuneworth.models.settings import Algorithm
from tuneworth.store.changes import current_versions
from tuneworth.store.records import Software, numbered, read_if_whole
from tuneworth.store.work import Work
from tuneworth.study import (
    SMALLER_THAN_THE_PAPER,
    Caveat,
    Counts,
    PlannedRecord,
    StudyPlan,
    count_statuses,
    shipped_caveat,
)
from tuneworth.tuning.joining import ComparedStudy
from tuneworth.tuning.records import Replicate
from tuneworth.tuning.settings import ReplicateSettings, TuningSettings
from tuneworth.tuning.shipped import ShippedReplicates, replicate_rows

_PAPER_PROTOCOL = {
    "replicates": (30, "replicate"),
    "trials": (50, "trial"),
    "default_trials": (50, "default model"),
    "folds": (5, "fold"),
}


class Arm(Work):
    """The replicates of one algorithm on one dataset, left at its defaults or tuned by a search."""

    settings: ReplicateSettings
    code_folders: list[Path] = []  # where the user's estimator and sampler lie

    @property
    def name(self) -> str:
        return self.settings.arm


class TuningComparison(Struct):
    """The arms of one algorithm on one dataset, the default arm first."""

    arms: list[Arm]
    shipped: ShippedReplicates | None = None  # only if its scores count

    @property
    def dataset(self) -> str:
        return self.arms[0].settings.dataset.name

    @property
    def algorithm(self) -> str:
        return self.arms[0].settings.algorithm.name

    def shipped_study(self, replicate: int) -> str | None:
        """The study whose scores stand in for the replicate's records, if one does."""
        return self.shipped.study if self.shipped and replicate in self.shipped.replicates else None

    def find(self, replicate: int, unfinished: bool = False) -> list[Path | None]:
        """The record of each arm that counts.

        A gain must not come from a change of software. So outdated records are kept only where
        all arms have one from the same model code, unless the run is `unfinished` anyway.
        """
        name = numbered(replicate)
        current = [arm.find(name, outdated_too=False) for arm in self.arms]
        if all(current) or not self.arms[0].keep_outdated:
            return current
        by_code = {self._model_code(self.arms[0].software): current}
        for position, arm in enumerate(self.arms):
            for folder in arm.earlier:
                paths = by_code.setdefault(self._model_code(folder.software), [None] * len(current))
                path = folder.path / name
                if (
                    not paths[position]
                    and path.exists()
                    and not _is_replaced(path, current[position])
                ):
                    paths[position] = path
        most_complete = min(by_code.values(), key=lambda paths: paths.count(None))
        return most_complete if unfinished or all(most_complete) else current

    def _model_code(self, software: Software) -> str:
        """The part of an arm's software that it shares with the default arm."""
        default, methods = self.arms[0].software, current_versions(software)
        shared = [methods.get(name) for name in default.methods]
        shared += [software.libraries.get(name) for name in default.libraries]
        return canonical([shared, software.estimator, software.metrics])


class TuningPlan(StudyPlan):
    key = "tuning"
    title = "tuning study"
    sections = Registry("section", "tuneworth.tuning.sections")

    settings: TuningSettings
    algorithms: dict[str, Algorithm]
    comparisons: list[TuningComparison]
    replicates: dict[str, int]  # by dataset
    budget_note: str | None = None  # what `hours` left out
    joined: ComparedStudy | None = None  # the study that `compare_with` names
    outdated_shipped: int = 0  # replicates that would count as done under `keep_outdated`

    def datasets_of(self, task: str) -> list[str]:
        return [name for name, dataset in self.datasets.items() if dataset.task == task]

    def algorithms_of(self, task: str) -> list[str]:
        return [name for name, algorithm in self.algorithms.items() if algorithm.task == task]

    def is_users(self, algorithm: str) -> bool:
        """Whether the config declares it, or its space."""
        return algorithm.casefold() in map(str.casefold, self.shared.algorithms)

    def sampled_datasets(self, task: str) -> list[str]:
        """A small, a middling and a large one, for the forecast and the checks before training."""
        cells = {name: one.rows * one.features for name, one in self.datasets.items()}
        names = sorted(self.datasets_of(task), key=lambda name: (cells[name], name))
        return list(dict.fromkeys(names[int(share * len(names))] for share in (0.1, 0.5, 0.9)))

    def comparison(self, dataset: str, algorithm: str) -> TuningComparison:
        return next(c for c in self.comparisons if (c.dataset, c.algorithm) == (dataset, algorithm))

    @property
    def tasks(self) -> list[str]:
        return sorted({algorithm.task for algorithm in self.algorithms.values()})

    @property
    def families(self) -> dict[str, str]:
        return {name: dataset.family for name, dataset in self.datasets.items()}

    @property
    def paper_datasets(self) -> list[str]:
        index = public_datasets()
        return [name for name in self.datasets if name in index and index[name].in_paper]

    @property
    def takes_shipped(self) -> bool:
        return any(one.shipped for one in self.comparisons)

    def to_train(self, comparison: TuningComparison) -> list[int]:
        planned = range(self.replicates[comparison.dataset])
        return [replicate for replicate in planned if not comparison.shipped_study(replicate)]

    def datasets_to_train(self) -> list[str]:
        return list(dict.fromkeys(one.dataset for one in self.comparisons if self.to_train(one)))

    def without_shipped(self) -> "TuningPlan":
        return self.but(comparisons=[TuningComparison(arms=one.arms) for one in self.comparisons])

    def find(self, comparison: TuningComparison) -> Iterator[list[Path | None]]:
        """For each replicate, the record of each arm."""
        for replicate in range(self.replicates[comparison.dataset]):
            yield comparison.find(replicate, unfinished=bool(self.snapshot))

    def records(self) -> Iterator[PlannedRecord]:
        for comparison in self.comparisons:
            for replicate in self.to_train(comparison):
                paths = comparison.find(replicate, unfinished=bool(self.snapshot))
                for arm, path in zip(comparison.arms, paths, strict=True):
                    yield PlannedRecord(arm, numbered(replicate), path)

    def notes_on_earlier_records(self) -> list[str]:
        """A large study would spend seconds of each start on looking for its records."""
        arms = (arm for comparison in self.comparisons for arm in comparison.arms)
        has_others = any(arm.has_other_folders for arm in arms)
        notes = super().notes_on_earlier_records() if has_others else []
        return notes + self.note_on_outdated_shipped(self.outdated_shipped, "replicate")

    def progress(self) -> dict[str, Counts]:
        statuses = defaultdict(list)
        for comparison in self.comparisons:
            for replicate, paths in enumerate(self.find(comparison)):
                default, *tuned = map(_worst_status, paths)
                if study := comparison.shipped_study(replicate):
                    default, tuned = OK, _shipped_statuses(study, comparison, replicate)
                statuses["default replicates"].append(default)
                statuses["tuned replicates"] += tuned
        return {kind: count_statuses(found) for kind, found in statuses.items()}

    def split_needs(self) -> SplitNeeds:
        return SplitNeeds(
            study=self.key, test_size=self.settings.test_size, folds=self.settings.folds
        )

    def placeholders(self) -> dict[str, list[str]]:
        return {"task": self.tasks}

    def caveats(self) -> list[Caveat]:
        ours = dict(self.settings) | {"replicates": max(self.replicates.values(), default=0)}
        short = [
            f"{counted(ours[key], noun)} instead of {full}"
            for key, (full, noun) in _PAPER_PROTOCOL.items()
            if ours[key] < full
        ]
        reduced = (
            f"This run is smaller than the study of Sipper (2022): it has {listed(short)}. A "
            "replicate is one split of a dataset into training and test rows."
        )
        own = [Caveat(SMALLER_THAN_THE_PAPER, reduced)] * bool(short)
        if cut := self._cut_datasets():
            text = (
                f"Each replicate uses a sample of at most {self.settings.sample_rows:,} rows "
                f"(tuning.sample_rows) of {listed(cut, 3)}. Scores and costs hold for that size."
            )
            own.append(Caveat("large datasets were sampled", text))
        if self.budget_note:
            own.append(Caveat("the budget left some work out", self.budget_note))
        own += self._shipped_caveats()
        return [*super().caveats(), *own, *(self.joined.caveats if self.joined else [])]

    def _shipped_caveats(self) -> list[Caveat]:
        taken = [
            one.shipped for one in self.comparisons if one.shipped for _ in one.shipped.replicates
        ]
        if not taken:
            return []
        total = sum(self.replicates[one.dataset] for one in self.comparisons)
        return [
            shipped_caveat(
                f"{len(taken):,} of " * (len(taken) < total)
                + f"the tuning study's {counted(total, 'replicate')}",
                {machine for one in taken for machine in one.machines},
                any(one.is_outdated for one in taken),
            )
        ]

    def _cut_datasets(self) -> list[str]:
        """A file's rows are known only once it is read, so any file may be among them."""
        arms = (comparison.arms[0].settings for comparison in self.comparisons)
        return list(dict.fromkeys(arm.dataset.name for arm in arms if arm.sample_rows))


def _is_replaced(outdated: Path, current: Path | None) -> bool:
    """Whether a job has made the record again, because it was damaged or had timed out."""
    if current is None:
        return False
    record = read_if_whole(outdated, Replicate)
    return record is None or record.timed_out_at is not None


def _shipped_statuses(
    study: str, comparison: TuningComparison, replicate: int
) -> list[Status | None]:
    """For each search, the first of its failures."""
    worst: dict[str, Status] = {arm.name: OK for arm in comparison.arms[1:]}
    for row in replicate_rows(study, comparison.dataset, comparison.algorithm, replicate):
        if worst.get(row["search"]) == OK:
            worst[row["search"]] = Status.parse(row["status"])
    return list(worst.values())


def _worst_status(path: Path | None) -> Status | None:
    if (record := read_if_whole(path, Replicate)) is None:
        return None
    failures = (one.status for one in record.metrics.values() if one.status != OK)
    return next(failures, record.status)
