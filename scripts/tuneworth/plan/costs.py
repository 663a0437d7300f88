"""Rough time and memory of tuning work, to batch it and to size a scheduler's requests."""

from typing import Any

from tuneworth.plan.datasets import PlannedDataset

UNKNOWN_COST = (30, 15)  # as `cost` in catalog/algorithms.yaml
REFERENCE_SLOWDOWN = 6
# With its cache, a further metric's search costs the fast engine this share of the first.
FURTHER_METRIC = 0.45
TRIAL_SECONDS = 0.007  # to propose, score and record a trial of one metric
BASE_MEMORY_MB = 600
_GROWS_WITH_CLASSES = ("GradientBoostingClassifier", "XGBClassifier", "LGBMClassifier")


def fit_seconds(
    algorithm: dict[str, Any], dataset: PlannedDataset, tuning: dict[str, Any]
) -> float:
    fixed, per_thousand_cells = algorithm.get("cost", UNKNOWN_COST)
    rows = dataset.rows * (1 - tuning["test_size"])
    milliseconds = fixed + per_thousand_cells * rows * dataset.features / 1000
    if algorithm.get("kernel_matrix"):
        milliseconds += (rows / 300) ** 3 / 2
    if algorithm["name"] in _GROWS_WITH_CLASSES and dataset.classes > 2:
        milliseconds *= dataset.classes
    return float(milliseconds / 1000)


def replicate_seconds(
    algorithm: dict[str, Any], dataset: PlannedDataset, trials: int, tuning: dict[str, Any]
) -> float:
    metrics = len(tuning["metrics"][dataset.task])
    slowdown = REFERENCE_SLOWDOWN if tuning["engine"] == "reference" else 1
    fits: float = tuning["folds"] * trials * (1 + FURTHER_METRIC * (metrics - 1))
    fitting = fit_seconds(algorithm, dataset, tuning) * fits * slowdown
    return fitting + TRIAL_SECONDS * trials * metrics


def memory_mb(algorithm: dict[str, Any], dataset: PlannedDataset, tuning: dict[str, Any]) -> int:
    copies = tuning["folds"] * 2 + 6  # each fold, as given and as its library stores it
    megabytes = copies * 8 * dataset.rows * dataset.features / 1e6
    if algorithm.get("kernel_matrix"):
        kernel = 3 * 8 * (dataset.rows * (1 - tuning["test_size"])) ** 2 / 1e6
        megabytes += kernel if kernel <= 1000 * tuning["memory_limit_gb"] else 0
    return BASE_MEMORY_MB + int(megabytes)
