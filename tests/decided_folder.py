"""A folder in which `tuneworth decide` has finished once, and of which each test gets a copy."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tuneworth.cli import main

QUICKLY = ["--target", "y", "--algorithms", "Linear", "--trials", "1", "--cores", "1"]


def table(slope):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(60, 2))).add_prefix("x").round(4)
    return X.assign(y=slope * X["x0"] + 0.5 * rng.normal(size=60))


@pytest.fixture(scope="session")
def first_decision(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("decided"))
        Path("north").mkdir()
        table(5).to_csv("north/data.csv", index=False)
        Path("new.csv").write_text("x0,x1\n1,0\n")
        main(["decide", "north/data.csv", *QUICKLY])
    return folder


@pytest.fixture
def decided(first_decision, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first_decision, tmp_path / "moved"))
