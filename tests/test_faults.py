"""Hangs, crashes, kills and a full disk, in the real workflow."""

import importlib
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tuneworth.core.errors import UserError
from tuneworth.core.status import OK
from tuneworth.store.libraries import PLANNED_AT, require_unedited_code
from tuneworth.store.records import FORMAT, read_record, write_record
from tuneworth.tuning.records import DefaultTest
from workflow import REPLICATES, Study, faulty_study, tuning_only, wait_until


def test_a_models_faults_are_recorded_and_shown_and_a_longer_limit_reruns_only_timeouts(tmp_path):
    study = faulty_study(tmp_path, [None, "hang", "raise", "crash"], replicates=1, time_limit=4)
    study.run("results/tables/failures.csv")
    assert {row["algorithm"]: (row["status"], row["tuned"] != "") for row in study.rows()} == {
        "None": ("ok", True),
        "hang": ("timeout: no result within 4 s", False),
        "raise": ("error: ZeroDivisionError: division by zero", False),
        "crash": ("crash: the process died of SIGSEGV", False),
    }
    assert {row["algorithm"] for row in study.rows("tables/failures.csv")} == {
        "hang",
        "raise",
        "crash",
    }
    assert ["tuned", "replicates", "1", "3", "0"] in map(
        str.split, study.tuneworth("status").splitlines()
    )

    before = study.records()
    (tmp_path / "cured").touch()
    study.config["tuning"]["time_limit"] = 60
    assert study.planned(REPLICATES)["tune"] == 1
    study.run(REPLICATES)
    assert {path.parts[3] for path, time in study.records().items() if before[path] != time} == {
        "hang"
    }
    assert {row["status"] for row in study.rows() if row["algorithm"] == "hang"} == {"ok"}


def test_failed_trials_are_shown_with_their_cause(tmp_path):
    config = tuning_only(["sklearn/iris"], ["KNeighborsClassifier"], searches=["grid"])
    config["tuning"]["metrics"] = {"classification": ["accuracy"]}
    config["algorithms"] = {"KNeighborsClassifier": {"space": {"n_neighbors": [3, 500]}}}
    study = Study(tmp_path, config)
    study.run("results/tables/failures.csv")
    assert [(row["status"], row["failed_trials"]) for row in study.rows()] == [("ok", "1")] * 2
    (failure,) = study.rows("tables/failures.csv")
    assert failure["cause"].startswith("The search went on after 2 failed trials.")
    assert "n_neighbors = 500" in failure["cause"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_machines_faults_fail_the_job_and_store_nothing(tmp_path):
    study = faulty_study(tmp_path, ["full_disk", "no_memory", None])
    done = study.run(REPLICATES, "--keep-going", check=False)
    assert done.returncode
    assert "No space left on device" in done.stdout
    assert "no_memory: MemoryError" in done.stdout
    assert {path.parts[3] for path in study.records()} == {"None"}


def test_a_job_killed_for_memory_is_retried(tmp_path):
    study = faulty_study(tmp_path, ["killed"])
    assert "got SIGKILL" in study.run(REPLICATES, "--retries", "1").stdout
    assert {row["status"] for row in study.rows()} == {"ok"}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    study = faulty_study(tmp_path_factory.mktemp("unbroken"), ["hang_later"], replicates=3)
    (study.folder / "cured").touch()
    study.run(REPLICATES)
    return study


@pytest.mark.parametrize("interruption", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_resumes_and_ends_with_the_same_scores(tmp_path, unbroken, interruption):
    study = faulty_study(tmp_path, ["hang_later"], replicates=3)
    study.save()
    with subprocess.Popen(
        study.command(REPLICATES), start_new_session=True, stderr=subprocess.DEVNULL
    ) as run:
        try:
            wait_until((tmp_path / "hanging").exists)
            during = study.tuneworth("status")
        finally:
            os.killpg(run.pid, interruption)
    assert ["tuned", "replicates", "1", "0", "2"] in map(str.split, during.splitlines())
    before = study.records()

    (tmp_path / "cured").touch()
    if (done := study.run(REPLICATES, check=False)).returncode:
        assert "--unlock" in done.stdout
        study.run("--unlock")
        study.run(REPLICATES)
    assert before.items() <= study.records().items()
    assert study.scores() == unbroken.scores()


def test_records_that_orphaned_jobs_finish_are_kept(tmp_path):
    study = faulty_study(tmp_path, [None], replicates=1)
    study.save()
    with subprocess.Popen(study.command(REPLICATES), stderr=subprocess.DEVNULL) as run:
        wait_until(lambda: any(study.results.glob("logs/tune/**/*.log")))
        run.kill()  # Snakemake alone
    wait_until(lambda: any(study.results.glob("workflow/tune/**/[!.]*.json")))
    before = study.records()
    study.run("--unlock")
    study.run(REPLICATES)
    assert before.items() <= study.records().items()


def test_a_job_refuses_code_that_changed_after_planning(tmp_path, monkeypatch):
    monkeypatch.setenv(PLANNED_AT, str(time.time() - 1))
    require_unedited_code()
    (tmp_path / "edited.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("edited")
    with pytest.raises(UserError, match=r"edited\.py changed while the workflow ran"):
        require_unedited_code()
    del sys.modules["edited"]


def test_records_are_strict_json_and_a_later_format_is_refused(tmp_path):
    path = tmp_path / "record.json"
    write_record(path, DefaultTest(status=OK, score=1.0))
    with pytest.raises(ValueError, match="JSON"):
        write_record(path, DefaultTest(status=OK, score=float("nan")))
    assert json.loads(path.read_text()) == {"status": "ok", "score": 1.0, "format": FORMAT}
    assert list(tmp_path.iterdir()) == [path]
    for text, message in [
        (json.dumps({"format": FORMAT + 1}), "Upgrade"),
        ('{"format": 1, "x": NaN}', "damaged"),
        ("[]", "damaged"),
    ]:
        path.write_text(text)
        with pytest.raises(UserError, match=message):
            read_record(path, DefaultTest)
