"""This module batches the network study's work into Snakemake jobs.

The jobs are kept few, because each job that trains a network must import TensorFlow first. The grid
is divided into shards, which are groups of networks that share a results file. Shards with the same
layers and optimizer can usually be trained by the same compiled TensorFlow graph.
"""

import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TypeVar

from tuneworth.core.struct import Struct
from tuneworth.networks import costs
from tuneworth.networks.plan import (
    BaselineWork,
    DatasetPlan,
    ExportWork,
    NetworkPlan,
    SearchWork,
    TrainingWork,
)
from tuneworth.networks.settings import GRID, Levels
from tuneworth.networks.shards import AnyShard, Shard, levels_within, shards_of
from tuneworth.networks.shipped import has_networks
from tuneworth.store.jobs import Job

Item = TypeVar("Item")
# Work that gains nothing from sharing a process is split into jobs of about this length, so that
# it spreads over the cores.
SHORT_JOB_SECONDS = 45


class GridJob(Struct):
    """A grid job trains every network in some shards of the grid."""

    training: TrainingWork
    shards: list[AnyShard]
    levels: Levels  # These are the values of the hyperparameters that vary within a shard.


class SearchJob(Struct):
    """A search job runs some repeats of searches.

    Each item of `repeats` is the name of a search and the number of the repeat.
    """

    training: TrainingWork
    searches: dict[str, SearchWork]
    repeats: list[tuple[str, int]]


class ExportJob(Struct):
    """An export job saves the network that each search chose as a Keras model."""

    training: TrainingWork
    exports: list[ExportWork]


class BaselineJob(Struct):
    """A baseline job fits and tests some of the baseline classifiers."""

    baselines: list[BaselineWork]


def network_jobs(plan: NetworkPlan) -> list[Job]:
    """Return the jobs of the network study on all its datasets."""
    return [job for dataset_plan in plan.parts for job in DatasetJobs(plan, dataset_plan).jobs()]


