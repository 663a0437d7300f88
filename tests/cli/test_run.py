"""`tuneworth run` explains each expected fault in a few lines."""

import os
from pathlib import Path

import pytest
import yaml

from fork_server import run_forked
from sample_tables import customers
from tuneworth.cli import main

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("empty_folder")]

FRAME = customers(200)


def tuneworth(*arguments):
    return run_forked(["-m", "tuneworth", *arguments], capture_output=True, encoding="utf-8")


def test_run_explains_a_fault_then_a_lock_and_redoes_nothing_after_a_move(tmp_path, monkeypatch):
    name = "kunden $(x) 'é' {a}"
    (first := tmp_path / "mein Büro").mkdir()
    monkeypatch.chdir(first)
    FRAME.assign(row=range(200)).to_csv(path := f"{name}.csv", index=False)
    entry = {"path": path, "target": "Churn", "task": "classification"}
    tuning = {"datasets": [name], "algorithms": ["RidgeClassifier"], "trials": 2}
    tuning["metrics"] = {"classification": ["accuracy"]}
    config = {
        "output_dir": "out",
        "datasets": {name: entry},
        "tuning": tuning,
        "nn": {"datasets": []},
    }

    Path("config.yaml").write_text(yaml.safe_dump(config))
    gate = "out/workflow/checked/tuning_datasets.json"
    failed = tuneworth("run", "--cores", "1", gate)
    assert failed.returncode == 1
    assert failed.stderr.count("Did you mean 'Churned'?") == 1
    assert len(failed.stderr.splitlines()) < 10, failed.stderr

    entry["target"] = "Churned"
    Path("config.yaml").write_text(yaml.safe_dump(config))
    (locks := Path(".snakemake/locks")).mkdir(exist_ok=True)
    (locks / "0.output.lock").write_text("out/report.html\n")
    assert "tuneworth run --unlock" in tuneworth("run").stderr
    assert tuneworth("run", "--unlock").returncode == 0

    done = tuneworth("run", gate)
    assert done.returncode == 0, done.stderr
    assert "[2/2]" in done.stderr and "“row” (looks like an identifier)" in done.stderr
    assert done.stdout == f"Results: {first / 'out'}\n"

    monkeypatch.chdir(first.rename(tmp_path / "moved"))
    os.utime(path)
    assert tuneworth("run", gate).stderr == "Everything is up to date.\n"


def test_no_output_lands_on_an_input():
    config = {"output_dir": ".", "tuning": {"datasets": ["t"]}, "nn": {"datasets": []}}
    config["datasets"] = {
        "t": {"path": "tables/models.csv", "target": "Churned", "task": "classification"}
    }
    Path("tables").mkdir()
    FRAME.to_csv("tables/models.csv", index=False)
    Path("config.yaml").write_text(yaml.safe_dump(config))
    assert "a run would overwrite tables/models.csv" in tuneworth("run").stderr

    config["datasets"]["t"]["path"] = str(Path("tables/models.csv").rename("tables/mine.csv"))
    Path("config.yaml").write_text(text := yaml.safe_dump(config))
    assert tuneworth("run", "--until", "save_plan").returncode == 0
    assert Path("config.yaml").read_text() == text
    assert "job_minutes" in Path("config.merged.yaml").read_text()


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        (["modles"], "tuneworth: unknown target 'modles'. Did you mean 'models'?"),
        (
            ["--directory", "config.yaml/x", "--configfile", "config.yaml"],
            "tuneworth: Not a directory",
        ),
        (["--config", "output_dir=config.yaml/x"], "Not a directory"),
    ],
)
def test_an_expected_fault_ends_in_one_line(arguments, line):
    main(["init"])
    done = tuneworth("run", *arguments)
    (said,) = (text for text in done.stderr.splitlines() if not text.startswith("Steps"))
    assert done.returncode == 1 and line in said
