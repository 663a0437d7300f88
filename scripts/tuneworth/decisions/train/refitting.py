"""Refit a saved model on other rows, with the hyperparameters that the decision selected."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.frames import UserFrameBuilder
from tuneworth.data.raw.steps import texts_of
from tuneworth.data.raw.user_table import UserTable
from tuneworth.data.settings import TIME
from tuneworth.decisions.dates import with_calendar, without_calendar
from tuneworth.decisions.records import ModelSpec
from tuneworth.decisions.settings import BASELINE, Learner
from tuneworth.decisions.train.final_model import FinalModelFitter
from tuneworth.decisions.user_model.model import UserModel
from tuneworth.models.export import Recipe, dataset_to_refit, raw_rows_model
from tuneworth.models.portable import WeightedEnsemble
from tuneworth.models.seeding import preserved_random_state

_USER_MODEL_FIELDS = (
    *("estimator", "unfitted_search", "sklearn_config", "choices"),
    *("takes_series", "has_fixed_columns", "is_frozen"),
)


def as_saved_model(
    model: WeightedEnsemble, fitter: FinalModelFitter, spec: ModelSpec, array_width: int = 0
) -> Pipeline:
    """Return the fitted model as a pipeline that takes raw rows, and that `fit` can refit."""
    table, recipe = without_calendar(fitter.table), _recipe_of(fitter, spec)
    return raw_rows_model(model, table, refit, recipe, fitter.takes_cells(spec), array_width)


def _recipe_of(fitter: FinalModelFitter, spec: ModelSpec) -> Recipe:
    """Return all that `refit` needs, without any object of this package."""
    table, learners = fitter.table, [fitter.learners[member.algorithm] for member in spec.members]
    recipe: Recipe = {
        "task": table.task,
        "spec": spec.as_json(),
        "learners": [learner.as_json() for learner in learners],
        "seed": fitter.seed,
        "labels": table.labels,
        "positive": table.positive,
        "is_ordered": table.splitter == TIME,
        "time_column": _time_column(table),
    }
    if user := next((learner.user_model for learner in learners if learner.user_model), None):
        recipe["user_model"] = {name: getattr(user, name) for name in _USER_MODEL_FIELDS}
        recipe["user_table"] = user.table and (user.table.columns, user.table.container)
    return recipe


def _time_column(table: Dataset) -> int | None:
    if table.splitter != TIME:
        return None
    is_time = (np.asarray(table.split_by)[:, None] == without_calendar(table).X).all(axis=0)
    return int(is_time.argmax()) if is_time.any() else None


def refit(recipe: Recipe, rows: Any, y: Array, weights: Array | None) -> WeightedEnsemble:
    """Return the saved model's predictor, fitted anew. Saved models name this, so never move it."""
    cells, X = rows if isinstance(rows, tuple) else (None, rows)
    table = _table(recipe, dataset_to_refit(recipe, X, y, weights))
    if cells is not None:
        table = replace(table, texts=texts_of(cells, table.columns))
    user = _user_model(recipe, table, cells)
    learners = [Learner.model_validate(fields) for fields in recipe["learners"]]
    by_name = {
        learner.name: learner.but(user_model=user)
        if learner.name == BASELINE or learner.behind
        else learner
        for learner in learners
    }
    spec = ModelSpec.model_validate(recipe["spec"]).but(rows=len(y))
    if spec.fixed_class is not None:
        spec = spec.but(fixed_class=_position(recipe, spec.fixed_class, table))
    if spec.threshold is not None:
        table = replace(table, positive=_position(recipe, recipe["positive"], table))
    with preserved_random_state(), warnings.catch_warnings(action="ignore"):
        return FinalModelFitter(with_calendar(table), by_name, recipe["seed"]).fit_whole(spec)


def _table(recipe: Recipe, table: Dataset) -> Dataset:
    if not recipe["is_ordered"]:
        return table
    column = recipe["time_column"]
    times = np.arange(len(table.y), dtype=float) if column is None else table.X[:, column]
    if np.isnan(times).any():
        raise ValueError(f"To refit this model, every row needs a {table.columns[column].name!r}.")
    return replace(table, splitter=TIME, split_by=times)


def _position(recipe: Recipe, old_position: int, table: Dataset) -> int:
    """Return where a class that the model's postprocessing names stands among the new classes."""
    label = recipe["labels"][old_position]
    if label not in table.labels or not set(table.labels) <= set(recipe["labels"]):
        raise ValueError(
            f"This model was selected for the classes {recipe['labels']}, and needs them."
        )
    return table.labels.index(label)


def _user_model(recipe: Recipe, table: Dataset, cells: Any) -> UserModel | None:
    if "user_model" not in recipe:
        return None
    user = UserModel(**recipe["user_model"])
    if user.is_frozen:
        raise ValueError("This model cannot be refitted, since it holds your frozen model.")
    if recipe["user_table"] is None:
        return user
    columns, container = recipe["user_table"]
    frame, numbers = UserFrameBuilder(columns)((cells, table.X)), np.asarray(table.row_numbers)
    return replace(
        user, table=UserTable([frame], [numbers], columns, np.array(table.labels), container)
    )
