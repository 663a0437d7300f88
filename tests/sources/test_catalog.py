"""The catalog describes the public datasets, and the suite is that of the paper."""

import hashlib
from pathlib import Path

import pytest
from sklearn import datasets

from sample_tables import plan, plan_entry
from tuneworth.core.extensions import PACKAGE
from tuneworth.sources.preparation import prepare
from tuneworth.store.files import read_tsv


@pytest.mark.parametrize(
    "row", read_tsv(PACKAGE / "sources/sklearn.tsv"), ids=lambda row: row["name"]
)
def test_the_catalog_describes_the_bundled_datasets(row):
    folder = Path(datasets.__file__).with_name("data")
    content = b"".join((folder / name).read_bytes() for name in row["files"].split(","))
    planned = plan_entry({"source": f"sklearn/{row['name']}"})
    dataset, _ = prepare(planned)
    assert planned.identity.checksum == hashlib.sha256(content).hexdigest()
    assert (*dataset.X.shape, len(dataset.labels)) == (
        planned.rows,
        planned.features,
        planned.classes,
    )


def test_the_suite_is_the_papers_without_the_withdrawn(capsys):
    planned, config = plan(["pmlb/paper", "PMLB/Iris"])
    tasks = [dataset.task for dataset in planned.values()]
    assert (tasks.count("classification"), tasks.count("regression")) == (144 - 2, 106)
    assert config.tuning.datasets == list(planned)
    assert "diabetes and pima" in capsys.readouterr().err
    small, _ = plan({"datasets": ["pmlb/paper"], "max_rows": 150, "exclude": ["pmlb/parity5"]})
    assert max(dataset.rows for dataset in small.values()) == 150
    assert "pmlb/parity5" in planned.keys() - small.keys()
