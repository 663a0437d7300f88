"""This module encodes a target's values, for classification or regression."""

from typing import Any

import numpy as np

from tuneworth.core.errors import UserError, match_name
from tuneworth.data.column_types.cells import BOOLEAN_WORDS, normalize_text
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Column


def with_target(X: Array, columns: list[Column], values: Array, options: DatasetOptions) -> Dataset:
    """Return the dataset of X and the target's `values`.

    The values must be all numbers, all booleans or all strings, and none may be missing.
    """
    if options.task == "regression":
        return Dataset(X, values.astype(np.float64), "regression", columns, [])
    classes, y, counts = np.unique(values, return_inverse=True, return_counts=True)
    labels = classes.tolist()
    positive, y = _positive_index(labels, counts, options.positive), y.astype(np.int64)
    return Dataset(X, y, "classification", columns, labels, positive, options.stratify)


def int_if_whole(value: Any) -> Any:
    """Return 1 for 1.0, since which of the two is read depends only on the file's format."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _positive_index(labels: list[Any], counts: Array, named: Any) -> int | None:
    """Return the index of the named class, or else of the rarer one. It is None unless binary."""
    if len(labels) != 2:
        if named is not None:
            raise UserError(f"`positive` needs two classes, but there are {len(labels)}.")
        return None
    if named is None:
        return 0 if counts[0] < counts[1] else 1
    texts = [normalize_text(str(int_if_whole(label))).strip() for label in labels]
    # YAML reads a bare yes or true as a boolean, whichever of them the file has.
    booleans = [BOOLEAN_WORDS.get(text.lower()) for text in texts]
    named_boolean = BOOLEAN_WORDS.get(str(named).lower())
    if named_boolean is not None and named_boolean in booleans:
        return booleans.index(named_boolean)
    if str(named) in (given := list(map(str, labels))):
        return given.index(str(named))
    return texts.index(
        match_name(normalize_text(str(int_if_whole(named))), texts, "positive class")
    )
