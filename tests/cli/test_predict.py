"""Using a decision's model: on files through `predict`, and rebuilt by its plain script."""

import os
import subprocess
import sys
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest

from decision_runs import PlannedDecision, customers, features
from tuneworth.cli import main
from tuneworth.core.errors import UserError
from tuneworth.data.column_types.cells import RowReader
from tuneworth.data.reading import batches, delimited
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Column
from tuneworth.decision_study.loading import load_inputs
from tuneworth.decision_study.rebuild_files import write_script
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.records import ModelMember, Step
from tuneworth.decisions.train.budget import Resources
from tuneworth.decisions.train.final_fit import fit_recommended_model
from tuneworth.pipeline.predictions import predict_file

pytestmark = pytest.mark.slow


def dated_customers(rows, seed):
    frame, rng = customers(rows, seed).drop(columns="customer_id"), np.random.default_rng(seed)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, rows), "D")
    return frame.assign(x1=(frame["x1"] * 1000).round(1), member=rng.choice(["yes", "no"], rows))


NEW = dated_customers(90, seed=1).replace({"city": {"Bern": "Lima"}})


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    frame = dated_customers(300, seed=0)
    frame["day"] = frame["day"].dt.strftime("%d/%m/%Y")
    folder = tmp_path_factory.mktemp("predict")
    return PlannedDecision(folder, frame, "classification", ["Linear"], trials=1).model_path


def predicted(model, path, **options):
    said = predict_file(model, path, output := path.with_name("out.csv"), DatasetOptions(**options))
    return pd.read_csv(output), "\n".join(said.warnings)


def with_title_and_blank_rows(path):
    header, *rows = NEW.to_csv(index=False).splitlines()
    path.write_text("\n".join(["Customers", "", header, *rows[:9], "", header, *rows[9:]]))


