"""`tuneworth decide`, as its users run it."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from decision_problems import ridge
from decision_runs import customers, features, linear
from tuneworth.cli import main
from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.decide_config import config_files, with_earlier_options
from workflow_runs import ROOT, Study, wait_until

pytestmark = pytest.mark.slow

COMMAND = ["decide", "my customers.csv", "--target", "Y", "--algorithms", "linear", "LightGBM"]
USE_MODEL = """
import sys, joblib, pandas as pd
sys.modules["tuneworth"] = None
model, rows = joblib.load(sys.argv[1]), pd.read_csv("new.csv")
chances = pd.DataFrame(model.predict_proba(rows), columns=model.classes_)
chances.assign(prediction=model.predict(rows)).to_csv("used.csv")
"""


def study_of_customers(folder):
    study = Study(folder, {})
    customers().to_csv(study.folder / "my customers.csv", index=False, sep=";", decimal=",")
    return study


@pytest.fixture(scope="module")
def decided(tmp_path_factory):
    study = study_of_customers(tmp_path_factory.mktemp("decide"))
    study.said = study.tuneworth(*COMMAND, "--trials", "3", "--cores", "2")
    (study.own_folder,) = (path.parent for path in study.results.glob("decide/*/model.joblib"))
    return study


def test_the_answer_is_short_and_opens_the_page_with_one_picture(decided):
    assert "Columns left out: “customer_id”" in decided.said
    assert len(decided.said.splitlines()) < 34 and "ROC AUC" in decided.said
    page = (decided.results / "report.html").read_text()
    opening = page[page.index("<header>") : page.index("</header>")]
    instruction = re.search(r'<p class="instruction">([^<]*)</p>', opening)[1]
    assert len((decided.results / "findings.txt").read_text().split()) <= 150
    assert instruction in " ".join(decided.said.split()) and opening.count("<img") == 1
    assert opening.count("<li>") == 2 and "<title>Is tuning worth it on my customers?" in page
    assert "study is off" not in page


def test_plain_scikit_learn_recomputes_every_score(decided):
    table = pd.read_csv(decided.results / "tables/decision.csv").set_index("step")
    steps = ["constant", "baseline", "tuned", "blend", "half_rows"]
    assert list(table.index) == [*steps, "more_tuning"] and table["optimism"]["tuned"] >= 0
    assert table["chance"].dropna().between(0, 1).index.tolist() == ["tuned", "blend"]
    assert table["recommended"].sum() == 1
    lines = pd.read_csv(decided.own_folder / "predictions.csv")
    assert lines["truth"].tolist() == customers()["y"][lines["row"]].tolist()
    for step, own in lines.groupby("step"):
        assert sorted(own["row"]) == list(range(300))
        folds = (fold for _, fold in own.groupby(["repeat", "fold"]))
        score = np.mean([roc_auc_score(fold["truth"] == "left", fold["p_left"]) for fold in folds])
        assert table["score"][step] == pytest.approx(score, abs=1e-6)
        assert table["gain"][step] == pytest.approx(score - table["score"]["baseline"], abs=1e-6)


def test_the_model_takes_raw_new_rows_and_needs_no_tuneworth(decided):
    new = customers(1000, seed=1)
    new.loc[0, "city"] = new.loc[1, "x0"] = None
    new.loc[2, "city"] = "Lima"
    new[["city", "x1", "x0"]].to_csv(decided.folder / "new.csv", index=False)
    command = [sys.executable, "-c", USE_MODEL, decided.own_folder / "model.joblib"]
    done = subprocess.run(command, cwd=decided.folder, check=True, capture_output=True, text=True)
    assert all("Lima" in line for line in done.stderr.splitlines() if "Warning" in line)
    assert "Lima" in done.stderr
    used = pd.read_csv(decided.folder / "used.csv")
    assert roc_auc_score(new["y"] == "left", used["left"]) > 0.93
    assert np.mean(used["prediction"] == new["y"]) > 0.87


def test_predict_finds_the_model_and_overwrites_only_predictions(decided):
    new = customers(50, seed=2).drop(columns=["y", "customer_id"])
    new[["x1", "city", "x0"]].to_csv(decided.folder / "next.csv", index=False, sep=";", decimal=",")
    for _ in range(2):
        said = decided.tuneworth("predict", "next.csv", "--output", "out.csv")
    assert "50 predictions" in said
    lines, model = (
        pd.read_csv(decided.folder / "out.csv"),
        joblib.load(decided.own_folder / "model.joblib"),
    )
    assert list(lines) == ["prediction", "p_left", "p_stayed"]
    assert lines[["p_left", "p_stayed"]].to_numpy() == pytest.approx(model.predict_proba(new))
    assert "other than predictions" in decided.tuneworth(
        "predict", "next.csv", "-o", "my customers.csv", code=1
    )
    new.drop(columns="x0").to_csv(decided.folder / "short.csv", index=False)
    assert "lacks the column(s) 'x0'" in decided.tuneworth(
        "predict", "short.csv", "-o", "out.csv", code=1
    )
    assert pd.read_csv(decided.folder / "out.csv").equals(lines)


def test_trials_reproduce_on_other_cores_and_when_added_later(decided, tmp_path):
    study = study_of_customers(tmp_path)
    study.tuneworth(*COMMAND, "--trials", "2", "--cores", "1")
    before = study.records()
    study.tuneworth(*COMMAND, "--trials", "3", "--cores", "1")
    assert before.items() < study.records().items()
    assert study.scores("tables/decision.csv") == decided.scores("tables/decision.csv")
    predictions = decided.own_folder.relative_to(decided.results) / "predictions.csv"
    assert study.rows(predictions) == decided.rows(predictions)


def test_the_workflow_finds_the_commands_records_and_makes_only_a_lost_one_again(decided, tmp_path):
    study = Study(shutil.copytree(decided.folder, tmp_path / "moved"), {})
    assert not study.planned("decide", save=False)
    before = study.records()
    (study.results / (lost := min(before))).unlink()
    study.run("decide", save=False)
    assert {path for path, written in study.records().items() if written != before[path]} == {lost}
    assert study.scores("tables/decision.csv") == decided.scores("tables/decision.csv")
    study.run("decide", "--forcerun", "decide_dataset", save=False)
    assert study.records().keys() == before.keys() and not before.items() & study.records().items()


def test_status_and_report_know_of_it_and_train_nothing(decided):
    before, decision = decided.records(), (decided.own_folder / "decision.json").read_bytes()
    assert re.search(r"decisions +1 +0 +0", decided.tuneworth("status"))
    assert "a finished run" in decided.tuneworth("report")
    opening = (decided.results / "findings.txt").read_text()
    assert opening.count("What to use for my customers") == 1
    assert decided.records() == before
    assert (decided.own_folder / "decision.json").read_bytes() == decision


def test_a_timed_run_builds_on_a_killed_one_and_leaves_the_users_config_alone(tmp_path):
    """The config has the demo's studies on, and an algorithm that hangs."""
    hanging = {"class": "faulty.Faulty", "task": "regression", "fixed": {"fault": "hang"}}
    study = Study(tmp_path, {"algorithms": {"Slow": hanging | {"space": {"alpha": [1]}}}})
    study.save()
    shutil.copy(ROOT / "tests/faulty.py", tmp_path)
    config, (X, rng) = (tmp_path / "config.yaml").read_text(), features(200)
    X.assign(y=X["x0"] + rng.normal(size=200)).to_csv(tmp_path / "t.csv", index=False)
    command = ["decide", "t.csv", "--target", "y", "--algorithms"]

    first = [sys.executable, "-m", "tuneworth", *command, "Linear", "LightGBM", "--minutes", "9"]
    with subprocess.Popen(first, cwd=tmp_path, start_new_session=True) as process:
        try:
            wait_until(lambda: len(study.records()) > 8)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    before = study.records()

    said = study.tuneworth(*command, "Linear", "LightGBM", "Slow", "--minutes", "0.3")
    assert before.items() < study.records().items()
    assert "a linear model" in said and "trials (Slow) ran too long" in " ".join(said.split())
    assert re.search(r"Deciding: [\d.]+ s left, \d+ trials done, best R² so far 0\.\d", said)
    assert (tmp_path / "config.yaml").read_text() == config
    before = study.records()
    study.tuneworth(*command, "Linear", "LightGBM", "Slow", "--minutes", "0.3")
    assert study.records() == before
    assert (study.results / "decide/report.html").exists() and not (
        study.results / "tuning"
    ).exists()

    with (tmp_path / "decide.yaml").open("a") as ours:
        ours.write("seed: 5\n")
    assert "has your edits" in study.tuneworth(*command, "Linear", code=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "needs --target"),
        (["--target", "y", "--minutes", "two"], "decide.minutes"),
        (["--target", "y", "--metric", "r2"], "no metric for the classification"),
    ],
)
def test_a_slip_is_named_and_nothing_is_written(tmp_path, arguments, message):
    study = study_of_customers(tmp_path)
    assert message in study.tuneworth("decide", "my customers.csv", *arguments, code=1)
    assert [path.name for path in tmp_path.iterdir()] == ["my customers.csv"]


def test_the_command_adds_to_the_users_entry_and_names_a_second_target_apart(decided, monkeypatch):
    joined = with_earlier_options({"drop": ["a"], "decimal": ","}, {"drop": ["b", "a"]})
    assert joined == {"drop": ["a", "b"], "decimal": ","}
    monkeypatch.chdir(decided.folder)
    files, table = config_files(Path()), Path("my customers.csv")
    names = [files.entry_for(table, target, load_config())[0] for target in ("Y", "city")]
    assert names == ["my customers", "my customers_city"]


def test_a_well_tuned_pipeline_is_kept_and_the_command_takes_it_from_a_file(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (frame := linear()).to_csv("t.csv", index=False)
    joblib.dump(fitted := ridge(1).fit(frame.drop(columns="y"), frame["y"]), "mine.joblib")
    (tmp_path / "space.yaml").write_text("scale__with_std: [true, false]\n")
    options = "--baseline mine.joblib --space space.yaml --trials 4 --algorithms Linear --cores 1"
    assert main(["decide", "t.csv", "--target", "y", *options.split()]) == 0
    said = capsys.readouterr().out
    assert "Tuning your model has not paid" in said and "Keep your Ridge pipeline as it is" in said
    assert "set_params" not in said
    tried = pd.read_csv("results/tables/decision_algorithms.csv").set_index("algorithm")
    assert tried.loc["Linear on your features", "default"] > 0.8
    assert main(["predict", "t.csv", "-o", "out.csv"]) == 0
    expected = fitted.predict(frame.drop(columns="y"))
    assert pd.read_csv("out.csv")["prediction"].to_numpy() == pytest.approx(expected)

    (tmp_path / "space.yaml").write_text("")
    with pytest.raises(SystemExit, match="names no parameter"):
        main(["decide", "t.csv", "--target", "y", *options.split()])
    options = options.replace("mine.joblib --space space.yaml", "results/decide/t/model.joblib")
    with pytest.raises(SystemExit, match="cannot be the baseline"):
        main(["decide", "t.csv", "--target", "y", *options.split()])
