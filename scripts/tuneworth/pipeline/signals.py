"""Ctrl-C, TERM and a closed terminal all stop a run at once, and leave no lock."""

import signal
import threading
import time

import psutil

from tuneworth.core.extensions import SCRIPTS
from tuneworth.pipeline.watchdog import kill_if_job

stop_requested = threading.Event()


def stop_at_once_on_signals() -> None:
    """Make SIGINT, SIGTERM and SIGHUP end the run and its local jobs.

    By itself, Snakemake waits for its jobs after SIGTERM, and dies of SIGHUP with its lock held.
    """
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # Under nohup, SIGHUP must stay ignored.
                signal.signal(number, _stop)


def _stop(*_: object) -> None:
    """Raise a KeyboardInterrupt, on which Snakemake cancels its cluster jobs and cleans up."""
    if not stop_requested.is_set():
        stop_requested.set()
        threading.Thread(target=_end_local_jobs, daemon=True).start()
        raise KeyboardInterrupt


def _end_local_jobs() -> None:
    """Kill jobs repeatedly, since one may be just starting. Commands such as scancel go on."""
    while True:
        for child in psutil.Process().children(recursive=True):
            kill_if_job(child, SCRIPTS)
        time.sleep(0.2)
