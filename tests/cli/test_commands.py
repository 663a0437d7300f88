"""`tuneworth init` and `tuneworth run`, as a user meets them."""

import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from fork_server import run_forked
from sample_tables import customers
from tuneworth import __version__
from tuneworth.cli import main
from tuneworth.pipeline.plan import make_plan
from workflow_runs import ROOT

pytestmark = pytest.mark.slow

FRAME = customers(200)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tuneworth(*arguments):
    return run_forked(["-m", "tuneworth", *arguments], capture_output=True, encoding="utf-8")


def written():
    return yaml.safe_load(Path("config.yaml").read_bytes())


def test_help_and_version_import_nothing_heavy():
    for option, expected in (("--version", __version__), ("--help", "status")):
        command = [sys.executable, "-X", "importtime", "-m", "tuneworth", option]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert expected in done.stdout
        assert not [name for name in ("numpy", "snakemake", "yaml") if name in done.stderr]


@pytest.mark.parametrize(
    ("arguments", "original"),
    [([], "config.yaml"), (["--preset", "Laptop"], "presets/laptop.yaml")],
)
def test_init_copies_the_demo_or_a_preset_and_never_overwrites(arguments, original):
    assert main(["init", *arguments]) == 0
    with pytest.raises(SystemExit, match="never overwrites"):
        main(["init", "--preset", "paper"])
    assert Path("config.yaml").read_bytes() == (ROOT / original).read_bytes()


def test_init_in_the_checkout_never_advises_moving_the_defaults(monkeypatch):
    monkeypatch.chdir(ROOT)
    with pytest.raises(SystemExit, match="Run init in another folder"):
        main(["init"])


def test_init_writes_awkward_names_so_that_they_read_back(capsys):
    path, identifier = "no, $1: #été.csv", 'id, "a"\n[b]'
    frame = FRAME.assign(**{identifier: range(200)}).rename(columns={"Churned": "1e3"})
    frame.to_csv(path, index=False)
    main(["init", "--data", path, "--target", "1E3"])
    config = make_plan({}).config.as_json()
    (entry,) = config["datasets"].values()
    assert entry == {
        **{"path": path, "target": "1e3", "task": "classification"},
        **{"drop": [identifier], "positive": "yes", "stratify": True},
    }
    assert config["tuning"]["metrics"]["classification"] == ["balanced_accuracy"]
    said = capsys.readouterr().out
    assert f"yes ({(FRAME['Churned'] == 'yes').sum()}, positive)" in said
    assert "city (3 levels)" in said and "looks like an identifier" in said


def test_init_asks_for_an_unclear_task(monkeypatch):
    FRAME.assign(stars=np.arange(200) % 5 + 1).to_csv("t.csv", index=False)
    arguments = ["init", "--data", "t.csv", "--target", "stars"]
    with pytest.raises(SystemExit, match=r"5 different numbers.*--task"):
        main(arguments)
    terminal = io.StringIO("r\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", terminal)
    main(arguments)
    assert written()["datasets"]["t"]["task"] == "regression"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["init", "--data", "chrun.csv", "--target", "x"], "Did you mean 'churn.csv'"),
        (["init", "--data", "churn.csv"], "needs --target"),
        (["init", "--data", "churn.csv", "--target", "spend"], "row 2.*use --day-first or"),
        (["init", "--target", "x"], "needs --data"),
        (["init", "--preset", "papers"], "Did you mean 'paper'"),
        (["run"], "tuneworth init"),
    ],
)
def test_refusals_write_nothing(arguments, message):
    FRAME.assign(joined=["01/02/2024", "02/03/2024"] * 100).to_csv("churn.csv", index=False)
    with pytest.raises(SystemExit, match=message):
        main(arguments)
    assert not Path("config.yaml").exists()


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


def test_status_layers_several_config_files_as_the_workflow_does(capsys):
    Path("base.yaml").write_text("tuning: {algorithms: [KernelRidge], replicates: 7}")
    Path("over.yaml").write_text("tuning: {datasets: [sklearn/diabetes]}\nnn: {datasets: []}")
    assert not main(["status", "--configfile", "base.yaml", "over.yaml"])
    rows = map(str.split, capsys.readouterr().out.splitlines())
    assert ["tuned", "replicates", "0", "0", "7"] in rows


def test_init_keeps_copies_together_and_counts_the_rows_left_out(capsys):
    pd.concat([FRAME, FRAME, FRAME.head(3).assign(Churned=None)]).to_csv("t.csv", index=False)
    main(["init", "--data", "t.csv", "--target", "Churned"])
    said = capsys.readouterr().out
    assert "200 rows are copies" in said and "rows: 3 with no target" in said
    assert written()["datasets"]["t"]["duplicates"] == "together"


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
