"""What columns become, what is reported about them, and what is refused."""

import pickle
import subprocess
import sys

import cloudpickle
import numpy as np
import pandas as pd
import pytest

from sample_tables import customers, read, read_frame
from tuneworth.core.errors import UserError
from tuneworth.data.cells import UNSEEN
from tuneworth.data.checks import check_datasets
from tuneworth.data.dataset import save_dataset
from tuneworth.data.raw_rows import raw_rows_step
from tuneworth.data.settings import SplitNeeds
from tuneworth.data.splits import splitter_of
from tuneworth.models.encoding import paper_encoder

FRAME = customers(200)


def with_cell(name, row, value):
    frame = FRAME.astype({name: object})
    frame.loc[row, name] = value
    return frame


def test_a_stray_word_is_reported_with_its_row_and_counts_as_missing(tmp_path):
    frame = with_cell("spend", 40, "about 12")
    dataset, notes = read_frame(frame, tmp_path)
    assert dataset.columns[1].kind == "number"
    assert np.flatnonzero(np.isnan(dataset.X[:, 1])).tolist() == [3, 40]
    assert "'about 12' in row 42" in notes.warnings[0]
    assert read_frame(frame, tmp_path, missing=["about 12"])[1].warnings == []


def test_few_numbers_and_a_word_are_levels(tmp_path):
    dataset, notes = read_frame(FRAME.assign(kids=["0", "1", "2", "3+"] * 50), tmp_path)
    assert dataset.columns[-1].levels == ["0", "1", "2", "3+"]
    assert "'3+' in row 5" in notes.warnings[0]


@pytest.mark.parametrize("tick", [1, "yes"])
def test_a_tick_or_blank_column_survives_imputation(tmp_path, tick):
    dataset, _ = read_frame(FRAME[["Churned"]].assign(ticked=[tick, None] * 100), tmp_path)
    ticked, blank = paper_encoder(dataset, "none").fit_transform(dataset.X)[:2]
    assert ticked.tolist() != blank.tolist()


def test_codes_and_own_missing_values(tmp_path):
    frame = FRAME.assign(plan=[10, 2, 2, -99] * 50)
    dataset, _ = read_frame(frame, tmp_path, categorical=["PLAN"], missing=[-99])
    assert dataset.columns[-1].levels == [2, 10]
    np.testing.assert_array_equal(dataset.X[:4, -1], [1, 0, 0, np.nan])


def test_rows_without_a_target_are_dropped_and_counted(tmp_path):
    dataset, notes = read_frame(with_cell("Churned", [4, 9], ["", "N/A"]), tmp_path)
    np.testing.assert_array_equal(dataset.X[:, 0], FRAME["âge"].drop([4, 9]))
    assert sum(notes.rows_left_out.values()) == 2
    assert "first row 6" in notes.warnings[0]


@pytest.mark.parametrize(
    ("cycle", "options", "labels", "positive"),
    [
        (["a", "b", "b", "b"], {}, ["a", "b"], 0),
        (["a", "b", "b", "b"], {"positive": "B"}, ["a", "b"], 1),
        (["Yes", "Yes", "yes", "No"], {"positive": True}, ["No", "Yes"], 1),
        (["TRUE", "true", "True", "False"], {}, [False, True], 0),
        (["1.0", "1", "1", "0"], {"positive": 1}, [0, 1], 1),
        (["+", "-", "-", "-"], {}, ["+", "-"], 0),
        (["None", "Mild", "Severe", "None"], {}, ["Mild", "None", "Severe"], None),
    ],
)
def test_labels_and_the_positive_class(tmp_path, cycle, options, labels, positive):
    dataset, _ = read_frame(FRAME.assign(Churned=cycle * 50), tmp_path, **options)
    assert (repr(dataset.labels), dataset.positive, len(dataset.y)) == (repr(labels), positive, 200)


@pytest.mark.parametrize(
    "values",
    [
        FRAME["Churned"].map({"yes": "left", "no": "stayed"}),
        (FRAME["Churned"] == "yes") + np.linspace(0, 0.5, 200),
        FRAME["joined"].fillna(FRAME["joined"][0]).where(FRAME["Churned"] == "yes"),
    ],
)
def test_columns_that_give_the_target_away(tmp_path, values):
    with pytest.raises(UserError, match="'extra' alone gives the target away"):
        read_frame(FRAME.assign(extra=values), tmp_path)


