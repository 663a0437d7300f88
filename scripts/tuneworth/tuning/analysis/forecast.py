"""This module extrapolates a few timed fits to the CPU time and disk use of the whole study."""

import math
from collections import defaultdict
from pathlib import Path

import numpy as np

from tuneworth.core.status import OK
from tuneworth.report.forecast import CostEstimate
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.search.spaces import parse_space, space_size
from tuneworth.tuning import costs
from tuneworth.tuning.jobs import batch_replicates
from tuneworth.tuning.plan import TuningComparison, TuningPlan
from tuneworth.tuning.records import AlgorithmTiming, FitTiming, TuningTimings
from tuneworth.tuning.settings import ReplicateSettings

# TPE starts with this many random trials, which are the same for every metric.
STARTUP_TRIALS = 10
# After those, about this share of an additional metric's trials are new configurations.
NEW_TRIAL_SHARE = 0.4
# A record takes about this many bytes for its header, for each metric, and for each trial.
RECORD_BYTES = 1100
METRIC_BYTES = 450
TRIAL_BYTES = 60
BLOCK_BYTES = 4096  # A file system rounds every file up to a multiple of this size.


def tuning_loads(plan: TuningPlan, timings: TuningTimings) -> list[CostEstimate]:
    """Return the predicted time and disk use of each default model and search on each dataset.

    If none of an algorithm's fits could be timed, its fits are counted as taking no time.
    """
    # A job that several algorithms share counts as a fraction for each of them.
    jobs_by_folder: dict[Path, float] = defaultdict(float)
    for batch in batch_replicates(plan):
        for chunk in batch:
            jobs_by_folder[chunk.arm.folder] += 1 / len(batch)
    loads = []
    for comparison in plan.comparisons:
        timing = timings.algorithms[comparison.algorithm]
        n_replicates = len(plan.to_train(comparison))
        fit = _predict_fit_seconds(plan, comparison, timing)
        for arm in comparison.arms:
            replicate_seconds, record_bytes = _replicate_cost(arm.settings, fit, timing)
            n_jobs = jobs_by_folder[arm.folder]
            seconds = n_replicates * replicate_seconds + n_jobs * timings.start_up
            # Each job is assumed to leave three small files besides its records.
            n_blocks = n_replicates * math.ceil(record_bytes / BLOCK_BYTES) + 3 * n_jobs
            job_seconds = seconds / max(n_jobs, 1)
            loads.append(
                CostEstimate(
                    comparison.algorithm, seconds, job_seconds, n_blocks * BLOCK_BYTES, n_jobs
                )
            )
    return loads


def untimed_notes(timings: TuningTimings) -> list[str]:
    """Return a note for each algorithm and dataset whose timing failed."""
    return [
        f"{algorithm} could not be timed on {dataset} ({fit.status}), so its forecast may be far "
        "off."
        for algorithm, timing in timings.algorithms.items()
        for dataset, fit in timing.fits.items()
        if fit.status != OK
    ]


def _predict_fit_seconds(
    plan: TuningPlan, comparison: TuningComparison, timing: AlgorithmTiming
) -> FitTiming:
    """Predict the seconds of single fits on the comparison's dataset.

    The rough estimate of `costs.fit_seconds` is multiplied by the ratio of measured to estimated
    time. That ratio is interpolated between the timed datasets that are nearest in estimated cost.
    """

    def rough_estimate(dataset: str) -> float:
        algorithm = plan.algorithms[comparison.algorithm]
        return costs.fit_seconds(algorithm, plan.datasets[dataset], plan.settings)

    measured = {rough_estimate(name): fit for name, fit in timing.fits.items() if fit.status == OK}
    if not measured:
        return FitTiming(status=OK)
    estimates = sorted(measured)
    uncorrected = rough_estimate(comparison.dataset)
    corrected = {}
    for kind in ("default", "trial", "plain"):
        ratios = [getattr(measured[estimate], kind) / estimate for estimate in estimates]
        ratio = float(np.interp(np.log(uncorrected), np.log(estimates), ratios))
        corrected[kind] = uncorrected * ratio
    return FitTiming(status=OK).but(**corrected)


def _replicate_cost(
    settings: ReplicateSettings, fit: FitTiming, timing: AlgorithmTiming
) -> tuple[float, float]:
    """Predict the CPU seconds of one replicate, and the bytes of its record."""
    n_metrics = len(settings.metrics)
    n_trials = settings.trials
    n_evaluations = _count_evaluations(settings)
    if settings.arm == DEFAULT_ARM:
        seconds = fit.default * (n_evaluations * settings.folds + 1) + fit.plain
        trial_bytes = TRIAL_BYTES
    else:
        # Each new incumbent is refitted and tested, and n random trials have about ln(n) of them.
        n_incumbents = math.log(n_evaluations) + 1
        seconds = fit.trial * (n_evaluations * settings.folds + n_incumbents)
        seconds += fit.plain * min(n_metrics, 2)
        seconds += n_metrics * timing.searches[settings.arm]
        trial_bytes = TRIAL_BYTES + timing.params_bytes
    return seconds, RECORD_BYTES + n_metrics * (METRIC_BYTES + n_trials * trial_bytes)


def _count_evaluations(settings: ReplicateSettings) -> float:
    """Predict how many cross-validations a replicate runs, over all of its metrics.

    The reference engine runs one for each trial and metric. The fast engine runs only one for each
    distinct model.
    """
    if settings.engine != "fast":
        return settings.trials * len(settings.metrics)
    if settings.arm == DEFAULT_ARM:
        return 1 if settings.algorithm.deterministic else settings.trials
    is_adaptive = settings.arm not in ("grid", "random")
    n_adaptive = max(settings.trials - STARTUP_TRIALS, 0) if is_adaptive else 0
    n_distinct = settings.trials + NEW_TRIAL_SHARE * n_adaptive * (len(settings.metrics) - 1)
    return min(n_distinct, space_size(parse_space(settings.algorithm.space)))
