"""The network study's plan: for each dataset, what decides each kind of record."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import SPLITTERS, Registry
from tuneworth.core.seeds import canonical, derive_seed
from tuneworth.core.status import Status
from tuneworth.core.struct import Struct
from tuneworth.core.wording import listed
from tuneworth.data.settings import TIME, PlannedDataset, SplitNeeds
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
from tuneworth.store.code_digests import Method
from tuneworth.store.files import slug
from tuneworth.store.libraries import Environment
from tuneworth.store.records import Outcome, Software, numbered, read_if_whole, same_settings
from tuneworth.store.work import Work
from tuneworth.study import Caveat, Counts, PlannedRecord, StudyPlan, count_statuses, shipped_caveat

SAMPLINGS = ("undersampling", "oversampling")

_TRAINING = Method("network training", "tuneworth.networks.train.job.train_grid")
_SEARCH = Method("network search", "tuneworth.networks.train.job.run_searches")
_EXPORT = Method("network export", "tuneworth.networks.train.job.save_winners")
_BASELINES = Method("baselines", "tuneworth.networks.train.job.fit_baselines")
_TRAINING_LIBRARIES = ["numpy", "scikit-learn", "keras", "tensorflow"]
_BASELINE_LIBRARIES = ["numpy", "scipy", "scikit-learn", "imbalanced-learn"]
AnyWork = TypeVar("AnyWork", bound=Work)
ONLY = numbered(0)  # the name of a record that has no repeats


class Training(Work):
    settings: TrainingSettings
    shipped: ShippedGrid | None = None  # only if its scores count

    @property
    def has_outdated_shipped(self) -> bool:
        return self.shipped is not None and self.shipped.fingerprint != self.folder.name


class Baseline(Work):
    settings: BaselineSettings


class Search(Work):
    settings: SearchSettings
    code_folder: Path | None = None  # where the user's sampler lies


class Export(Work):
    """Saving the network that the median repeat of a search chose."""

    settings: ExportSettings
    search: Search

    def repeats(self) -> list[Path | None]:
        return [self.search.find(numbered(repeat)) for repeat in range(self.settings.repeats)]


class DatasetPlan(Struct):
    dataset: PlannedDataset
    training: Training
    exports: dict[str, Export]  # by search. Each holds its search
    baselines: list[Baseline]
    has_unused_grid: bool = False  # a shipped one, which would count under `keep_outdated`


class NetworkPlan(StudyPlan):
    key = "nn"
    title = "network study"
    sections = Registry("section", "tuneworth.networks.sections")

    settings: NetworkSettings
    parts: list[DatasetPlan]
    is_evidence: bool = False  # all its results are shipped, those of the searches too

    def evaluations(self, search: str) -> int:
        return min(self.settings.budget_of(search), self.settings.space.size)

    @property
    def takes_shipped(self) -> bool:
        return any(part.training.shipped for part in self.parts)

    def caveats(self) -> list[Caveat]:
        trainings = [part.training for part in self.parts if part.training.shipped]
        if not trainings:
            return super().caveats()
        names = listed(one.settings.dataset.name for one in trainings)
        own = shipped_caveat(
            f"the networks on {names}" + " that have no record here" * (not self.is_evidence),
            {one.shipped.machine for one in trainings if one.shipped},
            any(one.has_outdated_shipped for one in trainings),
        )
        return [*super().caveats(), own]

    def notes_on_earlier_records(self) -> list[str]:
        outdated = sum(part.has_unused_grid for part in self.parts)
        return super().notes_on_earlier_records() + self.note_on_outdated_shipped(outdated, "grid")

    def records(self) -> Iterator[PlannedRecord]:
        shards = shards_of(self.settings.space.levels) if GRID in self.settings.searches else []
        for part in self.parts:
            wanted: list[tuple[Work, str]] = [(part.training, shard.file_name) for shard in shards]
            for export in part.exports.values():
                wanted += [(export.search, numbered(n)) for n in range(export.settings.repeats)]
            wanted += [(work, ONLY) for work in [*part.exports.values(), *part.baselines]]
            yield from (PlannedRecord(work, name, work.find(name)) for work, name in wanted)

    def progress(self) -> dict[str, Counts]:
        kinds: dict[type[Work], tuple[str, type[Outcome]]] = {
            Search: ("network searches", SearchRecord),
            Export: ("saved networks", ExportRecord),
            Baseline: ("baselines", BaselineRecord),
        }
        statuses: dict[str, list[Status | None]] = defaultdict(list)
        for part in self.parts:
            statuses["network trainings"] += self._training_statuses(part)
        for work, _, path in self.records():
            if type(work) in kinds:
                kind, record = kinds[type(work)]
                statuses[kind].append(
                    found.status if (found := read_if_whole(path, record)) else None
                )
        return {kind: count_statuses(each) for kind, each in statuses.items()}

    def split_needs(self) -> SplitNeeds:
        return SplitNeeds(
            study=self.key, test_size=self.settings.test_size, two_classes=True, takes_time=False
        )

    def placeholders(self) -> dict[str, list[str]]:
        return {"dataset": [dataset.slug for dataset in self.datasets.values()]}

    def _training_statuses(self, part: DatasetPlan) -> list[Status | None]:
        """Without a grid, the count of networks still to train is an upper bound."""
        levels = self.settings.space.levels
        found = [
            result.status
            for shard in shards_of(levels)
            for result in stored_results(part.training, shard.file_name).values()
            if result.params.keys() == levels.keys()
            and all(value in levels[name] for name, value in result.params.items())
        ]
        visits = sum(
            self.evaluations(s) * one.repeats().count(None) for s, one in part.exports.items()
        )
        return [*found, *[None] * min(self.settings.space.size - len(found), visits)]


def stored_results(training: Training, shard: str) -> dict[str, NetworkResult]:
    """By configuration, from every folder that counts. The preferred folder has the last word."""
    paths = filter(Path.exists, (folder / shard for folder in reversed(training.folders())))
    records = filter(None, (read_if_whole(path, ShardRecord) for path in paths))
    results = (result for record in records for result in record.results)
    shipped = shipped_results(training.shipped.dataset, shard) if training.shipped else {}
    return shipped | {canonical(result.params): result for result in results}


def plan_networks(
    settings: NetworkSettings,
    shared: SharedSettings,
    datasets: dict[str, PlannedDataset],
    environment: Environment,
) -> NetworkPlan:
    parts = [_Planner(settings, shared, one, environment).plan() for one in datasets.values()]
    return NetworkPlan(shared=shared, datasets=datasets, settings=settings, parts=parts)


@dataclass(frozen=True)
class _Planner:
    nn: NetworkSettings
    shared: SharedSettings
    dataset: PlannedDataset
    environment: Environment

    def plan(self) -> DatasetPlan:
        self._refuse_known_misfit()
        split = SplitSettings(
            dataset=self.dataset.identity,
            seed=self.shared.seed,
            split_seed=derive_seed(self.shared.seed, "network split", self.dataset.name),
            test_size=self.nn.test_size,
        )
        keys = ("epochs", "batch_size", "input_width", "engine")
        training = TrainingSettings(**split.given(), **{key: getattr(self.nn, key) for key in keys})
        software = self._software([_TRAINING], _TRAINING_LIBRARIES)
        models = costs.BASELINES if self.nn.baselines else {}
        work = self._work(Training, "networks", training, software)
        grid = self._shipped_grid(work)
        work = work.but(shipped=grid) if grid and self._counts(grid, work) else work
        return DatasetPlan(
            dataset=self.dataset,
            training=work,
            has_unused_grid=bool(grid and not work.shipped),
            exports={name: self._export(work, name) for name in self.nn.searches},
            baselines=[self._baseline(split, model, way) for way in SAMPLINGS for model in models],
        )

    def _shipped_grid(self, training: Training) -> ShippedGrid | None:
        """One with the same settings and data, whatever code made it."""
        grid = shipped_grid(self.dataset.name) if self.shared.use_shipped else None
        return grid if grid and same_settings(grid.fingerprint, training.folder.name) else None

    def _counts(self, grid: ShippedGrid, training: Training) -> bool:
        """Other library versions do no harm to a replay, since it mixes in no network of ours."""
        keeps = self.shared.keep_outdated and self.environment.keeps_outdated_shipped
        if keeps or grid.fingerprint == training.folder.name:
            return True
        levels = self.nn.space.levels
        return (
            grid.software.but(libraries=training.software.libraries) == training.software
            and not any(training.folder.parent.glob("*/[!.]*.json"))
            and all(has_networks(grid.dataset, shard, levels) for shard in shards_of(levels))
        )

    def _refuse_known_misfit(self) -> None:
        """Only a benchmark's classes are known this early. check_datasets sees the others'."""
        one = self.dataset
        given = one.identity.given() | {"test_path": one.source.test}
        if keys := [key for key in (TIME, "test_path", "weight") if given.get(key) is not None]:
            raise UserError(
                f"the network study follows its paper's random split, and takes no `{keys[0]}`. "
                f"Take {one.name!r} out of nn.datasets, or give it an entry without that key."
            )
        if one.task == "regression" or (one.is_benchmark and one.classes != 2):
            found = f"has {one.classes} classes" if one.classes else "is a regression"
            raise UserError(
                f"the network study needs two classes, but {one.name!r} {found}. "
                "Take it out of nn.datasets."
            )

    def _export(self, training: Training, name: str) -> Export:
        own = self.shared.searches.get(name)
        code = search_code(name, own, self.environment)
        options = self.shared.genetic.as_json() if name == "genetic" else {}
        if "optuna" in code.libraries:
            options = {"avoid_repeats": True} | (own.as_json() if own else {})
        settings = SearchSettings(
            **training.settings.given(),
            search=name,
            space=self.nn.space.levels,
            objective=self.nn.objective,
            budget=self.nn.budget_of(name),
            options=options,
        )
        methods, libraries = [_TRAINING, _SEARCH, code.method], _TRAINING_LIBRARIES + code.libraries
        software = self._software(methods, libraries).but(sampler=code.own.digests)
        if training.shipped and training.has_outdated_shipped:
            # So that the search stops counting when that grid does.
            rests_on = {"shipped grid": training.shipped.fingerprint}
            software = software.but(methods=software.methods | rests_on)
        search = self._work(
            Search, f"searches/{slug(name)}", settings, software, code_folder=code.own.folder
        )
        export = ExportSettings(**settings.given(), repeats=1 if name == GRID else self.nn.repeats)
        software = software.but(methods=software.methods | {_EXPORT.name: _EXPORT.version})
        return self._work(Export, f"winners/{slug(name)}", export, software, search=search)

    def _baseline(self, split: SplitSettings, model: str, sampling: str) -> Baseline:
        cap = self.nn.svm_max_rows if costs.BASELINES[model] is None else None
        settings = BaselineSettings(**split.given(), model=model, sampling=sampling, max_rows=cap)
        software = self._software([_BASELINES], _BASELINE_LIBRARIES)
        return self._work(Baseline, f"baselines/{sampling}/{slug(model)}", settings, software)

    def _software(self, methods: list[Method], libraries: list[str]) -> Software:
        splitters = [Method.of(SPLITTERS, name) for name in self.dataset.splitters if name != TIME]
        code = self.environment.code([*methods, *splitters], libraries)
        return Software(**code.given(), reader=self.dataset.reader)

    def _work(
        self, kind: type[AnyWork], where: str, settings: Struct, software: Software, **fields: Any
    ) -> AnyWork:
        parent = Path(self.shared.output_dir, "nn/records", self.dataset.slug, where)
        fields |= {"data": self.dataset.folder, "keep_outdated": self.shared.keep_outdated}
        return kind.under(parent, settings, software, **fields)
