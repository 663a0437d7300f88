"""This module predicts the time and the memory of one fit, without running it.

The predictions are rough. The coefficients of each built-in algorithm are in algorithms.yaml, and
each study only counts its fits.
"""

import math
from typing import NamedTuple

_VALUE_BYTES = 8
_NODE_BYTES = 64  # scikit-learn stores a tree's node in this many bytes, besides its values.
_KERNEL_MATRIX_COPIES = 3


class FitCost(NamedTuple):
    """These coefficients give the time that one fit of an algorithm takes on one core.

    They are in milliseconds, unless their name says otherwise.
    """

    fixed: float
    per_thousand_cells: float = 0  # A cell is one feature of one training row.
    # An SVM compares pairs of rows. This is its cost for each feature of a million pairs.
    per_million_pairs: float = 0
    # A histogram booster works feature by feature. Each takes a fixed time, and a time per row.
    seconds_per_feature: tuple[float, float] = (0, 0)
    solves_kernel_matrix: bool = False  # If true, the time also grows with the cube of the rows.
    per_class: bool = False  # If true, each of three or more classes takes those milliseconds.

    def seconds(self, rows: float, features: int, classes: int = 0, test_rows: float = 0) -> float:
        """Predict the CPU seconds of a fit to `rows`, and of its predictions for `test_rows`.

        Do not reorder this arithmetic. Its rounding breaks the ties between datasets that share a
        budget, and between the sample sizes of a decision.
        """
        milliseconds = self.fixed + self.per_thousand_cells * rows * features / 1000
        # Each test row is compared with the training rows twice: for its class and for its score.
        milliseconds += self.per_million_pairs * features * rows * (rows + 2 * test_rows) / 1e6
        if self.solves_kernel_matrix:
            milliseconds += (rows / 300) ** 3 / 2
        if self.per_class and classes > 2:
            milliseconds *= classes
        per_feature, per_row = self.seconds_per_feature
        return milliseconds / 1000 + features * (per_feature + per_row * rows)


def data_mb(rows: float, features: int, copies: int) -> float:
    """Return the megabytes that this many copies of a feature matrix take."""
    return copies * _VALUE_BYTES * rows * features / 1e6


def kernel_matrix_mb(rows: float) -> float:
    """Predict the peak megabytes of a fit that holds a matrix of rows by rows."""
    return _KERNEL_MATRIX_COPIES * _VALUE_BYTES * rows**2 / 1e6


def fitted_model_mb(
    class_path: str, rows: float, classes: int, trees: float = 100, max_leaves: float = math.inf
) -> float:
    """Predict a fitted model's size in megabytes. `classes` is 0 for regression.

    Only a forest can far exceed the size of its data, so any other model counts as 0.
    """
    if not class_path.startswith(("sklearn.ensemble.RandomForest", "sklearn.ensemble.ExtraTrees")):
        return 0
    # A regression tree gives each row a leaf. A classifier's nodes stop splitting once pure.
    leaves = rows * (0.5 if classes else 1)
    if "RandomForest" in class_path:
        leaves *= 1 - 1 / math.e  # A bootstrap sample holds this fraction of the distinct rows.
    node_bytes = _NODE_BYTES + _VALUE_BYTES * max(classes, 1)
    return trees * 2 * min(leaves, max_leaves) * node_bytes / 1e6
