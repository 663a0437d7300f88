"""The network study's jobs, its description for the reporting scripts, and its progress."""

from pathlib import Path
from typing import Any

from tuneworth.core.nn_shards import shard_name
from tuneworth.core.records import OK, Record, read_result, result_path
from tuneworth.plan.datasets import PlannedDataset
from tuneworth.plan.jobs import Job
from tuneworth.plan.nn_jobs import shards_of, study_jobs
from tuneworth.plan.nn_study import NetworkStudy
from tuneworth.plan.software import Software

Config = dict[str, Any]
Datasets = dict[str, PlannedDataset]


def plan_nn(config: Config, datasets: Datasets, software: Software) -> list[Job]:
    return [job for study in _studies(config, datasets, software) for job in study_jobs(study)]


def describe_nn(config: Config, datasets: Datasets, software: Software) -> Record:
    return {"studies": [_describe(study) for study in _studies(config, datasets, software)]}


def nn_progress(description: Record) -> dict[str, tuple[int, int, int]]:
    """Done, failed and remaining work of each kind, from `describe_nn`'s answer."""
    studies = description["studies"]
    if not studies:
        return {}
    searches = [one for study in studies for one in study["searches"]]
    places = {
        "network searches": [(one["folder"], n) for one in searches for n in range(one["repeats"])],
        "saved networks": [(one["winner"]["folder"], 0) for one in searches],
        "baselines": [(one["folder"], 0) for study in studies for one in study["baselines"]],
    }
    done, failed, remaining = map(sum, zip(*map(_network_progress, studies), strict=True))
    progress = {"network trainings": (done, failed, remaining)}
    for kind, records in places.items():
        if records:
            paths = [result_path(Path(folder), number) for folder, number in records]
            statuses = [read_result(path)["status"] for path in paths if path.exists()]
            done = statuses.count(OK)
            progress[kind] = (done, len(statuses) - done, len(paths) - len(statuses))
    return progress


def _studies(config: Config, datasets: Datasets, software: Software) -> list[NetworkStudy]:
    return [NetworkStudy(datasets[name], config, software) for name in config["nn"]["datasets"]]


def _describe(study: NetworkStudy) -> Record:
    return {
        "dataset": study.dataset.name,
        "slug": study.dataset.slug,
        "space": study.space,
        "size": study.size,
        "networks": {"folder": study.networks["folder"]},
        "searches": [
            {
                "search": search,
                "folder": study.search(search)["folder"],
                "repeats": study.repeats(search),
                "evaluations": study.evaluations(search),
                "winner": {"folder": study.winner(search)["folder"]},
            }
            for search in study.nn["searches"]
        ],
        "baselines": [
            {key: one["settings"][key] for key in ("model", "sampling")} | {"folder": one["folder"]}
            for one in study.baselines
        ],
    }


def _network_progress(study: Record) -> tuple[int, int, int]:
    """A diverged network counts as failed. Without a grid, what remains is an upper bound."""
    space, folder = study["space"], Path(study["networks"]["folder"])
    paths = [folder / shard_name(shard) for shard in shards_of(space)]
    statuses = [
        result["status"]
        for path in paths
        if path.exists()
        for result in read_result(path)["results"]
        if result["params"].keys() == space.keys()
        and all(value in space[name] for name, value in result["params"].items())
    ]
    visits_left = sum(
        one["evaluations"]
        for one in study["searches"]
        for repeat in range(one["repeats"])
        if not result_path(Path(one["folder"]), repeat).exists()
    )
    done = statuses.count(OK)
    return done, len(statuses) - done, min(study["size"] - len(statuses), visits_left)
