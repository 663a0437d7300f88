"""SIGKILL of a run ends its local jobs, and leaves its cluster jobs and other runs alone."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from steps import until_training
from tuneworth.core.extensions import SCRIPTS
from tuneworth.pipeline.watchdog import RUN_ID
from workflow_runs import REPLICATES, faulty_study, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def study(tmp_path):
    """A study that is ready to train, and whose second replicate hangs for ten minutes."""
    study = faulty_study(tmp_path, ["hang_later"])
    (tmp_path / "cured").touch()
    until_training(study)
    (tmp_path / "cured").unlink()
    return study


@contextmanager
def hanging_run(study, command, **options):
    """Start a run, and yield it with its descendants once a job hangs."""
    with subprocess.Popen(command, cwd=study.folder, start_new_session=True, **options) as run:
        try:
            wait_until((study.folder / "hanging").exists)
            yield run, psutil.Process(run.pid).children(recursive=True)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def runs_script(process):
    with suppress(psutil.NoSuchProcess):
        return str(SCRIPTS / "tune.py") in process.cmdline()
    return False


@pytest.mark.parametrize("through_tuneworth", [True, False])
def test_a_killed_run_leaves_no_process_and_keeps_its_records(study, through_tuneworth):
    tuneworth = [sys.executable, "-m", "tuneworth", "run", REPLICATES]
    command = tuneworth if through_tuneworth else study.command(REPLICATES)
    with hanging_run(study, command) as (run, descendants):
        assert any(map(runs_script, descendants))
        records = study.records()
        run.kill()
        wait_until(lambda: not any(map(is_running, descendants)), seconds=60)
    assert records and records.items() <= study.records().items()


def test_a_cluster_job_hides_the_run_from_its_script(study):
    """The job is started as a cluster starts it: by Snakemake in remote mode, with the run's ID."""
    command = study.command(REPLICATES, "--mode", "remote", "--no-hooks")
    with hanging_run(study, command, env=os.environ | {RUN_ID: "of-the-run"}) as (_, descendants):
        scripts = list(filter(runs_script, descendants))
        assert scripts and not any(RUN_ID in script.environ() for script in scripts)


def test_the_watchdog_spares_the_jobs_of_other_runs(tmp_path):
    (script := tmp_path / "job.py").write_text("import time\ntime.sleep(600)\n")
    ours, theirs = (
        subprocess.Popen([sys.executable, script], env=os.environ | {RUN_ID: run_id})
        for run_id in ("ours", "theirs")
    )
    try:
        watchdog = [sys.executable, "-P", SCRIPTS / "tuneworth/pipeline/watchdog.py"]
        subprocess.run([*watchdog, "ours", tmp_path], stdin=subprocess.DEVNULL, check=True)
        assert (ours.wait(60), theirs.poll()) == (-signal.SIGKILL, None)
    finally:
        for job in (ours, theirs):
            job.kill()
            job.wait()
