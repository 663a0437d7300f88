"""This module plans the network study: which records it needs, and what determines each.

There are four kinds of work on each dataset: training networks, running searches, exporting the
chosen networks, and fitting baseline classifiers.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, get_args

from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import SPLITTERS, Registry
from tuneworth.core.seeds import canonical, derive_seed
from tuneworth.core.status import Outcome, Status
from tuneworth.core.struct import Struct, Task
from tuneworth.core.wording import counted, listed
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
    R2,
    REGRESSION_LOSSES,
    BaselineSettings,
    ExportSettings,
    NetworkSettings,
    SearchSettings,
    SplitSettings,
    TrainingSettings,
)
from tuneworth.networks.shards import shards_of
from tuneworth.networks.shipped import (
    ShippedGrid,
    has_networks,
    rows_by_shard,
    shipped_grid,
    shipped_results,
)
from tuneworth.search.registry import declared_search, search_code
from tuneworth.sources.settings import PlannedDataset, SplitRequirements
from tuneworth.store.code_digests import VersionedCode
from tuneworth.store.files import slug
from tuneworth.store.libraries import Environment
from tuneworth.store.own_code import OwnCode, find_own_code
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
    code_folder: Path | None = None  # The user's own model is imported from this folder.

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
    code_folder: Path | None = None  # The user's sampler or pruner is imported from this folder.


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

    def settings_of(self, dataset_plan: DatasetPlan) -> NetworkSettings:
        """Return the study's settings as they apply to the task of one dataset."""
        return self.settings.for_task(dataset_plan.dataset.task)

    @property
    def has_pruner(self) -> bool:
        """Return whether any search has a pruner."""
        exports = (export for part in self.parts for export in part.exports.values())
        return any(export.settings.prunes for export in exports)

    @property
    def has_own_code(self) -> bool:
        """Return whether the config names a model, a sampler or a pruner, which needs a check."""
        has_own_search = any(name in self.shared.searches for name in self.settings.searches)
        return bool(self.settings.model) or has_own_search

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
        return [
            *super().notes_on_earlier_records(),
            *self.note_on_outdated_shipped(outdated, "grid"),
            *(note for dataset_plan in self.parts for note in _note_on_curves(dataset_plan)),
        ]

    def records(self) -> Iterator[PlannedRecord]:
        """Yield every record that the finished study has. Shards are listed only with the grid."""
        for dataset_plan in self.parts:
            nn = self.settings_of(dataset_plan)
            shards = shards_of(nn.space.levels, bool(nn.model)) if GRID in nn.searches else []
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
        """Return what the study requires of a dataset: that its classes can be stratified."""
        return SplitRequirements(study=self.key, test_size=self.settings.test_size, stratifies=True)

    def placeholders(self) -> dict[str, list[str]]:
        datasets = self.datasets.values()
        by_task = {
            task: [dataset.slug for dataset in datasets if dataset.task == task]
            for task in get_args(Task)
        }
        return {"dataset": [dataset.slug for dataset in datasets]} | by_task

    def _training_statuses(self, dataset_plan: DatasetPlan) -> list[Status | None]:
        """Return the status of each trained network of the space, and None for each still to train.

        Without the grid, the number still to train is an upper bound, because the remaining repeats
        may try the same networks.
        """
        nn = self.settings_of(dataset_plan)
        levels = nn.space.levels
        found = [
            result.status
            for result in _all_stored_results(dataset_plan.training)
            if not result.is_unfinished
            and result.params.keys() == levels.keys()
            and all(value in levels[name] for name, value in result.params.items())
        ]
        remaining_trials = sum(
            nn.evaluations(search) * export.repeats().count(None)
            for search, export in dataset_plan.exports.items()
        )
        n_untrained = min(nn.space.size - len(found), remaining_trials)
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
        add_results(results, record.results if record else [], training.settings)
    return results


def add_results(
    known: dict[str, NetworkResult], newer: Iterable[NetworkResult], settings: TrainingSettings
) -> None:
    """Add results to the known ones. An unfinished result never replaces a finished one."""
    for result in newer:
        older = known.get(key := canonical(result.params), result)
        known[key] = older.updated_by(result, settings.epochs_of(result.params))


def _all_stored_results(training: TrainingWork) -> Iterator[NetworkResult]:
    """Yield every known result, without listing the search space, which may be huge."""
    files = {path.name for folder in training.folders() for path in folder.glob("[!.]*.json")}
    shipped = rows_by_shard(training.shipped.dataset) if training.shipped else {}
    for shard_file in sorted({*files, *shipped}):
        yield from stored_results(training, shard_file).values()


