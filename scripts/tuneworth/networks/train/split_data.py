"""This module loads a dataset for the network study: it splits, encodes and standardises it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.data.settings import TIME
from tuneworth.data.splits import holdout_split, holdout_splitter, order_for_validation, split_rows
from tuneworth.models.encoding import paper_encoder
from tuneworth.networks.records import Scores
from tuneworth.networks.scores import score_outputs
from tuneworth.networks.settings import SplitSettings
from tuneworth.sources.arrays import load_dataset

_CHUNK_ROWS = 20_000


@dataclass(frozen=True)
class SplitData:
    """This is a dataset that has been split and preprocessed.

    The first `n_train` rows of `X`, `y` and `weights` are the training rows, which include the
    validation rows, and the rest are the test rows.
    """

    X: Array  # This is a float32 matrix.
    # With two classes, this is 1 for the positive class and 0 for the other. With more, it holds
    # indices into the dataset's labels. A regression target keeps its units.
    y: Array
    weights: Array | None
    n_train: int
    rows: Array  # This holds each row's index in the prepared dataset.
    # The validation rows may start only at these indices, or anywhere if it is None.
    cuts: Array | None
    preprocessor: Any  # This scikit-learn pipeline was fitted on the training rows.
    dataset: Dataset  # This is the prepared dataset, without its features.

    @property
    def is_regression(self) -> bool:
        return self.dataset.task == "regression"

    @property
    def n_outputs(self) -> int:
        """Return the number of classes if there are more than two, and otherwise 1."""
        return len(self.dataset.labels) if len(self.dataset.labels) > 2 else 1

    @property
    def output_activation(self) -> str:
        """Return the Keras name of the activation that turns logits into this task's outputs."""
        if self.is_regression:
            return "linear"
        return "softmax" if self.n_outputs > 1 else "sigmoid"

    @cached_property
    def target_scale(self) -> tuple[float, float]:
        """Return the mean and the standard deviation of a regression's training targets."""
        y = self.y[: self.n_train]
        return float(y.mean()), float(y.std()) or 1.0

    @cached_property
    def targets(self) -> Array:
        """Return the float32 matrix that a network learns, with a column for each output.

        More than two classes are one-hot encoded, and a regression target is standardised.
        """
        y = self.y[:, None]
        if self.is_regression:
            mean, deviation = self.target_scale
            y = (y - mean) / deviation
        elif self.n_outputs > 1:
            y = y == np.arange(self.n_outputs)
        return y.astype(np.float32)

    @cached_property
    def sample_weight(self) -> Array | None:
        """Return the weights for training, whose mean over the training rows is 1.

        Without that scaling, their unit would act as a learning rate.
        """
        if self.weights is None:
            return None
        return np.asarray(self.weights / self.weights[: self.n_train].mean(), np.float32)

    def as_predictions(self, outputs: Array) -> Array:
        """Turn a network's outputs into a vector if it has one, and into the target's units."""
        if self.is_regression:
            mean, deviation = self.target_scale
            outputs = outputs.astype(np.float64) * deviation + mean
        return outputs if self.n_outputs > 1 else outputs[:, 0]

    def weights_of(self, rows: Array | slice) -> Array | None:
        return None if self.weights is None else self.weights[rows]

    def score(self, rows: Array | slice, predictions: Array) -> Scores | None:
        """Score the predictions for these rows, or return None if they are not all numbers."""
        return score_outputs(self.dataset.task, self.y[rows], predictions, self.weights_of(rows))

    def validation_split(self, fraction: float) -> Split:
        """Return the positions of the rows that a network is fitted on, and is validated on.

        As with `validation_split` in Keras, the last of the training rows are used for validation.
        If the rows have groups, the cut moves to the nearest boundary between two groups. A split
        by time, or by several columns of groups, is made like that of the test rows.
        """
        if self.dataset.splitter == TIME or self.dataset.groups is not None:
            splitter = holdout_splitter(self.dataset, fraction, seed=0)
            try:
                return split_rows(splitter, self.dataset, self.rows[: self.n_train])[0]
            except ValueError as error:
                raise UserError(
                    f"nn.space.validation_split {fraction} cannot split the training rows by "
                    f"{self.dataset.splitter} ({error})."
                ) from error
        start = math.floor(self.n_train * (1.0 - fraction))
        if self.cuts is not None:
            start = int(self.cuts[np.abs(self.cuts - start).argmin()]) if len(self.cuts) else 0
        if not 0 < start < self.n_train:
            raise UserError(
                f"nn.space.validation_split {fraction} leaves nothing to train or to "
                f"validate on, among {self.n_train} rows. Use a value nearer 0.3, or more data."
            )
        return np.arange(start), np.arange(start, self.n_train)


def load_split_data(folder: Path, settings: SplitSettings) -> SplitData:
    """Load the prepared dataset in `folder`, split it, and preprocess it."""
    dataset = load_dataset(folder)
    dataset = replace(dataset, stratify=dataset.task == "classification")
    train, test = _training_and_test_rows(dataset, settings)
    train, cuts = order_for_validation(dataset, train, settings.split_seed)
    preprocessor = paper_encoder(dataset, "standard").fit(dataset.X[train])
    rows = np.concatenate([train, test])
    # Transforming the rows in chunks avoids a float64 copy of the whole matrix.
    chunks = np.array_split(rows, math.ceil(len(rows) / _CHUNK_ROWS))
    X = np.concatenate(
        [preprocessor.transform(dataset.X[chunk]).astype(np.float32) for chunk in chunks]
    )
    y = dataset.y[rows]
    return SplitData(
        X=X,
        y=y if dataset.positive is None else (y == dataset.positive).astype(int),
        weights=dataset.weights_of(rows),
        n_train=len(train),
        rows=rows,
        cuts=cuts,
        preprocessor=preprocessor,
        dataset=replace(dataset, X=np.empty((len(dataset.y), 0))),
    )


def _training_and_test_rows(dataset: Dataset, settings: SplitSettings) -> Split:
    """Return the rows of a holdout split, or of the training file and the test file.

    A training file is shuffled, since its last rows could otherwise all be of one class.
    """
    if not dataset.test_rows:
        return holdout_split(dataset, settings.test_size, settings.split_seed)
    train = np.random.default_rng(settings.split_seed).permutation(dataset.training_rows)
    return train, np.arange(dataset.training_rows, len(dataset.y))
