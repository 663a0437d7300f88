"""Permutation importances: what a model's held-out score loses when one column is shuffled.

scikit-learn's `permutation_importance` would shuffle a date apart from its weekday, and a text
apart from its target encoding.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.column_types.cells import tidy_name
from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.ensembling import ensemble_output
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import ModelSpec
from tuneworth.decisions.train.features import learn_features
from tuneworth.decisions.train.fitted import FittedModel
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.models.seeding import seed_global_generators

MOST_COLUMNS = 200
_MOST_PREDICTIONS, _MOST_FITTED_ROWS = 12_000, 5_000  # With these, a member takes about a second.
_ENOUGH_ROWS, _MOST_FOLDS = 600, 3

# This maps each column to a model's output with that column shuffled, and None to its usual output.
ShuffledOutputs = dict[str | None, Array]


def importance_splits(problem: CVProblem) -> list[Split]:
    """Return samples of the last folds, or no split at all for a table that is too wide."""
    if (columns := len(problem.dataset.columns)) > MOST_COLUMNS:
        return []
    rng, folds = np.random.default_rng(problem.seed), problem.folds
    rows = _MOST_PREDICTIONS // columns
    count = math.ceil(min(rows, _ENOUGH_ROWS) / len(folds.rows_of(folds.tested[-1:])))
    splits = [folds.split(fold) for fold in folds.tested[-min(count, _MOST_FOLDS) :]]
    return [
        (np.sort(rng.permutation(train)[:_MOST_FITTED_ROWS]), rng.permutation(test)[:rows])
        for train, test in splits
    ]


@dataclass(frozen=True, eq=False)
class ColumnShuffler:
    """This fits a model's members one by one, and predicts held-out rows with shuffled columns."""

    problem: CVProblem

    def outputs_of(self, configuration: ModelConfiguration) -> list[ShuffledOutputs]:
        """Return one member's outputs for each of the importance splits."""
        outputs = []
        for position, (train, test) in enumerate(importance_splits(self.problem)):
            dataset = self.problem.dataset
            if configuration.takes_our_features:
                dataset = self._datasets_with_features[position]
            seed_global_generators(configuration.seed)
            fitted = fit_configuration(configuration, dataset, train)
            outputs.append(_shuffled_outputs(fitted, dataset, test))
        return outputs

    @cached_property
    def _datasets_with_features(self) -> list[Dataset]:
        problem, splits = self.problem, importance_splits(self.problem)
        return [learn_features(problem.dataset, split, problem.seed).dataset for split in splits]


def permutation_importances(
    problem: CVProblem, spec: ModelSpec, by_member: list[list[ShuffledOutputs]]
) -> dict[str, float]:
    """Return how much worse the model's score gets when each column is shuffled."""
    if not (splits := importance_splits(problem)):
        return {}
    weights = [member.weight for member in spec.members]
    rows = np.concatenate([test for _, test in splits])

    def score(column: str | None) -> float:
        parts = []
        for (train, _), members in zip(splits, zip(*by_member, strict=True), strict=True):
            # A member that does not get the column is not changed by shuffling it.
            outputs = [outputs.get(column, outputs[None]) for outputs in members]
            parts.append(ensemble_output(problem.dataset, train, weights, outputs))
        return problem.scoring.validation_score(rows, np.concatenate(parts), spec.postprocessing)

    columns = dict.fromkeys(name for member in by_member for split in member for name in split)
    unshuffled = score(None)
    losses = {name: unshuffled - score(name) for name in columns if name is not None}
    return {name: loss for name, loss in losses.items() if math.isfinite(loss)}


def _shuffled_outputs(fitted: FittedModel, dataset: Dataset, rows: Array) -> ShuffledOutputs:
    """Return the output with each column shuffled, or none. `rows` must be in random order."""
    inputs = fitted.inputs(dataset, rows)
    if isinstance(inputs, pd.DataFrame):
        places: dict[str | None, list[int]] = {
            tidy_name(name): [at] for at, name in enumerate(inputs)
        }
    else:
        places = defaultdict(list)
        for at, column in enumerate(dataset.columns):
            places[column.part_of or column.source].append(at)
    places[None] = []
    copies = [_with_next_rows_values(inputs, columns) for columns in places.values()]
    stacked = pd.concat(copies, ignore_index=True) if fitted.table else np.concatenate(copies)
    return dict(
        zip(places, np.split(fitted.output_for(stacked, dataset), len(places)), strict=True)
    )


def _with_next_rows_values(inputs: Any, columns: list[int]) -> Any:
    copy, order = inputs.copy(), np.roll(np.arange(len(inputs)), 1)
    for at in columns:
        if isinstance(inputs, pd.DataFrame):
            copy.isetitem(at, inputs.iloc[order, at].array)
        else:
            copy[:, at] = inputs[order, at]
    return copy
