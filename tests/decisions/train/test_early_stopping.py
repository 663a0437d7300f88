"""Validation rows for early stopping respect the classes and the groups."""

import numpy as np
import pytest

from tuneworth.data.dataset import Dataset
from tuneworth.decisions.train.early_stopping import validation_mask


@pytest.mark.parametrize("group_size", [1, 4])
def test_the_rows_that_stop_a_booster_have_every_class_and_split_no_group(group_size):
    groups, y = np.arange(400) // group_size, np.zeros(400, int)
    y[[3, 90, 250]], y[100:200:2] = 1, 2
    keys = {"splitter": "group", "split_by": groups} if group_size > 1 else {}
    dataset = Dataset(np.zeros((400, 1)), y, "classification", [], [0, 1, 2], **keys)
    for seed in range(20):
        aside = validation_mask(dataset, np.arange(400), seed)
        assert set(y[aside]) == set(y[~aside]) == {0, 1, 2}
        assert aside.mean() == pytest.approx(0.15, abs=0.02)
        assert np.mean(y[aside] == 2) == pytest.approx(1 / 8, abs=0.02)
        assert set(groups[aside]).isdisjoint(groups[~aside])
