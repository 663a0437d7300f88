"""`tuneworth init` writes a config that reads back, or refuses and writes nothing."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from sample_tables import customers
from tuneworth.cli import main
from tuneworth.pipeline.plan import make_plan
from workflow_runs import ROOT

pytestmark = pytest.mark.usefixtures("empty_folder")

FRAME = customers(200)


def written():
    return yaml.safe_load(Path("config.yaml").read_bytes())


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


def test_init_keeps_copies_together_and_counts_the_rows_left_out(capsys):
    pd.concat([FRAME, FRAME, FRAME.head(3).assign(Churned=None)]).to_csv("t.csv", index=False)
    main(["init", "--data", "t.csv", "--target", "Churned"])
    said = capsys.readouterr().out
    assert "200 rows are duplicates" in said and "rows: 3 with no target" in said
    assert written()["datasets"]["t"]["duplicates"] == "together"
