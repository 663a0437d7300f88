"""Hangs, crashes, kills and a full disk, in the real workflow."""

import copy
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest

from fork_server import forking_variables
from steps import until_gathered, until_training
from workflow_runs import REPLICATES, Study, faulty_study, jobs_in, tuning_only, wait_until

pytestmark = pytest.mark.slow


def ready_to_train(folder, faults, **tuning):
    study = faulty_study(folder, faults, **tuning)
    (folder / "cured").touch()  # the checks would meet the faults in this process
    until_training(study)
    (folder / "cured").unlink()
    return study


def test_a_models_faults_are_recorded_and_shown_and_a_longer_limit_reruns_only_timeouts(tmp_path):
    study = ready_to_train(tmp_path, [None, "hang", "raise", "crash"], replicates=1, time_limit=4)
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
    assert jobs_in(study.run(REPLICATES))["tune"] == 1
    assert {path.parts[3] for path, time in study.records().items() if before[path] != time} == {
        "hang"
    }
    assert {row["status"] for row in study.rows() if row["algorithm"] == "hang"} == {"ok"}


def test_failed_trials_are_shown_with_their_cause(tmp_path):
    config = tuning_only(["sklearn/iris"], ["KNeighborsClassifier"], searches=["grid"])
    config["tuning"]["metrics"] = {"classification": ["accuracy"]}
    config["algorithms"] = {"KNeighborsClassifier": {"space": {"n_neighbors": [3, 500]}}}
    study = until_gathered(Study(tmp_path, config))
    study.run("results/tables/failures.csv")
    assert [(row["status"], row["failed_trials"]) for row in study.rows()] == [("ok", "1")] * 2
    (failure,) = study.rows("tables/failures.csv")
    assert failure["cause"].startswith("2 of 4 trials failed, and the search went on.")
    assert "n_neighbors = 500" in failure["cause"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_fails_the_job_in_one_line_and_stores_nothing(tmp_path):
    study = ready_to_train(tmp_path, ["full_disk", None])
    said = study.tuneworth("run", REPLICATES, "--keep-going", code=1)
    assert "full_disk: OSError: [Errno 28] No space left on device" in said
    assert "Traceback" not in said
    assert {path.parts[3] for path in study.records()} == {"None"}


@pytest.mark.parametrize(
    ("damage", "line"),
    [
        ("mount -o remount,size=60k .", "No space left on device"),
        ("mkdir .snakemake && mount -o remount,ro .", "Read-only file system"),
    ],
    ids=["full", "read-only"],
)
def test_a_disk_that_snakemake_cannot_write_to_is_named_without_its_errors(tmp_path, damage, line):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("needs a mount namespace")
    faulty_study(tmp_path, [None]).save()
    (tmp_path / "disk").mkdir()
    script = (
        f"mount -t tmpfs tmpfs disk && cp *.* disk && cd disk && {damage} && "
        f'"$0" -m tuneworth run {REPLICATES}'
    )
    command = ["unshare", "-rm", "bash", "-c", script, sys.executable]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and line in done.stderr
    assert not {"Traceback", "WorkflowError:", "Failed"} & set(done.stderr.split()), done.stderr


def test_a_trial_that_is_always_out_of_memory_fails_and_the_study_goes_on(tmp_path):
    faults = ["no_memory if large", "always_killed if large", "no_memory", None]
    study = ready_to_train(
        tmp_path, faults, searches=["grid"], replicates=1, metrics={"regression": ["r2"]}
    )
    study.run(REPLICATES)
    rows, cause = (
        {row["algorithm"]: row for row in study.rows()},
        "crash: out of memory on every try",
    )
    assert rows["no_memory"]["status"] == cause
    for row in (rows[name] for name in faults[:2]):
        assert (row["status"], row["failed_trials"], row["first_trial_error"]) == ("ok", "1", cause)
        assert row["tuned"] == rows["None"]["tuned"]


def test_a_job_killed_for_memory_is_retried(tmp_path):
    study = ready_to_train(tmp_path, ["killed"])
    assert "got SIGKILL" in study.run(REPLICATES, "--retries", "1").stdout
    assert {row["status"] for row in study.rows()} == {"ok"}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    study = faulty_study(tmp_path_factory.mktemp("unbroken"), ["hang_later"], replicates=3)
    (study.folder / "cured").touch()
    return until_gathered(study)


@pytest.mark.parametrize(
    ("interruption", "send"),
    [
        (signal.SIGINT, os.killpg),
        (signal.SIGTERM, os.kill),
        (signal.SIGTERM, os.killpg),
        (signal.SIGHUP, os.killpg),
    ],
)
def test_a_signal_stops_the_jobs_at_once_in_one_line_and_leaves_no_lock(
    tmp_path, interruption, send
):
    ready_to_train(tmp_path, ["hang_later"])
    command = [sys.executable, "-m", "tuneworth", "run", REPLICATES]
    with subprocess.Popen(
        command, cwd=tmp_path, start_new_session=True, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            wait_until((tmp_path / "hanging").exists)
            jobs = psutil.Process(run.pid).children(recursive=True)
            send(run.pid, interruption)
            said = run.communicate(timeout=120)[1]  # the job would hang for 600 s
            wait_until(lambda: not any(map(is_running, jobs)))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)
    assert run.returncode == 130
    lines = [line for line in said.splitlines() if not line.startswith(("[", "Steps", "Warning"))]
    assert lines == ["The run stopped. Finished work is kept, and `tuneworth run` resumes it."]
    assert not list(tmp_path.glob(".snakemake/locks/*"))


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_random_kills_and_edits_end_with_the_scores_of_an_undisturbed_run(tmp_path):
    config = tuning_only(["sklearn/wine"], ["SGDClassifier"], replicates=6)
    calm, study = Study(tmp_path / "calm", config), Study(tmp_path / "rough", copy.deepcopy(config))
    until_gathered(calm)
    rng = random.Random(int(os.environ.get("TUNEWORTH_DISTURBANCE_SEED", "0")))
    for _ in range(4):
        study.config["tuning"] |= {
            "replicates": rng.choice([2, 6, 7]),
            "trials": rng.choice([3, 3, 4]),
        }
        study.save()
        with subprocess.Popen(
            study.command(REPLICATES), start_new_session=True, stderr=subprocess.DEVNULL
        ) as run:
            time.sleep(rng.uniform(1, 5))
            study.config["tuning"]["replicates_per_job"] = rng.choice([3, "auto"])
            study.save()
            with suppress(subprocess.TimeoutExpired):
                run.wait(rng.uniform(0, 10))
            with suppress(ProcessLookupError):
                os.killpg(run.pid, rng.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
        shutil.rmtree(study.folder / ".snakemake/locks", ignore_errors=True)  # as --unlock does
        damage(
            rng,
            [
                *sorted(study.results / path for path in study.records()),
                *sorted(study.results.glob("data/*/*/*")),
            ],
        )
    study.config = config
    study.run(REPLICATES)
    assert study.scores() == calm.scores()


def damage(rng, files):
    for file in rng.sample(files, min(2, len(files))):
        match rng.choice(["cut", "delete", "copy over"]):
            case "cut":
                file.write_bytes(file.read_bytes()[:200])
            case "delete":
                file.unlink()
            case _:
                file.write_bytes(min(file.parent.iterdir()).read_bytes())


def test_a_run_ends_with_the_config_and_data_that_it_began_with_and_names_changes(tmp_path):
    np.savetxt(
        tmp_path / "t.csv",
        np.random.default_rng(0).normal(size=(50, 2)),
        delimiter=",",
        header="a,y",
        comments="",
    )
    entry = {"path": "t.csv", "target": "y", "task": "regression"}
    study = Study(tmp_path, tuning_only(["t"], ["KernelRidge"]) | {"datasets": {"t": entry}})
    study.save()
    env = os.environ | forking_variables()
    with subprocess.Popen(
        study.command(REPLICATES), env=env, stderr=subprocess.PIPE, text=True
    ) as run:
        wait_until((tmp_path / ".snakemake/tuneworth/clock").exists)
        study.config["tuning"]["trials"] = 5
        study.save()
        wait_until(lambda: any(study.results.glob("data/*/*/summary.json")))
        (tmp_path / "t.csv").write_text("overwritten")
        said = run.communicate()[1]
    assert run.returncode == 0, said
    assert {(row["trials"], row["status"]) for row in study.rows()} == {("3", "ok")}
    assert "config.yaml changed during the run" in said and "t.csv changed during the run" in said


@pytest.mark.parametrize("interruption", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_resumes_and_ends_with_the_same_scores(tmp_path, unbroken, interruption):
    study = ready_to_train(tmp_path, ["hang_later"], replicates=3)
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
    study.run(REPLICATES)
    assert before.items() <= study.records().items()
    assert study.scores() == unbroken.scores()
