"""A run that finds its folder locked changes nothing there."""

from pathlib import Path

import pytest

from decided_folder import QUICKLY
from tuneworth.cli import main
from tuneworth.pipeline.locks import locked
from workflow_runs import Study

pytestmark = pytest.mark.slow


def test_a_run_that_the_lock_refuses_changes_nothing(decided):
    config = Path("config.yaml").read_text()
    with locked(Path("results")):
        with pytest.raises(SystemExit, match="another run is using results"):
            main(["decide", "north/data.csv", *QUICKLY, "--drop", "x1"])
        done = Study(Path.cwd(), {}).run("decide", "--forceall", save=False, check=False)
    assert done.returncode and "another run is using results" in done.stdout
    assert Path("config.yaml").read_text() == config
