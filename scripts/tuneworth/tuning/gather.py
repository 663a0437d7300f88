"""From the replicates' records to tidy rows, one pair of records in memory at a time."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tuneworth import catalog
from tuneworth.core.errors import UserError
from tuneworth.core.records import DEFAULT_ARM, OK, Record, read_result, result_path
from tuneworth.core.seeds import canonical

Row = dict[str, Any]
KEY_COLUMNS = ["dataset", "algorithm", "search", "replicate", "metric"]
LEADER_COLUMNS = [*KEY_COLUMNS, "trial", "validation", "test", "plain_seconds"]
REPLICATE_COLUMNS = [
    *KEY_COLUMNS,
    *("status", "default", "tuned", "improvement_pct", "params", "estimator"),
    *("split_seed", "tuned_seed", "default_seed", "task", "default_estimator"),
    *("default_validation", "tuned_validation", "selected_by", "n_train", "n_test", "baseline"),
    *("trials", "failed_trials", "fits", "tuned_seconds", "default_seconds"),
    *("tuned_plain_seconds", "default_plain_seconds", "engine", "first_trial_error"),
]
PENDING = {"status": "pending: not computed yet"}


def improvement_pct(default: float, tuned: float, metric: str) -> float:
    """Sipper's percent improvement, turned round for errors so that positive means better."""
    gain = default - tuned if catalog.entries("metrics")[metric].get("lower") else tuned - default
    return 100 * gain / (abs(default) if abs(default) >= 1e-9 else 0.001)


def gather_rows(plan: Record) -> Iterator[tuple[Row, list[Row]]]:
    """Each row of replicates.csv, with its rows of leaders.csv."""
    pairs = itertools.groupby(
        plan["series"], lambda series: (series["dataset"], series["algorithm"])
    )
    for (dataset, algorithm), group in pairs:
        arms = {series["arm"]: series for series in group}
        default_series, task = arms.pop(DEFAULT_ARM), plan["datasets"][dataset]["task"]
        for replicate in range(default_series["replicates"]):
            default = _load(default_series, replicate, plan)
            for search, series in arms.items():
                tuned = _load(series, replicate, plan)
                for metric in plan["config"]["tuning"]["metrics"][task]:
                    values = (dataset, algorithm, search, replicate, metric)
                    key = dict(zip(KEY_COLUMNS, values, strict=True))
                    row, leaders = _compare(default, tuned, metric)
                    yield key | row | {"task": task}, [key | leader for leader in leaders]


def _load(series: Record, replicate: int, plan: Record) -> Record:
    path = result_path(Path(series["folder"]), replicate)
    if path.exists():
        return read_result(path)
    if plan["snapshot"]:
        return PENDING
    raise UserError(f"the record {path} is missing. Run the workflow again to recompute it.")


def _compare(default: Record, tuned: Record, metric: str) -> tuple[Row, list[Row]]:
    # A record that failed as a whole has no metrics, and its own status stands for each.
    plain, best = (record.get("metrics", {}).get(metric, record) for record in (default, tuned))
    row = {name: tuned.get(name, default.get(name)) for name in ("split_seed", "n_train", "n_test")}
    row["status"] = _joint_status(plain["status"], best["status"])
    if row["status"] != OK:
        return row, []
    scale = _plain_scale(plain, best, tuned["settings"]["engine"])
    row |= _scores(plain, best, metric) | _costs(plain, best, tuned["settings"], scale)
    row |= _failed_trials(best["trials"])
    return row, _leaders(best["trials"], scale)


def _joint_status(default: str, tuned: str) -> str:
    if default in (OK, tuned) or (default == PENDING["status"] and tuned != OK):
        return tuned
    return default if default == PENDING["status"] else f"{default} (default model)"


def _scores(default: Record, tuned: Record, metric: str) -> Row:
    return {
        "default": default["test"],
        "tuned": tuned["test"],
        "improvement_pct": improvement_pct(default["test"], tuned["test"], metric),
        "params": canonical(tuned["params"]),
        "estimator": tuned["estimator"],
        "tuned_seed": tuned["seed"],
        "default_seed": default["seed"],
        "default_estimator": default["estimator"],
        "default_validation": default["validation"],
        "tuned_validation": tuned["validation"],
        "selected_by": tuned["selected_by"],
        "baseline": default["baseline"],
    }


def _plain_scale(default: Record, tuned: Record, engine: str) -> float:
    """Plain-library seconds per engine second, from the two models that were timed both ways."""
    refits = default["refit_seconds"] + tuned["refit_seconds"]
    if engine == "reference" or not refits:
        return 1.0
    return float((default["plain_seconds"] + tuned["plain_seconds"]) / refits)


def _costs(default: Record, tuned: Record, settings: Record, scale: float) -> Row:
    trials = tuned["trials"]
    seconds = sum(trial["seconds"] for trial in trials)
    return {
        "trials": len(trials),
        "fits": len(trials) * settings["folds"] + 1,
        "tuned_seconds": round(seconds, 6),
        "default_seconds": round(sum(trial["seconds"] for trial in default["trials"]), 6),
        "tuned_plain_seconds": round(seconds * scale + tuned["plain_seconds"], 6),
        "default_plain_seconds": default["plain_seconds"],
        "engine": settings["engine"],
    }


def _failed_trials(trials: list[Record]) -> Row:
    errors = [trial["status"] for trial in trials if trial["score"] is None]
    return {"failed_trials": len(errors), "first_trial_error": errors[0] if errors else None}


def _leaders(trials: list[Record], scale: float) -> list[Row]:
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
