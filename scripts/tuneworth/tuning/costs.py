"""Rough time and memory of tuning work, to batch it and to size a scheduler's requests."""

from tuneworth.data.settings import PlannedDataset
from tuneworth.models.forests import forest_mb, is_forest
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import Choice, parse_space
from tuneworth.tuning.settings import TuningSettings

REFERENCE_SLOWDOWN = 6
# With its cache, a further metric's search costs the fast engine this share of the first.
FURTHER_METRIC = 0.45
TRIAL_SECONDS = 0.007  # to propose, score and record a trial of one metric
START_UP_SECONDS = 2  # of a job
BASE_MEMORY_MB = 450  # the job's process, and that of its replicate
_LEAVES_UNDER_A_LEAST_WEIGHT = 1000  # a search seldom takes it below a thousandth


def fit_seconds(algorithm: Algorithm, dataset: PlannedDataset, tuning: TuningSettings) -> float:
    fixed, per_thousand_cells = algorithm.cost
    rows = tuning.rows_of(dataset) * (1 - tuning.test_size)
    milliseconds = fixed + per_thousand_cells * rows * dataset.features / 1000
    if algorithm.kernel_matrix:
        milliseconds += (rows / 300) ** 3 / 2
    if algorithm.cost_per_class and dataset.classes > 2:
        milliseconds *= dataset.classes
    return milliseconds / 1000


def replicate_seconds(
    algorithm: Algorithm, dataset: PlannedDataset, trials: int, tuning: TuningSettings
) -> float:
    metrics = len(tuning.metrics.of(dataset.task))
    slowdown = REFERENCE_SLOWDOWN if tuning.engine == "reference" else 1
    fits = tuning.folds * trials * (1 + FURTHER_METRIC * (metrics - 1))
    fitting = fit_seconds(algorithm, dataset, tuning) * fits * slowdown
    return fitting + TRIAL_SECONDS * trials * metrics


def arm_seconds(
    algorithm: Algorithm, dataset: PlannedDataset, is_tuned: bool, tuning: TuningSettings
) -> float:
    """Of one replicate."""
    defaults = 1 if algorithm.deterministic else tuning.default_trials
    return replicate_seconds(algorithm, dataset, tuning.trials if is_tuned else defaults, tuning)


def memory_mb(
    algorithm: Algorithm, dataset: PlannedDataset, is_tuned: bool, tuning: TuningSettings
) -> int:
    rows = tuning.rows_of(dataset) * (1 - tuning.test_size)
    copies = tuning.folds * 2 + 6  # each fold, as given and as its library stores it
    megabytes = copies * 8 * dataset.rows * dataset.features / 1e6
    if algorithm.kernel_matrix:
        kernel = 3 * 8 * rows**2 / 1e6
        megabytes += kernel if kernel <= 1000 * tuning.memory_limit_gb else 0
    if is_forest(algorithm.class_path):
        megabytes += _largest_forest_mb(algorithm, rows, dataset.classes, is_tuned)
    return BASE_MEMORY_MB + int(megabytes)


def _largest_forest_mb(algorithm: Algorithm, rows: float, classes: int, is_tuned: bool) -> float:
    """The fast engine keeps no tree, but the library fits each winner again."""
    space = parse_space(algorithm.space) if is_tuned else {}
    counts = [algorithm.fixed.get("n_estimators")]
    if sizes := space.get("n_estimators"):
        counts = list(sizes.values) if isinstance(sizes, Choice) else [sizes.high]
    # Any other value is for the check before training to name.
    trees = max((count for count in counts if isinstance(count, int | float)), default=100)
    most_leaves = _LEAVES_UNDER_A_LEAST_WEIGHT if "min_weight_fraction_leaf" in space else rows
    return forest_mb(algorithm.class_path, rows, classes, trees, most_leaves)
