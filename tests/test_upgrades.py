"""What a release stored is taken up whole, and today's code still gives its golden records."""

import base64
import json
import re
import time

import numpy as np
import pandas as pd
import pytest

from releases import (
    ARCHIVES,
    CALL_FROM_PYTHON,
    TIMED_COMMAND,
    decision_plans,
    every_work,
    plans_of,
    unknown_digests,
    unpack,
)
from samples import results_only
from steps import until_gathered
from tuneworth.config.loading import read_config
from tuneworth.data.dataset import load_dataset, save_dataset
from tuneworth.data.prepare import prepare
from tuneworth.decisions.decide import decide_dataset
from tuneworth.decisions.train.job import JobResources
from tuneworth.networks.train.job import fit_baselines, run_searches, save_winners, train_grid
from tuneworth.pipeline.plan import make_plan
from tuneworth.store.changes import current_versions
from tuneworth.store.code_digests import known_versions
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import Header, read_header
from tuneworth.tuning.plan import Arm
from tuneworth.tuning.train.arms import run_replicate
from tuneworth.tuning.train.loading import load_code
from workflow import Study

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
def test_a_released_decision_is_taken_up_through_each_door(archive, tmp_path, monkeypatch):
    unpack(archive, tmp_path)
    monkeypatch.chdir(tmp_path)
    doors = {
        "workflow": lambda study: study.run("decide", save=False),
        "command": lambda study: study.tuneworth(*TIMED_COMMAND),
        "python": lambda study: exec(CALL_FROM_PYTHON, {}),
    }
    for name, run in doors.items():
        study = Study(tmp_path / name, {})
        before, released = study.records(), pd.read_csv(study.results / "tables/decision.csv")
        run(study)
        assert study.records() == before
        today = pd.read_csv(study.results / "tables/decision.csv")
        pd.testing.assert_frame_equal(today[released.columns], released)


@with_decisions
def test_todays_code_gives_the_golden_records_of_a_decision(archive, tmp_path, monkeypatch):
    unpack(archive, tmp_path)
    monkeypatch.chdir(tmp_path)
    compared = 0
    for fresh in decision_plans(output_dir="fresh"):
        golden = make_plan({"keep_outdated": True})
        for name, planned in fresh.datasets.items():
            dataset, notes = prepare(planned)
            save_dataset(dataset, planned.folder, notes)
            decide_dataset(fresh.decide, name, JobResources(1, time.time()))
        made = {(work.folder.parent.parts[-2:], n): (work, p) for work, n, p in every_work(fresh)}
        # Format 2 also fitted each default under the other kind of split. Nothing does today.
        for old in (one for one in every_work(golden) if ".split." not in one.name):
            work, path = made.get((old.work.folder.parent.parts[-2:], old.name), (old.work, None))
            if not is_superseded(read_header(old.path).software, work.software):
                assert_same(trial(path), trial(old.path))
                compared += 1
    assert compared


def trial(path):
    """With each fit's predictions as numbers."""
    keys = outcome(path)
    is_single = json.loads(path.read_text())["settings"]["dataset"]["task"] == "classification"
    for fit in keys.get("fits", []):
        numbers = np.frombuffer(base64.b64decode(fit["output"]), "<f4" if is_single else "<f8")
        fit["output"] = numbers.tolist()
    return keys | {"started": None}


def assert_only_columns_added(rows, released):
    """New columns come last, so that a reader who counts columns finds the same ones."""
    for row, old in zip(rows, released, strict=True):
        assert list(row.items())[: len(old)] == list(old.items())


def test_every_method_of_the_golden_records_has_a_known_version(tmp_path, monkeypatch):
    unpack(ARCHIVES[-1], tmp_path)
    monkeypatch.chdir(tmp_path)
    assert not unknown_digests(), "run `make versions`: see docs/architecture.md"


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
    return results_only({key: keys[key] for key in keys.keys() - {"format", *Header.model_fields}})
