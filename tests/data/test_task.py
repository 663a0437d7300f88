"""The task is inferred from the target's values."""

import pytest

from cell_tables import saved
from tuneworth.data.settings import DatasetOptions
from tuneworth.sources.inspection import inspect_file


@pytest.mark.parametrize(("suffix", "cells"), [("csv", ["01", "02", "10"]), ("parquet", [*"123"])])
def test_numbers_that_are_written_as_names_are_classes(tmp_path, suffix, cells):
    found = inspect_file(saved(tmp_path, suffix, Churned=cells), DatasetOptions(target="Churned"))
    assert found.summary.labels == cells
