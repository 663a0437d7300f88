"""A saved network behind Keras layers that encode its table's categories and fill its gaps."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.data.limits import MAX_LEVELS
from tuneworth.networks.records import ModelInput
from tuneworth.networks.train.network import keras
from tuneworth.store.files import atomic


def save_with_encoding(network: Path, inputs: list[ModelInput], path: Path) -> None:
    """The new model takes a mapping from each column's name to its values."""
    columns, encoded = {}, []
    for name, group in itertools.groupby(inputs, lambda one: one.column):
        own = list(group)
        kind = "string" if own[0].levels else "float64"
        # Keras wants an input named as its key, and allows no slash in a name.
        key = name.replace("/", "%2F")
        cells = columns[key] = keras.Input((), dtype=kind, name=key)
        encoded.append(_one_hot(cells, own) if own[0].levels else _filled(cells, own[0]))
    matrix = keras.layers.Concatenate(dtype="float64")(encoded)
    model = keras.Model(columns, keras.saving.load_model(network)(matrix))
    with atomic(path) as draft:
        model.save(draft)


def _filled(cells: Any, column: ModelInput) -> Any:
    if column.if_missing is not None:
        cells = keras.ops.nan_to_num(cells, nan=column.if_missing)
    return keras.ops.expand_dims(cells, -1)


def _one_hot(cells: Any, groups: list[ModelInput]) -> Any:
    """As in training, an unseen level counts among the rare ones, or else as none."""
    levels = ["" if level is None else str(level) for group in groups for level in group.levels]
    marks = np.repeat(np.eye(len(groups)), [len(group.levels) for group in groups], axis=0)
    unseen = marks[-1:] * (len(groups) == MAX_LEVELS)
    table = keras.layers.Embedding(1 + len(levels), len(groups), trainable=False, dtype="float64")
    encoded = table(keras.layers.StringLookup(vocabulary=levels)(cells))
    table.set_weights([np.r_[unseen, marks]])
    return encoded
