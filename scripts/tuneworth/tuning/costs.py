"""This module estimates the time and memory of the tuning study's work, without running it.

The estimates are rough. They serve to group replicates into jobs, to spend `tuning.hours`, and to
request resources from a cluster's scheduler.
"""

from tuneworth.models.costs import data_mb, fitted_model_mb, kernel_matrix_mb
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import Choice, parse_space
from tuneworth.sources.settings import PlannedDataset
from tuneworth.tuning.settings import TuningSettings

REFERENCE_SLOWDOWN = 6  # The reference engine takes this many times as long as the fast engine.
# The fast engine reuses fits between metrics, so that the search for each additional metric costs
# only this share of the search for the first.
EXTRA_METRIC_COST = 0.45
TRIAL_SECONDS = 0.007  # It takes this long to propose, score and record a trial for one metric.
START_UP_SECONDS = 2  # A job takes this long to start.
BASE_MEMORY_MB = 450  # The processes of a job and of its replicate need this much without data.
# A search seldom sets `min_weight_fraction_leaf` below 0.001, which allows this many leaves.
_MAX_LEAVES_WITH_MIN_WEIGHT = 1000


def fit_seconds(algorithm: Algorithm, dataset: PlannedDataset, tuning: TuningSettings) -> float:
    """Estimate the CPU seconds of one fit to a replicate's training rows."""
    rows = tuning.rows_of(dataset) * (1 - tuning.test_size)
    return algorithm.fit_cost.seconds(rows, dataset.features, dataset.classes)


def replicate_seconds(
    algorithm: Algorithm, dataset: PlannedDataset, is_tuned: bool, tuning: TuningSettings
) -> float:
    """Estimate the CPU seconds of one replicate, with one search or with default parameters."""
    if is_tuned:
        n_trials = tuning.trials
    else:
        n_trials = 1 if algorithm.deterministic else tuning.default_trials
    n_metrics = len(tuning.metrics.of(dataset.task))
    slowdown = REFERENCE_SLOWDOWN if tuning.engine == "reference" else 1
    n_fits = tuning.folds * n_trials * (1 + EXTRA_METRIC_COST * (n_metrics - 1))
    fitting_seconds = fit_seconds(algorithm, dataset, tuning) * n_fits * slowdown
    return fitting_seconds + TRIAL_SECONDS * n_trials * n_metrics


def memory_mb(
    algorithm: Algorithm, dataset: PlannedDataset, is_tuned: bool, tuning: TuningSettings
) -> int:
    """Estimate the peak memory of a job that runs the algorithm on the dataset, in megabytes."""
    rows = tuning.rows_of(dataset) * (1 - tuning.test_size)
    # Each fold is held twice: as an array, and in the library's own format.
    megabytes = data_mb(dataset.rows, dataset.features, copies=tuning.folds * 2 + 6)
    # Above the memory limit, the fit is skipped.
    if algorithm.kernel_matrix and kernel_matrix_mb(rows) <= 1000 * tuning.memory_limit_gb:
        megabytes += kernel_matrix_mb(rows)
    megabytes += _largest_model_mb(algorithm, rows, dataset.classes, is_tuned)
    return BASE_MEMORY_MB + int(megabytes)


def _largest_model_mb(algorithm: Algorithm, rows: float, classes: int, is_tuned: bool) -> float:
    """Estimate the megabytes of the largest model that the algorithm can fit.

    The fast engine keeps no trees, but the best trial is refitted by the library, which does.
    """
    space = parse_space(algorithm.space) if is_tuned else {}
    tree_counts = [algorithm.fixed.get("n_estimators")]
    if dimension := space.get("n_estimators"):
        tree_counts = list(dimension.values) if isinstance(dimension, Choice) else [dimension.high]
    # Values that are not numbers are ignored here, since the check before training reports them.
    max_trees = max((count for count in tree_counts if isinstance(count, int | float)), default=100)
    max_leaves = _MAX_LEAVES_WITH_MIN_WEIGHT if "min_weight_fraction_leaf" in space else rows
    return fitted_model_mb(algorithm.class_path, rows, classes, max_trees, max_leaves)
