"""The constraints on the user's model, which any model that is to replace it must keep too."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuneworth.data.column_types.cells import tidy_name
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.user_model.last_step import LastStep
from tuneworth.decisions.user_model.model import UserModel
from tuneworth.models.composition import direct_parameters, nested_predictors
from tuneworth.models.libraries import library_at

_MONOTONE = ("monotone_constraints", "monotone_constraint", "monotonic_cst", "mc")
_INTERACTION = ("interaction_constraints", "interaction_cst")


@dataclass(frozen=True)
class Constraints:
    description: str
    # These are the directions by column, or None if they cannot be passed on to our models.
    monotone: dict[str, int] | None = None

    def imposed_on(self, learners: list[Learner]) -> list[Learner]:
        """Return the user's model, the constant, and the learners that can keep the constraints."""
        kept = []
        for learner in learners:
            if learner.name in (CONSTANT, BASELINE):
                kept.append(learner)
            elif self.monotone is not None and _can_be_monotone(learner):
                kept.append(learner.but(monotone=self.monotone))
        return kept


def _can_be_monotone(learner: Learner) -> bool:
    """Return whether it takes constraints. The loss for skewed targets, `l1`, does not."""
    is_booster = bool(library_at(learner.class_path).monotone_parameter)
    is_special = learner.behind or learner.for_skewed_targets
    return is_booster and learner.native_categories and not is_special


def constraints_of(user: UserModel, table: Dataset) -> Constraints | None:
    """Return the model's monotone, interaction or sign constraints, or None if it has none."""
    last = LastStep.of(user.estimator)
    if last.settings.get("positive") is True:
        return Constraints("positive coefficients")
    predictors = nested_predictors(user.estimator)
    if any(
        _is_set(direct_parameters(part).get(name)) for part in predictors for name in _INTERACTION
    ):
        return Constraints("interaction constraints")
    if not any(any(_directions(part).values()) for part in predictors):
        return None
    return Constraints("monotone constraints", _monotone_by_column(user, last, table))


def _is_set(value: Any) -> bool:
    return value is not None and len(value) > 0


def _directions(estimator: Any) -> dict[Any, int]:
    """Return an estimator's monotone constraints, by each column's position or name."""
    settings = direct_parameters(estimator)
    given: Any = next((settings[name] for name in _MONOTONE if _is_set(settings.get(name))), [])
    if isinstance(given, str):  # Such as "(1,0,-1)", or CatBoost's "age:1,2:-1".
        pairs = re.findall(r"([^,():]+):\s*(-?\d)", given)
        given = {_as_key(key): value for key, value in pairs} or re.findall(r"-?\d", given)
    items = given.items() if isinstance(given, dict) else enumerate(np.ravel(given).tolist())
    return {key: int(direction) for key, direction in items}


def _as_key(text: str) -> int | str:
    return int(text) if text.strip().isdigit() else text.strip()


def _monotone_by_column(user: UserModel, last: LastStep, table: Dataset) -> dict[str, int] | None:
    """Return the constraints by the dataset's column names, or None where that is not certain."""
    directions = _directions(last.estimator)
    # CatBoost takes its order of classes from these, and a constraint's direction follows that.
    reorders_classes = last.settings.get("class_names") or last.settings.get("class_weights")
    if not directions or last.has_transformed_inputs or reorders_classes or len(table.labels) > 2:
        return None
    ours = {column.name: column for column in table.columns if not column.part_of}
    names = [tidy_name(name) for name in user.table.names] if user.table else list(ours)
    is_whole_list = list(directions) == list(range(len(directions)))
    if is_whole_list and len(directions) != len(names) and user.table:
        names = [tidy_name(name) for name in user.table.without_left_out().names]
    if is_whole_list and len(directions) > len(names):
        return None
    by_column = {}
    for key, direction in directions.items():
        name = names[key] if isinstance(key, int) and key < len(names) else tidy_name(key)
        if direction and (name not in names or (name in ours and ours[name].kind != "number")):
            return None
        if direction and name in ours:
            by_column[name] = direction
    return by_column
