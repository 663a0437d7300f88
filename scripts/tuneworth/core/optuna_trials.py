"""Read the trials of a user's Optuna study. This module imports neither Optuna nor numpy."""

import math
from typing import Any

from tuneworth.core.errors import UserError


def is_maximised(study: Any) -> bool:
    if len(study.directions) > 1:
        raise UserError(
            f"the study has {len(study.directions)} objectives, and so no single best trial. Use a "
            "study with one objective."
        )
    return bool(study.direction.name == "MAXIMIZE")


def finished_trials(study: Any) -> list[Any]:
    """Return the completed, pruned and failed trials, in the order in which they ended."""
    is_maximised(study)
    trials = [trial for trial in study.get_trials(deepcopy=False) if trial.state.is_finished()]
    if any(trial.datetime_complete is None for trial in trials):
        return trials
    return sorted(trials, key=lambda trial: trial.datetime_complete)


def value_of(trial: Any) -> float:
    """Return a trial's value, or NaN if it was pruned, failed, or broke a constraint."""
    is_feasible = all(excess <= 0 for excess in trial.system_attrs.get("constraints") or [])
    has_value = trial.state.name == "COMPLETE" and math.isfinite(trial.value)
    return float(trial.value) if has_value and is_feasible else math.nan
