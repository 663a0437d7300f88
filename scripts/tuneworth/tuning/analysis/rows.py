"""This module turns the replicates' records into rows of replicates.csv and leaders.csv.

It holds the records of only one replicate in memory at a time.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tuneworth.core.errors import UserError
from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.metrics.settings import improvement_pct
from tuneworth.store.files import Row
from tuneworth.store.records import numbered, read_result
from tuneworth.tuning.plan import TuningComparison, TuningPlan
from tuneworth.tuning.records import MetricResultOutline, Replicate, ReplicateOutline, TrialOutline
from tuneworth.tuning.settings import TuningSettings
from tuneworth.tuning.shipped import replicate_rows, replicate_traces

KEY_COLUMNS = ["dataset", "algorithm", "search", "replicate", "metric"]
INCUMBENT_COLUMNS = [*KEY_COLUMNS, "trial", "validation", "test", "plain_seconds"]
REPLICATE_COLUMNS = [
    *KEY_COLUMNS,
    "status",
    "default",
    "tuned",
    "improvement_pct",
    "params",
    "estimator",
    "split_seed",
    "tuned_seed",
    "default_seed",
    "task",
    "default_estimator",
    "default_validation",
    "tuned_validation",
    "selected_by",
    "n_train",
    "n_test",
    "baseline",
    "trials",
    "failed_trials",
    "fits",
    "tuned_seconds",
    "default_seconds",
    "tuned_plain_seconds",
    "default_plain_seconds",
    "engine",
    "first_trial_error",
    "window",
    "default_jackknife",
    "tuned_jackknife",
    "machine",
]
PENDING = Status(StatusKind.PENDING, "not computed yet")


class ReplicateRows(NamedTuple):
    """A ReplicateRows holds the CSV rows of one replicate, search method and metric."""

    key: Row  # These columns identify the result in both files.
    row: Row  # These are its other columns in replicates.csv.
    incumbents: list[Row]  # These are the other columns of each of its rows in leaders.csv.


def comparison_rows(plan: TuningPlan, comparison: TuningComparison) -> Iterator[ReplicateRows]:
    """Yield the rows of all the comparison's replicates, whether trained here or shipped."""
    for replicate, paths in enumerate(plan.find(comparison)):
        if study := comparison.shipped_study(replicate):
            yield from _shipped_rows(plan, comparison, replicate, study)
        else:
            yield from recorded_rows(plan, comparison, replicate, paths)


def recorded_rows(
    plan: TuningPlan, comparison: TuningComparison, replicate: int, paths: list[Path | None]
) -> Iterator[ReplicateRows]:
    """Yield a replicate's rows from its records: the default model's, then one for each search.

    A missing record is an error, except in the report of an unfinished run, where it is pending.
    """
    for arm, path in zip(comparison.arms, paths, strict=True):
        if path is None and not plan.snapshot:
            missing = arm.folder / numbered(replicate)
            raise UserError(f"the record {missing} is missing. Run the workflow again to make it.")
    default, *tuned = (
        read_result(path, ReplicateOutline) if path else Replicate(status=PENDING) for path in paths
    )
    tuned_by_search = dict(zip(plan.settings.searches, tuned, strict=True))
    for key in _row_keys(plan, comparison, replicate):
        row, incumbents = _compare_records(
            default, tuned_by_search[key["search"]], key["metric"], plan.settings
        )
        yield ReplicateRows(key, row, incumbents)


def _row_keys(plan: TuningPlan, comparison: TuningComparison, replicate: int) -> Iterator[Row]:
    task = plan.datasets[comparison.dataset].task
    for search, metric in itertools.product(plan.settings.searches, plan.settings.metrics.of(task)):
        values = (comparison.dataset, comparison.algorithm, search, replicate, metric)
        yield dict(zip(KEY_COLUMNS, values, strict=True), task=task)


def _shipped_rows(
    plan: TuningPlan, comparison: TuningComparison, replicate: int, study: str
) -> Iterator[ReplicateRows]:
    """Yield a replicate's rows from the files of a shipped study."""
    dataset, algorithm = comparison.dataset, comparison.algorithm
    rows = {
        (row["search"], row["metric"]): row
        for row in replicate_rows(study, dataset, algorithm, replicate)
    }
    traces = replicate_traces(study, dataset, algorithm, replicate, plan.settings.searches)
    incumbents = {
        (trace.search, trace.metric): [dict(trial) for trial in trace.leaders] for trace in traces
    }
    for key in _row_keys(plan, comparison, replicate):
        cells = rows[key["search"], key["metric"]]
        row = {column: _parse_if_negative(cell) for column, cell in cells.items()}
        yield ReplicateRows(key, row, incumbents.get((key["search"], key["metric"]), []))


