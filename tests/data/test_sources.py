"""Every source meets one contract. Downloads come from a server on loopback."""

import hashlib
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn import datasets

from dataset_server import IRIS
from sample_tables import customers, plan, plan_entry
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import PACKAGE
from tuneworth.data.raw.steps import raw_rows_step
from tuneworth.sources.arrays import load_dataset, save_dataset
from tuneworth.sources.downloads import download
from tuneworth.sources.preparation import prepare
from tuneworth.store.files import read_tsv
from workflow_runs import PMLB, ROOT, Study, needs_pmlb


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


@needs_pmlb
def test_pmlb_is_read_as_the_paper_read_it():
    import pmlb

    dataset, notes = prepare(plan_entry({"source": "pmlb/penguins"}, pmlb_cache=str(PMLB)))
    X, y = pmlb.fetch_data("penguins", return_X_y=True, local_cache_dir=str(PMLB))
    np.testing.assert_array_equal(dataset.X, X)
    np.testing.assert_array_equal(dataset.y, y)
    assert sum(notes.rows_left_out.values()) == 11


def test_the_suite_is_the_papers_without_the_withdrawn(capsys):
    planned, config = plan(["pmlb/paper", "PMLB/Iris"])
    tasks = [dataset.task for dataset in planned.values()]
    assert (tasks.count("classification"), tasks.count("regression")) == (144 - 2, 106)
    assert config.tuning.datasets == list(planned)
    assert "diabetes and pima" in capsys.readouterr().err
    small, _ = plan({"datasets": ["pmlb/paper"], "max_rows": 150, "exclude": ["pmlb/parity5"]})
    assert max(dataset.rows for dataset in small.values()) == 150
    assert "pmlb/parity5" in planned.keys() - small.keys()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tuning": ["pmlb/sonnar"]}, "Did you mean 'pmlb/sonar'"),
        ({"tuning": ["openml/61"]}, "needs its task"),
        ({"tuning": ["openml/iris"]}, "number"),
        ({"tuning": {"datasets": ["pmlb/paper"], "exclude": ["sonnar"]}}, "Did you mean 'sonar'"),
        ({"nn": ["sklearn/iris"]}, "two classes"),
        ({"nn": ["sklearn/diabetes"]}, "two classes"),
        ({"datasets": {"t": {"target": "y"}}}, "either `path`"),
        ({"datasets": {"t": {"path": "t.csv"}}}, "needs `target`"),
    ],
)
def test_planning_refuses(settings, message):
    with pytest.raises(UserError, match=message):
        plan(**settings)


def test_only_bytes_and_options_decide_the_prepared_folder(tmp_path):
    def folder(path, **options):
        entry = {"path": str(path), "target": "Churned", "task": "classification"}
        return plan_entry(entry | options).folder

    customers().to_csv(path := tmp_path / "a.csv")
    first = folder(path)
    os.utime(path := path.rename(tmp_path / "b.csv"), (0, 0))
    assert folder(path, help="ask Ada") == first != folder(path, stratify=True)
    path.write_bytes(path.read_bytes().replace(b"yes", b"YES", 1))
    assert folder(path) != first


@pytest.mark.slow
def test_missing_santander_stops_the_network_study_but_not_tuning(tmp_path):
    config = yaml.safe_load((ROOT / "presets/paper.yaml").read_bytes())
    config["tuning"] = {"datasets": ["sklearn/iris"], "algorithms": ["RidgeClassifier"]}
    study = Study(tmp_path, config)
    refused = study.run(check=False)
    assert refused.returncode and "Kaggle" in refused.stdout and "Traceback" not in refused.stdout
    assert study.planned("tuning")["prepare_dataset"] == 1
