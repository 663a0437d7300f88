"""From a timed sample to the CPU time and disk that the tuning study's training needs."""

import math
from collections import defaultdict
from pathlib import Path

import numpy as np

from tuneworth.core.status import OK
from tuneworth.report.forecast import Load
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.search.spaces import parse_space, space_size
from tuneworth.tuning import costs
from tuneworth.tuning.jobs import batch_replicates
from tuneworth.tuning.plan import TuningComparison, TuningPlan
from tuneworth.tuning.records import AlgorithmTiming, FitTiming, TuningTimings
from tuneworth.tuning.settings import ReplicateSettings

SHARED_TRIALS = 10  # TPE starts at random, alike for every metric
FURTHER_METRIC = 0.4  # after that, the share of a further metric's trials that are new
RECORD_BYTES, METRIC_BYTES, TRIAL_BYTES = 1100, 450, 60
BLOCK_BYTES = 4096  # of a file system


def tuning_loads(plan: TuningPlan, timings: TuningTimings) -> list[Load]:
    """One for each arm. An algorithm whose sample failed everywhere costs only its start-up."""
    jobs: dict[Path, float] = defaultdict(float)  # a fraction, where arms share one
    for batch in batch_replicates(plan):
        for piece in batch:
            jobs[piece.arm.folder] += 1 / len(batch)
    loads = []
    for comparison in plan.comparisons:
        timing = timings.algorithms[comparison.algorithm]
        replicates = len(plan.to_train(comparison))
        fit = _fit_seconds(plan, comparison, timing)
        for arm in comparison.arms:
            (seconds, size), count = _replicate(arm.settings, fit, timing), jobs[arm.folder]
            total = replicates * seconds + count * timings.start_up
            files = (replicates * math.ceil(size / BLOCK_BYTES) + 3 * count) * BLOCK_BYTES
            loads.append(Load(comparison.algorithm, total, total / max(count, 1), files, count))
    return loads


def untimed_notes(timings: TuningTimings) -> list[str]:
    return [
        f"{algorithm} could not be timed on {dataset} ({fit.status}), so it may be far off."
        for algorithm, timing in timings.algorithms.items()
        for dataset, fit in timing.fits.items()
        if fit.status != OK
    ]


def _fit_seconds(
    plan: TuningPlan, comparison: TuningComparison, timing: AlgorithmTiming
) -> FitTiming:
    """The rough estimate, corrected as it needed correcting on the samples nearest in size."""

    def rough(dataset: str) -> float:
        algorithm = plan.algorithms[comparison.algorithm]
        return costs.fit_seconds(algorithm, plan.datasets[dataset], plan.settings)

    samples = {rough(name): fit for name, fit in timing.fits.items() if fit.status == OK}
    sizes, own, corrected = sorted(samples), rough(comparison.dataset), {}
    for kind in ("default", "trial", "plain") if sizes else ():
        factors = [getattr(samples[size], kind) / size for size in sizes]
        corrected[kind] = own * float(np.interp(np.log(own), np.log(sizes), factors))
    return FitTiming(status=OK).but(**corrected)


def _replicate(
    arm: ReplicateSettings, fit: FitTiming, timing: AlgorithmTiming
) -> tuple[float, float]:
    """The seconds and the bytes of one replicate of one arm."""
    metrics, trials, fast = len(arm.metrics), arm.trials, arm.engine == "fast"
    if arm.arm == DEFAULT_ARM:
        fits = (1 if arm.algorithm.deterministic else trials) if fast else trials * metrics
        seconds = fit.default * (fits * arm.folds + 1) + fit.plain
        return seconds, RECORD_BYTES + metrics * (METRIC_BYTES + trials * TRIAL_BYTES)
    fitted = _distinct_trials(arm) if fast else trials * metrics
    leaders = math.log(fitted) + 1
    seconds = fit.trial * (fitted * arm.folds + leaders) + fit.plain * min(metrics, 2)
    size = RECORD_BYTES + metrics * (METRIC_BYTES + trials * (TRIAL_BYTES + timing.params_bytes))
    return seconds + metrics * timing.searches[arm.arm], size


def _distinct_trials(arm: ReplicateSettings) -> float:
    adaptive = 0 if arm.arm in ("grid", "random") else max(arm.trials - SHARED_TRIALS, 0)
    distinct = arm.trials + FURTHER_METRIC * adaptive * (len(arm.metrics) - 1)
    return min(distinct, space_size(parse_space(arm.algorithm.space)))
