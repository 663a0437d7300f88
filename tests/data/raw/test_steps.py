"""Training, a test file, `predict`, the saved model and rebuild.py read a table alike."""

import pickle
import re
import runpy
import subprocess
import sys
import warnings

import cloudpickle
import joblib
import numpy as np
import pandas as pd
import pytest

from cell_tables import saved
from customer_tables import CUSTOMERS, with_cell
from decision_runs import PlannedDecision
from sample_tables import read, read_frame
from tuneworth.data.column_types.cells import UNSEEN
from tuneworth.data.raw.steps import raw_rows_step
from tuneworth.data.settings import DatasetOptions
from tuneworth.pipeline.predictions import predict_file
from tuneworth.sources.arrays import load_dataset
from tuneworth.sources.summaries import read_summary

SHOPS = [f"{123456789012345678 + 98765432109876 * n}" for n in range(4)]
CITIES, CODES = ["Bern", "Köln", "Oslo"], ["01", "1a", "20"]
NUMBERS = ["{:.2f}".format, "${:,.2f}".format, lambda x: f"{x:.2f}".replace(".", ",")]
DATES = ["%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%Y-%m-%d", "%d %b %Y"]
MARKER = "power is -999"
TRUTHS = [("no", "yes"), ("FALSE", "True"), ("No", "YES")]


def test_a_new_row_in_another_unit_is_not_taken_for_the_old_one(tmp_path):
    dataset, _ = read(saved(tmp_path, "csv", x=["5 g", "7 g"]))
    with pytest.warns(UserWarning, match="numbers in g, but 1 cell.* '2 kg'"):
        X = raw_rows_step(dataset).transform(pd.DataFrame({"a": 0, "x": ["2 kg", "3g", "4"]}))
    np.testing.assert_array_equal(X[:, 1], [np.nan, 3, 4])


@pytest.fixture
def messy(tmp_path):
    frame = with_cell("spend", 40, "unknown").assign(
        plan=[10, 2, 2, -99] * 50,
        kids=["0", "1", "2", "3+"] * 50,
        share=["12,5 %", "1.200,0%", "-", "(3)"] * 50,
        joined=CUSTOMERS["joined"].dt.strftime("%d/%m/%Y"),
        city=CUSTOMERS["city"] + " ",
    )
    frame.rename(columns={"âge": " âge "}).to_csv(path := tmp_path / "t.csv", index=False)
    return pd.read_csv(path), read(path, categorical=["plan"], missing=[-99])[0]


def test_raw_rows_get_the_coding_of_the_study(messy):
    raw, dataset = messy
    step = raw_rows_step(dataset)
    np.testing.assert_array_equal(dataset.X[:4, -1], [0.125, 12, np.nan, -3])
    np.testing.assert_array_equal(step.transform(raw), dataset.X)
    np.testing.assert_array_equal(step.transform(raw.iloc[::-1, ::-1]), dataset.X[::-1])


def test_one_raw_row_may_be_read_with_other_types_or_have_new_levels(messy, tmp_path):
    raw, dataset = messy
    step = raw_rows_step(dataset)
    for row in range(8):
        raw.iloc[[row]].to_csv(tmp_path / "one.csv", index=False)
        coded = step.transform(pd.read_csv(tmp_path / "one.csv"))
        np.testing.assert_array_equal(coded, dataset.X[[row]])
    assert (
        step.transform(raw.head(1).assign(city="Oslo", plan=7))[0, [2, 5]].tolist() == [UNSEEN] * 2
    )


def test_the_raw_rows_step_needs_neither_this_package_nor_arrow_and_holds_no_bytecode(
    messy, tmp_path
):
    _, dataset = messy
    saved = pickle.dumps((raw_rows_step(dataset), dataset.X))
    (tmp_path / "p").write_bytes(saved)
    program = (
        "import pickle, sys; sys.modules['tuneworth'] = sys.modules['pyarrow'] = None;"
        "import numpy, pandas;"
        "step, X = pickle.loads(pickle.dumps(pickle.load(open('p', 'rb'))));"
        "numpy.testing.assert_array_equal(step.transform(pandas.read_csv('t.csv')), X)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert b"CodeType" not in cloudpickle.dumps(pickle.loads(saved))


def test_the_raw_rows_step_grows_by_a_few_bytes_a_column(tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 500)).round(4)).add_prefix("g")
    dataset, _ = read_frame(X.assign(Churned=[0, 1] * 10), tmp_path)
    assert len(pickle.dumps(raw_rows_step(dataset))) < 40_000 + 500 * 100


def test_raw_rows_from_parquets_own_types(tmp_path):
    frame = CUSTOMERS.assign(
        joined=CUSTOMERS["joined"].dt.tz_localize("UTC"),
        member=pd.array([True, False, None, True] * 50, "boolean"),
        tags=[[1], [2]] * 100,
        wait=pd.to_timedelta([6, 36] * 100, "h"),
    )
    frame.to_parquet(tmp_path / "t.parquet")
    dataset, notes = read(tmp_path / "t.parquet")
    assert dataset.X[:2, -1].tolist() == [0.25, 1.5]
    assert "'tags'" in notes.warnings[0]
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(frame), dataset.X)


