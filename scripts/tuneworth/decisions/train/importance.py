"""Permutation importances: what a model's held-out score loses when one column is shuffled.

scikit-learn's `permutation_importance` would shuffle a date apart from its weekday, and a text
apart from its target encoding.
"""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.decisions.configuration import ModelConfiguration
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.records import Postprocessing
from tuneworth.decisions.train.features import learn_features
from tuneworth.decisions.train.fitted import FittedModel
from tuneworth.decisions.train.fitting import fit_configuration
from tuneworth.models.seeding import seed_global_generators

MOST_COLUMNS = 200
_MOST_PREDICTIONS, _MOST_FITTED_ROWS = 12_000, 10_000  # With these, it takes a second or two.
_ENOUGH_ROWS, _MOST_FOLDS = 600, 3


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


def permutation_importances(
    problem: CVProblem, configuration: ModelConfiguration, rule: Postprocessing
) -> dict[str, float]:
    """Return how much worse the score gets when each column is shuffled."""
    rows, outputs = [], defaultdict(list)
    for split in importance_splits(problem):
        dataset = problem.dataset
        if configuration.takes_our_features:
            dataset = learn_features(dataset, split, problem.seed).dataset
        seed_global_generators(configuration.seed)
        fitted = fit_configuration(configuration, dataset, split[0])
        rows.append(split[1])
        for name, output in _shuffled_outputs(fitted, dataset, split[1]).items():
            outputs[name].append(output)
    scores = {
        name: problem.scoring.validation_score(np.concatenate(rows), np.concatenate(parts), rule)
        for name, parts in outputs.items()
        if len(parts) == len(rows)
    }
    losses = {name: scores[None] - score for name, score in scores.items() if name is not None}
    return {name: loss for name, loss in losses.items() if math.isfinite(loss)}


def _shuffled_outputs(
    fitted: FittedModel, dataset: Dataset, rows: Array
) -> dict[str | None, Array]:
    """Return the output with each column shuffled, or none. `rows` must be in random order."""
    inputs = fitted.inputs(dataset, rows)
    if isinstance(inputs, pd.DataFrame):
        places: dict[str | None, list[int]] = {str(name): [at] for at, name in enumerate(inputs)}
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
