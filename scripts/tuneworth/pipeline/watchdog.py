"""A watchdog process ends a run's local jobs once Snakemake is gone, even after SIGKILL.

The watchdog waits for the end of a pipe that only Snakemake's process holds open. It then kills
our scripts that have the run's ID in their environment. A cluster job removes that ID before it
starts its script, so it goes on. This file is also the watchdog's program, and imports nothing of
tuneworth so that it starts quickly.
"""

import os
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

RUN_ID = "TUNEWORTH_RUN_ID"  # This environment variable holds the run's ID.
# A job that Snakemake was just starting may appear only after the first sweep.
_SWEEPS = 3
_SECONDS_BETWEEN_SWEEPS = 0.2


@cache
def start_watchdog(scripts_folder: Path) -> subprocess.Popen[bytes]:
    """Start this process's watchdog. The cache keeps its pipe open until the process ends."""
    run_id = uuid.uuid4().hex
    watchdog = subprocess.Popen(
        [sys.executable, "-P", __file__, run_id, scripts_folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    os.environ[RUN_ID] = run_id
    return watchdog


def kill_if_job(process: psutil.Process, scripts_folder: Path) -> None:
    """Kill a process and its descendants if its command line names one of our scripts."""
    with suppress(psutil.Error):
        if any(f"{scripts_folder}/" in argument for argument in process.cmdline()):
            for member in [process, *process.children(recursive=True)]:
                with suppress(psutil.Error):
                    member.kill()


def _kill_jobs_when_the_run_ends(run_id: str, scripts_folder: Path) -> None:
    sys.stdin.buffer.read()
    for _ in range(_SWEEPS):
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(RUN_ID) == run_id:
                    kill_if_job(process, scripts_folder)
        time.sleep(_SECONDS_BETWEEN_SWEEPS)


if __name__ == "__main__":
    _kill_jobs_when_the_run_ends(sys.argv[1], Path(sys.argv[2]))
