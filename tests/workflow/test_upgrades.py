"""What a release stored is taken up whole, and today's code still gives its golden records."""

import base64
import json
import re
import tarfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

from releases import (
    ARCHIVES,
    GOLDEN_DECISIONS,
    TIMED_COMMAND,
    decide_in_process,
    every_work,
    plans_of,
    unknown_digests,
    unpack,
)
from samples import results_only
from steps import until_gathered
from tuneworth.cli import main
from tuneworth.config.loading import read_config
from tuneworth.networks.train.job import fit_baselines, run_searches, save_winners, train_grid
from tuneworth.sources.arrays import load_dataset, save_dataset
from tuneworth.sources.preparation import prepare
from tuneworth.store.changes import current_versions
from tuneworth.store.code_digests import known_versions
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import RecordHeader, read_header
from tuneworth.tuning.plan import Arm
from tuneworth.tuning.train.loading import load_code
from tuneworth.tuning.train.replicate import run_replicate
from workflow_runs import Study

pytestmark = pytest.mark.slow

every_release = pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
with_decisions = pytest.mark.parametrize("archive", ARCHIVES[1:], ids=lambda path: path.name)
FRACTION = re.compile(r"\d+\.\d+")
NETWORK_JOBS = {
    "train_networks": train_grid,
    "search_networks": run_searches,
    "save_networks": save_winners,
    "fit_baselines": fit_baselines,
}


@every_release
def test_a_released_folder_is_taken_up_with_nothing_retrained(archive, tmp_path):
    study = unpack(archive, tmp_path)
    tables = ["tuning/replicates.csv", "defaults/replicates.csv", "nn/runs.csv", "nn/trials.csv"]
    before, rows = study.records(), list(map(study.rows, tables))
    assert "do not count" not in study.tuneworth("run", "all", "defaults")
    assert study.records() == before
    for table, released in zip(tables, rows, strict=True):
        assert_only_columns_added(study.rows(table), released)
    counts = [line.split() for line in study.tuneworth("status").splitlines()[1:]]
    assert [row[-1] for row in counts] == ["0"] * 6

    study.config = read_config(tmp_path / "every_algorithm.yaml")
    until_gathered(study)
    assert study.records() == before
    assert_only_columns_added(study.rows(), study.rows("../every_algorithm.csv"))


@with_decisions
def test_a_released_decision_reports_and_predicts_and_a_new_run_deletes_none_of_it(
    archive, tmp_path, monkeypatch, capsys
):
    unpack(archive, tmp_path)
    study = Study(tmp_path / "command", {})
    before, released = study.records(), pd.read_csv(study.results / "tables/decision.csv")
    assert "a finished run" in study.tuneworth("report")
    today, kept = pd.read_csv(study.results / "tables/decision.csv"), released.columns.drop("model")
    pd.testing.assert_frame_equal(today[kept], released[kept])

    monkeypatch.chdir(study.folder)
    main(["predict", "shop.csv", "--output", "out.csv"])
    shop = pd.read_csv("shop.csv", sep=";", decimal=",")
    expected = joblib.load("results/decide/shop/model.joblib").predict(shop)
    assert pd.read_csv("out.csv")["prediction"].tolist() == expected.tolist()

    main([*TIMED_COMMAND, "--cores", "1"])
    assert "starts its trials afresh" in capsys.readouterr().err
    assert before.items() < study.records().items()
    assert [path.parent.name for path in study.results.glob("decide/*/model.joblib")] == ["shop"]


def test_todays_code_gives_the_golden_records_of_a_decision(tmp_path, monkeypatch):
    with tarfile.open(GOLDEN_DECISIONS) as packed:
        packed.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    golden = {
        (path.parts[-4:-2], path.name): path for path in Path().glob("results/*/records/*/*/*/*")
    }
    made = {
        (path.parts[-4:-2], path.name): (work, path)
        for work, _, path in every_work(decide_in_process(output_dir="fresh"))
    }
    assert golden and made.keys() == golden.keys()
    for key, (work, path) in made.items():
        if not is_superseded(read_header(golden[key]).software, work.software):
            assert_same(trial(path), trial(golden[key]))


def trial(path):
    """With each fit's predictions as numbers."""
    keys = outcome(path)
    is_single = json.loads(path.read_text())["settings"]["dataset"]["task"] == "classification"
    for fit in keys.get("fits", []):
        packed = b"".join(map(base64.b64decode, fit["outputs"]))
        fit["outputs"] = np.frombuffer(packed, "<f4" if is_single else "<f8").tolist()
    return keys | {"started": None}


def assert_only_columns_added(rows, released):
    """New columns come last, so that a reader who counts columns finds the same ones."""
    for row, old in zip(rows, released, strict=True):
        assert list(row.items())[: len(old)] == list(old.items())


def test_every_method_of_the_golden_records_has_a_known_version(tmp_path, monkeypatch):
    unpack(ARCHIVES[-1], tmp_path)
    monkeypatch.chdir(tmp_path)
    assert not unknown_digests(), "run `make versions`: see CONTRIBUTING.md"


def assert_same(ours, golden):
    """Another processor may round the last digits otherwise, also within an estimator's text."""
    if isinstance(golden, str):
        assert FRACTION.split(ours) == FRACTION.split(golden)
        ours, golden = ([*map(float, FRACTION.findall(text))] for text in (ours, golden))
    if isinstance(golden, dict):
        assert ours.keys() == golden.keys()
        ours, golden = [ours[key] for key in golden], list(golden.values())
    if isinstance(golden, list):
        for pair in zip(ours, golden, strict=True):
            assert_same(*pair)
    else:
        assert ours == (
            pytest.approx(golden, rel=1e-5, abs=1e-7) if type(golden) is float else golden
        )


@every_release
@pytest.mark.filterwarnings("ignore")
def test_todays_code_gives_the_golden_records(archive, tmp_path, monkeypatch):
    unpack(archive, tmp_path)
    monkeypatch.chdir(tmp_path)
    compared = 0
    for golden, fresh in zip(
        plans_of(keep_outdated=True), plans_of(output_dir="fresh"), strict=True
    ):
        for planned in fresh.datasets.values():
            dataset, notes = prepare(planned)
            save_dataset(dataset, planned.folder, notes)
        for job in fresh.jobs(*NETWORK_JOBS):
            NETWORK_JOBS[job.rule](job.spec, JobRun(job.receipt(fresh.out)))
        for old, (work, name, path) in zip(every_work(golden), every_work(fresh), strict=True):
            if is_superseded(read_header(old.path).software, work.software):
                continue
            if isinstance(work, Arm):
                load_code(work)
                path = work.write(
                    name, run_replicate(load_dataset(work.data), work.settings, 0).but(replicate=0)
                )
            assert_same(outcome(path), outcome(old.path))
            compared += 1
    assert compared


def is_superseded(golden, today):
    """Whether one of the record's methods has been given a new version, on purpose."""
    return any(
        version != current_versions(golden).get(name) and version in known_versions()[name].values()
        for name, version in today.methods.items()
    )


def outcome(path):
    keys = json.loads(path.read_text())
    for network in keys.get("results", []):
        network.pop("curve", None)  # No released record has learning curves.
    return results_only(
        {key: keys[key] for key in keys.keys() - {"format", *RecordHeader.model_fields}}
    )
