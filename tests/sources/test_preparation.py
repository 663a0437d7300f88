"""Every source meets one contract. Downloads come from a server on loopback."""

import numpy as np
import pandas as pd
import pytest

from dataset_server import IRIS
from sample_tables import plan_entry
from tuneworth.data.raw.steps import raw_rows_step
from tuneworth.sources.arrays import load_dataset, save_dataset
from tuneworth.sources.downloads import download
from tuneworth.sources.preparation import prepare


@pytest.mark.parametrize("source", ["sklearn/iris", "pmlb/iris", "openml/61", "file"])
@pytest.mark.parametrize("options", [{}, {"stratify": True}, {"drop": [], "missing": [-1]}])
def test_every_source_gives_the_same_dataset(server, tmp_path, source, options):
    root, settings = server
    IRIS.to_csv(tmp_path / "iris.csv", index=False)
    own = {"path": str(tmp_path / "iris.csv"), "target": "target"}
    entry = (own if source == "file" else {"source": source}) | {"task": "classification"}
    planned = plan_entry(entry | options, **settings)
    if planned.source.cache:
        download(planned)
    root.rename(tmp_path / "offline")
    dataset, notes = prepare(planned)
    save_dataset(dataset, tmp_path / "prepared", notes)
    loaded = load_dataset(tmp_path / "prepared")
    np.testing.assert_array_equal(loaded.X, IRIS[[*"abcd"]])
    np.testing.assert_array_equal(loaded.y, IRIS["target"])
    assert (loaded.labels, loaded.stratify) == ([0, 1, 2], "stratify" in options)
    assert (notes.checksum, notes.warnings) == (planned.identity.checksum, [])
    assert str(tmp_path) not in planned.identity.model_dump_json()
    raw = pd.DataFrame(loaded.X, columns=[column.name for column in loaded.columns])
    np.testing.assert_array_equal(raw_rows_step(loaded).transform(raw), loaded.X)
