"""This module loads a dataset for the network study: it splits, encodes and standardises it."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array
from tuneworth.data.splits import holdout_split, order_for_validation
from tuneworth.data.summary import Column
from tuneworth.models.encoding import paper_encoder
from tuneworth.networks.settings import SplitSettings
from tuneworth.sources.arrays import load_dataset

_CHUNK_ROWS = 20_000


@dataclass(frozen=True)
class SplitData:
    """This is a binary classification dataset that has been split and preprocessed.

    `X` and `y` are float32 arrays. Their first `n_train` rows are the shuffled training rows, which
    include the validation rows, and the rest are the test rows.
    """

    X: Array
    y: Array  # The target is 1 for the positive class, and 0 for the other.
    n_train: int
    rows: Array  # This holds each row's index in the prepared dataset.
    # The validation rows may start only at these indices, or anywhere if it is None.
    cuts: Array | None
    preprocessor: Any  # This scikit-learn pipeline was fitted on the training rows.
    columns: list[Column]
    negative: Any  # This and `positive` are the original class labels.
    positive: Any

    def validation_start(self, validation_split: float) -> int:
        """Return the index of the first validation row.

        As with `validation_split` in Keras, the last of the training rows are used for validation.
        If the rows have groups, the index moves to the nearest boundary between two groups.
        """
        start = math.floor(self.n_train * (1.0 - validation_split))
        if self.cuts is not None:
            start = int(self.cuts[np.abs(self.cuts - start).argmin()]) if len(self.cuts) else 0
        if not 0 < start < self.n_train:
            raise UserError(
                f"nn.space.validation_split {validation_split} leaves nothing to train or to "
                f"validate on, among {self.n_train} rows. Use a value nearer 0.3, or more data."
            )
        return start


def load_split_data(folder: Path, settings: SplitSettings) -> SplitData:
    """Load the prepared dataset in `folder`, make a stratified split, and preprocess it."""
    dataset = replace(load_dataset(folder), stratify=True)
    if dataset.positive is None:
        raise UserError(
            f"{settings.dataset.name} does not have two classes. Remove it from nn.datasets."
        )
    train, test = holdout_split(dataset, settings.test_size, settings.split_seed)
    train, cuts = order_for_validation(dataset, train, settings.split_seed)
    preprocessor = paper_encoder(dataset, "standard").fit(dataset.X[train])
    rows = np.concatenate([train, test])
    # Transforming the rows in chunks avoids a float64 copy of the whole matrix.
    chunks = np.array_split(rows, math.ceil(len(rows) / _CHUNK_ROWS))
    X = np.concatenate(
        [preprocessor.transform(dataset.X[chunk]).astype(np.float32) for chunk in chunks]
    )
    return SplitData(
        X=X,
        y=(dataset.y[rows] == dataset.positive).astype(np.float32),
        n_train=len(train),
        rows=rows,
        cuts=cuts,
        preprocessor=preprocessor,
        columns=dataset.columns,
        negative=dataset.labels[1 - dataset.positive],
        positive=dataset.labels[dataset.positive],
    )