def draw(rng, rows, last_day):
    """The true values, as the prepared matrix must have them. Each column has a missing value."""
    days = [
        f"2024-{rng.integers(1, 13):02}-{rng.integers(1, last_day + 1):02}" for _ in range(rows)
    ]
    truth = pd.DataFrame(
        {
            "fee": rng.integers(100, 500_000, rows) / 100,
            "shop": rng.permutation(rows) % len(SHOPS),
            "city": rng.permutation(rows) % len(CITIES),
            "code": rng.permutation(rows) % len(CODES),
            "member": rng.permutation(rows) % 2,
            "day": np.array(days, "datetime64[D]").astype(int),
            "power": rng.permutation([-999, -999, *rng.integers(500, 900, rows - 2) / 10]),
        }
    )
    truth = truth.astype(float).mask(np.eye(rows, truth.shape[1], dtype=bool))
    is_unknown = truth["power"] == -999
    return truth.assign(power=truth["power"].mask(is_unknown), **{MARKER: is_unknown * 1.0})


def spell(truth, seed):
    number, date, truths = (ways[seed % len(ways)] for ways in (NUMBERS, DATES, TRUTHS))
    levels = {"shop": SHOPS, "city": CITIES, "code": CODES, "member": truths}
    cells = truth.assign(
        **{name: truth[name].map(dict(enumerate(own))) for name, own in levels.items()},
        fee=truth["fee"].map(number, na_action="ignore"),
        day=pd.to_datetime(truth["day"], unit="D").dt.strftime(date),
        y=truth.fillna(0) @ [0.001, 1, 2, 3, 4, 0, 0.1, 9] + truth.index % 3,
    )
    power = truth["power"].mask(cells.pop(MARKER) == 1, -999)
    cells["power"] = power.map("{:g} bhp".format, na_action="ignore")
    cells.loc[0, "fee"] = "12 or so"
    return cells


def without_rows(said):
    """A file's rows count as a spreadsheet's do, and a frame's by its index."""
    return [re.sub(r"^(Warning: |in the test file, )| in row \d+", "", line) for line in said]


def warned(function, rows):
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = function(rows)
    return result, without_rows(str(warning.message) for warning in caught)


@pytest.mark.parametrize("seed", range(len(DATES)))
@pytest.mark.slow
def test_the_five_ways_give_the_same_values_and_warnings(tmp_path, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    truth, new_truth = draw(rng, 60, last_day=28), draw(rng, 24, last_day=12)
    new = spell(new_truth, seed)
    new["city"] = new["city"].str.lower()
    new.loc[9, "city"], new_truth.loc[9, "city"] = "Lima", -1
    new.to_csv(path := tmp_path / "new.csv", index=False)
    entry = {"test_path": str(path), "categorical": ["shop", "code"]}
    table = spell(truth, seed)
    made = PlannedDecision(
        tmp_path, table, "regression", ["Linear"], None, entry, trials=1, simple=True
    )
    planned, saved = made.plan.datasets["t"], made.model_path
    model, raw = joblib.load(saved), pd.read_csv(path)
    monkeypatch.syspath_prepend(saved.parent)
    monkeypatch.delitem(sys.modules, "rebuild_reader", raising=False)
    rebuilt = runpy.run_path(str(saved.with_name("rebuild.py")))

    np.testing.assert_array_equal(load_dataset(planned.folder).X, pd.concat([truth, new_truth]))
    kind = "numbers in $" if "$" in table["fee"].iloc[-1] else "numbers"
    expected = [
        f"column 'fee' holds {kind}, but 1 cell(s) do not: '12 or so'. They count as missing.",
        "column 'city' has 1 cell(s) of a category that the model never saw: 'Lima'.",
    ]
    prepared = read_summary(planned).warnings
    assert any(line.startswith(expected[0]) for line in without_rows(prepared[:1]))
    assert without_rows(w for w in prepared if w.startswith("in the test file")) == expected

    said = predict_file(saved, path, tmp_path / "out.csv", DatasetOptions())
    assert without_rows(line for line in said.warnings if line.startswith("Warning")) == expected
    predictions = pytest.approx(pd.read_csv(tmp_path / "out.csv")["prediction"].to_numpy())
    assert model[1:].predict(new_truth.to_numpy()) == predictions
    for rows in (raw, pd.read_csv(path, dtype=str)):
        np.testing.assert_array_equal(warned(model[0].transform, rows)[0], new_truth)
        np.testing.assert_array_equal(warned(rebuilt["features"], rows)[0][[*truth]], new_truth)
        assert warned(model.predict, rows) == (predictions, expected)
        assert warned(rebuilt["predict"], rows) == (predictions, expected)


def test_floats_that_cannot_tell_two_levels_apart_are_refused(tmp_path):
    frame = pd.DataFrame({"part": ["1.1", "1.10", "2.1"] * 10, "Churned": [0, 1] * 15})
    step = raw_rows_step(read_frame(frame, tmp_path, categorical=["part"])[0])
    with pytest.raises(Exception, match=r"cannot tell its level '1\.1' from '1\.10'.*dtype=str"):
        step.transform(pd.read_csv(tmp_path / "t.csv"))
