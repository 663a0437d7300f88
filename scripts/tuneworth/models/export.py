"""Assemble a model to take away: it takes a raw DataFrame, and predicts without this package."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.frames import WITH_CELLS
from tuneworth.data.raw.steps import raw_rows_step
from tuneworth.data.summary import Column
from tuneworth.models.portable import RefittableModel

PipelineSteps = list[tuple[str, Any]]
Recipe = dict[str, Any]  # This holds plain data, so that it loads without this package.


def raw_rows_model(
    model: Any,
    table: Dataset,
    refit: Callable[[Recipe, Any, Array, Array | None], Any],
    recipe: Recipe,
    takes_cells: bool = False,
    array_width: int = 0,
) -> Pipeline:
    """Return a pipeline that reads raw rows as `table` was read, and passes them to `model`.

    With `takes_cells`, the model gets the raw DataFrame beside the matrix. With `array_width`,
    the pipeline takes an array of that width. Fitting the pipeline calls `refit` with the `recipe`.
    Saved models name that function, so it must never move.
    """
    name, reader = "columns", raw_rows_step(table, array_width)
    if takes_cells:
        name, reader = WITH_CELLS, reader.set_params(kw_args={"with_cells": True})
    recipe = recipe | {"columns": [column.as_json() for column in table.columns]}
    last_step = RefittableModel(table.task, f"{refit.__module__}.{refit.__name__}", recipe)
    last_step.model_ = model
    return Pipeline([(name, reader), ("model", last_step)])


def dataset_to_refit(recipe: Recipe, X: Array, y: Array, weights: Array | None) -> Dataset:
    """Return the rows on which a saved model is refitted. `recipe["task"]` gives the task."""
    if len(y) != len(X):
        raise ValueError(f"There are {len(X)} rows, but {len(y)} targets.")
    columns = [Column.model_validate(fields) for fields in recipe["columns"]]
    dataset = Dataset(X, y, recipe["task"], columns, [], weights=weights)
    dataset = replace(dataset, row_numbers=np.arange(len(y)) + 1)
    if recipe["task"] == "regression":
        return replace(dataset, y=y.astype(float))
    labels, positions = np.unique(y, return_inverse=True)
    return replace(dataset, y=positions, labels=labels.tolist())
