"""The memory of a fitted forest of scikit-learn, which can far exceed that of its data."""

import math

_NODE_BYTES = 64  # besides the node's values


def is_forest(class_path: str) -> bool:
    return class_path.startswith(("sklearn.ensemble.RandomForest", "sklearn.ensemble.ExtraTrees"))


def forest_mb(
    class_path: str, rows: float, classes: int, trees: float = 100, most_leaves: float = math.inf
) -> float:
    # A regression tree gives each row a leaf. A classifier's nodes stop splitting once pure.
    leaves = rows * (0.5 if classes else 1)
    if "RandomForest" in class_path:
        leaves *= 1 - 1 / math.e  # the share of rows in a bootstrap sample
    return trees * 2 * min(leaves, most_leaves) * (_NODE_BYTES + 8 * max(classes, 1)) / 1e6
