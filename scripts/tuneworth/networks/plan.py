"""This module plans the network study: which records it needs, and what determines each.

There are four kinds of work on each dataset: training networks, running searches, exporting the
chosen networks, and fitting baseline classifiers.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import SPLITTERS, Registry
from tuneworth.core.seeds import canonical, derive_seed
from tuneworth.core.status import Outcome, Status
from tuneworth.core.struct import Struct
from tuneworth.core.wording import listed
from tuneworth.data.settings import TIME
from tuneworth.networks import costs
from tuneworth.networks.records import (
    BaselineRecord,
    ExportRecord,
    NetworkResult,
    SearchRecord,
    ShardRecord,
)
from tuneworth.networks.settings import (
    GRID,
    BaselineSettings,
    ExportSettings,
    NetworkSettings,
    SearchSettings,
    SplitSettings,
    TrainingSettings,
)
from tuneworth.networks.shards import shards_of
from tuneworth.networks.shipped import ShippedGrid, has_networks, shipped_grid, shipped_results
from tuneworth.search.registry import search_code
from tuneworth.sources.settings import PlannedDataset, SplitRequirements
from tuneworth.store.code_digests import VersionedCode
from tuneworth.store.files import slug
from tuneworth.store.libraries import Environment
from tuneworth.store.records import Software, numbered, read_if_whole, same_settings
from tuneworth.store.work import RecordSet
from tuneworth.study import (
    Caveat,
    PlannedRecord,
    RecordCounts,
    StudyPlan,
    count_statuses,
    shipped_caveat,
)

SAMPLINGS = ("undersampling", "oversampling")

_TRAINING = VersionedCode("network training", "tuneworth.networks.train.job.train_grid")
_SEARCH = VersionedCode("network search", "tuneworth.networks.train.job.run_searches")
_EXPORT = VersionedCode("network export", "tuneworth.networks.train.job.save_winners")
_BASELINES = VersionedCode("baselines", "tuneworth.networks.train.job.fit_baselines")
_TRAINING_LIBRARIES = ["numpy", "scikit-learn", "keras", "tensorflow"]
_BASELINE_LIBRARIES = ["numpy", "scipy", "scikit-learn", "imbalanced-learn"]
AnyWork = TypeVar("AnyWork", bound=RecordSet)
SINGLE_RECORD = numbered(0)  # This is the file name of a record of work that has no repeats.


class TrainingWork(RecordSet):
    """This work trains networks on one dataset. The grid and all searches share its results."""

    settings: TrainingSettings
    shipped: ShippedGrid | None = None  # This is set only if the shipped scores may be used.

    @property
    def has_outdated_shipped(self) -> bool:
        """Return whether the shipped scores in use came from other code or library versions."""
        return self.shipped is not None and self.shipped.fingerprint != self.folder.name


class BaselineWork(RecordSet):
    """This work fits one baseline classifier after one kind of resampling."""

    settings: BaselineSettings


class SearchWork(RecordSet):
    """This work runs one search method on one dataset, with a record for each repeat."""

    settings: SearchSettings
    code_folder: Path | None = None  # The user's own sampler is imported from this folder.


class ExportWork(RecordSet):
    """This work saves the network that the median repeat of a search chose."""

    settings: ExportSettings
    search: SearchWork

    def repeats(self) -> list[Path | None]:
        """Return the path of each repeat's search record, or None where there is none yet."""
        return [self.search.find(numbered(repeat)) for repeat in range(self.settings.repeats)]


class DatasetPlan(Struct):
    """A dataset plan holds all the network study's work on one dataset."""

    dataset: PlannedDataset
    training: TrainingWork
    # The keys name the searches. Each export holds its search's work.
    exports: dict[str, ExportWork]
    baselines: list[BaselineWork]
    # This is true if a shipped grid is outdated, and would be used only with `keep_outdated`.
    has_unused_grid: bool = False


