"""This module estimates the memory of a fitted forest, which can far exceed that of its data."""

import math

_NODE_BYTES = 64  # scikit-learn stores a node in this many bytes, plus 8 for each of its values.


def is_forest(class_path: str) -> bool:
    return class_path.startswith(("sklearn.ensemble.RandomForest", "sklearn.ensemble.ExtraTrees"))


def forest_mb(
    class_path: str, rows: float, classes: int, trees: float = 100, most_leaves: float = math.inf
) -> float:
    """Estimate a fitted forest's size in megabytes. `classes` is 0 for regression."""
    # A regression tree gives each row a leaf. A classifier's nodes stop splitting once pure.
    leaves = rows * (0.5 if classes else 1)
    if "RandomForest" in class_path:
        leaves *= 1 - 1 / math.e  # A bootstrap sample holds this fraction of the distinct rows.
    return trees * 2 * min(leaves, most_leaves) * (_NODE_BYTES + 8 * max(classes, 1)) / 1e6