def _parse_if_negative(cell: str) -> float | str:
    """Return a negative number as a float, and any other cell as it is.

    The CSV writer escapes text that starts with a minus sign, so that spreadsheets do not run it as
    a formula. A negative number must therefore not stay text.
    """
    return float(cell) if cell.startswith("-") else cell


def _compare_records(
    default: Replicate, tuned: Replicate, metric: str, settings: TuningSettings
) -> tuple[Row, list[Row]]:
    """Return one metric's row for a default and a tuned record, and the search's incumbents."""
    # Both records use the same split, but one that failed may not have stored it.
    split = default if tuned.split_seed is None else tuned
    status = _joint_status(default.status_of(metric), tuned.status_of(metric))
    row: Row = {
        "status": status,
        "split_seed": split.split_seed,
        "n_train": split.n_train,
        "n_test": split.n_test,
        "window": split.window,
    }
    default_result = default.metrics.get(metric)
    tuned_result = tuned.metrics.get(metric)
    if (
        status != OK
        or not isinstance(default_result, MetricResultOutline)
        or not isinstance(tuned_result, MetricResultOutline)
    ):
        return row, []
    scale = _plain_seconds_ratio(default_result, tuned_result) if settings.engine == "fast" else 1.0
    row |= _score_columns(default_result, tuned_result, metric)
    row |= _cost_columns(default_result, tuned_result, settings, scale)
    return row, _incumbent_rows(tuned_result.trials, scale)


def _joint_status(default: Status, tuned: Status) -> Status:
    """Return the status of a row, which is OK only if both of its records are."""
    if default in (OK, tuned):
        return tuned
    if default == PENDING:
        return PENDING if tuned == OK else tuned
    return replace(default, cause=f"{default.cause} (default model)")


def _score_columns(default: MetricResultOutline, tuned: MetricResultOutline, metric: str) -> Row:
    # The caller has checked that both statuses are OK.
    assert default.test is not None and tuned.test is not None
    return {
        "default": default.test,
        "tuned": tuned.test,
        "improvement_pct": improvement_pct(default.test, tuned.test, metric),
        "params": canonical(tuned.params),
        "estimator": tuned.estimator,
        "tuned_seed": tuned.seed,
        "default_seed": default.seed,
        "default_estimator": default.estimator,
        "default_validation": default.validation,
        "tuned_validation": tuned.validation,
        "selected_by": tuned.selected_by,
        "baseline": default.baseline,
        "default_jackknife": default.jackknife and canonical(default.jackknife),
        "tuned_jackknife": tuned.jackknife and canonical(tuned.jackknife),
    }


def _plain_seconds_ratio(default: MetricResultOutline, tuned: MetricResultOutline) -> float:
    """Return how many times as long the library's public API takes as the fast engine.

    The ratio comes from the best default model and the best tuned model, which were timed both
    ways.
    """
    engine_seconds = default.refit_seconds + tuned.refit_seconds
    return (default.plain_seconds + tuned.plain_seconds) / engine_seconds if engine_seconds else 1.0


def _cost_columns(
    default: MetricResultOutline, tuned: MetricResultOutline, settings: TuningSettings, scale: float
) -> Row:
    """Return the columns on trials and time. `scale` converts engine time to public-API time."""
    seconds = sum(trial["seconds"] for trial in tuned.trials)
    errors = [trial.get("status", OK) for trial in tuned.trials if trial["score"] is None]
    return {
        "trials": len(tuned.trials),
        "fits": len(tuned.trials) * settings.folds + 1,
        "failed_trials": len(errors),
        "first_trial_error": errors[0] if errors else None,
        "tuned_seconds": round(seconds, 6),
        "default_seconds": round(sum(trial["seconds"] for trial in default.trials), 6),
        "tuned_plain_seconds": round(seconds * scale + tuned.plain_seconds, 6),
        "default_plain_seconds": default.plain_seconds,
        "engine": settings.engine,
    }


def _incumbent_rows(trials: list[TrialOutline], scale: float) -> list[Row]:
    """Return a row for each trial that beat all earlier ones. Only those trials were tested."""
    elapsed = itertools.accumulate(trial["seconds"] for trial in trials)
    return [
        {
            "trial": number,
            "validation": trial["score"],
            "test": trial["test"],
            "plain_seconds": round(seconds * scale, 6),
        }
        for number, (trial, seconds) in enumerate(zip(trials, elapsed, strict=True), start=1)
        if "test" in trial
    ]