class NetworkPlan(StudyPlan):
    """The network study's plan holds its settings, and in `parts` the plan of each dataset."""

    key = "nn"
    title = "network study"
    sections = Registry("section", "tuneworth.networks.sections")

    settings: NetworkSettings
    parts: list[DatasetPlan]
    is_evidence: bool = False  # This is true if all results are shipped, even the searches'.

    def evaluations(self, search: str) -> int:
        """Return the largest number of networks that one repeat of a search can try."""
        return min(self.settings.budget_of(search), self.settings.space.size)

    @property
    def takes_shipped(self) -> bool:
        """Return whether shipped scores replace training on any dataset."""
        return any(dataset_plan.training.shipped for dataset_plan in self.parts)

    def caveats(self) -> list[Caveat]:
        """Return the general caveats, and one more if shipped scores are used."""
        trainings = [
            dataset_plan.training for dataset_plan in self.parts if dataset_plan.training.shipped
        ]
        if not trainings:
            return super().caveats()
        names = listed(training.settings.dataset.name for training in trainings)
        networks = f"the networks on {names}"
        if not self.is_evidence:
            networks += " that have no record here"
        machines = {training.shipped.machine for training in trainings if training.shipped}
        is_outdated = any(training.has_outdated_shipped for training in trainings)
        return [*super().caveats(), shipped_caveat(networks, machines, is_outdated)]

    def notes_on_earlier_records(self) -> list[str]:
        outdated = sum(dataset_plan.has_unused_grid for dataset_plan in self.parts)
        return super().notes_on_earlier_records() + self.note_on_outdated_shipped(outdated, "grid")

    def records(self) -> Iterator[PlannedRecord]:
        """Yield every record that the finished study has. Shards are listed only with the grid."""
        shards = shards_of(self.settings.space.levels) if GRID in self.settings.searches else []
        for dataset_plan in self.parts:
            wanted: list[tuple[RecordSet, str]] = [
                (dataset_plan.training, shard.file_name) for shard in shards
            ]
            for export in dataset_plan.exports.values():
                wanted += [
                    (export.search, numbered(repeat)) for repeat in range(export.settings.repeats)
                ]
            wanted += [
                (work, SINGLE_RECORD)
                for work in [*dataset_plan.exports.values(), *dataset_plan.baselines]
            ]
            yield from (PlannedRecord(work, name, work.find(name)) for work, name in wanted)

    def progress(self) -> dict[str, RecordCounts]:
        """Count the finished, failed and remaining results of each kind of work."""
        kinds: dict[type[RecordSet], tuple[str, type[Outcome]]] = {
            SearchWork: ("network searches", SearchRecord),
            ExportWork: ("saved networks", ExportRecord),
            BaselineWork: ("baselines", BaselineRecord),
        }
        statuses: dict[str, list[Status | None]] = defaultdict(list)
        for dataset_plan in self.parts:
            statuses["network trainings"] += self._training_statuses(dataset_plan)
        for work, _, path in self.records():
            if type(work) in kinds:
                kind, record_type = kinds[type(work)]
                record = read_if_whole(path, record_type)
                statuses[kind].append(record.status if record else None)
        return {kind: count_statuses(statuses[kind]) for kind in statuses}

    def split_needs(self) -> SplitRequirements:
        """Return what the study requires of a dataset: two classes, and no split by time."""
        return SplitRequirements(
            study=self.key, test_size=self.settings.test_size, two_classes=True, takes_time=False
        )

    def placeholders(self) -> dict[str, list[str]]:
        return {"dataset": [dataset.slug for dataset in self.datasets.values()]}

    def _training_statuses(self, dataset_plan: DatasetPlan) -> list[Status | None]:
        """Return the status of each trained network of the space, and None for each still to train.

        Without the grid, the number still to train is an upper bound, because the remaining repeats
        may try the same networks.
        """
        levels = self.settings.space.levels
        found = [
            result.status
            for shard in shards_of(levels)
            for result in stored_results(dataset_plan.training, shard.file_name).values()
            if result.params.keys() == levels.keys()
            and all(value in levels[name] for name, value in result.params.items())
        ]
        remaining_trials = sum(
            self.evaluations(search) * export.repeats().count(None)
            for search, export in dataset_plan.exports.items()
        )
        n_untrained = min(self.settings.space.size - len(found), remaining_trials)
        return [*found, *itertools.repeat(None, n_untrained)]


