"""A dataset as the network study sees it: split once, standardised, and with targets of 0 and 1."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array, load_dataset
from tuneworth.data.splits import splitter_of
from tuneworth.data.summary import Column
from tuneworth.models.encoding import paper_encoder
from tuneworth.networks.settings import SplitSettings

_CHUNK_ROWS = 20_000


@dataclass(frozen=True)
class NetworkProblem:
    X: Array  # float32: the shuffled training part, then the test part
    y: Array  # float32: 1 for the positive class
    n_train: int
    rows: Array  # each row's position in the dataset
    cuts: Array | None  # where the splitter lets the validation rows begin; None is anywhere
    preprocessor: Any
    columns: list[Column]
    negative: Any
    positive: Any

    def validation_start(self, validation_split: float) -> int:
        """Where Keras would cut the training part, moved to the nearest cut that is allowed."""
        start = math.floor(self.n_train * (1.0 - validation_split))
        if (cuts := self.cuts) is not None:
            start = int(cuts[np.abs(cuts - start).argmin()]) if len(cuts) else 0
        if not 0 < start < self.n_train:
            raise UserError(
                f"nn.space.validation_split {validation_split} leaves nothing to train or to "
                f"validate on, among {self.n_train} rows. Use a value nearer 0.3, or more data."
            )
        return start


def load_problem(folder: Path, settings: SplitSettings) -> NetworkProblem:
    dataset = replace(load_dataset(folder), stratify=True)
    if dataset.positive is None:
        raise UserError(
            f"{settings.dataset.name} does not have two classes. Remove it from nn.datasets."
        )
    splitter = splitter_of(dataset)
    train, test = splitter.holdout(settings.test_size, settings.split_seed)
    train, cuts = splitter.for_validation(train, settings.split_seed)
    preprocessor = paper_encoder(dataset, "standard").fit(dataset.X[train])
    rows = np.concatenate([train, test])
    chunks = np.array_split(rows, math.ceil(len(rows) / _CHUNK_ROWS))  # spares a float64 copy
    X = np.concatenate([preprocessor.transform(dataset.X[c]).astype(np.float32) for c in chunks])
    return NetworkProblem(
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
