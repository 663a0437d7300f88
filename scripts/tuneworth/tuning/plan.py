"""The tuning study's plan lists every replicate, and finds the record that holds its result."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tuneworth.core.extensions import Registry
from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK, Status
from tuneworth.core.struct import Struct
from tuneworth.core.wording import counted, listed
from tuneworth.models.settings import Algorithm
from tuneworth.sources.catalog import public_datasets
from tuneworth.sources.settings import SplitRequirements
from tuneworth.store.changes import current_versions
from tuneworth.store.records import Software, numbered, read_if_whole
from tuneworth.store.work import RecordSet
from tuneworth.study import (
    SMALLER_THAN_THE_PAPER,
    Caveat,
    PlannedRecord,
    RecordCounts,
    StudyPlan,
    count_statuses,
    shipped_caveat,
)
from tuneworth.tuning.compare_with import ComparedStudy
from tuneworth.tuning.records import Replicate
from tuneworth.tuning.settings import ReplicateSettings, TuningSettings
from tuneworth.tuning.shipped import ShippedReplicates, replicate_rows

# Each of these settings is given with its value in Sipper (2022), and a noun for what it counts.
_PAPER_PROTOCOL = {
    "replicates": (30, "replicate"),
    "trials": (50, "trial"),
    "default_trials": (50, "default model"),
    "folds": (5, "fold"),
}


class Arm(RecordSet):
    """An Arm is one arm of the experiment: one way of running an algorithm on a dataset.

    The algorithm either keeps its default parameters, or is tuned by one search method. The Arm
    holds the settings, and finds the records of its replicates.
    """

    settings: ReplicateSettings
    code_folders: list[Path] = []  # These folders hold the user's own estimator and sampler.

    @property
    def name(self) -> str:
        """The name is `default`, or the name of the search method."""
        return self.settings.arm


class TuningComparison(Struct):
    """A TuningComparison sets an algorithm's default model against its tuned ones on a dataset.

    The first of `arms` is the default model, and one follows for each search method.
    """

    arms: list[Arm]
    # This is set only if shipped scores are used in place of training.
    shipped: ShippedReplicates | None = None

    @property
    def dataset(self) -> str:
        return self.arms[0].settings.dataset.name

    @property
    def algorithm(self) -> str:
        return self.arms[0].settings.algorithm.name

    def shipped_study(self, replicate: int) -> str | None:
        """Return the name of the shipped study that supplies the replicate's scores, or None."""
        if self.shipped and replicate in self.shipped.replicates:
            return self.shipped.study
        return None

    def find(self, replicate: int, unfinished: bool = False) -> list[Path | None]:
        """Return the path of the replicate's record for each of `arms`, or None where it has none.

        A gain must come from tuning, and not from a change of software. So with `keep_outdated`,
        outdated records are used only if the default model and every search have a record from the
        same model code. For a report on an `unfinished` run, the most complete such set is enough.
        """
        file_name = numbered(replicate)
        current = [arm.find(file_name, outdated_too=False) for arm in self.arms]
        if all(current) or not self.arms[0].keep_outdated:
            return current
        paths_by_code = {self._model_code(self.arms[0].software): current}
        for position, arm in enumerate(self.arms):
            for folder in arm.earlier:
                code = self._model_code(folder.software)
                paths = paths_by_code.setdefault(code, [None] * len(current))
                path = folder.path / file_name
                if paths[position] or not path.exists():
                    continue
                if not _is_replaced(path, current[position]):
                    paths[position] = path
        most_complete = min(paths_by_code.values(), key=lambda paths: paths.count(None))
        return most_complete if unfinished or all(most_complete) else current

    def _model_code(self, software: Software) -> str:
        """Return a key for the software that fits and scores the model, without the search's."""
        default = self.arms[0].software
        methods = current_versions(software)
        versions = [methods.get(name) for name in default.methods]
        versions += [software.libraries.get(name) for name in default.libraries]
        return canonical([versions, software.estimator, software.metrics])


