"""A fitted configuration, and its output for a dataset's rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.user_table import UserTable
from tuneworth.decisions.records import Preparation
from tuneworth.models.libraries.plain import Library


@dataclass(frozen=True)
class FittedModel:
    model: Any  # It predicts the positions of classes, or values in the target's own units.
    used_weights: bool
    classes: Array | None  # Its columns of probabilities are for the classes at these positions.
    table: UserTable | None = None  # If this is set, it takes these rows, and not the matrix.
    preparation: Preparation | None = None  # Only the user's model has this.

    def inputs(self, dataset: Dataset, rows: Array) -> Any:
        """Return these rows in the form that the model takes."""
        return self.table.rows(dataset, rows) if self.table else dataset.X[rows]

    def output(self, dataset: Dataset, rows: Array) -> Array:
        """Return a column of probabilities for each class, or one column of predicted values."""
        return self.output_for(self.inputs(dataset, rows), dataset)

    def output_for(self, inputs: Any, dataset: Dataset) -> Array:
        method = self.model.predict if self.classes is None else self.model.predict_proba
        return self._as_columns(method(inputs), dataset)

    def outputs_after(
        self, rounds: list[int], library: type[Library], dataset: Dataset, rows: Array
    ) -> list[Array]:
        """Return the outputs that one of our boosters gives after each of these many rounds."""
        X, booster = self.model[:-1].transform(self.inputs(dataset, rows)), self.model[-1]
        if self.classes is not None:
            staged = library.after_rounds(booster, "predict_proba", X, rounds)
            return [self._as_columns(output, dataset) for output in staged]
        staged = library.after_rounds(booster.regressor_.estimator, "predict", X, rounds)
        to_target_units = booster.transformer_.inverse_transform
        return [to_target_units(self._as_columns(output, dataset)) for output in staged]

    def _as_columns(self, output: Array, dataset: Dataset) -> Array:
        if self.classes is None:
            return np.asarray(output, float).reshape(-1, 1)
        probabilities = np.zeros((len(output), len(dataset.labels)))
        probabilities[:, self.classes] = output
        return probabilities
