"""The library works without the names that Windows lacks, and the workflow says what it needs.

These tests hide the names from a Python on this system. That cannot show how Windows treats paths,
open files and processes.
"""

import os
import subprocess
import sys

import pytest

from workflow_runs import ROOT

# Python runs a module named sitecustomize at start-up, in the worker processes too.
HIDE_UNIX_NAMES = """
import os, signal, sys
import psutil  # Its code for Linux needs these names, and on Windows it has other code.

sys.modules.update(dict.fromkeys(["fcntl", "resource", "termios"]))
for name in ["SIGHUP", "SIGXCPU", "SIGQUIT", "SIGALRM", "SIGUSR1", "SIGPIPE", "alarm", "setitimer"]:
    delattr(signal, name)
for name in ["fork", "register_at_fork", "killpg", "getpgid", "setpgid", "setsid", "nice"]:
    delattr(os, name)
"""


@pytest.fixture
def python(tmp_path):
    """Give a function that runs Python in an empty folder, without the Unix-only names."""
    (tmp_path / "sitecustomize.py").write_text(HIDE_UNIX_NAMES)
    (folder := tmp_path / "work").mkdir()
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT / "scripts")])}

    def run(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")

    return run


@pytest.mark.slow
def test_the_library_does_its_jobs(python):
    assert "ModuleNotFoundError" in python("-c", "import fcntl").stderr
    done = python(ROOT / "tests/library_jobs.py")
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr


@pytest.mark.parametrize("command", ["run", "report"])
def test_a_command_that_starts_the_workflow_says_in_one_line_what_it_needs(python, command):
    done = python("-m", "tuneworth", command)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and line.startswith("tuneworth: the workflow needs Linux or macOS")


@pytest.mark.slow
def test_the_snakefile_says_so_too(python):
    done = python("-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--dry-run")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith("tuneworth: the workflow needs Linux or macOS")
