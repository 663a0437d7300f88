"""Rough estimates of time and memory, which decide how many rows and folds a budget allows."""

from tuneworth.core.struct import Params
from tuneworth.decisions.records import CVConfig
from tuneworth.models.catalog import catalog, default_fit_cost
from tuneworth.models.costs import data_mb, fitted_model_mb

FOLDS, FEWER_FOLDS = 5, 3
_FEWEST_ROWS = 1000
# LightGBM's default trial may take this share of the budget, by the number of folds.
_SHARES = {FOLDS: 0.02, FEWER_FOLDS: 0.009}
SEARCH_SHARE = 0.3  # On a large table, the search on a sample gets this share of the time.
FINAL_FIT_SHARE = 0.4  # A final fit that needs more of the budget, on two cores, gets fewer rows.
_USUAL_CORES = 4  # A job on a cluster is assumed to have this many.


def affordable_config(
    rows: int, features: int, classes: int, cpu_seconds: float, fewest_rows: int = 0
) -> CVConfig:
    """Return the most rows and folds that the time allows.

    Sample sizes are spaced by doublings, so that a somewhat longer run can reuse earlier trials.
    """

    def fits(config: CVConfig) -> bool:
        share = _SHARES[config.folds] * (SEARCH_SHARE if config.rows < rows else 1)
        return _trial_seconds(config, features, classes) <= share * cpu_seconds

    if fits(whole := CVConfig(rows=rows, folds=FOLDS)):
        return whole
    sizes = [_FEWEST_ROWS << step for step in range(15) if _FEWEST_ROWS << step < 0.7 * rows]
    # On few rows a fit costs much the same whatever their number, so a sample would save little.
    least = next(
        (n for n in sizes if _fit_seconds(n, features) > 1.4 * _fit_seconds(0, features)), rows
    )
    least = min(max(least, fewest_rows), rows)
    configs = [CVConfig(rows=size, folds=FEWER_FOLDS) for size in (*sizes, rows) if size >= least]
    return max(filter(fits, configs), key=lambda config: config.rows, default=configs[0])


def seconds_of_one_fit(config: CVConfig, features: int, classes: int) -> float:
    rows = config.rows * (1 - 1 / config.folds)
    return _fit_seconds(rows, features) * (classes if classes > 2 else 1)


def _trial_seconds(config: CVConfig, features: int, classes: int) -> float:
    return config.folds * seconds_of_one_fit(config, features, classes)


def _fit_seconds(rows: float, features: int) -> float:
    """Estimate the seconds for 100 trees of LightGBM, on one core of a laptop."""
    return default_fit_cost("LightGBM").seconds(rows, features)


def seconds_for_trials(rows: int, features: int, classes: int, trials: int) -> float:
    """Estimate CPU seconds. A forest or a tuned booster costs about ten default LightGBM trials."""
    return 10 * trials * _trial_seconds(CVConfig(rows=rows, folds=FOLDS), features, classes)


def model_mb(algorithm: str, params: Params, rows: int, classes: int) -> float:
    """Estimate the size of a fitted model. Only the built-in forests count as more than 0."""
    entry = catalog().get(algorithm)
    path = entry.classes.get("classification" if classes else "regression") if entry else None
    leaf = params.get("min_samples_leaf")
    rows_of_a_leaf = leaf if isinstance(leaf, int) else 1
    return fitted_model_mb(path, rows / rows_of_a_leaf, classes) if path else 0


def memory_mb(
    rows: int, features: int, classes: int, class_paths: list[str], minutes: float | None
) -> int:
    """Estimate the memory of one process. A job has one of its own, and one for each core."""
    searched_rows = rows
    if minutes:
        cpu_seconds = 60 * minutes * _USUAL_CORES / SEARCH_SHARE
        searched_rows = affordable_config(rows, features, classes, cpu_seconds).rows
    models = (fitted_model_mb(path, searched_rows, classes) for path in class_paths)
    return 330 + int(data_mb(rows, features, copies=5)) + int(max(models, default=0))
