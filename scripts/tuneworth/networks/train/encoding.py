"""This module puts preprocessing layers in front of a saved network, so it takes raw columns.

The layers one-hot encode categories and impute missing values, as was done in training.
"""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.data.limits import MAX_LEVELS
from tuneworth.networks.records import ModelInput
from tuneworth.networks.train.network import keras
from tuneworth.store.files import atomic


def save_with_encoding(network: Any, inputs: list[ModelInput], path: Path) -> None:
    """Save a model to `path` that encodes raw columns and passes them to a saved network.

    The new model takes a mapping from each column's name to its values.
    """
    keras_inputs = {}
    encoded = []
    for name, group in itertools.groupby(inputs, lambda model_input: model_input.column):
        column_inputs = list(group)
        is_categorical = bool(column_inputs[0].levels)
        # Keras requires an input's name to equal its key, and allows no slash in a name.
        key = name.replace("/", "%2F")
        values = keras.Input((), dtype="string" if is_categorical else "float64", name=key)
        keras_inputs[key] = values
        if is_categorical:
            encoded.append(_one_hot(values, column_inputs))
        else:
            encoded.append(_impute(values, column_inputs[0]))
    matrix = keras.layers.Concatenate(dtype="float64")(encoded)
    model = keras.Model(keras_inputs, network(matrix))
    with atomic(path) as temporary:
        model.save(temporary)


def _impute(values: Any, column: ModelInput) -> Any:
    """Replace the missing values of a numeric input, and return it as a matrix with one column."""
    if column.if_missing is not None:
        values = keras.ops.nan_to_num(values, nan=column.if_missing)
    return keras.ops.expand_dims(values, -1)


def _one_hot(values: Any, groups: list[ModelInput]) -> Any:
    """One-hot encode a string input, with a column for each group of categories.

    As in training, an unknown category goes to the last column if that holds the infrequent
    categories, and is otherwise encoded as all zeros.
    """
    levels = ["" if level is None else str(level) for group in groups for level in group.levels]
    known = np.repeat(np.eye(len(groups)), [len(group.levels) for group in groups], axis=0)
    unknown = known[-1:] if len(groups) == MAX_LEVELS else np.zeros((1, len(groups)))
    # StringLookup gives an unknown category the index 0, and the embedding maps indices to rows.
    table = keras.layers.Embedding(1 + len(levels), len(groups), trainable=False, dtype="float64")
    encoded = table(keras.layers.StringLookup(vocabulary=levels)(values))
    table.set_weights([np.vstack([unknown, known])])
    return encoded
