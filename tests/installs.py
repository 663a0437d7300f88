"""These helpers build the wheel, and run the programs of an environment outside the checkout."""

import os
import subprocess
import sys

from workflow_runs import ROOT


def call(*command, cwd, code=0):
    """Run a program that cannot see the checkout, and return everything that it printed."""
    unset = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")
    done = subprocess.run(
        command,
        cwd=cwd,
        env={key: value for key, value in os.environ.items() if key not in unset},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == code, done.stdout
    return done.stdout


def build_wheel(folder):
    """Build the wheel in this folder, and return its path."""
    call(sys.executable, "-m", "build", "--no-isolation", "--wheel", "-o", ".", ROOT, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    return wheel


def check_that_networks_are_refused(programs, folder):
    """Check that a config with networks stops before any work, in one line that names the extra."""
    (folder / "config.yaml").write_text("nn: {datasets: [sklearn/breast_cancer]}\n")
    (line,) = call(programs / "tuneworth", "run", cwd=folder, code=1).splitlines()
    assert "needs tensorflow" in line and 'pip install ".[networks]"' in line
    assert not (folder / "results").exists()
