"""Without the extra `networks`, everything but the network study works.

tests/workflow/test_installs.py checks the same in real installations.
"""

from pathlib import Path

import pytest

from tuneworth.cli import main
from tuneworth.config.loading import read_config
from tuneworth.pipeline import networks_extra
from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.plan import make_plan
from workflow_runs import ROOT

pytestmark = pytest.mark.usefixtures("empty_folder")


@pytest.fixture(autouse=True)
def without_tensorflow(monkeypatch):
    missing = {"tensorflow": None}
    monkeypatch.setattr(networks_extra, "installed_version", lambda name: missing.get(name, "1"))


@pytest.mark.parametrize("preset", [None, "demo", "paper"])
def test_init_turns_the_networks_off_and_changes_nothing_else(preset, capsys):
    main(["init", "--preset", preset] if preset else ["init"])
    full = load_config(read_config(ROOT / f"presets/{preset}.yaml") if preset else {})
    assert load_config(read_config(Path("config.yaml"))) == full.but(nn=full.nn.but(datasets=[]))
    said = capsys.readouterr().out
    assert 'pip install ".[networks]"' in said and f"[{full.nn.datasets[0]}]" in said
    assert Path("config.yaml").read_text().partition("\nnn:")[2].count("  datasets:") == 1


def test_init_copies_a_preset_without_networks_and_refuses_one_with_nothing_else(capsys):
    with pytest.raises(SystemExit, match=r"only trains networks. First install .* `networks`"):
        main(["init", "--preset", "networks"])
    main(["init", "--preset", "laptop"])
    assert Path("config.yaml").read_bytes() == (ROOT / "presets/laptop.yaml").read_bytes()
    assert "network" not in capsys.readouterr().out


def test_the_report_lists_no_version_of_a_library_that_is_not_installed():
    libraries = make_plan({"nn": {"datasets": []}}).libraries
    assert "keras" in libraries and "tensorflow" not in libraries
