"""Every kind of dataset gets cross-validators that satisfy the same contract."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_validate, train_test_split

from samples import awkward_dataset
from tuneworth.core.extensions import SPLITTERS
from tuneworth.data.settings import GROUP, RANDOM, TIME
from tuneworth.data.splits import (
    groups_argument,
    holdout_split,
    holdout_splitter,
    k_fold_splits,
    k_fold_splitter,
    order_for_validation,
)

ROWS = 200
KEYS, OTHER_GROUPS = np.random.default_rng(0).integers(0, 60, (2, ROWS))


@pytest.fixture(params=[False, True], ids=["plain", "stratified"])
def stratify(request):
    return request.param


@pytest.fixture(params=SPLITTERS.files)
def dataset(request, stratify):
    dataset = awkward_dataset("classification", 0, ROWS)
    return replace(dataset, splitter=request.param, stratify=stratify, split_by=KEYS)


def test_fingerprints_have_a_module_for_each_kind_of_split():
    assert set(SPLITTERS.files) == {RANDOM, GROUP, TIME}


def test_no_row_is_both_a_training_and_a_test_row(dataset):
    train, test = holdout_split(dataset, 0.3, seed=1)
    assert set(train).isdisjoint(test) and len(test) / ROWS == pytest.approx(0.3, abs=0.1)
    folds = k_fold_splits(dataset, 3, seed=1, rows=train)
    assert len(folds) == 3
    for fold_train, fold_test in folds:
        assert len(fold_train) and len(fold_test)
        assert set(train[fold_train]).isdisjoint(train[fold_test])


def test_a_seed_decides_the_split(dataset):
    np.testing.assert_equal(*(holdout_split(dataset, 0.3, seed=1) for _ in range(2)))
    np.testing.assert_equal(*(k_fold_splits(dataset, 3, seed=1) for _ in range(2)))


def test_ordering_for_validation_keeps_every_row(dataset):
    train, _ = holdout_split(dataset, 0.3, seed=1)
    assert sorted(order_for_validation(dataset, train, seed=1)[0]) == sorted(train)


@pytest.mark.parametrize("groups", [None, OTHER_GROUPS], ids=["one column", "two columns"])
def test_scikit_learn_takes_every_cross_validator(dataset, groups):
    dataset = replace(dataset, groups=groups)
    for cv, expected in [
        (k_fold_splitter(dataset, 3, seed=1), k_fold_splits(dataset, 3, seed=1)),
        (holdout_splitter(dataset, 0.3, seed=1), [holdout_split(dataset, 0.3, seed=1)]),
    ]:
        indices = cross_validate(
            DummyClassifier(),
            dataset.X,
            dataset.y,
            groups=groups_argument(dataset),
            cv=cv,
            return_indices=True,
        )["indices"]
        assert cv.get_n_splits() == len(expected)
        np.testing.assert_equal(list(zip(indices["train"], indices["test"], strict=True)), expected)


def test_a_random_holdout_is_that_of_train_test_split(stratify):
    dataset = replace(awkward_dataset("classification", 0, ROWS), stratify=stratify)
    expected = train_test_split(
        np.arange(ROWS), test_size=0.3, random_state=1, stratify=dataset.y if stratify else None
    )
    np.testing.assert_equal(list(holdout_split(dataset, 0.3, seed=1)), expected)