@pytest.mark.parametrize("values", [[f"C{n}" for n in range(200)], range(1000, 1200)])
def test_identifiers(tmp_path, values):
    assert "identifier" in read_frame(FRAME.assign(extra=values), tmp_path)[1].left_out["extra"]


def test_levels_that_differ_in_letter_case(tmp_path):
    frame = FRAME.assign(extra=["Red", "red", "blue", "blue"] * 50)
    (said,) = read_frame(frame, tmp_path)[1].warnings
    assert "'extra'" in said and "letter case" in said


def test_a_regression_leak_is_told_from_a_strong_feature(tmp_path):
    noise = np.random.default_rng(0).normal(0, 300, 200)
    frame = FRAME.assign(tax=FRAME["spend"] * 0.2, guess=FRAME["spend"] + noise).dropna()
    with pytest.raises(UserError, match="'tax' alone gives the target away"):
        read_frame(frame, tmp_path, target="spend", task="regression")


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (FRAME.assign(Churned="no"), {}, "one class"),
        (FRAME.head(19), {}, "only 19 rows"),
        (with_cell("spend", 8, "-inf"), {}, "infinite.*row 10"),
        (with_cell("spend", 8, "1e999"), {"target": "spend", "task": "regression"}, "infinite"),
        (
            with_cell("spend", 8, "ten"),
            {"target": "spend", "task": "regression"},
            "'ten' in row 10",
        ),
        (FRAME, {"task": "regression"}, "task: classification"),
        (FRAME, {"target": "spend"}, "task: regression"),
        (FRAME, {"drop": ["citty"]}, "Did you mean 'city'"),
        (FRAME, {"drop": ["churned"]}, "is the target"),
        (FRAME, {"group": "churned"}, "is the target"),
        (FRAME, {"positive": "yess"}, "Did you mean 'yes'"),
        (FRAME[["Churned"]].assign(same=1), {}, "no column is left"),
    ],
)
def test_refusals(tmp_path, frame, options, message):
    with pytest.raises(UserError, match=message):
        read_frame(frame, tmp_path, **options)


@pytest.mark.parametrize("stratify", [False, True])
def test_a_patient_never_straddles_a_split(tmp_path, stratify):
    patients = np.random.default_rng(0).choice([f"P{n}" for n in range(30)], 200)
    frame = FRAME.assign(patient=patients)
    dataset, _ = read_frame(frame, tmp_path, group="Patient", stratify=stratify)
    assert "patient" not in [column.name for column in dataset.columns]
    train, test = splitter_of(dataset).holdout(0.3, seed=1)
    folds = [
        (train[fit], train[held]) for fit, held in splitter_of(dataset).folds(train, 3, seed=1)
    ]
    for one, other in [(train, test), *folds]:
        assert not set(patients[one]) & set(patients[other])


@pytest.mark.parametrize(
    ("frame", "options", "study", "message"),
    [
        (FRAME, {"target": "city"}, "nn", "needs two classes, but the target has 3"),
        (FRAME, {"group": "city"}, "tuning", "in 4 groups are too few for .*folds: 5"),
        (with_cell("Churned", 0, "maybe"), {"stratify": True}, "tuning", "'maybe' has one row"),
    ],
)
def test_datasets_unfit_for_a_study(tmp_path, frame, options, study, message):
    dataset, notes = read_frame(frame, tmp_path, **options)
    save_dataset(dataset, tmp_path, notes)
    with pytest.raises(UserError, match=message):
        needs = SplitNeeds(study=study, test_size=0.3, folds=5, two_classes=study == "nn")
        check_datasets([tmp_path / "summary.json"], needs)


@pytest.fixture
def messy(tmp_path):
    frame = with_cell("spend", 40, "unknown").assign(
        plan=[10, 2, 2, -99] * 50,
        kids=["0", "1", "2", "3+"] * 50,
        share=["12,5 %", "1.200,0%", "-", "(3)"] * 50,
        joined=FRAME["joined"].dt.strftime("%d/%m/%Y"),
        city=FRAME["city"] + " ",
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
    frame = FRAME.assign(
        joined=FRAME["joined"].dt.tz_localize("UTC"),
        member=pd.array([True, False, None, True] * 50, "boolean"),
        tags=[[1], [2]] * 100,
        wait=pd.to_timedelta([6, 36] * 100, "h"),
    )
    frame.to_parquet(tmp_path / "t.parquet")
    dataset, notes = read(tmp_path / "t.parquet")
    assert dataset.X[:2, -1].tolist() == [0.25, 1.5]
    assert "'tags'" in notes.warnings[0]
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(frame), dataset.X)
