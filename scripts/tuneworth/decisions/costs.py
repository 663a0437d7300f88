"""Rough costs, which size the jobs and choose how many rows and folds a budget allows."""

from tuneworth.decisions.records import Design
from tuneworth.models.forests import forest_mb, is_forest
from tuneworth.sources.settings import PlannedDataset

FOLDS, FEWER_FOLDS = 5, 3
_FEWEST_ROWS = 1000
# The share of a budget that LightGBM's defaults may take, with all folds and with fewer.
_SHARES = {FOLDS: 0.02, FEWER_FOLDS: 0.009}
SEARCH_SHARE = 0.3  # of the time, where a sample is searched and its best are tried on more rows
FINAL_FIT_SHARE = 0.4  # of the budget, on two cores. A final fit that needs more gets fewer rows
_USUAL_CORES = 4  # of a job on a cluster


def affordable_design(
    rows: int, features: int, classes: int, cpu_seconds: float, fewest_rows: int = 0
) -> Design:
    """All rows if possible. A sample doubles in size, so that most extensions keep their design."""

    def fits(design: Design) -> bool:
        share = _SHARES[design.folds] * (SEARCH_SHARE if design.rows < rows else 1)
        return _trial_seconds(design, features, classes) <= share * cpu_seconds

    if fits(whole := Design(rows=rows, folds=FOLDS)):
        return whole
    sizes = [_FEWEST_ROWS << step for step in range(15) if _FEWEST_ROWS << step < 0.7 * rows]
    # On few rows a fit costs much the same whatever their number, so a sample would save little.
    least = next(
        (n for n in sizes if _fit_seconds(n, features) > 1.4 * _fit_seconds(0, features)), rows
    )
    least = min(max(least, fewest_rows), rows)
    designs = [Design(rows=size, folds=FEWER_FOLDS) for size in (*sizes, rows) if size >= least]
    return max(filter(fits, designs), key=lambda design: design.rows, default=designs[0])


def seconds_of_test_fit(design: Design, features: int, classes: int) -> float:
    rows = design.rows * (1 - 1 / design.folds)
    return _fit_seconds(rows, features) * (classes if classes > 2 else 1)


def _trial_seconds(design: Design, features: int, classes: int) -> float:
    return design.folds * seconds_of_test_fit(design, features, classes)


def _fit_seconds(rows: float, features: int) -> float:
    """100 trees of LightGBM, on one core of a laptop."""
    return 0.04 + features * (0.002 + 6e-7 * rows)


def seconds_for_trials(dataset: PlannedDataset, trials: int) -> float:
    """A forest, or a tuned booster, costs about ten times LightGBM's defaults."""
    design = Design(rows=dataset.rows, folds=FOLDS)
    return 10 * trials * _trial_seconds(design, dataset.features, dataset.classes)


def memory_mb(dataset: PlannedDataset, class_paths: list[str], minutes: float | None) -> int:
    """Of one process. A job has its own, and one for each core."""
    rows = dataset.rows
    if minutes:
        cpu_seconds = 60 * minutes * _USUAL_CORES / SEARCH_SHARE
        rows = affordable_design(rows, dataset.features, dataset.classes, cpu_seconds).rows
    forests = (forest_mb(path, rows, dataset.classes) for path in class_paths if is_forest(path))
    return 330 + 40 * dataset.rows * dataset.features // 10**6 + int(max(forests, default=0))
