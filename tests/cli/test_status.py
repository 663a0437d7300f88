"""`tuneworth status` reads the config as the workflow does."""

from pathlib import Path

import pytest

from tuneworth.cli import main

pytestmark = pytest.mark.usefixtures("empty_folder")


def test_status_layers_several_config_files_as_the_workflow_does(capsys):
    Path("base.yaml").write_text("tuning: {algorithms: [KernelRidge], replicates: 7}")
    Path("over.yaml").write_text("tuning: {datasets: [sklearn/diabetes]}\nnn: {datasets: []}")
    assert not main(["status", "--configfile", "base.yaml", "over.yaml"])
    rows = map(str.split, capsys.readouterr().out.splitlines())
    assert ["tuned", "replicates", "0", "0", "7"] in rows
