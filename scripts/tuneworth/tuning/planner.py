"""From the settings to the tuning study's plan."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import ADAPTERS, SPLITTERS
from tuneworth.data.settings import PlannedDataset
from tuneworth.metrics.settings import METRICS
from tuneworth.models.catalog import choose_algorithms
from tuneworth.models.settings import Algorithm
from tuneworth.search.registry import DEFAULT_ARM, SearchCode, search_code
from tuneworth.store.code_digests import Method
from tuneworth.store.files import slug
from tuneworth.store.libraries import Environment
from tuneworth.store.own_code import find_own_code
from tuneworth.store.records import Software, numbered
from tuneworth.tuning.allocation import plan_replicates
from tuneworth.tuning.joining import describe_compared_study, shared_datasets, study_to_join
from tuneworth.tuning.plan import Arm, TuningComparison, TuningPlan
from tuneworth.tuning.settings import ReplicateSettings, TuningSettings
from tuneworth.tuning.shipped import ShippedReplicates, find_shipped

_METHOD = Method("tuning", "tuneworth.tuning.train.job", ("tuneworth.tuning.train.replicate",))
_LIBRARIES = ["numpy", "scipy", "scikit-learn"]


def plan_tuning(
    settings: TuningSettings,
    shared: SharedSettings,
    datasets: dict[str, PlannedDataset],
    environment: Environment,
) -> TuningPlan:
    algorithms = _algorithms(settings, shared, datasets, environment)
    joined, most_replicates = None, dict.fromkeys(datasets, settings.replicates)
    if settings.compare_with and datasets:
        study = study_to_join(settings)
        chosen = choose_algorithms(settings.algorithms, settings.spaces, shared.algorithms, set())
        joined = describe_compared_study(
            study, settings, shared, datasets, chosen.values(), environment
        )
        settings = settings.but(replicates=min(settings.replicates, study.most_replicates))
        datasets = shared_datasets(study, datasets, {one.task for one in algorithms.values()})
        most_replicates = {name: study.datasets[name].replicates for name in datasets}
        algorithms = _for_tasks_of(datasets, algorithms)
    bought, budget_note = plan_replicates(settings, datasets.values(), algorithms.values())
    replicates = {name: min(count, most_replicates[name]) for name, count in bought.items()}
    datasets = {name: datasets[name] for name in replicates}
    planner, arms = _ArmPlanner(settings, shared, environment), [DEFAULT_ARM, *settings.searches]
    comparisons = [
        TuningComparison(arms=[planner.arm(dataset, algorithm, name) for name in arms])
        for dataset in datasets.values()
        for algorithm in algorithms.values()
        if algorithm.task == dataset.task
    ]
    outdated = 0
    if shared.use_shipped:
        keeps = shared.keep_outdated and environment.keeps_outdated_shipped
        comparisons, outdated = _with_shipped(comparisons, replicates, keeps)
    return TuningPlan(
        shared=shared,
        datasets=datasets,
        settings=settings,
        algorithms=algorithms,
        comparisons=comparisons,
        replicates=replicates,
        budget_note=budget_note,
        joined=joined,
        outdated_shipped=outdated,
    )


def _with_shipped(
    comparisons: list[TuningComparison], replicates: dict[str, int], keep_outdated: bool
) -> tuple[list[TuningComparison], int]:
    """Each with what is shipped of it, and how many shipped replicates are too old to count."""
    planned, outdated = [], 0
    for one in comparisons:
        found = find_shipped(one.arms[0].settings, {arm.name: arm.folder.name for arm in one.arms})
        wanted = _without_records(one, found, replicates[one.dataset]) if found else []
        if found and found.is_outdated and not keep_outdated:
            outdated += len(wanted)
        elif found and wanted:
            one = one.but(shipped=found.but(replicates=wanted))
        planned.append(one)
    return planned, outdated


def _without_records(
    comparison: TuningComparison, found: ShippedReplicates, planned: int
) -> list[int]:
    """A replicate that was begun here stays this run's own, to be mended or forced as any other.

    Only current scores come before outdated records.
    """
    outdated_too = None if found.is_outdated else False
    return [
        replicate
        for replicate in found.replicates
        if replicate < planned
        and not any(arm.find(numbered(replicate), outdated_too) for arm in comparison.arms)
    ]


def _algorithms(
    settings: TuningSettings,
    shared: SharedSettings,
    datasets: dict[str, PlannedDataset],
    environment: Environment,
) -> dict[str, Algorithm]:
    tasks = {dataset.task for dataset in datasets.values()}
    chosen = choose_algorithms(settings.algorithms, settings.spaces, shared.algorithms, tasks)
    algorithms = {
        name: one.but(folder=find_own_code(one.class_path, environment.code_folders).folder)
        for name, one in _for_tasks_of(datasets, chosen).items()
    }
    if tasks and not algorithms:
        raise UserError(
            f"tuning.algorithms has no {min(tasks)} algorithm, which its datasets need."
        )
    return algorithms


def _for_tasks_of(
    datasets: dict[str, PlannedDataset], algorithms: dict[str, Algorithm]
) -> dict[str, Algorithm]:
    tasks = {dataset.task for dataset in datasets.values()}
    return {name: one for name, one in algorithms.items() if one.task in tasks}


@dataclass(frozen=True)
class _ArmPlanner:
    tuning: TuningSettings
    shared: SharedSettings
    environment: Environment

    def arm(self, dataset: PlannedDataset, algorithm: Algorithm, name: str) -> Arm:
        settings = self._settings(dataset, algorithm, name)
        search = (
            None if name == DEFAULT_ARM else search_code(name, settings.sampler, self.environment)
        )
        folders = [algorithm.folder, search.own.folder if search else None]
        where = [dataset.slug, slug(algorithm.name), slug(name)]
        return Arm.under(
            Path(self.shared.output_dir, "tuning/records", *where),
            settings,
            self._software(dataset, settings, search),
            data=dataset.folder,
            keep_outdated=self.shared.keep_outdated,
            code_folders=list(filter(None, folders)),
        )

    def _settings(
        self, dataset: PlannedDataset, algorithm: Algorithm, arm: str
    ) -> ReplicateSettings:
        tuning, tuned = self.tuning, arm != DEFAULT_ARM
        # Only a benchmark's rows are known before it is read.
        may_be_cut = not dataset.is_benchmark or tuning.rows_of(dataset) < dataset.rows
        where_used: dict[str, Any] = {
            "genetic": arm == "genetic" and self.shared.genetic,
            "sampler": self.shared.searches.get(arm),
            "memory_limit_gb": algorithm.kernel_matrix and tuning.memory_limit_gb,
            "sample_rows": may_be_cut and tuning.sample_rows,
        }
        return ReplicateSettings(
            seed=self.shared.seed,
            dataset=dataset.identity,
            algorithm=algorithm.estimator(tuned),
            arm=arm,
            trials=tuning.trials if tuned else tuning.default_trials,
            folds=tuning.folds,
            test_size=tuning.test_size,
            scaler=tuning.scaler,
            metrics=sorted(tuning.metrics.of(algorithm.task)),
            engine=tuning.engine,
            **{key: value for key, value in where_used.items() if value},
        )

    def _software(
        self, dataset: PlannedDataset, settings: ReplicateSettings, search: SearchCode | None
    ) -> Software:
        algorithm = settings.algorithm
        estimator = find_own_code(algorithm.class_path, self.environment.code_folders)
        methods = [_METHOD, *(Method.of(SPLITTERS, name) for name in dataset.splitters)]
        methods += [Method.of(ADAPTERS, algorithm.translate)] if algorithm.translate else []
        methods += [search.method] if search else []
        libraries = _LIBRARIES + estimator.libraries + (search.libraries if search else [])
        return Software(
            **self.environment.code(methods, libraries).given(),
            reader=dataset.reader,
            estimator=estimator.digests,
            sampler=search.own.digests if search else [],
            metrics={name: METRICS[name].definition for name in settings.metrics},
        )
