"""One replicate's data: its split, its preprocessing and its folds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tuneworth.core.seeds import derive_seed
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.splits import Split, split_replicate, splitter_of
from tuneworth.metrics.reference import Context
from tuneworth.models.encoding import paper_encoder
from tuneworth.models.estimators import Part
from tuneworth.tuning.settings import ReplicateSettings

_TEST_BLOCKS = 20


@dataclass(frozen=True)
class TuningProblem:
    folds: list[Part]  # of the training part: all that a search may see
    final: Part  # the training part, and the test part
    classes: int  # 0 for regression
    context: Context
    split_seed: int
    fold_seed: int
    window: int | None = None


def prepare_problem(dataset: Dataset, settings: ReplicateSettings, replicate: int) -> TuningProblem:
    identity = (settings.seed, settings.dataset.name, replicate)
    split_seed, fold_seed = derive_seed(*identity, "split"), derive_seed(*identity, "folds")
    train, test = split_replicate(dataset, settings.test_size, split_seed, replicate)
    if settings.sample_rows:
        train, test = _sample(dataset, train, test, settings.sample_rows, split_seed)
    problem = problem_from_split(dataset, settings, train, test, (split_seed, fold_seed))
    if not dataset.test_rows:
        return replace(problem, window=splitter_of(dataset).window(replicate))
    blocks = splitter_of(dataset).blocks(test, _TEST_BLOCKS, derive_seed(settings.seed, "blocks"))
    return replace(problem, final=replace(problem.final, blocks_new=blocks))


def _sample(dataset: Dataset, train: Array, test: Array, most: int, seed: int) -> Split:
    """Both parts shrink alike and keep their order, so groups and times stay on their side."""
    rng, is_test_fixed = np.random.default_rng(seed), bool(dataset.test_rows)
    share = most / (len(train) + (0 if is_test_fixed else len(test)))
    if share >= 1:
        return train, test

    def cut(rows: Array) -> Array:
        size = max(round(share * len(rows)), 1)
        if not dataset.stratify:
            return rows[np.sort(rng.choice(len(rows), size, replace=False))]
        # Even steps through the rows, in order of class, keep each class's share.
        by_class = np.lexsort((rng.random(len(rows)), dataset.y[rows]))
        return rows[np.sort(by_class[np.linspace(0, len(rows) - 1, size).round().astype(int)])]  # type: ignore[no-any-return]

    return cut(train), test if is_test_fixed else cut(test)


def problem_from_split(
    dataset: Dataset, settings: ReplicateSettings, train: Array, test: Array, seeds: tuple[int, int]
) -> TuningProblem:
    is_native = settings.algorithm.native_categories
    is_category = dataset.is_category if is_native else None
    preprocessor = paper_encoder(dataset, settings.scaler, is_native)
    X, y = preprocessor.fit_transform(dataset.X[train]), dataset.y[train]

    def part(fitted: Any, X_new: Array, new: Array) -> Part:
        weights = dataset.weights_of(train[fitted]), dataset.weights_of(new)
        return Part(X[fitted], y[fitted], X_new, dataset.y[new], is_category, *weights)

    final = part(slice(None), preprocessor.transform(dataset.X[test]), test)
    folds = [
        part(fitted, X[scored], train[scored])
        for fitted, scored in splitter_of(dataset).folds(train, settings.folds, seeds[1])
    ]
    context = Context(X.shape[1], dataset.positive)
    return TuningProblem(folds, final, len(dataset.labels), context, *seeds)


def model_seed(settings: ReplicateSettings, replicate: int, index: int = 0) -> int:
    """The tuned arm uses the default arm's first seed, so equal models gain exactly nothing."""
    names = settings.dataset.name, settings.algorithm.name
    return derive_seed(settings.seed, *names, replicate, "model", index)


def search_seed(settings: ReplicateSettings, replicate: int) -> int:
    names = settings.dataset.name, settings.algorithm.name
    return derive_seed(settings.seed, *names, replicate, "search")