class DatasetJobs:
    """This class batches the work on one dataset into jobs, and estimates their time and memory."""

    def __init__(self, plan: NetworkPlan, dataset_plan: DatasetPlan) -> None:
        self.plan = plan
        self.dataset_plan = dataset_plan
        self.nn = plan.settings_of(dataset_plan)
        self.levels = self.nn.space.levels
        self.max_job_seconds = 60 * plan.shared.job_minutes
        self.network_seconds = {
            layers: costs.network_seconds(dataset_plan.dataset, self.nn, layers)
            for layers in costs.architectures(self.nn)
        }
        self.mean_seconds = statistics.mean(self.network_seconds.values())
        self.compile_seconds = costs.COMPILE_SECONDS if self.nn.engine == "fast" else 0.0

    @cached_property
    def shipped_share(self) -> float:
        """Return the fraction of the space whose scores ship with tuneworth."""
        if self.dataset_plan.training.shipped is None:
            return 0.0
        return statistics.mean(map(self._is_shipped, shards_of(self.levels)))

    def jobs(self) -> list[Job]:
        """Return the dataset's jobs: the grid, the searches, the export and the baselines."""
        grid_jobs = tuple(self._grid_jobs()) if GRID in self.nn.searches else ()
        search_jobs = tuple(self._search_jobs(grid_jobs))
        return [*grid_jobs, *search_jobs, self._export_job(search_jobs), *self._baseline_jobs()]

    def _is_shipped(self, shard: AnyShard) -> bool:
        """Return whether tuneworth ships the scores of all the shard's networks in this space."""
        grid = self.dataset_plan.training.shipped
        return grid is not None and has_networks(grid.dataset, shard, self.levels)

    def _grid_jobs(self) -> Iterator[Job]:
        """Yield the jobs that train every shard whose scores are not shipped."""
        all_shards = shards_of(self.levels, bool(self.nn.model))
        to_train = [shard for shard in all_shards if not self._is_shipped(shard)]
        levels = levels_within(all_shards[0], self.levels)
        shard_size = math.prod(map(len, levels.values()))

        def seconds(shards: list[AnyShard]) -> float:
            training = sum(
                self.network_seconds[shard.hidden_layers]
                if isinstance(shard, Shard)
                else self.mean_seconds
                for shard in shards
            )
            return shard_size * training + self.compile_seconds * _graph_count(shards)

        limit = self.max_job_seconds
        if self.nn.engine == "reference":
            limit = min(limit, costs.REFERENCE_MODELS_PER_JOB * min(self.network_seconds.values()))
        if self.nn.model:
            # The cost of the user's model is unknown, so its jobs are kept short.
            limit = min(limit, SHORT_JOB_SECONDS)
        # Shards that share a graph stay together unless they take too long for one job, because
        # every job that gets some of them must compile the graph again.
        groups = []
        by_graph = sorted(to_train, key=lambda shard: shard.graph)
        for _, same_graph in itertools.groupby(by_graph, lambda shard: shard.graph):
            shards = list(same_graph)
            n_groups = min(len(shards), math.ceil(seconds(shards) / limit))
            groups += [shards[first::n_groups] for first in range(n_groups)]
        for number, batch in enumerate(_batch(groups, seconds, min(limit, SHORT_JOB_SECONDS / 2))):
            shards = list(itertools.chain(*batch))
            spec = GridJob(training=self.dataset_plan.training, shards=shards, levels=levels)
            memory = self._memory_mb(_graph_count(shards), shard_size * len(shards))
            yield self._job("train_networks", number, spec, seconds(shards), memory)

    def _search_jobs(self, grid_jobs: tuple[Job, ...]) -> Iterator[Job]:
        """Yield the jobs that run every repeat of every search.

        If the grid is trained first or is shipped, a search only looks its results up. Otherwise it
        trains the networks that it tries, and the jobs are longer so that repeats share their
        compiled graphs.
        """
        exports = self.dataset_plan.exports
        space_size = self.nn.space.size
        only_looks_up = (bool(grid_jobs) or self.shipped_share == 1) and not self._lacks_curves
        training_seconds = 0.0 if only_looks_up else self.mean_seconds

        def n_trials(search: str) -> int:
            return costs.expected_trials(exports[search].settings)

        def seconds(repeat: tuple[str, int]) -> float:
            search, _ = repeat
            uses_optuna = "optuna" in exports[search].software.libraries
            own_seconds = costs.search_seconds(uses_optuna, n_trials(search))
            return own_seconds + training_seconds * self.nn.evaluations(search)

        repeats = [
            (search, repeat)
            for search in sorted(exports)
            for repeat in range(exports[search].settings.repeats)
        ]
        limit = self.max_job_seconds
        if only_looks_up:
            limit = min(limit, SHORT_JOB_SECONDS)
        all_graphs = 0 if self.nn.model else _graph_count(shards_of(self.levels))
        for number, batch in enumerate(_batch(repeats, seconds, limit)):
            names = [search for search, _ in batch]
            n_requested = 0 if only_looks_up else sum(map(self.nn.evaluations, names))
            # A job finishes each network at most once.
            n_models = 0 if only_looks_up else min(sum(map(n_trials, names)), space_size)
            n_graphs = min(n_models, all_graphs)
            total_seconds = (
                sum(map(seconds, batch))
                - training_seconds * max(n_requested - space_size, 0)
                + self.compile_seconds * n_graphs
            )
            searches = {name: exports[name].search for name in names}
            spec = SearchJob(training=self.dataset_plan.training, searches=searches, repeats=batch)
            # A search with a pruner has to train if it meets a stored network without a curve.
            may_train = any(search.settings.prunes for search in searches.values())
            memory = self._memory_mb(n_graphs, max(n_models, may_train))
            memory += max(map(n_trials, names)) // 100
            yield self._job("search_networks", number, spec, total_seconds, memory, grid_jobs)

    @property
    def _lacks_curves(self) -> bool:
        """Return whether a search has a pruner, and the shipped grid has no curves for it."""
        grid = self.dataset_plan.training.shipped
        prunes = any(export.settings.prunes for export in self.dataset_plan.exports.values())
        return prunes and grid is not None and not grid.has_curves

    def _export_job(self, search_jobs: tuple[Job, ...]) -> Job:
        """Return the one job that retrains and saves the network of each search."""
        exports = [export for _, export in sorted(self.dataset_plan.exports.items())]
        spec = ExportJob(training=self.dataset_plan.training, exports=exports)
        seconds = len(exports) * (self.mean_seconds + self.compile_seconds)
        memory = self._memory_mb(n_graphs=len(exports), n_models=len(exports))
        return self._job("save_networks", 0, spec, seconds, memory, search_jobs)

    def _baseline_jobs(self) -> Iterator[Job]:
        dataset = self.dataset_plan.dataset

        def seconds(baseline: BaselineWork) -> float:
            settings = baseline.settings
            return costs.baseline_seconds(dataset, self.nn, settings.model, settings.sampling)

        limit = min(self.max_job_seconds, 4 * SHORT_JOB_SECONDS)
        for number, batch in enumerate(_batch(self.dataset_plan.baselines, seconds, limit)):
            spec = BaselineJob(baselines=batch)
            memory = costs.baseline_memory_mb(dataset)
            yield self._job("fit_baselines", number, spec, sum(map(seconds, batch)), memory)

    def _job(
        self,
        rule: str,
        number: int,
        spec: Struct,
        seconds: float,
        memory_mb: int,
        after: tuple[Job, ...] = (),
    ) -> Job:
        """Return a job on this dataset, with the time for starting up added to `seconds`."""
        dataset = self.dataset_plan.dataset
        return Job(
            rule=rule,
            label=f"{dataset.slug}/{number}",
            spec=spec,
            dataset=dataset.name,
            seconds=costs.START_SECONDS + seconds,
            memory_mb=memory_mb,
            after=after,
            time_limit=self.nn.time_limit,
        )

    def _memory_mb(self, n_graphs: int, n_models: int) -> int:
        return costs.memory_mb(self.dataset_plan.dataset, self.nn, n_graphs, n_models)


def _batch(items: Iterable[Item], cost: Callable[[Item], float], limit: float) -> list[list[Item]]:
    """Group consecutive items into batches whose total cost is at most `limit`.

    An item that exceeds the limit by itself gets a batch of its own.
    """
    batches: list[list[Item]] = []
    used = math.inf
    for item in items:
        if used + cost(item) > limit:
            batches.append([])
            used = 0.0
        batches[-1].append(item)
        used += cost(item)
    return batches


def _graph_count(shards: list[AnyShard]) -> int:
    """Return the number of graphs that must be compiled to train these shards."""
    return len({shard.graph for shard in shards})
