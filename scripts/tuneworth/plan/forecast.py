"""What the forecast times, and the rough estimates that those timings then correct."""

import statistics
from typing import Any

from tuneworth.core.records import Record
from tuneworth.plan import nn_costs
from tuneworth.plan.datasets import PlannedDataset
from tuneworth.plan.nn_jobs import study_jobs
from tuneworth.plan.nn_study import NetworkStudy
from tuneworth.plan.software import Software

SAMPLED_QUANTILES = (0.1, 0.5, 0.9)


def describe_forecast(
    config: dict[str, Any], datasets: dict[str, PlannedDataset], software: Software
) -> Record:
    tuned = [datasets[name] for name in config["tuning"]["datasets"]]
    networks = [datasets[name] for name in config["nn"]["datasets"]]
    return {
        "tuning": {
            task: _small_to_large([dataset for dataset in tuned if dataset.task == task])
            for task in sorted({dataset.task for dataset in tuned})
        },
        "nn": {
            dataset.name: _network_estimates(NetworkStudy(dataset, config, software))
            for dataset in networks
            if not dataset.missing
        },
    }


def _small_to_large(datasets: list[PlannedDataset]) -> list[str]:
    ordered = sorted(datasets, key=lambda dataset: (dataset.rows * dataset.features, dataset.name))
    return list(dict.fromkeys(ordered[int(q * len(ordered))].name for q in SAMPLED_QUANTILES))


def _network_estimates(study: NetworkStudy) -> Record:
    rough = [
        nn_costs.network_seconds(study.dataset, study.nn, layers)
        for layers in study.space["hidden_layers"]
    ]
    visits = sum(study.evaluations(name) * study.repeats(name) for name in study.nn["searches"])
    compiling = nn_costs.COMPILE_SECONDS if study.nn["engine"] == "fast" else 0
    return {
        "settings": study.networks["settings"],
        "sample": {name: values[-1] for name, values in study.space.items()},
        "rough_sample_seconds": rough[-1],
        "rough_start_up": nn_costs.START_SECONDS + compiling,
        "rough_training_seconds": min(visits, study.size) * statistics.mean(rough),
        "rough_job_seconds": [job.seconds for job in study_jobs(study)],
        "networks": min(visits, study.size),
        "visits": visits,
    }