def _note_on_curves(dataset_plan: DatasetPlan) -> list[str]:
    """Return a note if a search with a pruner has yet to run, and known networks lack a curve."""
    waiting = [
        name
        for name, export in dataset_plan.exports.items()
        if export.settings.prunes and None in export.repeats()
    ]
    results = _all_stored_results(dataset_plan.training) if waiting else []
    if not (count := sum(result.curve is None for result in results)):
        return []
    return [
        f"On {dataset_plan.dataset.name}, the score after each epoch was not stored for "
        f"{counted(count, 'network')}. Those that {listed(waiting)} tries are trained again to get "
        "it, and keep their final scores."
    ]


def plan_networks(
    settings: NetworkSettings,
    shared: SharedSettings,
    datasets: dict[str, PlannedDataset],
    environment: Environment,
) -> NetworkPlan:
    """Plan the network study on these datasets."""
    for dataset in datasets.values():
        _check_task(settings, dataset)
    model = _model_code(settings.model, environment) if settings.model and datasets else None
    parts = [
        _DatasetPlanner(settings.for_task(dataset.task), shared, dataset, environment, model).plan()
        for dataset in datasets.values()
    ]
    return NetworkPlan(shared=shared, datasets=datasets, settings=settings, parts=parts)


def _check_task(nn: NetworkSettings, dataset: PlannedDataset) -> None:
    """Raise a UserError if the objective or the losses do not suit the dataset's task."""
    if dataset.task == "classification" and nn.objective == R2:
        raise UserError(
            f"nn.objective: r2 is for regression, but {dataset.name!r} has classes. Choose "
            "accuracy or auc. A regression maximises r2 in any case."
        )
    if dataset.task == "regression" and not (nn.model or nn.regression_losses):
        raise UserError(
            f"nn.space.loss has no loss for the regression {dataset.name!r}. Add any of "
            f"{listed(REGRESSION_LOSSES)}."
        )


def _model_code(path: str, environment: Environment) -> OwnCode:
    """Return the files behind `nn.model`, or raise a UserError if its module is nowhere."""
    code = find_own_code(path, environment.code_folders)
    package = path.partition(".")[0]
    if not (code.folder or environment.conda or find_spec(package)):
        raise UserError(
            f"nn.model: there is no module {package}. Put {package}.py beside the config file, or "
            "in the working directory."
        )
    return code


@dataclass(frozen=True)
class _DatasetPlanner:
    """This class builds the plan of one dataset."""

    nn: NetworkSettings
    shared: SharedSettings
    dataset: PlannedDataset
    environment: Environment
    model: OwnCode | None

    def plan(self) -> DatasetPlan:
        split = SplitSettings(
            dataset=self.dataset.identity,
            seed=self.shared.seed,
            split_seed=derive_seed(self.shared.seed, "network split", self.dataset.name),
            test_size=self.nn.test_size,
        )
        keys = ["epochs", "batch_size", "input_width", "engine"]
        if self.model:
            keys.append("model")
        training_settings = TrainingSettings(
            **split.given(), **{key: getattr(self.nn, key) for key in keys}
        )
        software = self._training_software()
        has_baselines = self.nn.baselines and self.dataset.task == "classification"
        models = costs.BASELINES if has_baselines else {}
        training = self._work(TrainingWork, "networks", training_settings, software)
        if self.model:
            training = training.but(code_folder=self.model.folder)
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
        For a search with a pruner, it must then have the curves too.
        """
        keeps_outdated = self.shared.keep_outdated and self.environment.keeps_outdated_shipped
        if keeps_outdated or grid.fingerprint == training.folder.name:
            return True
        levels = self.nn.space.levels
        searches = [declared_search(name, self.shared.searches) for name in self.nn.searches]
        needs_curves = any(search and search.pruner for search in searches)
        return (
            grid.software.but(libraries=training.software.libraries) == training.software
            and (grid.has_curves or not needs_curves)
            and not any(training.folder.parent.glob("*/[!.]*.json"))
            and all(has_networks(grid.dataset, shard, levels) for shard in shards_of(levels))
        )

    def _export(self, training: TrainingWork, name: str) -> ExportWork:
        """Plan the search of this name, and the export of the network that it chooses."""
        user_search = declared_search(name, self.shared.searches)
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
        software = self._training_software([_SEARCH, code.method], code.libraries)
        software = software.but(sampler=code.own.digests)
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

    def _training_software(
        self, methods: Sequence[VersionedCode] = (), libraries: Sequence[str] = ()
    ) -> Software:
        """Return the versions of the training, of the user's model, and of this further code."""
        if self.model:
            libraries = [*libraries, *self.model.libraries]
        software = self._software([_TRAINING, *methods], [*_TRAINING_LIBRARIES, *libraries])
        return software.but(estimator=self.model.digests) if self.model else software

    def _software(self, methods: list[VersionedCode], libraries: list[str]) -> Software:
        """Return the versions of this code, these libraries, the splitter and the data reader."""
        splitters = [VersionedCode.of(SPLITTERS, name) for name in self.dataset.splitters]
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
