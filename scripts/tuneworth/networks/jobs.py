"""The network study's jobs. They are few, since each pays for importing TensorFlow."""

import itertools
import math
import statistics
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from tuneworth.core.struct import Struct
from tuneworth.networks import costs
from tuneworth.networks.plan import (
    Baseline,
    DatasetPlan,
    Export,
    NetworkPlan,
    Search,
    Training,
)
from tuneworth.networks.settings import GRID, Levels
from tuneworth.networks.shards import Shard, shards_of
from tuneworth.networks.shipped import has_networks
from tuneworth.store.jobs import Job

Item = TypeVar("Item")
# Work that gains nothing from sharing a process is cut about this fine, to spread over cores.
SHORT_JOB_SECONDS = 45


class GridJob(Struct):
    training: Training
    shards: list[Shard]
    levels: Levels  # of the parameters that vary within a shard


class SearchJob(Struct):
    training: Training
    searches: dict[str, Search]
    repeats: list[tuple[str, int]]


class ExportJob(Struct):
    training: Training
    exports: list[Export]


class BaselineJob(Struct):
    baselines: list[Baseline]


def network_jobs(plan: NetworkPlan) -> list[Job]:
    return [job for part in plan.parts for job in DatasetJobs(plan, part).jobs()]


class DatasetJobs:
    def __init__(self, plan: NetworkPlan, part: DatasetPlan) -> None:
        self.plan, self.part, self.nn = plan, part, plan.settings
        self.levels, self.limit = self.nn.space.levels, 60 * plan.shared.job_minutes
        self.network_seconds = {
            tuple(layers): costs.network_seconds(part.dataset, self.nn, layers)
            for layers in self.levels["hidden_layers"]
        }
        self.mean_seconds = statistics.mean(self.network_seconds.values())
        self.compile_seconds = costs.COMPILE_SECONDS if self.nn.engine == "fast" else 0.0
        self.to_train = [one for one in shards_of(self.levels) if not self._is_shipped(one)]

    def jobs(self) -> list[Job]:
        grid = tuple(self._grid_jobs()) if GRID in self.nn.searches else ()
        searches = tuple(self._search_jobs(grid))
        exports = [export for _, export in sorted(self.part.exports.items())]
        count, spec = len(exports), ExportJob(training=self.part.training, exports=exports)
        seconds = count * (self.mean_seconds + self.compile_seconds)
        save = self._job("save_networks", 0, spec, seconds, self._memory(count, count), searches)
        return [*grid, *searches, save, *self._baseline_jobs()]

    def _is_shipped(self, shard: Shard) -> bool:
        grid = self.part.training.shipped
        return grid is not None and has_networks(grid.dataset, shard, self.levels)

    def _grid_jobs(self) -> Iterator[Job]:
        levels = {name: values for name, values in self.levels.items() if name not in Shard._fields}
        shard_size, limit = math.prod(map(len, levels.values())), self.limit

        def seconds(shards: list[Shard]) -> float:
            training = sum(self.network_seconds[shard.hidden_layers] for shard in shards)
            return shard_size * training + self.compile_seconds * _graph_count(shards)

        if self.nn.engine == "reference":
            limit = min(limit, costs.REFERENCE_MODELS_PER_JOB * min(self.network_seconds.values()))
        pieces = []  # a graph is split only when it is too long, since each piece compiles it again
        by_graph = sorted(self.to_train, key=lambda shard: shard.graph)
        for _, group in itertools.groupby(by_graph, lambda shard: shard.graph):
            shards = list(group)
            count = min(len(shards), math.ceil(seconds(shards) / limit))
            pieces += [shards[first::count] for first in range(count)]
        for number, batch in enumerate(_pack(pieces, seconds, min(limit, SHORT_JOB_SECONDS / 2))):
            shards = list(itertools.chain(*batch))
            spec = GridJob(training=self.part.training, shards=shards, levels=levels)
            memory = self._memory(_graph_count(shards), shard_size * len(shards))
            yield self._job("train_networks", number, spec, seconds(shards), memory)

    def _search_jobs(self, grid: tuple[Job, ...]) -> Iterator[Job]:
        """Without a grid, searches train what they visit, and share a job to share its graphs."""
        exports, evaluations = self.part.exports, self.plan.evaluations
        looks_up = bool(grid) or not self.to_train
        training, size = 0.0 if looks_up else self.mean_seconds, self.nn.space.size

        def seconds(repeat: tuple[str, int]) -> float:
            uses_optuna, count = (
                "optuna" in exports[repeat[0]].software.libraries,
                evaluations(repeat[0]),
            )
            return costs.search_seconds(uses_optuna, count) + training * count

        repeats = [
            (name, n) for name in sorted(exports) for n in range(exports[name].settings.repeats)
        ]
        limit = min(self.limit, SHORT_JOB_SECONDS) if looks_up else self.limit
        for number, batch in enumerate(_pack(repeats, seconds, limit)):
            visits = 0 if looks_up else sum(evaluations(name) for name, _ in batch)
            models = min(visits, size)
            graphs = min(models, _graph_count(shards_of(self.levels)))
            total = (
                sum(map(seconds, batch))
                - training * (visits - models)
                + self.compile_seconds * graphs
            )
            searches = {name: exports[name].search for name, _ in batch}
            spec = SearchJob(training=self.part.training, searches=searches, repeats=batch)
            memory = self._memory(graphs, models) + size // 100
            yield self._job("search_networks", number, spec, total, memory, grid)

    def _baseline_jobs(self) -> Iterator[Job]:
        def seconds(baseline: Baseline) -> float:
            model, sampling = baseline.settings.model, baseline.settings.sampling
            return costs.baseline_seconds(self.part.dataset, self.nn, model, sampling)

        limit = min(self.limit, 4 * SHORT_JOB_SECONDS)
        for number, batch in enumerate(_pack(self.part.baselines, seconds, limit)):
            spec, total = BaselineJob(baselines=batch), sum(map(seconds, batch))
            memory = costs.baseline_memory_mb(self.part.dataset)
            yield self._job("fit_baselines", number, spec, total, memory)

    def _job(
        self,
        rule: str,
        number: int,
        spec: Struct,
        seconds: float,
        memory: int,
        after: tuple[Job, ...] = (),
    ) -> Job:
        dataset, total = self.part.dataset, costs.START_SECONDS + seconds
        return Job(
            rule,
            f"{dataset.slug}/{number}",
            spec,
            dataset.name,
            total,
            memory,
            after,
            self.nn.time_limit,
        )

    def _memory(self, graphs: int, models: int) -> int:
        return costs.memory_mb(self.part.dataset, self.nn, graphs, models)


def _pack(items: Iterable[Item], cost: Callable[[Item], float], limit: float) -> list[list[Item]]:
    """Consecutive items in batches within `limit`. An item beyond it gets a batch of its own."""
    batches: list[list[Item]] = []
    used = math.inf
    for item in items:
        if used + cost(item) > limit:
            batches.append([])
            used = 0.0
        batches[-1].append(item)
        used += cost(item)
    return batches


def _graph_count(shards: list[Shard]) -> int:
    return len({shard.graph for shard in shards})