class TuningPlan(StudyPlan):
    """A TuningPlan holds the algorithms, datasets and replicates that the config implies."""

    key = "tuning"
    title = "tuning study"
    sections = Registry("section", "tuneworth.tuning.sections")

    settings: TuningSettings
    algorithms: dict[str, Algorithm]
    comparisons: list[TuningComparison]
    replicates: dict[str, int]  # This maps each dataset to its number of replicates.
    budget_note: str | None = None  # This says what `tuning.hours` left out, if anything.
    joined: ComparedStudy | None = None  # This is the study that `compare_with` names.
    # This many shipped replicates are outdated, and would be used only with `keep_outdated`.
    outdated_shipped: int = 0

    def datasets_of(self, task: str) -> list[str]:
        return [name for name, dataset in self.datasets.items() if dataset.task == task]

    def algorithms_of(self, task: str) -> list[str]:
        return [name for name, algorithm in self.algorithms.items() if algorithm.task == task]

    def is_user_defined(self, algorithm: str) -> bool:
        """Return whether the user's config declares the algorithm or its search space."""
        return algorithm.casefold() in map(str.casefold, self.shared.algorithms)

    def sampled_datasets(self, task: str) -> list[str]:
        """Return a small, a medium and a large dataset of the task, without duplicates.

        The forecast and the checks before training use these in place of all datasets.
        """
        sizes = {name: dataset.rows * dataset.features for name, dataset in self.datasets.items()}
        names = sorted(self.datasets_of(task), key=lambda name: (sizes[name], name))
        return list(
            dict.fromkeys(names[int(quantile * len(names))] for quantile in (0.1, 0.5, 0.9))
        )

    def comparison(self, dataset: str, algorithm: str) -> TuningComparison:
        return next(
            comparison
            for comparison in self.comparisons
            if (comparison.dataset, comparison.algorithm) == (dataset, algorithm)
        )

    @property
    def tasks(self) -> list[str]:
        return sorted({algorithm.task for algorithm in self.algorithms.values()})

    @property
    def families(self) -> dict[str, str]:
        """This maps each dataset to the name of its family of related datasets."""
        return {name: dataset.family for name, dataset in self.datasets.items()}

    @property
    def paper_datasets(self) -> list[str]:
        """These are the planned datasets that Sipper (2022) used too."""
        index = public_datasets()
        return [name for name in self.datasets if name in index and index[name].in_paper]

    @property
    def takes_shipped(self) -> bool:
        """This says whether any shipped scores are used in place of training."""
        return any(comparison.shipped for comparison in self.comparisons)

    def to_train(self, comparison: TuningComparison) -> list[int]:
        """Return the numbers of the comparison's replicates that have no shipped scores."""
        planned = range(self.replicates[comparison.dataset])
        return [replicate for replicate in planned if not comparison.shipped_study(replicate)]

    def datasets_to_train(self) -> list[str]:
        names = [comparison.dataset for comparison in self.comparisons if self.to_train(comparison)]
        return list(dict.fromkeys(names))

    def without_shipped(self) -> "TuningPlan":
        """Return a copy of the plan that trains every replicate, and uses no shipped scores."""
        return self.but(
            comparisons=[TuningComparison(arms=comparison.arms) for comparison in self.comparisons]
        )

    def find(self, comparison: TuningComparison) -> Iterator[list[Path | None]]:
        """Yield the paths of each replicate's records, as `TuningComparison.find` returns them."""
        for replicate in range(self.replicates[comparison.dataset]):
            yield comparison.find(replicate, unfinished=bool(self.snapshot))

    def records(self) -> Iterator[PlannedRecord]:
        for comparison in self.comparisons:
            for replicate in self.to_train(comparison):
                paths = comparison.find(replicate, unfinished=bool(self.snapshot))
                for arm, path in zip(comparison.arms, paths, strict=True):
                    yield PlannedRecord(arm, numbered(replicate), path)

    def notes_on_earlier_records(self) -> list[str]:
        """Return notes on records and shipped scores that come from other settings or code."""
        # Looking up every record takes seconds in a large study, so it is skipped if no records
        # from other settings or code exist.
        arms = (arm for comparison in self.comparisons for arm in comparison.arms)
        has_earlier_records = any(arm.has_other_folders for arm in arms)
        notes = super().notes_on_earlier_records() if has_earlier_records else []
        return notes + self.note_on_outdated_shipped(self.outdated_shipped, "replicate")

    def progress(self) -> dict[str, RecordCounts]:
        """Count the default and the tuned replicates that are done, failed and still to run."""
        statuses = defaultdict(list)
        for comparison in self.comparisons:
            for replicate, paths in enumerate(self.find(comparison)):
                default, *tuned = map(_record_status, paths)
                if study := comparison.shipped_study(replicate):
                    default = OK
                    tuned = _shipped_statuses(study, comparison, replicate)
                statuses["default replicates"].append(default)
                statuses["tuned replicates"] += tuned
        return {kind: count_statuses(found) for kind, found in statuses.items()}

    def split_needs(self) -> SplitRequirements:
        return SplitRequirements(
            study=self.key, test_size=self.settings.test_size, folds=self.settings.folds
        )

    def placeholders(self) -> dict[str, list[str]]:
        return {"task": self.tasks}

    def caveats(self) -> list[Caveat]:
        """Return the limitations of this run, which the report states beside its results."""
        caveats = [*super().caveats(), *self._protocol_caveats()]
        if subsampled := self._subsampled_datasets():
            text = (
                f"Each replicate uses a sample of at most {self.settings.sample_rows:,} rows "
                f"(tuning.sample_rows) of {listed(subsampled, 3)}. Scores and costs hold for that "
                "size."
            )
            caveats.append(Caveat("large datasets were sampled", text))
        if self.budget_note:
            caveats.append(
                Caveat(
                    ("the time budget did not cover every dataset and replicate"), self.budget_note
                )
            )
        caveats += self._shipped_caveats()
        if self.joined:
            caveats += self.joined.caveats
        return caveats

    def _protocol_caveats(self) -> list[Caveat]:
        """Return a caveat if the run has fewer replicates, trials or folds than the paper."""
        values = dict(self.settings) | {"replicates": max(self.replicates.values(), default=0)}
        shortfalls = [
            f"{counted(values[key], noun)} instead of {paper_value}"
            for key, (paper_value, noun) in _PAPER_PROTOCOL.items()
            if values[key] < paper_value
        ]
        if not shortfalls:
            return []
        text = (
            f"This run is smaller than the study of Sipper (2022): it has {listed(shortfalls)}. A "
            "replicate is one split of a dataset into training and test rows."
        )
        return [Caveat(SMALLER_THAN_THE_PAPER, text)]

    def _shipped_caveats(self) -> list[Caveat]:
        """Return a caveat that says how many replicates were shipped, if any were."""
        shipped = [comparison.shipped for comparison in self.comparisons if comparison.shipped]
        n_shipped = sum(len(scores.replicates) for scores in shipped)
        if not n_shipped:
            return []
        n_total = sum(self.replicates[comparison.dataset] for comparison in self.comparisons)
        subject = f"the tuning study's {counted(n_total, 'replicate')}"
        if n_shipped < n_total:
            subject = f"{n_shipped:,} of {subject}"
        machines = {machine for scores in shipped for machine in scores.machines}
        return [shipped_caveat(subject, machines, any(scores.is_outdated for scores in shipped))]

    def _subsampled_datasets(self) -> list[str]:
        """Return the datasets that `tuning.sample_rows` may shrink.

        The size of a user's file is not known before it is read, so every such file is included.
        """
        defaults = [comparison.arms[0].settings for comparison in self.comparisons]
        names = [settings.dataset.name for settings in defaults if settings.sample_rows]
        return list(dict.fromkeys(names))


def _is_replaced(outdated: Path, current: Path | None) -> bool:
    """Return whether an outdated record was damaged or timed out, and has been recomputed."""
    if current is None:
        return False
    record = read_if_whole(outdated, Replicate)
    return record is None or record.timed_out_at is not None


def _shipped_statuses(
    study: str, comparison: TuningComparison, replicate: int
) -> list[Status | None]:
    """Return the status of each search in a shipped replicate: its first failure, or OK."""
    statuses: dict[str, Status] = {arm.name: OK for arm in comparison.arms[1:]}
    for row in replicate_rows(study, comparison.dataset, comparison.algorithm, replicate):
        if statuses.get(row["search"]) == OK:
            statuses[row["search"]] = Status.parse(row["status"])
    return list(statuses.values())


def _record_status(path: Path | None) -> Status | None:
    """Return a record's status, which is that of its first failed metric if it has one.

    The result is None if the record is missing or damaged.
    """
    record = read_if_whole(path, Replicate)
    if record is None:
        return None
    failures = (result.status for result in record.metrics.values() if result.status != OK)
    return next(failures, record.status)