WRITERS = {
    "a.csv": lambda path: NEW.drop(columns="y").iloc[:, ::-1].to_csv(path, index=False),
    "b.csv": lambda path: NEW.to_csv(
        path, sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y"
    ),
    "c.txt": lambda path: NEW.rename(columns=str.upper).to_csv(path, sep="\t", encoding="utf-16"),
    "d.csv.gz": lambda path: NEW.assign(city=NEW["city"].str.upper()).to_csv(
        path, index=False, encoding="utf-8-sig"
    ),
    "e.csv": with_title_and_blank_rows,
    "f.csv": lambda path: NEW.to_csv(path, date_format="%m/%d/%Y"),
    "g.parquet": lambda path: NEW.assign(member=NEW["member"] == "yes").to_parquet(path),
    "h.xlsx": lambda path: NEW.to_excel(path, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_in_any_spelling_gets_the_models_own_predictions(model, tmp_path, monkeypatch, name):
    monkeypatch.setattr(batches, "BATCH_BYTES", 1000)
    monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 0)
    monkeypatch.setattr(batches, "_LEAST_ROWS", 1)
    WRITERS[name](tmp_path / name)
    lines, said = predicted(model, tmp_path / name)
    assert lines["prediction"].tolist() == joblib.load(model).predict(NEW).tolist()
    assert lines[["p_left", "p_stayed"]].to_numpy() == pytest.approx(
        joblib.load(model).predict_proba(NEW)
    )
    assert f"{(NEW['city'] == 'Lima').sum()} cell(s) of a category that the model never saw" in said


def test_one_row_is_read_by_the_studys_conventions_unless_told_otherwise(model, tmp_path):
    (path := tmp_path / "one.csv").write_text('x0,x1,city,day,member\n1,"1,100",,01/02/2024,no\n')
    for options, x1, day in [
        ({}, 1100, "2024-02-01"),
        ({"decimal": ",", "day_first": False}, 1.1, "2024-01-02"),
    ]:
        row = pd.DataFrame([{"x0": 1, "x1": x1, "city": None, "day": day, "member": "no"}])
        expected = joblib.load(model).predict_proba(row)[0, 0]
        assert predicted(model, path, **options)[0]["p_left"].tolist() == pytest.approx([expected])


def test_a_row_with_no_value_is_predicted_and_named(model, tmp_path):
    header, rows = NEW.drop(columns="y").to_csv(index=False).split("\n", 1)
    (path := tmp_path / "units.csv").write_text(f"{header}\n-,-,,,\n{rows}")
    lines, said = predicted(model, path)
    assert len(lines) == len(NEW) + 1 and "no value in any feature, first row 2" in said


def test_points_between_semicolons_are_not_guessed(model, tmp_path):
    (path := tmp_path / "one.csv").write_text("x0;x1;city;day;member\n1;1.100;;01/02/2024;no\n")
    with pytest.raises(UserError, match=r"'1\.100' may have a decimal mark or a thousands"):
        predicted(model, path)
    row = pd.DataFrame([{"x0": 1, "x1": 1100, "city": None, "day": "2024-02-01", "member": "no"}])
    expected = joblib.load(model).predict_proba(row)[0, 0]
    assert predicted(model, path, decimal=",")[0]["p_left"].tolist() == pytest.approx([expected])


def test_a_doubtful_point_is_not_guessed_where_other_columns_show_both_marks():
    reader = partial(RowReader, [Column(name=name, kind="number", decimal=".") for name in "abc"])
    rows = pd.DataFrame({"a": ["0,5"], "b": ["0.5"], "c": ["21.432"]})
    with pytest.raises(UserError, match=r"'21\.432' may have a decimal mark"):
        reader().read(rows)
    assert reader(decimal=",").read(rows).tolist() == [[0.5, 0.5, 21432]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (NEW.rename(columns={"city": "cty"}), "lacks the column.* 'city'. Did you mean 'cty'"),
        (NEW[:0], "no rows"),
        (NEW.assign(day="soon"), "'day' must hold dates"),
        (NEW.assign(day=["01/02/2024"] * 89 + ["01/31/2024"]), "changes its format"),
        (NEW.assign(x0=[1] * 89 + [np.inf]), "infinite value: 'inf' in row 91"),
    ],
)
def test_a_file_that_cannot_be_predicted_leaves_no_output(
    model, tmp_path, monkeypatch, rows, message
):
    monkeypatch.setattr(batches, "BATCH_BYTES", 1000)
    monkeypatch.setattr(delimited, "_BYTES_PER_COLUMN", 0)
    monkeypatch.setattr(batches, "_LEAST_ROWS", 1)
    rows.to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(UserError, match=message):
        predicted(model, tmp_path / "new.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


def test_a_file_with_no_header_may_lack_the_target(tmp_path):
    X, _ = features(60, 2)
    frame = X.assign(y=X["x0"] - 3 * X["x1"])[["x0", "y", "x1"]]
    made = PlannedDecision(
        tmp_path,
        frame[1:].set_axis(frame.iloc[0], axis=1),
        "regression",
        ["Linear"],
        None,
        {"header": False, "target": 2},
        trials=1,
    )
    for own in (frame, X):
        own.to_csv(tmp_path / "new.csv", index=False, header=False)
        lines, _ = predicted(made.model_path, tmp_path / "new.csv")
        assert lines["prediction"].to_numpy() == pytest.approx(frame["y"], abs=0.25)


REBUILD = """
import sys, pandas
sys.modules["tuneworth"] = None
import rebuild
pandas.Series(rebuild.predict(pandas.read_parquet("new.parquet"))).to_pickle("rebuilt.pickle")
"""
CASES = [(name, "regression") for name in built_in_learners("regression") if name != "Constant"]


@pytest.mark.parametrize(("name", "task"), [*CASES, ("XGBoost", "classification")])
def test_the_plain_script_rebuilds_the_saved_model(tmp_path, name, task):
    """The model is tuned and has weights, and a column's name would break careless code."""
    pytest.importorskip(built_in_learners(task)[name].class_path.split(".")[0])
    frame, new = (
        one.rename(columns={"city": 'c"""\\{0}'}) for one in (dated_customers(120, 0), NEW)
    )
    frame["w"] = np.arange(120) % 5 + 1
    frame["y"] = (
        frame["y"] if task == "classification" else 100 + frame["x0"] + frame["day"].dt.day_of_week
    )
    metric = "f1" if task == "classification" else "r2"
    if built_in_learners(task)[name].for_skewed_targets:
        frame["y"] -= frame["y"].min()
    made = PlannedDecision(
        tmp_path, frame, task, [name], None, {"weight": "w"}, trials=2, metric=metric
    )
    folder, tuned = made.plan.folder("t"), made.decision.steps[Step.TUNED]
    trial = next(one for one in made.trials(name) if one.request.number == 1)
    member = ModelMember(
        algorithm=name,
        params=trial.request.params,
        weight=1,
        rounds=max(trial.rounds, default=None),
    )
    steps = made.decision.steps | {Step.TUNED: tuned.but(recipe=tuned.recipe.but(members=[member]))}
    inputs = load_inputs(made.plan, "t")
    decision = made.decision.but(steps=steps, recommended=Step.TUNED, simplest=Step.TUNED)
    problem = inputs.problem(decision.design)
    final = fit_recommended_model(inputs, decision, problem, 60, Resources(cores=1, started=0))
    write_script(folder, final.script)
    expected = final.model.predict(new)
    new.assign(member=new["member"] == "yes").to_parquet(folder / "new.parquet")
    subprocess.run([sys.executable, "-c", REBUILD], cwd=folder, check=True)
    rebuilt = pd.read_pickle(folder / "rebuilt.pickle").tolist()
    assert rebuilt == pytest.approx(expected.tolist(), abs=1e-4) and len(set(rebuilt)) > 1
    assert len((folder / "rebuild.py").read_text().splitlines()) < 70


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_row_of_gaps_is_a_row_and_an_empty_line_is_none(model, tmp_path, end):
    rows = NEW[:6].drop(columns="y").assign(x1=np.nan, note='two\n\n"lines"')
    rows.loc[[0, 3, 5]] = None
    text = rows.to_csv(index=False, lineterminator="$").replace("$", end * 2, 2).replace("$", end)
    (path := tmp_path / "gaps.csv").write_text(text + end, newline="")
    lines, said = predicted(model, path)
    assert lines["p_left"].to_numpy() == pytest.approx(joblib.load(model).predict_proba(rows)[:, 0])
    assert "3 row(s) have no value in any feature, first row 3" in said
    assert "column(s) 'x1' are empty in every row" in said


@pytest.fixture
def predict(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NEW.to_csv("new.csv", index=False)
    return lambda output: main(["predict", "new.csv", "--model", str(model), "-o", str(output)])


@pytest.mark.parametrize(
    "content",
    [
        "\nname,age\nAda,36\n",
        "prediction,p_a,p_b,note\na,0.9,0.1,call her\n",
        "prediction,p_a,p_b\na,0.9,0.1,call her\n",
        "prediction,p_a,p_b\na,0.9,0.1\nb,0.2,0.8,call her\n",
        "prediction,p_a,p_b\na (check!),0.9,0.1\n",
        "prediction,p_a,p_b,p_value\na,0.9,0.1,0.05\n",
        "prediction\n1.5\nchecked on Monday\n",
    ],
)
def test_the_users_own_lines_are_never_overwritten(predict, tmp_path, content):
    (output := tmp_path / "out.csv").write_text(content)
    with pytest.raises(SystemExit, match="other than predictions"):
        predict(output)
    assert output.read_text() == content


@pytest.mark.parametrize(
    "content", ["", "prediction\n1.5\n", 'prediction,"p_a, b",p_=c\n"a, b",0.9,0.1\n\'=c,0.2,0.8\n']
)
def test_earlier_predictions_are_replaced_through_a_link(predict, model, tmp_path, capsys, content):
    (target := tmp_path / "earlier.csv").write_text(content)
    (link := tmp_path / "latest.csv").symlink_to(target)
    assert predict(link) == predict(link) == 0
    assert link.is_symlink() and len(pd.read_csv(target)) == len(NEW)
    assert f"by the model {model}" in capsys.readouterr().out


def test_a_pipe_is_written_to_and_stays_a_pipe(predict, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as end:
        predict(pipe)
        assert pipe.is_fifo() and len(pd.read_csv(end)) == len(NEW)


def test_an_interruption_leaves_no_draft(predict, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        assert len(list(tmp_path.iterdir())) == 2
        raise KeyboardInterrupt

    monkeypatch.setattr(pd.DataFrame, "to_csv", interrupt)
    with pytest.raises(SystemExit, match="130"):
        predict("out.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


@pytest.mark.parametrize(
    "labels", [["007", "010"], [str(2**53 + 1), str(2**53 + 2)], ["0.0", "1.0"], ["-01", "a, b"]]
)
def test_labels_are_written_as_they_were_given(tmp_path, labels):
    X, _ = features(60, 1)
    frame = X.assign(x0=X["x0"] + np.sign(X["x0"]), y=np.where(X["x0"] > 0, *labels))
    made = PlannedDecision(tmp_path, frame, "classification", ["Linear"], trials=1, metric="f1")
    predict_file(made.model_path, tmp_path / "t.csv", tmp_path / "out.csv", DatasetOptions())
    assert pd.read_csv(tmp_path / "out.csv", dtype=str)["prediction"].equals(frame["y"])


def test_predict_copies_columns_and_parquet_keeps_labels_exactly(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, rng = features(100, 1)
    frame = X.assign(y=np.where(X["x0"] + rng.normal(size=100) > 0, "=up", "007"))
    made = PlannedDecision(tmp_path, frame, "classification", ["Linear"], trials=1)
    X.assign(ID=["=1+1", *(f"{n:04d}" for n in range(99))]).to_csv("new.csv", index=False)
    command = ["predict", "new.csv", "--model", str(made.model_path)]
    for output in ("out.csv", "out.parquet") * 2:  # the second time, it replaces its own files
        assert main([*command, "--copy", "id", "-o", output]) == 0
    exact, guarded = pd.read_parquet("out.parquet"), pd.read_csv("out.csv", dtype=str)
    assert exact["prediction"].tolist() == made.model().predict(X).tolist()
    assert list(exact) == list(guarded) == ["ID", "prediction", "p_007", "p_=up"]
    assert exact["ID"][:2].tolist() == ["=1+1", "0000"]
    assert guarded["ID"][:2].tolist() == ["'=1+1", "0000"]
    exact.assign(notes="mine").to_parquet("edited.parquet")
    for options, message in [
        (["--copy", "ID", "-o", "edited.parquet"], "something other than predictions"),
        (["--copy", "IDs", "-o", "other.csv"], "Did you mean 'ID'"),
    ]:
        with pytest.raises(SystemExit, match=message):
            main([*command, *options])
