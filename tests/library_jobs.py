"""This script uses each part of the library once, as a user would, in the working directory.

Tests run it in another Python: that of a new installation, or one that lacks the Unix-only names.
It imports nothing from the other test files, so it can be run on Windows too.
"""

import io
from contextlib import redirect_stdout
from pathlib import Path

import optuna
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import tuneworth
from tuneworth.cli import main

TABLE = load_breast_cancer(as_frame=True).frame.iloc[::2, [0, 1, 4, 27, 30]]
X, y = TABLE.drop(columns="target"), TABLE["target"]


def command(*arguments):
    """Run a subcommand of `tuneworth`, and return what it printed."""
    with redirect_stdout(io.StringIO()) as output:
        assert main(list(arguments)) == 0
    return output.getvalue()


def stop_and_audit_a_study():
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=0)
    study = optuna.create_study(storage="sqlite:///my study.db", sampler=sampler)
    callback = tuneworth.StopCallback()
    study.optimize(lambda trial: 1 + trial.suggest_float("x", -1, 1) ** 2, 99, callbacks=[callback])
    assert callback.reason and len(study.trials) < 99
    assert tuneworth.audit(study).best_score == study.best_value
    assert f"{len(study.trials)} trials" in command("audit", "my study.db")
    assert Path("results/audit.html").is_file()


def audit_a_grid_search():
    search = GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 3, 5]})
    result = tuneworth.audit(search.fit(X, y), X, y)
    assert result.expected_score.value <= search.best_score_


def decide_in_memory():
    answer = tuneworth.decide(X, y, trials=2, algorithms=["Linear"], cores=1, verbose=False)
    assert (answer.model.predict(X) == y).mean() > 0.9


def decide_on_a_file_and_predict():
    TABLE.assign(target=y.map({0: "bösartig", 1: "gutartig"})).to_csv("größe.csv", index=False)
    options = ["--trials", "2", "--cores", "1", "--algorithms", "LightGBM", "XGBoost"]
    assert "report.html" in command("decide", "größe.csv", "--target", "target", *options)
    command("predict", "größe.csv", "--output", "predictions.csv")
    predicted = pd.read_csv("predictions.csv", encoding="utf-8")["prediction"]
    assert (predicted == pd.read_csv("größe.csv")["target"]).mean() > 0.9


def read_the_evidence():
    assert "XGBClassifier" in command("evidence", "XGBoost")
    assert tuneworth.evidence.load_scores("paper")["algorithm"].nunique() == 26


if __name__ == "__main__":
    stop_and_audit_a_study()
    audit_a_grid_search()
    decide_in_memory()
    decide_on_a_file_and_predict()
    read_the_evidence()
