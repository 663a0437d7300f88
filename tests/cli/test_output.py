"""The commands share --json, --quiet and --output-dir, and their exit codes are as documented."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import joblib
import jsonschema
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV

from decided_folder import QUICKLY, table
from decision_runs import X_and_y, decide_quickly
from tuneworth.cli import main
from workflow_runs import ROOT

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-m", "tuneworth"]
NOISY_MODEL = """
import os
from sklearn.linear_model import Ridge

print("noise from an import")

class Noisy(Ridge):
    def predict(self, X):
        os.write(1, b"noise from a library\\n")
        return super().predict(X)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(5).to_csv("t.csv", index=False)


def run(*arguments):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=False)


def test_json_stands_alone_on_standard_output_although_the_users_model_prints():
    Path("noisy.py").write_text(NOISY_MODEL)
    options = "--baseline noisy.Noisy --json --quiet --output-dir out --min-gain 0.5"
    done = run("decide", "t.csv", *QUICKLY, *options.split())
    assert done.returncode == 0 and "Deciding" not in done.stderr, done.stderr
    answer = json.loads(done.stdout)
    jsonschema.validate(answer, json.loads((ROOT / "docs/answer.schema.json").read_text("utf-8")))
    assert answer["min_gain"] == 0.5 and answer["baseline"]["estimator"] == "Noisy"
    files = [Path(path) for path in answer["files"].values() if path]
    assert all(path.is_file() and path.is_relative_to(Path("out").resolve()) for path in files)
    assert not Path("results").exists()

    done = run("predict", "t.csv", "--output", "p.csv", "--json")
    said = json.loads(done.stdout)
    assert "noise from a library" in done.stderr
    assert (said["rows"], said["files"]["model"]) == (60, answer["files"]["model"])


def test_each_output_folder_keeps_its_model_and_quiet_prints_only_the_answer(capsys):
    table(-5).to_csv("other.csv", index=False)
    for name, output_dir in (("t.csv", "up"), ("other.csv", "down")):
        assert main(["decide", name, *QUICKLY, "--quiet", "--output-dir", output_dir]) == 0
        printed = capsys.readouterr()
        assert printed.out.startswith("What to use") and "Report:" not in printed.out
        assert not printed.err
    Path("new.csv").write_text("x0,x1\n1,0\n")
    for options, slope in ((["--output-dir", "up"], 5), (["--output-dir", "down"], -5), ([], -5)):
        main(["predict", "new.csv", "--output", "p.csv", "--quiet", *options])
        assert pd.read_csv("p.csv")["prediction"][0] == pytest.approx(slope, abs=0.5)
    assert capsys.readouterr() == ("", "")
    table(1).to_csv("t.csv", index=False)
    for output_dir, cause in (("up", "is stale"), ("nowhere", "no model is saved in nowhere")):
        with pytest.raises(SystemExit, match=cause):
            main(["predict", "new.csv", "--output", "p.csv", "--output-dir", output_dir])


def test_audit_takes_the_same_options(capsys):
    search = GridSearchCV(Ridge(), {"alpha": [1, 10, 100]}, cv=3).fit(*X_and_y(table(5)))
    joblib.dump(search, "search.joblib")
    main(["audit", "search.joblib", "--quiet", "--output-dir", "out"])
    assert "Report:" not in capsys.readouterr().out and Path("out/audit.html").is_file()
    main(["audit", "search.joblib", "--json", "--min-gain", "0.2"])
    found = json.loads(capsys.readouterr().out)
    assert (found["best_score"], found["min_gain"]) == (search.best_score_, 0.2)


def test_the_json_of_evidence_has_the_rows_of_its_table(capsys):
    main(["evidence", "--json", "--quiet", "--output", "e.csv"])
    found, expected = json.loads(capsys.readouterr().out), pd.read_csv("e.csv")
    rows = pd.DataFrame(found["algorithms"])
    assert set(rows) == set(expected) and len(rows) > 20
    assert rows["gain"].tolist() == pytest.approx(expected["gain"].tolist(), abs=1e-5)
    assert {best["task"] for best in found["best_models"]} == {"classification", "regression"}


def test_predict_says_how_to_give_dates_that_were_the_index():
    frame = table(5).set_index(pd.date_range("2024-01-01", periods=60))
    model = decide_quickly(frame, folder=".").model
    with pytest.raises(ValueError, match=r"lacks the column.*'index'.*DatetimeIndex"):
        model.predict(frame.reset_index(drop=True))
    with pytest.raises(SystemExit, match=r"to_csv\(index_label='index'\)"):
        main(["predict", "t.csv", "--output", "p.csv"])
    frame.to_csv("dated.csv", index_label="index")
    assert main(["predict", "dated.csv", "--output", "p.csv"]) == 0


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["decide", "absent.csv", "--target", "y"], 1),
        (["predict", "t.csv", "--output", "p.csv"], 1),
        (["evidence", "NoSuchAlgorithm"], 1),
        (["decide", "t.csv", "--target", "y", "--seed", "one"], 2),
        (["audit", "t.csv", "--output-dir", "t.csv"], 2),
    ],
)
def test_a_failure_has_its_exit_code_and_prints_no_json(arguments, code):
    done = run(*arguments, "--json")
    assert (done.returncode, done.stdout) == (code, "")
    assert "tuneworth" in done.stderr and "Traceback" not in done.stderr


def test_a_terminated_decision_exits_with_130():
    arguments = ["decide", "t.csv", "--target", "y", "--minutes", "5", "--cores", "1", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *arguments], text=True, **pipes) as process:
        assert "60 rows" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        assert (process.communicate()[0], process.returncode) == ("", 130)


def test_the_manual_lists_these_exit_codes():
    page = (ROOT / "docs/automation.md").read_text("utf-8")
    assert re.findall(r"^\| (\d+) \|", page, re.MULTILINE) == ["0", "1", "2", "130"]
