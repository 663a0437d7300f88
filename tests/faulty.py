"""An estimator that misbehaves on request. Tests copy it beside a study's config."""

import ctypes
import os
import signal
import sys
from pathlib import Path

from sklearn.linear_model import Ridge


class Faulty(Ridge):
    def __init__(self, alpha=1.0, fault=None):
        super().__init__(alpha=alpha)
        self.fault = fault

    def fit(self, X, y):
        # The check before training would refuse it, or use up a fault that happens once.
        is_training = Path(sys.argv[0]).stem != "check_algorithms"
        if self.fault and is_training and not Path("cured").exists():
            fault, _, condition = self.fault.partition(" ")
            if condition != "if large" or self.alpha > 5:
                FAULTS[fault]()
        return super().fit(X, y)


def hang():
    ctypes.PyDLL(None).sleep(600)  # in compiled code, holding the interpreter's lock


def hang_after_the_first_replicate():
    tuning = Path(sys.argv[0]).stem == "tune"
    if tuning and any(Path("results").glob("tuning/records/*/*/bayesian/*/000.json")):
        Path("hanging").write_text(os.environ.get("SLURM_JOB_ID", ""))
        hang()


def be_killed_once():
    """As the kernel's out-of-memory killer does it."""
    if not Path("killed").exists():
        Path("killed").touch()
        os.kill(os.getpid(), signal.SIGKILL)


def be_killed_in_the_first_job():
    """As where a job on a cluster has asked for too little memory."""
    first, job = Path("first_job"), os.environ["SLURM_JOB_ID"]
    if not first.exists():
        first.write_text(job)
    if first.read_text() == job:
        os.kill(os.getpid(), signal.SIGKILL)


FAULTS = {
    "hang": hang,
    "hang_later": hang_after_the_first_replicate,
    "raise": lambda: 1 / 0,
    "crash": lambda: ctypes.string_at(0),
    "killed": be_killed_once,
    "killed_in_first_job": be_killed_in_the_first_job,
    "always_killed": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "full_disk": lambda: Path("/dev/full").write_text("x"),
    "no_memory": lambda: bytearray(1 << 60),
}
