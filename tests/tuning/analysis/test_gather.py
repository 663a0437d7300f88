"""Gathering again reads only what is new, and gives what gathering afresh would."""

import json
import os
import shutil

import pytest

from synthetic import dataset, plant
from tuneworth.core.errors import UserError
from tuneworth.core.status import OK
from tuneworth.store.records import numbered
from tuneworth.tuning.analysis.gather import gather_tuning
from tuneworth.tuning.records import MetricResult, Replicate, TrialRecord


def write(arm, replicate, test):
    trials = [
        TrialRecord(params={}, score=None, seconds=1, status="error: no"),
        TrialRecord(params={}, score=0.5, seconds=2, test=test),
    ]
    winner = MetricResult(
        **{"status": OK, "selected_by": "accuracy", "trials": trials, "paths": [], "params": {}},
        **{"seed": 1, "estimator": "=E()", "validation": 0.5, "test": test},
        **{"refit_seconds": 1, "plain_seconds": 1},
    )
    record = Replicate(status=OK, replicate=replicate, metrics={"accuracy": winner})
    return arm.write(numbered(replicate), record)


@pytest.fixture
def plan(tmp_path):
    datasets, metrics = {"a": dataset(), "b": dataset()}, {"classification": ["accuracy"]}
    plan = plant(tmp_path, datasets, {"LinearSVC": 0}, metrics=metrics).plan.tuning
    for comparison in plan.comparisons:
        for arm in comparison.arms:
            write(arm, 0, 0.25), write(arm, 1, 0.75)
    gather_tuning(plan)
    return plan


def tables(plan):
    gather_tuning(plan)
    return [(plan.out / f"tuning/{name}.csv").read_text() for name in ("replicates", "leaders")]


def afresh(plan):
    shutil.rmtree(plan.out / "workflow/gathered")
    return tables(plan)


def test_the_rows_name_failed_trials_and_leaders(plan):
    replicates, leaders = tables(plan)
    assert replicates.count(",'=E(),") == 8 and replicates.count(",error: no,") == 4
    assert leaders.splitlines()[1] == "a,LinearSVC,bayesian,0,accuracy,2,0.5,0.25,3.0"


def test_only_the_comparison_with_a_new_record_is_read_again(plan):
    saved = sorted(plan.out.glob("workflow/gathered/*/*.json"))
    before = [path.stat().st_ino for path in saved]
    write(plan.comparisons[1].arms[1], 1, 0.875)
    again = tables(plan)
    kept = [path.stat().st_ino == inode for path, inode in zip(saved, before, strict=True)]
    assert kept == [True, False]
    assert "0.875" in again[0] and again == afresh(plan)


def test_an_edit_in_place_that_keeps_the_size_and_the_date_is_seen(plan):
    path = plan.comparisons[0].arms[1].folder / numbered(0)
    status = path.stat()
    path.write_text(path.read_text().replace("0.25", "0.35"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert ",0.25,0.35," in tables(plan)[0]


def test_fewer_replicates_and_a_snapshot_get_their_own_rows(plan):
    fewer = plan.but(replicates={"a": 1, "b": 2})
    assert len(tables(fewer)[0].splitlines()) == 1 + 3
    (plan.comparisons[0].arms[0].folder / numbered(1)).unlink()
    assert "pending" in tables(plan.but(snapshot="Unfinished."))[0]
    with pytest.raises(UserError, match="is missing"):
        tables(plan)


@pytest.mark.parametrize("damage", ["", "{", json.dumps({"format": 2})])
def test_damaged_rows_are_gathered_again(plan, damage):
    before = tables(plan)
    next(plan.out.glob("workflow/gathered/*/*.json")).write_text(damage)
    assert tables(plan) == before
