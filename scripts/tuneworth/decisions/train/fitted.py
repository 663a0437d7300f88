"""A fitted configuration, and its output for a dataset's rows."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.own_table import OwnTable
from tuneworth.decisions.records import Preparation
from tuneworth.models.calls import Call


@dataclass(frozen=True)
class Fitted:
    model: Any  # to probabilities, or to the target's own units
    call: Call
    weight_parameter: str | None
    seen: Array | None  # the classes of the rows that it was fitted on
    fit_arguments: Params = field(default_factory=dict)
    rounds: int | None = None
    # The others are for the user's own model.
    table: OwnTable | None = None  # where it takes those rows, and not the dataset's matrix
    labels: Array | None = None  # what it calls each class, where its own `predict` counts
    preparation: Preparation | None = None

    def output(self, dataset: Dataset, rows: Array) -> Array:
        """A column for each class of the dataset, or one for a quantity."""
        X = self._inputs(dataset, rows)
        if self.seen is None:
            return np.asarray(self.model.predict(X), float).reshape(len(rows), 1)
        probabilities = np.zeros((len(rows), len(dataset.labels)))
        probabilities[:, self.seen] = self.model.predict_proba(X)
        return probabilities

    def own_predictions(self, dataset: Dataset, rows: Array) -> list[int] | None:
        """Classes by position. They need not be the likeliest, as under the model's threshold."""
        if self.labels is None:
            return None
        positions = {label: position for position, label in enumerate(self.labels.tolist())}
        predicted = np.ravel(self.model.predict(self._inputs(dataset, rows))).tolist()
        # CatBoost can give True back as "True".
        positions |= {str(label): position for label, position in positions.items()}
        return [positions[label] for label in predicted]

    def _inputs(self, dataset: Dataset, rows: Array) -> Any:
        return self.table.rows(dataset, rows) if self.table else dataset.X[rows]
