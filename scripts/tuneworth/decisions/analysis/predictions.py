"""The table of held-out predictions, from which every reported score follows."""

import numpy as np
import pandas as pd

from tuneworth.data.dataset import Array
from tuneworth.decisions.analysis.comparison import StepComparison


def predictions_table(comparison: StepComparison) -> pd.DataFrame:
    """Return a line for each step and test row. docs/decide-reference.md explains the columns."""
    problem, rows = comparison.results.problem, comparison.jackknife.rows
    dataset, labels = problem.dataset, np.array(problem.dataset.labels, dtype=object)

    def as_given(values: Array) -> Array:
        return np.asarray(labels[values]) if dataset.labels else values

    shared = {
        "repeat": pd.Series(rows).groupby(rows).cumcount().to_numpy(),
        "row": problem.rows[rows] - (problem.table_rows if dataset.test_rows else 0),
        "fold": comparison.jackknife.fold_of_row,
        "truth": as_given(dataset.y[rows]),
    }
    weights = {} if dataset.weights is None else {"weight": dataset.weights[rows]}
    order = np.lexsort([shared["row"], shared["repeat"]])
    parts = []
    for step, predicted in comparison.predicted.items():
        probabilities = {f"p_{label}": predicted.outputs[:, at] for at, label in enumerate(labels)}
        own = {"prediction": as_given(predicted.predictions), **probabilities}
        parts.append(pd.DataFrame({"step": str(step), **shared, **own, **weights}).iloc[order])
    return pd.concat(parts, ignore_index=True)
