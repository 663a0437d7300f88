"""A benchmark dataset is read as the paper read it."""

import numpy as np

from sample_tables import plan_entry
from tuneworth.sources.preparation import prepare
from workflow_runs import PMLB, needs_pmlb


@needs_pmlb
def test_pmlb_is_read_as_the_paper_read_it():
    import pmlb

    dataset, notes = prepare(plan_entry({"source": "pmlb/penguins"}, pmlb_cache=str(PMLB)))
    X, y = pmlb.fetch_data("penguins", return_X_y=True, local_cache_dir=str(PMLB))
    np.testing.assert_array_equal(dataset.X, X)
    np.testing.assert_array_equal(dataset.y, y)
    assert sum(notes.rows_left_out.values()) == 11
