"""`tuneworth audit` reads every kind of saved search alike, and changes none."""

import json
import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import joblib
import optuna
import pandas as pd
import pytest
from optuna.storages.journal import JournalFileBackend

import tuneworth
from searches import finished_study, fitted_search, scaled_table
from tuneworth.cli import main
from workflow_runs import ROOT

pytestmark = pytest.mark.usefixtures("empty_folder")


@pytest.fixture
def audited(capsys):
    def run(*words):
        capsys.readouterr()
        assert main(["audit", *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def contents():
    return {path: path.read_bytes() for path in Path().glob("*") if path.is_file()}


@pytest.mark.parametrize("source", ["my #1.db", "sqlite:///my #1.db", "journal.log", "study.pkl"])
def test_an_optuna_study_is_read_from_any_storage_and_left_unchanged(source, audited):
    storage = None
    if source.endswith(".db"):
        storage = "sqlite:///plain.db"
    elif source.endswith(".log"):
        storage = optuna.storages.JournalStorage(JournalFileBackend(source))
    study = finished_study(trials=25, storage=storage, study_name="mine")
    expected = tuneworth.audit(study).to_dict()
    if storage is None:
        joblib.dump(study, source)
    elif source.endswith(".db"):
        Path("my #1.db").write_bytes(Path("plain.db").read_bytes())
    before = contents()
    assert audited(source) == expected and contents() == before
    assert "Audit of mine" in Path("results/audit.html").read_text("utf-8")


def test_a_storage_with_several_studies_needs_a_name(audited):
    for name, trials in [("first", 3), ("second", 4)]:
        finished_study(trials=trials, storage="sqlite:///studies.db", study_name=name)
    with pytest.raises(SystemExit, match=r"'first' and 'second'\. Choose one with --study"):
        main(["audit", "studies.db"])
    with pytest.raises(SystemExit, match="Did you mean 'second'"):
        main(["audit", "studies.db", "--study", "secnd"])
    assert audited("studies.db", "--study", "Second")["trials"] == 4


def with_a_separator_row(frame, path):
    header, rows = frame.to_csv(index=False).split("\n", 1)
    Path(path).write_text(f"{header}\n{','.join('-' * frame.shape[1])}\n{rows}")


def with_a_title(frame, path):
    Path(path).write_text("My search\n\n" + frame.to_csv(index=False).replace("\n", "\n\n", 3))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv", lambda frame, path: frame.to_csv(path)),
        ("b.csv", lambda frame, path: frame.to_csv(path, sep=";", decimal=",", encoding="utf-16")),
        (
            "c.tsv.gz",
            lambda frame, path: frame.rename(
                columns=lambda key: key if "param_" in key else key.upper()
            ).to_csv(path, sep="\t"),
        ),
        ("d.csv", with_a_title),
        ("f.csv", with_a_separator_row),
        ("e.xlsx", lambda frame, path: frame.to_excel(path, index=False)),
    ],
)
def test_cv_results_give_the_same_findings_however_they_were_saved(name, save, audited):
    save(pd.DataFrame(fitted_search().cv_results_), name)
    found, expected = audited(name), tuneworth.audit(fitted_search().cv_results_).to_dict()
    for key in [
        "trials",
        "best_score",
        "best_params",
        "expected_score",
        "forecast",
        "importances",
        "seconds",
    ]:
        assert found[key] == pytest.approx(expected[key]), key


def test_with_the_data_a_saved_search_gets_the_same_verdict_as_from_python(audited, capsys):
    (X, y), search = scaled_table(), fitted_search()
    X.assign(price=y).to_csv("t.csv", index=False, sep=";", decimal=",")
    joblib.dump(search, "search.joblib")
    found = audited("search.joblib", "--data", "t.csv", "--target", "price")
    assert found["gain"] == pytest.approx(tuneworth.audit(search, X, y).to_dict()["gain"], abs=1e-3)
    pd.DataFrame(search.cv_results_).to_csv("results.csv")
    words = "audit results.csv --data t.csv --target price --estimator sklearn.svm.SVR --trials 50"
    assert main([*words.split(), "--output-dir", "out"]) == 0
    printed = capsys.readouterr().out
    assert (
        "Tuning paid" in printed and "50 more trials" in printed and Path("out/audit.html").exists()
    )


def other_database(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("create table orders (id)")


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("sqlite:///absent.db", lambda path: None, "there is no file absent.db"),
        ("empty.db", lambda path: Path(path).touch(), "the file is empty"),
        ("orders.db", other_database, "holds no Optuna study"),
        ("cut.db", lambda path: Path(path).write_bytes(b"SQLite format 3\0xyz"), "cannot be read"),
        ("model.pkl", lambda path: joblib.dump([1], path), "a list is no search"),
        ("noise.pkl", lambda path: Path(path).write_text("noise"), "cannot be read as a search"),
        ("t.csv", lambda path: Path(path).write_text("a,b\n1,2\n"), "no column mean_test_score"),
        (
            "u.csv",
            lambda path: Path(path).write_text("mean_test_score,param_a\n1,1\ngood,2\n"),
            "'good' in row 3",
        ),
        ("nodriver://me:hunter2@/db", lambda path: None, r"^(?!.*hunter2).*URL cannot be read"),
    ],
)
def test_what_is_no_search_is_refused_and_nothing_is_written(name, write, message):
    write(name)
    before = contents()
    with pytest.raises(SystemExit, match=message):
        main(["audit", name])
    assert contents() == before and not Path("results").exists()


def test_a_page_of_ours_is_replaced_also_if_an_earlier_release_wrote_it():
    joblib.dump(fitted_search(), "search.joblib")
    Path("audit.html").write_text("<!DOCTYPE html><title>tuneworth report</title>")
    for _ in range(2):
        assert main(["audit", "search.joblib", "--output-dir", "."]) == 0
    assert "<title>Audit of RandomizedSearchCV" in Path("audit.html").read_text("utf-8")


def test_a_page_of_the_users_is_never_overwritten():
    joblib.dump(fitted_search(), "search.joblib")
    Path("audit.html").write_text("mine")
    with pytest.raises(SystemExit, match="is no page of ours"):
        main(["audit", "search.joblib", "--output-dir", "."])
    assert Path("audit.html").read_text() == "mine"


@pytest.mark.slow
def test_the_example_audits_a_plain_optuna_study_from_sqlite(capsys, audited):
    example = runpy.run_path(str(ROOT / "examples/audit_optuna.py"), run_name="__main__")
    assert "On new rows, expect" in " ".join(capsys.readouterr().out.split())
    assert (
        example["result"].verdict
        and audited("studies.db")["best_score"] == example["result"].best_score
    )
