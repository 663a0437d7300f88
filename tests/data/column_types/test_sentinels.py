"""A number that stands for an unknown value, such as -999, counts as missing."""

import numpy as np
import pandas as pd
import pytest

from cell_tables import NOISE, ROWS, cycled, saved
from sample_tables import read
from tuneworth.core.errors import UserError
from tuneworth.data.raw.steps import raw_rows_step

REGRESSION = {"task": "regression"}


@pytest.mark.parametrize(
    ("cells", "sentinels"),
    [
        ([*NOISE[:50], -999], [-999]),
        ([1, 2, 3, 4, 5, 99, -99], [-99, 99]),
        ([0, 90_000, 20_000, -999], [-999]),
        ([*NOISE[:12], -200], [-200]),
        ([*NOISE[:50], -200], []),
        ([0, 20, 60, 99], []),
        ([0, 1, 2, 50], []),
    ],
)
def test_a_sentinel_is_missing_and_gets_an_indicator(tmp_path, cells, sentinels):
    given = cycled([*cells, np.nan])
    dataset, _ = read(path := saved(tmp_path, "csv", x=given))
    expected = [NOISE, given.mask(given.isin(sentinels)), *(given == value for value in sentinels)]
    np.testing.assert_array_equal(dataset.X, np.column_stack(expected))
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(pd.read_csv(path)), dataset.X)
    np.testing.assert_array_equal(read(path, keep=["x"])[0].X, np.column_stack([NOISE, given]))


def test_a_sentinel_for_the_target_is_asked_about(tmp_path):
    path = saved(tmp_path, "csv", Churned=[*NOISE[:19], -999])
    with pytest.raises(UserError, match=r"-999 in 3 row.*first row 21.*`missing`.*`keep`"):
        read(path, **REGRESSION)
    assert len(read(path, missing=[-999], **REGRESSION)[0].y) == ROWS - 3
    assert read(path, keep=["Churned"], **REGRESSION)[0].y.min() == -999
    assert read(saved(tmp_path, "csv", Churned=[0, *NOISE[:19] + 50]), **REGRESSION)[0].y.min() == 0
