"""From a timed sample to the CPU time, wall time and disk that a whole run's training needs."""

import math
from dataclasses import dataclass

import numpy as np

from tuneworth.core.records import DEFAULT_ARM, OK, Record
from tuneworth.core.spaces import parse_space, space_size

SHARED_TRIALS = 10  # TPE starts at random, alike for every metric
FURTHER_METRIC = 0.4  # after that, the share of a further metric's trials that are new
RECORD_BYTES, METRIC_BYTES, TRIAL_BYTES = 1100, 450, 60
VISIT_BYTES = 250  # a network in the record of a search
BLOCK_BYTES = 4096  # of a file system


@dataclass(frozen=True)
class Load:
    part: str
    seconds: float
    longest_job: float
    bytes: float
    jobs: float  # a fraction, if it shares its job


def tuning_loads(plan: Record, timings: Record) -> list[Load]:
    """One for each series. An algorithm whose sample failed everywhere costs only its start-up."""
    rough = {(s["algorithm"], s["dataset"]): s["rough_fit_seconds"] for s in plan["series"]}
    loads = []
    for series in plan["series"]:
        name = series["algorithm"]
        timing, algorithm = timings["algorithms"][name], plan["algorithms"][name]
        samples = {
            rough[name, key]: fit for key, fit in timing["fits"].items() if fit["status"] == OK
        }
        fit = _fit_seconds(samples, series["rough_fit_seconds"])
        seconds, size = _replicate(plan["config"]["tuning"], algorithm, series["arm"], fit, timing)
        total = series["replicates"] * seconds + series["jobs"] * timings["start_up"]
        files = series["replicates"] * _on_disk(size) + series["jobs"] * 3 * BLOCK_BYTES
        loads.append(Load(name, total, total / max(series["jobs"], 1), files, series["jobs"]))
    return loads


def network_load(estimates: Record, timing: Record) -> Load:
    """Training scales as the timed network did, and all else as starting and compiling did."""
    jobs, training = estimates["rough_job_seconds"], estimates["rough_training_seconds"]
    seconds = training * timing["network"] / estimates["rough_sample_seconds"]
    seconds += max(sum(jobs) - training, 0) * timing["start_up"] / estimates["rough_start_up"]
    size = estimates["networks"] * timing["result_bytes"] + estimates["visits"] * VISIT_BYTES
    return Load("Network study", seconds, max(jobs) * seconds / sum(jobs), size, len(jobs))


def wall_seconds(loads: list[Load], cores: int) -> float:
    """The cores share the work, but no job is split between them."""
    shared = sum(load.seconds for load in loads) / cores
    return max([shared, *(load.longest_job for load in loads)])


def _fit_seconds(samples: dict[float, Record], rough: float) -> dict[str, float]:
    """The rough estimate, corrected as it needed correcting on the samples nearest in size."""
    sizes = sorted(samples)
    if not sizes:
        return dict.fromkeys(("default", "trial", "plain"), 0.0)
    return {
        kind: rough
        * float(np.interp(np.log(rough), np.log(sizes), [samples[s][kind] / s for s in sizes]))
        for kind in ("default", "trial", "plain")
    }


def _replicate(
    tuning: Record, algorithm: Record, arm: str, fit: dict[str, float], timing: Record
) -> tuple[float, float]:
    """The seconds and the bytes of one replicate of one arm."""
    metrics, fast = len(tuning["metrics"][algorithm["task"]]), tuning["engine"] == "fast"
    if arm == DEFAULT_ARM:
        trials = tuning["default_trials"]
        fitted = (1 if algorithm.get("deterministic") else trials) if fast else trials * metrics
        seconds = fit["default"] * (fitted * tuning["folds"] + 1) + fit["plain"]
        return seconds, RECORD_BYTES + metrics * (METRIC_BYTES + trials * TRIAL_BYTES)
    trials = tuning["trials"]
    fitted = _distinct_trials(trials, metrics, arm, algorithm) if fast else trials * metrics
    leaders = math.log(fitted) + 1
    seconds = fit["trial"] * (fitted * tuning["folds"] + leaders) + fit["plain"] * min(metrics, 2)
    size = RECORD_BYTES + metrics * (METRIC_BYTES + trials * (TRIAL_BYTES + timing["params_bytes"]))
    return seconds + metrics * timing["searches"][arm], size


def _distinct_trials(trials: int, metrics: int, search: str, algorithm: Record) -> float:
    adaptive = max(trials - SHARED_TRIALS, 0) if search in ("bayesian", "genetic") else 0
    distinct = trials + FURTHER_METRIC * adaptive * (metrics - 1)
    return min(distinct, space_size(parse_space(algorithm["space"])))


def _on_disk(size: float) -> int:
    return math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES
