"""No stale model predicts, and no file of the user's or of another table is overwritten."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import tuneworth
from decision_runs import features
from tuneworth.cli import main
from tuneworth.pipeline.locks import locked
from workflow_runs import Study, tuning_only

pytestmark = pytest.mark.slow

QUICKLY = ["--target", "y", "--algorithms", "Linear", "--trials", "1", "--cores", "1"]
PREDICT = ["predict", "new.csv", "--output", "out.csv"]


def table(slope):
    X, rng = features(60, 2)
    return X.assign(y=slope * X["x0"] + 0.5 * rng.normal(size=60))


def predicted_slope(*options):
    main([*PREDICT, *options])
    return round(pd.read_csv("out.csv")["prediction"].iloc[0])


@pytest.fixture(scope="module")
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


def test_a_model_of_a_table_that_has_changed_predicts_only_if_it_is_named(decided):
    assert predicted_slope() == 5
    table(-5).assign(y=1).to_csv("north/data.csv", index=False)
    with pytest.raises(SystemExit, match="nothing to predict"):
        main(["decide", "north/data.csv", *QUICKLY])
    with pytest.raises(SystemExit, match=r"stale: north/data\.csv has changed.*--model results"):
        main(PREDICT)
    assert predicted_slope("--model", "results/decide/data/model.joblib") == 5


def test_a_model_is_stale_once_a_run_with_other_settings_has_failed(decided):
    with pytest.raises(SystemExit, match="cannot import"):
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


def test_an_edited_script_stays_and_the_new_one_is_written_beside_it(decided, capsys):
    script = Path("results/decide/data/rebuild.py")
    script.write_text(mine := script.read_text() + "# mine\n")
    rows = script.with_suffix(".parquet").read_bytes()
    table(-5).to_csv("north/data.csv", index=False)
    main(["decide", "north/data.csv", *QUICKLY])
    assert script.read_text() == mine and script.with_suffix(".parquet").read_bytes() == rows
    new = script.with_name("rebuild_2") / "rebuild.py"
    assert f"Script: {new.resolve()}" in capsys.readouterr().out
    assert pd.read_parquet(new.with_suffix(".parquet"))["y"].corr(table(-5)["y"]) > 0.999


def test_a_script_that_a_release_wrote_is_set_aside(decided):
    (script := Path("results/decide/data/rebuild.py")).write_text("# perhaps edited\n")
    main(["decide", "north/data.csv", *QUICKLY])
    assert (script.with_name("earlier") / "rebuild.py").read_text() == "# perhaps edited\n"
    assert "def predict" in script.read_text()


def test_a_run_that_the_lock_refuses_changes_nothing(decided):
    config = Path("config.yaml").read_text()
    with locked(Path("results")):
        with pytest.raises(SystemExit, match="another run is using results"):
            main(["decide", "north/data.csv", *QUICKLY, "--drop", "x1"])
        done = Study(Path.cwd(), {}).run("decide", "--forceall", save=False, check=False)
    assert done.returncode and "another run is using results" in done.stdout
    assert Path("config.yaml").read_text() == config


@pytest.mark.parametrize("name", ["report.html", "config.yaml", "tables/decision.csv"])
def test_a_file_of_the_users_among_the_results_stops_a_first_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(5).to_csv("data.csv", index=False)
    Path("results/tables").mkdir(parents=True)
    (mine := Path("results", name)).write_text("mine")
    with pytest.raises(SystemExit, match=f"would overwrite results/{name}, which tuneworth"):
        main(["decide", "data.csv", *QUICKLY])
    assert mine.read_text() == "mine" and not Path("config.yaml").exists()


def test_a_page_of_the_users_stops_a_later_run_of_the_workflow_too(decided):
    Path("results/report.html").write_text("mine")
    done = Study(Path.cwd(), tuning_only(["sklearn/iris"], ["MultinomialNB"])).run(check=False)
    assert "would overwrite results/report.html" in done.stdout
    assert Path("results/report.html").read_text() == "mine"
