"""A fitted configuration, and its output for a dataset's rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.user_table import UserTable
from tuneworth.decisions.records import Preparation
from tuneworth.models.calls import Call
from tuneworth.models.libraries.plain import Library


@dataclass(frozen=True)
class Fitted:
    model: Any  # to probabilities, or to the target's own units
    call: Call
    weight_parameter: str | None
    seen: Array | None  # the classes of the rows that it was fitted on
    # The others are for the user's own model, or one behind its first steps.
    table: UserTable | None = None  # where it takes those rows, and not the dataset's matrix
    labels: Array | None = None  # what it calls each class, where its own `predict` counts
    preparation: Preparation | None = None

    def output(self, dataset: Dataset, rows: Array) -> Array:
        """A column for each class of the dataset, or one for a quantity."""
        return self.output_for(self.inputs(dataset, rows), dataset)

    def output_for(self, inputs: Any, dataset: Dataset) -> Array:
        method = self.model.predict if self.seen is None else self.model.predict_proba
        return self._as_columns(method(inputs), dataset)

    def outputs_after(
        self, rounds: list[int], library: type[Library], dataset: Dataset, rows: Array
    ) -> list[Array]:
        """Those that a booster of ours would give, had it stopped after so many rounds."""
        X, booster = self.model[:-1].transform(self.inputs(dataset, rows)), self.model[-1]
        if self.seen is not None:
            staged = library.after_rounds(booster, "predict_proba", X, rounds)
            return [self._as_columns(one, dataset) for one in staged]
        staged = library.after_rounds(booster.regressor_.estimator, "predict", X, rounds)
        return [
            booster.transformer_.inverse_transform(self._as_columns(one, dataset)) for one in staged
        ]

    def _as_columns(self, output: Array, dataset: Dataset) -> Array:
        if self.seen is None:
            return np.asarray(output, float).reshape(-1, 1)
        probabilities = np.zeros((len(output), len(dataset.labels)))
        probabilities[:, self.seen] = output
        return probabilities

    def own_predictions(self, dataset: Dataset, rows: Array) -> list[int] | None:
        """Classes by position. They need not be the likeliest, as under the model's threshold."""
        if self.labels is None:
            return None
        positions = {label: position for position, label in enumerate(self.labels.tolist())}
        predicted = np.ravel(self.model.predict(self.inputs(dataset, rows))).tolist()
        # CatBoost can give True back as "True".
        positions |= {str(label): position for label, position in positions.items()}
        return [positions[label] for label in predicted]

    def inputs(self, dataset: Dataset, rows: Array) -> Any:
        return self.table.rows(dataset, rows) if self.table else dataset.X[rows]
