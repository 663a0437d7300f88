import compileall
import os
import signal
from pathlib import Path

import pytest

pytest_plugins = ["decided_folder"]

# As in the workflow's jobs. A worker that is forked after OpenMP has started its threads hangs.
os.environ["OMP_NUM_THREADS"] = "1"

# A shell's `&` and nohup make a process ignore these, and the runs that tests interrupt inherit it.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

# Where PYTHONDONTWRITEBYTECODE is set, every job that a test starts would compile the package anew.
compileall.compile_dir(Path(__file__).parents[1] / "scripts/tuneworth", quiet=2)


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Make an empty folder the working directory, where the command looks for config.yaml."""
    monkeypatch.chdir(tmp_path)


def pytest_collection_modifyitems(items):
    """Start with the longest files, so that no core waits for one of them at the end.

    Those are the runs of the workflow, followed by the other files that have a slow test.
    """
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: (item.path.parent.name != "workflow", item.path not in slow_files))
