"""A stale model does not predict, and each table keeps a model of its own."""

from pathlib import Path

import pandas as pd
import pytest

import tuneworth
from decided_folder import QUICKLY, table
from tuneworth.cli import main

pytestmark = pytest.mark.slow

PREDICT = ["predict", "new.csv", "--output", "out.csv"]


def predicted_slope(*options):
    main([*PREDICT, *options])
    return round(pd.read_csv("out.csv")["prediction"].iloc[0])


def test_a_model_of_a_table_that_has_changed_predicts_only_if_it_is_named(decided):
    assert predicted_slope() == 5
    table(-5).assign(y=1).to_csv("north/data.csv", index=False)
    with pytest.raises(SystemExit, match="nothing to predict"):
        main(["decide", "north/data.csv", *QUICKLY])
    with pytest.raises(SystemExit, match=r"stale: north/data\.csv has changed.*--model results"):
        main(PREDICT)
    assert predicted_slope("--model", "results/decide/data/model.joblib") == 5


def test_a_model_is_stale_once_a_run_with_other_settings_has_failed(decided):
    with pytest.raises(SystemExit, match="cannot be imported"):
        main(["decide", "north/data.csv", *QUICKLY, "--baseline", "absent.Model"])
    with pytest.raises(SystemExit, match="stale: its settings have changed"):
        main(PREDICT)


def test_two_tables_of_one_name_keep_their_models_and_a_changed_one_replaces_its_own(decided):
    Path("south").mkdir()
    for slope in (-3, -4):
        table(slope).to_csv("south/data.csv", index=False)
        main(["decide", "south/data.csv", *QUICKLY])
    assert predicted_slope() == predicted_slope("--dataset", "data_2") == -4
    assert predicted_slope("--dataset", "data") == 5
    assert len(list(Path("results/decide").glob("*/model.joblib"))) == 2


def test_two_frames_in_one_folder_keep_their_models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.csv").write_text("x0,x1\n1,0\n")
    for slope in (5, -3, 5):
        tuneworth.decide(table(slope), "y", algorithms="Linear", trials=1, cores=1, folder=".")
    assert [predicted_slope("--dataset", name) for name in ("table", "table_2")] == [5, -3]
    assert len(list(Path("given").iterdir())) == 2
