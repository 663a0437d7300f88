"""This module prepares one replicate's data: its train-test split, preprocessing and folds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tuneworth.core.seeds import derive_seed
from tuneworth.data.blocks import independent_blocks
from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.data.splits import k_fold_splits, replicate_window, split_replicate
from tuneworth.metrics.reference import ScoringContext
from tuneworth.models.encoding import paper_encoder
from tuneworth.models.estimators import TrainTestData
from tuneworth.tuning.settings import ReplicateSettings

# The rows of a fixed test file are divided into at most this many blocks for a jackknife.
_N_JACKKNIFE_BLOCKS = 20


@dataclass(frozen=True)
class TuningProblem:
    """A TuningProblem holds the preprocessed data of one replicate."""

    # These cross-validation folds of the training rows are all that a search may see.
    folds: list[TrainTestData]
    final: TrainTestData  # This holds all training rows, and the test rows.
    classes: int  # This is the number of classes, or 0 for regression.
    # This holds what the metrics need besides targets and predictions.
    context: ScoringContext
    split_seed: int
    fold_seed: int
    # With a time split, this is the time window that is tested.
    window: int | None = None


def prepare_problem(dataset: Dataset, settings: ReplicateSettings, replicate: int) -> TuningProblem:
    """Split and preprocess the dataset for a replicate.

    The split depends on no algorithm or search, so all of them are compared on the same rows.
    """
    identity = (settings.seed, settings.dataset.name, replicate)
    split_seed = derive_seed(*identity, "split")
    fold_seed = derive_seed(*identity, "folds")
    train, test = split_replicate(dataset, settings.test_size, split_seed, replicate)
    if settings.sample_rows:
        train, test = _subsample_split(dataset, train, test, settings.sample_rows, split_seed)
    problem = problem_from_split(dataset, settings, train, test, (split_seed, fold_seed))
    if not dataset.test_rows:
        return replace(problem, window=replicate_window(dataset, replicate))
    blocks = independent_blocks(
        dataset, test, _N_JACKKNIFE_BLOCKS, derive_seed(settings.seed, "blocks")
    )
    return replace(problem, final=replace(problem.final, blocks_new=blocks))


def _subsample_split(
    dataset: Dataset, train: Array, test: Array, max_rows: int, seed: int
) -> Split:
    """Shrink the training and test rows by the same factor, to about `max_rows` in total.

    No row changes sides or order, so group and time splits stay valid. A fixed test file is kept
    whole, and `max_rows` then limits only the training rows.
    """
    rng = np.random.default_rng(seed)
    is_test_fixed = bool(dataset.test_rows)
    n_rows = len(train) if is_test_fixed else len(train) + len(test)
    share = max_rows / n_rows
    if share >= 1:
        return train, test

    def subsample(rows: Array) -> Array:
        size = max(round(share * len(rows)), 1)
        positions: Array
        if dataset.stratify:
            # Taking evenly spaced rows after sorting by class keeps the share of each class.
            by_class = np.lexsort((rng.random(len(rows)), dataset.y[rows]))
            positions = by_class[np.linspace(0, len(rows) - 1, size).round().astype(int)]
        else:
            positions = rng.choice(len(rows), size, replace=False)
        return np.take(rows, np.sort(positions))

    return subsample(train), test if is_test_fixed else subsample(test)


def problem_from_split(
    dataset: Dataset, settings: ReplicateSettings, train: Array, test: Array, seeds: tuple[int, int]
) -> TuningProblem:
    """Preprocess a given train-test split, and divide its training rows into folds.

    The preprocessing is fitted once to all training rows, and not again within each fold. `seeds`
    holds the seed of the split and the seed of the folds.
    """
    split_seed, fold_seed = seeds
    native_categories = settings.algorithm.native_categories
    is_category = dataset.is_category if native_categories else None
    preprocessor = paper_encoder(dataset, settings.scaler, native_categories)
    X = preprocessor.fit_transform(dataset.X[train])
    y = dataset.y[train]

    def make_part(fit_positions: Any, X_scored: Array, scored_rows: Array) -> TrainTestData:
        """Pair the training rows at `fit_positions` with the dataset's `scored_rows`."""
        return TrainTestData(
            X[fit_positions],
            y[fit_positions],
            X_scored,
            dataset.y[scored_rows],
            is_category,
            dataset.weights_of(train[fit_positions]),
            dataset.weights_of(scored_rows),
        )

    final = make_part(slice(None), preprocessor.transform(dataset.X[test]), test)
    folds = [
        make_part(fit_positions, X[validation], train[validation])
        for fit_positions, validation in k_fold_splits(dataset, settings.folds, fold_seed, train)
    ]
    context = ScoringContext(X.shape[1], dataset.positive)
    return TuningProblem(folds, final, len(dataset.labels), context, split_seed, fold_seed)


def model_seed(settings: ReplicateSettings, replicate: int, index: int = 0) -> int:
    """Return the `random_state` of a model. `index` counts the default model's trials.

    Every trial of a search uses the seed of the first default trial. So a search that picks the
    default parameters fits exactly that model.
    """
    names = settings.dataset.name, settings.algorithm.name
    return derive_seed(settings.seed, *names, replicate, "model", index)


def search_seed(settings: ReplicateSettings, replicate: int) -> int:
    """Return the seed of a search's sampler, which is the same for every method and metric."""
    names = settings.dataset.name, settings.algorithm.name
    return derive_seed(settings.seed, *names, replicate, "search")
