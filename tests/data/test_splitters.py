"""One contract for every way to split rows."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from samples import awkward_dataset
from tuneworth.core.extensions import SPLITTERS
from tuneworth.data.splits import splitter_class, splitter_of


@pytest.fixture(params=list(itertools.product(SPLITTERS.files, [False, True])), ids=str)
def splitter(request):
    name, stratify = request.param
    cells = pd.Series(np.random.default_rng(0).integers(0, 60, 200), name="column")
    dataset = replace(awkward_dataset("classification", 0, 200), splitter=name, stratify=stratify)
    return splitter_of(replace(dataset, split_by=splitter_class(name).read_column(cells, [])))


def test_no_row_is_both_fitted_and_scored(splitter):
    train, test = splitter.holdout(0.3, seed=1)
    assert set(train).isdisjoint(test) and len(test) / 200 == pytest.approx(0.3, abs=0.1)
    folds = splitter.folds(train, 3, seed=1)
    assert len(folds) == 3
    for fitted, scored in folds:
        assert len(fitted) and len(scored) and set(train[fitted]).isdisjoint(train[scored])


def test_a_seed_decides_the_split(splitter):
    np.testing.assert_equal(splitter.holdout(0.3, seed=1), splitter.holdout(0.3, seed=1))
    np.testing.assert_equal(*(splitter.folds(splitter.rows, 3, seed=1) for _ in range(2)))


def test_ordering_for_validation_keeps_every_row(splitter):
    train, _ = splitter.holdout(0.3, seed=1)
    assert sorted(splitter.for_validation(train, seed=1)[0]) == sorted(train)
