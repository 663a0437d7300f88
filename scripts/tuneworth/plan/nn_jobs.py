"""The jobs of the network study on one dataset. They are few, since each pays for its imports."""

import itertools
import math
import statistics
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from tuneworth.core.nn_shards import SHARD_KEYS, graph_of, shard_name
from tuneworth.core.records import Record, result_path
from tuneworth.core.spaces import Params
from tuneworth.plan import nn_costs
from tuneworth.plan.jobs import Job
from tuneworth.plan.nn_study import NetworkStudy

Item = TypeVar("Item")
# Work that gains nothing from sharing a process is cut about this fine, to spread over cores.
SHORT_JOB_SECONDS = 45


def study_jobs(study: NetworkStudy) -> list[Job]:
    grid = _grid_jobs(study) if "grid" in study.nn["searches"] else []
    searches = _search_jobs(study, tuple(grid))
    return [*grid, *searches, _winners_job(study, tuple(searches)), *_baseline_jobs(study)]


def shards_of(space: dict[str, list[Any]]) -> list[Params]:
    rows = itertools.product(*(space[key] for key in SHARD_KEYS))
    return [dict(zip(SHARD_KEYS, row, strict=True)) for row in rows]


def _grid_jobs(study: NetworkStudy) -> list[Job]:
    levels = {name: values for name, values in study.space.items() if name not in SHARD_KEYS}
    shard_size = math.prod(map(len, levels.values()))

    def seconds(shards: list[Params]) -> float:
        training = sum(_network_seconds(study, shard["hidden_layers"]) for shard in shards)
        return shard_size * training + _compile_seconds(study, _graph_count(shards))

    limit = _job_seconds(study)
    if study.nn["engine"] == "reference":
        fastest = min(_network_seconds(study, layers) for layers in study.space["hidden_layers"])
        limit = min(limit, nn_costs.REFERENCE_MODELS_PER_JOB * fastest)
    pieces = []  # a graph is split only when it is too long, since each piece compiles it again
    for _, group in itertools.groupby(sorted(shards_of(study.space), key=graph_of), graph_of):
        shards = list(group)
        count = min(len(shards), math.ceil(seconds(shards) / limit))
        pieces += [shards[first::count] for first in range(count)]
    blocks = _pack(((piece, seconds(piece)) for piece in pieces), min(limit, SHORT_JOB_SECONDS / 2))
    jobs = []
    for number, block in enumerate(blocks):
        shards = list(itertools.chain(*block))
        spec = {"shards": [list(shard.values()) for shard in shards], "levels": levels}
        records = [Path(study.networks["folder"], shard_name(shard)) for shard in shards]
        memory = _memory(study, _graph_count(shards), shard_size * len(shards))
        jobs.append(_job(study, "train_networks", number, spec, records, seconds(shards), memory))
    return jobs


def _search_jobs(study: NetworkStudy, grid: tuple[Job, ...]) -> list[Job]:
    """Without a grid, searches train what they visit, and share a job to share its graphs."""
    training = 0.0 if grid else _mean_network_seconds(study)
    costs = {
        search: nn_costs.search_seconds(search, study.evaluations(search))
        + training * study.evaluations(search)
        for search in sorted(study.nn["searches"])
    }
    runs = [((s, repeat), costs[s]) for s in costs for repeat in range(study.repeats(s))]
    limit = min(_job_seconds(study), SHORT_JOB_SECONDS) if grid else _job_seconds(study)
    jobs = []
    for number, block in enumerate(_pack(runs, limit)):
        series: list[Record] = [
            study.search(search) | {"repeats": [repeat for _, repeat in group]}
            for search, group in itertools.groupby(block, lambda run: run[0])
        ]
        records = [result_path(Path(one["folder"]), n) for one in series for n in one["repeats"]]
        visits = 0 if grid else sum(study.evaluations(search) for search, _ in block)
        models = min(visits, study.size)
        graphs = min(models, _graph_count(shards_of(study.space)))
        seconds = sum(costs[search] for search, _ in block) - training * (visits - models)
        seconds += _compile_seconds(study, graphs)
        memory = _memory(study, graphs, models) + study.size // 100
        spec = {"series": series}
        jobs.append(_job(study, "search_networks", number, spec, records, seconds, memory, grid))
    return jobs


def _winners_job(study: NetworkStudy, searches: tuple[Job, ...]) -> Job:
    winners = [study.winner(search) for search in sorted(study.nn["searches"])]
    records = [result_path(Path(winner["folder"]), 0) for winner in winners]
    seconds = len(winners) * (_mean_network_seconds(study) + _compile_seconds(study, 1))
    memory = _memory(study, len(winners), len(winners))
    return _job(study, "save_networks", 0, {"winners": winners}, records, seconds, memory, searches)


def _baseline_jobs(study: NetworkStudy) -> list[Job]:
    def seconds(baseline: Record) -> float:
        model, sampling = baseline["settings"]["model"], baseline["settings"]["sampling"]
        return nn_costs.baseline_seconds(study.dataset, study.nn, model, sampling)

    limit = min(_job_seconds(study), 4 * SHORT_JOB_SECONDS)
    jobs = []
    for number, block in enumerate(_pack(((one, seconds(one)) for one in study.baselines), limit)):
        records = [result_path(Path(baseline["folder"]), 0) for baseline in block]
        total, memory = sum(map(seconds, block)), _memory(study, 0, 0)
        jobs.append(
            _job(study, "fit_baselines", number, {"baselines": block}, records, total, memory)
        )
    return jobs


def _job(
    study: NetworkStudy,
    rule: str,
    number: int,
    spec: Record,
    records: list[Path],
    seconds: float,
    memory_mb: int,
    after: tuple[Job, ...] = (),
) -> Job:
    networks = {} if rule == "fit_baselines" else {"networks": study.networks}
    return Job(
        rule=rule,
        label=f"{study.dataset.slug}/{number}",
        spec=spec | networks | {"data": str(study.dataset.folder)},
        dataset=study.dataset.name,
        records=tuple(records),
        seconds=nn_costs.START_SECONDS + seconds,
        memory_mb=memory_mb,
        after=after,
    )


def _pack(costs: Iterable[tuple[Item, float]], limit: float) -> list[list[Item]]:
    """Consecutive items in blocks within `limit`. An item beyond it gets a block of its own."""
    blocks: list[list[Item]] = []
    used = math.inf
    for item, cost in costs:
        if used + cost > limit:
            blocks.append([])
            used = 0.0
        blocks[-1].append(item)
        used += cost
    return blocks


def _job_seconds(study: NetworkStudy) -> float:
    return float(60 * study.config["job_minutes"])


def _network_seconds(study: NetworkStudy, hidden_layers: list[int]) -> float:
    return nn_costs.network_seconds(study.dataset, study.nn, hidden_layers)


def _mean_network_seconds(study: NetworkStudy) -> float:
    return statistics.mean(_network_seconds(study, one) for one in study.space["hidden_layers"])


def _graph_count(shards: list[Params]) -> int:
    return len(set(map(graph_of, shards)))


def _compile_seconds(study: NetworkStudy, graphs: int) -> float:
    return graphs * nn_costs.COMPILE_SECONDS if study.nn["engine"] == "fast" else 0.0


def _memory(study: NetworkStudy, graphs: int, models: int) -> int:
    return nn_costs.memory_mb(study.dataset, study.nn, graphs, models)
