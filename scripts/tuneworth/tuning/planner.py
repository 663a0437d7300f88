"""This module builds the tuning study's plan from its settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import ADAPTERS, SPLITTERS
from tuneworth.metrics.settings import METRICS
from tuneworth.models.catalog import choose_algorithms
from tuneworth.models.settings import Algorithm
from tuneworth.search.registry import DEFAULT_ARM, SearchCode, search_code
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.code_digests import VersionedCode
from tuneworth.store.files import slug
from tuneworth.store.libraries import Environment
from tuneworth.store.own_code import find_own_code
from tuneworth.store.records import Software, numbered
from tuneworth.tuning.allocation import plan_replicates
from tuneworth.tuning.compare_with import (
    describe_compared_study,
    load_compared_study,
    shared_datasets,
)
from tuneworth.tuning.plan import Arm, TuningComparison, TuningPlan
from tuneworth.tuning.settings import ReplicateSettings, TuningSettings
from tuneworth.tuning.shipped import ShippedReplicates, find_shipped

_METHOD = VersionedCode(
    "tuning", "tuneworth.tuning.train.job", ("tuneworth.tuning.train.replicate",)
)
_LIBRARIES = ["numpy", "scipy", "scikit-learn"]


def plan_tuning(
    settings: TuningSettings,
    shared: SharedSettings,
    datasets: dict[str, PlannedDataset],
    environment: Environment,
) -> TuningPlan:
    """Return the plan of the study: its algorithms, datasets, replicates and shipped scores."""
    algorithms = _select_algorithms(settings, shared, datasets, environment)
    joined = None
    max_replicates = dict.fromkeys(datasets, settings.replicates)
    if settings.compare_with and datasets:
        study = load_compared_study(settings)
        requested = choose_algorithms(
            settings.algorithms, settings.spaces, shared.algorithms, set()
        )
        joined = describe_compared_study(
            study, settings, shared, datasets, requested.values(), environment
        )
        settings = settings.but(replicates=min(settings.replicates, study.most_replicates))
        datasets = shared_datasets(
            study, datasets, {algorithm.task for algorithm in algorithms.values()}
        )
        max_replicates = {name: study.datasets[name].replicates for name in datasets}
        algorithms = _algorithms_for_tasks(datasets, algorithms)
    allocated, budget_note = plan_replicates(settings, datasets.values(), algorithms.values())
    replicates = {name: min(count, max_replicates[name]) for name, count in allocated.items()}
    datasets = {name: datasets[name] for name in replicates}
    planner = _ArmPlanner(settings, shared, environment)
    arm_names = [DEFAULT_ARM, *settings.searches]
    comparisons = [
        TuningComparison(arms=[planner.arm(dataset, algorithm, name) for name in arm_names])
        for dataset in datasets.values()
        for algorithm in algorithms.values()
        if algorithm.task == dataset.task
    ]
    n_outdated = 0
    if shared.use_shipped:
        keep_outdated = shared.keep_outdated and environment.keeps_outdated_shipped
        comparisons, n_outdated = _attach_shipped_scores(comparisons, replicates, keep_outdated)
    return TuningPlan(
        shared=shared,
        datasets=datasets,
        settings=settings,
        algorithms=algorithms,
        comparisons=comparisons,
        replicates=replicates,
        budget_note=budget_note,
        joined=joined,
        outdated_shipped=n_outdated,
    )


def _attach_shipped_scores(
    comparisons: list[TuningComparison], replicates: dict[str, int], keep_outdated: bool
) -> tuple[list[TuningComparison], int]:
    """Return the comparisons with their usable shipped replicates attached.

    The second result is the number of shipped replicates that go unused because they are outdated.
    """
    planned = []
    n_outdated = 0
    for comparison in comparisons:
        fingerprints = {arm.name: arm.folder.name for arm in comparison.arms}
        if shipped := find_shipped(comparison.arms[0].settings, fingerprints):
            needed = _unstarted_replicates(comparison, shipped, replicates[comparison.dataset])
            if shipped.is_outdated and not keep_outdated:
                n_outdated += len(needed)
            elif needed:
                comparison = comparison.but(shipped=shipped.but(replicates=needed))
        planned.append(comparison)
    return planned, n_outdated


def _unstarted_replicates(
    comparison: TuningComparison, shipped: ShippedReplicates, n_planned: int
) -> list[int]:
    """Return the planned replicates that are shipped, and have no record in this run.

    A replicate that was started locally stays local, so that it can be repaired or forced like any
    other. Outdated local records give way to shipped scores only if those are up to date.
    """
    outdated_too = None if shipped.is_outdated else False
    return [
        replicate
        for replicate in shipped.replicates
        if replicate < n_planned
        and not any(arm.find(numbered(replicate), outdated_too) for arm in comparison.arms)
    ]


def _select_algorithms(
    settings: TuningSettings,
    shared: SharedSettings,
    datasets: dict[str, PlannedDataset],
    environment: Environment,
) -> dict[str, Algorithm]:
    """Return the configured algorithms that suit some dataset, with the folders of their code."""
    tasks = {dataset.task for dataset in datasets.values()}
    chosen = choose_algorithms(settings.algorithms, settings.spaces, shared.algorithms, tasks)
    algorithms = {
        name: algorithm.but(
            folder=find_own_code(algorithm.class_path, environment.code_folders).folder
        )
        for name, algorithm in _algorithms_for_tasks(datasets, chosen).items()
    }
    if tasks and not algorithms:
        raise UserError(
            f"tuning.algorithms has no {min(tasks)} algorithm, which its datasets need."
        )
    return algorithms


def _algorithms_for_tasks(
    datasets: dict[str, PlannedDataset], algorithms: dict[str, Algorithm]
) -> dict[str, Algorithm]:
    tasks = {dataset.task for dataset in datasets.values()}
    return {name: algorithm for name, algorithm in algorithms.items() if algorithm.task in tasks}


@dataclass(frozen=True)
class _ArmPlanner:
    """An _ArmPlanner works out the settings, software and folder of an algorithm's records."""

    tuning: TuningSettings
    shared: SharedSettings
    environment: Environment

    def arm(self, dataset: PlannedDataset, algorithm: Algorithm, name: str) -> Arm:
        """Plan the algorithm's records on a dataset. `name` is `default`, or a search method."""
        settings = self._settings(dataset, algorithm, name)
        search = None
        if name != DEFAULT_ARM:
            search = search_code(name, settings.sampler, self.environment)
        folders = [algorithm.folder, search.own.folder if search else None]
        subfolders = [dataset.slug, slug(algorithm.name), slug(name)]
        return Arm.under(
            Path(self.shared.output_dir, "tuning/records", *subfolders),
            settings,
            self._software(dataset, settings, search),
            data=dataset.folder,
            keep_outdated=self.shared.keep_outdated,
            code_folders=[folder for folder in folders if folder],
        )

    def _settings(
        self, dataset: PlannedDataset, algorithm: Algorithm, arm: str
    ) -> ReplicateSettings:
        """Return the settings that affect the records, which enter their fingerprint."""
        tuning = self.tuning
        is_tuned = arm != DEFAULT_ARM
        # These are stored only where they have an effect, so that changing one recomputes no more
        # records than it must.
        optional: dict[str, Any] = {}
        if arm == "genetic":
            optional["genetic"] = self.shared.genetic
        if sampler := self.shared.searches.get(arm):
            optional["sampler"] = sampler
        if algorithm.kernel_matrix:
            optional["memory_limit_gb"] = tuning.memory_limit_gb
        # Only a benchmark dataset's number of rows is known before it is read.
        may_be_subsampled = not dataset.is_benchmark or tuning.rows_of(dataset) < dataset.rows
        if tuning.sample_rows and may_be_subsampled:
            optional["sample_rows"] = tuning.sample_rows
        return ReplicateSettings(
            seed=self.shared.seed,
            dataset=dataset.identity,
            algorithm=algorithm.estimator(is_tuned),
            arm=arm,
            trials=tuning.trials if is_tuned else tuning.default_trials,
            folds=tuning.folds,
            test_size=tuning.test_size,
            scaler=tuning.scaler,
            metrics=sorted(tuning.metrics.of(algorithm.task)),
            engine=tuning.engine,
            **optional,
        )

    def _software(
        self, dataset: PlannedDataset, settings: ReplicateSettings, search: SearchCode | None
    ) -> Software:
        """Return the versions of the code and libraries that affect the records."""
        algorithm = settings.algorithm
        estimator = find_own_code(algorithm.class_path, self.environment.code_folders)
        methods = [_METHOD, *(VersionedCode.of(SPLITTERS, name) for name in dataset.splitters)]
        libraries = _LIBRARIES + estimator.libraries
        if algorithm.translate:
            methods.append(VersionedCode.of(ADAPTERS, algorithm.translate))
        if search:
            methods.append(search.method)
            libraries += search.libraries
        return Software(
            **self.environment.code(methods, libraries).given(),
            reader=dataset.reader,
            estimator=estimator.digests,
            sampler=search.own.digests if search else [],
            metrics={name: METRICS[name].definition for name in settings.metrics},
        )
