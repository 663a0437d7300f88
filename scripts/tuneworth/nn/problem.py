"""A dataset as the network study sees it: split once, standardised, and with targets of 0 and 1."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.records import Record
from tuneworth.data.dataset import Array, load_dataset
from tuneworth.data.preprocessing import make_preprocessor
from tuneworth.data.splits import split_off_test

_CHUNK_ROWS = 20_000


@dataclass(frozen=True)
class Problem:
    X: Array  # float32: the shuffled training part, then the test part
    y: Array  # float32: 1 for the positive class
    n_train: int
    rows: Array  # each row's position in the dataset
    group_starts: Array | None  # where each group but the first begins in the training part
    preprocessor: Any
    columns: list[dict[str, Any]]
    negative: Any
    positive: Any

    def validation_start(self, validation_split: float) -> int:
        """Where Keras would cut the training part, moved to the nearest boundary between groups."""
        start = math.floor(self.n_train * (1.0 - validation_split))
        if self.group_starts is not None:
            starts = self.group_starts
            start = int(starts[np.abs(starts - start).argmin()]) if len(starts) else 0
        if not 0 < start < self.n_train:
            raise UserError(
                f"nn.space.validation_split {validation_split} leaves nothing to train or to "
                f"validate on, among {self.n_train} rows. Use a value nearer 0.3, or more data."
            )
        return start


def load_problem(folder: Path, settings: Record) -> Problem:
    dataset = replace(load_dataset(folder), stratify=True)
    if dataset.positive is None:
        raise UserError(
            f"{settings['dataset']['name']} does not have two classes. Remove it from nn.datasets."
        )
    train, test = split_off_test(dataset, settings["test_size"], settings["split_seed"])
    group_starts = None
    if dataset.groups is not None:
        train, group_starts = _shuffle_groups(train, dataset.groups, settings["split_seed"])
    preprocessor = make_preprocessor(dataset, "standard").fit(dataset.X[train])
    rows = np.concatenate([train, test])
    chunks = np.array_split(rows, math.ceil(len(rows) / _CHUNK_ROWS))  # spares a float64 copy
    X = np.concatenate([preprocessor.transform(dataset.X[c]).astype(np.float32) for c in chunks])
    return Problem(
        X=X,
        y=(dataset.y[rows] == dataset.positive).astype(np.float32),
        n_train=len(train),
        rows=rows,
        group_starts=group_starts,
        preprocessor=preprocessor,
        columns=dataset.columns,
        negative=dataset.labels[1 - dataset.positive],
        positive=dataset.labels[dataset.positive],
    )


def _shuffle_groups(train: Array, groups: Array, seed: int) -> tuple[Array, Array]:
    names, members = np.unique(groups[train], return_inverse=True)
    places = np.random.default_rng(seed).permutation(len(names))[members]
    order = np.argsort(places, kind="stable")
    return train[order], np.flatnonzero(np.diff(places[order])) + 1