def stored_results(training: TrainingWork, shard_file: str) -> dict[str, NetworkResult]:
    """Return the known results of one shard, keyed by the canonical JSON of their hyperparameters.

    Results come from the shipped grid and from every folder of valid records. Where several have
    the same network, a record wins over the shipped grid, and the preferred folder over the others.
    """
    results = shipped_results(training.shipped.dataset, shard_file) if training.shipped else {}
    for folder in reversed(training.folders()):
        path = folder / shard_file
        record = read_if_whole(path, ShardRecord) if path.exists() else None
        if record:
            results |= {canonical(result.params): result for result in record.results}
    return results


def plan_networks(
    settings: NetworkSettings,
    shared: SharedSettings,
    datasets: dict[str, PlannedDataset],
    environment: Environment,
) -> NetworkPlan:
    """Plan the network study on these datasets."""
    parts = [
        _DatasetPlanner(settings, shared, dataset, environment).plan()
        for dataset in datasets.values()
    ]
    return NetworkPlan(shared=shared, datasets=datasets, settings=settings, parts=parts)


@dataclass(frozen=True)
class _DatasetPlanner:
    """This class builds the plan of one dataset."""

    nn: NetworkSettings
    shared: SharedSettings
    dataset: PlannedDataset
    environment: Environment

    def plan(self) -> DatasetPlan:
        self._check_dataset_is_supported()
        split = SplitSettings(
            dataset=self.dataset.identity,
            seed=self.shared.seed,
            split_seed=derive_seed(self.shared.seed, "network split", self.dataset.name),
            test_size=self.nn.test_size,
        )
        keys = ("epochs", "batch_size", "input_width", "engine")
        training_settings = TrainingSettings(
            **split.given(), **{key: getattr(self.nn, key) for key in keys}
        )
        software = self._software([_TRAINING], _TRAINING_LIBRARIES)
        models = costs.BASELINES if self.nn.baselines else {}
        training = self._work(TrainingWork, "networks", training_settings, software)
        grid = self._shipped_grid(training)
        if grid and self._may_use(grid, training):
            training = training.but(shipped=grid)
        return DatasetPlan(
            dataset=self.dataset,
            training=training,
            has_unused_grid=bool(grid and not training.shipped),
            exports={name: self._export(training, name) for name in self.nn.searches},
            baselines=[
                self._baseline(split, model, sampling) for sampling in SAMPLINGS for model in models
            ],
        )

    def _shipped_grid(self, training: TrainingWork) -> ShippedGrid | None:
        """Return the shipped grid with the same settings and data, whatever code trained it."""
        grid = shipped_grid(self.dataset.name) if self.shared.use_shipped else None
        return grid if grid and same_settings(grid.fingerprint, training.folder.name) else None

    def _may_use(self, grid: ShippedGrid, training: TrainingWork) -> bool:
        """Return whether the scores of a shipped grid may be used in place of training.

        They may if the same code and libraries made them, or if the user keeps outdated results. A
        grid from other library versions may also be used if it covers the whole space and no
        network has been trained here, because scores from different versions are then never mixed.
        """
        keeps_outdated = self.shared.keep_outdated and self.environment.keeps_outdated_shipped
        if keeps_outdated or grid.fingerprint == training.folder.name:
            return True
        levels = self.nn.space.levels
        return (
            grid.software.but(libraries=training.software.libraries) == training.software
            and not any(training.folder.parent.glob("*/[!.]*.json"))
            and all(has_networks(grid.dataset, shard, levels) for shard in shards_of(levels))
        )

    def _check_dataset_is_supported(self) -> None:
        """Raise a UserError if the config already shows that the study cannot use the dataset.

        At this point the number of classes is known only for benchmark datasets. The rule
        check_datasets checks the others after they have been read.
        """
        dataset = self.dataset
        given = dataset.identity.given() | {"test_path": dataset.source.test}
        if keys := [key for key in (TIME, "test_path", "weight") if given.get(key) is not None]:
            raise UserError(
                f"the network study follows its paper's random split, and takes no `{keys[0]}`. "
                f"Take {dataset.name!r} out of nn.datasets, or give it an entry without that key."
            )
        if dataset.task == "regression" or (dataset.is_benchmark and dataset.classes != 2):
            found = f"has {dataset.classes} classes" if dataset.classes else "is a regression"
            raise UserError(
                f"the network study needs two classes, but {dataset.name!r} {found}. "
                "Take it out of nn.datasets."
            )

    def _export(self, training: TrainingWork, name: str) -> ExportWork:
        """Plan the search of this name, and the export of the network that it chooses."""
        user_search = self.shared.searches.get(name)
        code = search_code(name, user_search, self.environment)
        options = self.shared.genetic.as_json() if name == "genetic" else {}
        if "optuna" in code.libraries:
            options = {"avoid_repeats": True} | (user_search.as_json() if user_search else {})
        settings = SearchSettings(
            **training.settings.given(),
            search=name,
            space=self.nn.space.levels,
            objective=self.nn.objective,
            budget=self.nn.budget_of(name),
            options=options,
        )
        methods = [_TRAINING, _SEARCH, code.method]
        libraries = _TRAINING_LIBRARIES + code.libraries
        software = self._software(methods, libraries).but(sampler=code.own.digests)
        if training.shipped and training.has_outdated_shipped:
            # The grid enters the search's fingerprint, so the search is run again without it.
            dependency = {"shipped grid": training.shipped.fingerprint}
            software = software.but(methods=software.methods | dependency)
        search = self._work(
            SearchWork, f"searches/{slug(name)}", settings, software, code_folder=code.own.folder
        )
        export_settings = ExportSettings(
            **settings.given(), repeats=1 if name == GRID else self.nn.repeats
        )
        software = software.but(methods=software.methods | {_EXPORT.name: _EXPORT.version})
        return self._work(
            ExportWork, f"winners/{slug(name)}", export_settings, software, search=search
        )

    def _baseline(self, split: SplitSettings, model: str, sampling: str) -> BaselineWork:
        max_rows = costs.baseline_max_rows(self.nn, model)
        settings = BaselineSettings(
            **split.given(), model=model, sampling=sampling, max_rows=max_rows
        )
        software = self._software([_BASELINES], _BASELINE_LIBRARIES)
        return self._work(BaselineWork, f"baselines/{sampling}/{slug(model)}", settings, software)

    def _software(self, methods: list[VersionedCode], libraries: list[str]) -> Software:
        """Return the versions of this code, these libraries, the splitter and the data reader."""
        splitters = [
            VersionedCode.of(SPLITTERS, name) for name in self.dataset.splitters if name != TIME
        ]
        code = self.environment.code([*methods, *splitters], libraries)
        return Software(**code.given(), reader=self.dataset.reader)

    def _work(
        self,
        work_type: type[AnyWork],
        subfolder: str,
        settings: Struct,
        software: Software,
        **fields: Any,
    ) -> AnyWork:
        """Create a piece of work whose records go under `subfolder` of this dataset's records."""
        parent = Path(self.shared.output_dir, "nn/records", self.dataset.slug, subfolder)
        fields |= {"data": self.dataset.folder, "keep_outdated": self.shared.keep_outdated}
        return work_type.under(parent, settings, software, **fields)
