"""From the replicates' records to tidy rows, with one replicate in memory at a time."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tuneworth.core.errors import UserError
from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK, Kind, Status
from tuneworth.metrics.settings import METRICS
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
    *("status", "default", "tuned", "improvement_pct", "params", "estimator"),
    *("split_seed", "tuned_seed", "default_seed", "task", "default_estimator"),
    *("default_validation", "tuned_validation", "selected_by", "n_train", "n_test", "baseline"),
    *("trials", "failed_trials", "fits", "tuned_seconds", "default_seconds"),
    *("tuned_plain_seconds", "default_plain_seconds", "engine", "first_trial_error"),
    *("window", "default_jackknife", "tuned_jackknife", "machine"),
]
PENDING = Status(Kind.PENDING, "not computed yet")


class ReplicateRows(NamedTuple):
    """Of one replicate, search and metric."""

    key: Row
    row: Row
    leaders: list[Row]


def improvement_pct(default: float, tuned: float, metric: str) -> float:
    """Sipper's percent improvement, turned round for errors so that positive means better."""
    gain = default - tuned if METRICS[metric].lower else tuned - default
    return 100 * gain / (abs(default) if abs(default) >= 1e-9 else 0.001)


def comparison_rows(plan: TuningPlan, comparison: TuningComparison) -> Iterator[ReplicateRows]:
    for replicate, paths in enumerate(plan.find(comparison)):
        if study := comparison.shipped_study(replicate):
            yield from _shipped_rows(plan, comparison, replicate, study)
        else:
            yield from recorded_rows(plan, comparison, replicate, paths)


def recorded_rows(
    plan: TuningPlan, comparison: TuningComparison, replicate: int, paths: list[Path | None]
) -> Iterator[ReplicateRows]:
    for arm, path in zip(comparison.arms, paths, strict=True):
        if path is None and not plan.snapshot:
            lost = arm.folder / numbered(replicate)
            raise UserError(f"the record {lost} is missing. Run the workflow again to make it.")
    default, *others = (
        read_result(p, ReplicateOutline) if p else Replicate(status=PENDING) for p in paths
    )
    tuned = dict(zip(plan.settings.searches, others, strict=True))
    for key in _keys(plan, comparison, replicate):
        yield ReplicateRows(
            key, *_compare(default, tuned[key["search"]], key["metric"], plan.settings)
        )


def _keys(plan: TuningPlan, comparison: TuningComparison, replicate: int) -> Iterator[Row]:
    task = plan.datasets[comparison.dataset].task
    for search, metric in itertools.product(plan.settings.searches, plan.settings.metrics.of(task)):
        values = (comparison.dataset, comparison.algorithm, search, replicate, metric)
        yield dict(zip(KEY_COLUMNS, values, strict=True), task=task)


def _shipped_rows(
    plan: TuningPlan, comparison: TuningComparison, replicate: int, study: str
) -> Iterator[ReplicateRows]:
    dataset, algorithm = comparison.dataset, comparison.algorithm
    rows = {
        (row["search"], row["metric"]): row
        for row in replicate_rows(study, dataset, algorithm, replicate)
    }
    traces = replicate_traces(study, dataset, algorithm, replicate, plan.settings.searches)
    leaders = {(one.search, one.metric): list(map(dict, one.leaders)) for one in traces}
    for key in _keys(plan, comparison, replicate):
        which = key["search"], key["metric"]
        yield ReplicateRows(
            key, {k: _as_number(v) for k, v in rows[which].items()}, leaders.get(which, [])
        )


def _as_number(cell: str) -> float | str:
    """Text that starts with a minus sign would be written with a mark against spreadsheets."""
    return float(cell) if cell.startswith("-") else cell


def _compare(
    default: Replicate, tuned: Replicate, metric: str, settings: TuningSettings
) -> tuple[Row, list[Row]]:
    split = default if tuned.split_seed is None else tuned
    row: Row = {"split_seed": split.split_seed, "n_train": split.n_train, "n_test": split.n_test}
    row["window"] = split.window
    status = _joint_status(default.status_of(metric), tuned.status_of(metric))
    plain, best = default.metrics.get(metric), tuned.metrics.get(metric)
    if status != OK or not (
        isinstance(plain, MetricResultOutline) and isinstance(best, MetricResultOutline)
    ):
        return row | {"status": status}, []
    scale = _plain_scale(plain, best) if settings.engine == "fast" else 1.0
    row |= _scores(plain, best, metric) | _costs(plain, best, settings, scale)
    return row | {"status": status}, _leaders(best.trials, scale)


def _joint_status(default: Status, tuned: Status) -> Status:
    if default in (OK, tuned) or (default == PENDING and tuned != OK):
        return tuned
    return (
        default
        if default == PENDING
        else replace(default, cause=f"{default.cause} (default model)")
    )


def _scores(default: MetricResultOutline, tuned: MetricResultOutline, metric: str) -> Row:
    assert default.test is not None and tuned.test is not None  # their statuses are ok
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


def _plain_scale(default: MetricResultOutline, tuned: MetricResultOutline) -> float:
    """Plain-library seconds per engine second, from the two models that were timed both ways."""
    refits = default.refit_seconds + tuned.refit_seconds
    return (default.plain_seconds + tuned.plain_seconds) / refits if refits else 1.0


def _costs(
    default: MetricResultOutline, tuned: MetricResultOutline, settings: TuningSettings, scale: float
) -> Row:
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


def _leaders(trials: list[TrialOutline], scale: float) -> list[Row]:
    elapsed = itertools.accumulate(trial["seconds"] for trial in trials)
    return [
        {"trial": number, "validation": trial["score"], "test": trial["test"]}
        | {"plain_seconds": round(seconds * scale, 6)}
        for number, (trial, seconds) in enumerate(zip(trials, elapsed, strict=True), start=1)
        if "test" in trial
    ]
