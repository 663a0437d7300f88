"""A split by several columns of groups tests as many rows as it can."""

import numpy as np
import pandas as pd
import pytest

from tuneworth.data.blocks import independent_blocks
from tuneworth.data.dataset import Dataset
from tuneworth.data.splits import k_fold_splits


@pytest.mark.parametrize(("is_nested", "tested_rows"), [(True, 400), (False, 80)])
def test_nested_groups_lose_no_row_and_fully_crossed_ones_fill_every_fold(is_nested, tested_rows):
    rows = np.arange(400)
    groups = {"split_by": rows // 20, "groups": rows // 5 if is_nested else rows % 20}
    dataset = Dataset(rows[:, None], rows * 1.0, "regression", [], [], splitter="group", **groups)
    tested = np.concatenate([test for _, test in k_fold_splits(dataset, 5, seed=0)])
    assert len(set(tested)) == len(tested) == tested_rows
    blocks = pd.Series(independent_blocks(dataset, tested, 20, seed=0))
    assert all((blocks.groupby(column[tested]).nunique() == 1).all() for column in groups.values())
