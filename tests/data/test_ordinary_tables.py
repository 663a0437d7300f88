"""Tables that people really have, and that once gave a wrong answer in silence."""

import re

import numpy as np
import pandas as pd
import pytest

from sample_tables import plan_entry, read, read_frame
from samples import ALGORITHMS, settings_for
from tuneworth.core.errors import UserError
from tuneworth.data.prepare import prepare
from tuneworth.data.raw_rows import raw_rows_step
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.survey import survey
from tuneworth.tuning.train.replicate import run_replicate
from workflow_runs import PMLB, needs_pmlb

RNG = np.random.default_rng(0)
POINTS = pd.DataFrame(RNG.normal(size=(120, 2)).round(3), columns=["a", "b"])
LABELLED = POINTS.assign(Churned=RNG.choice(["p", "q"], 120))
MEASURED = POINTS.assign(Churned=(5 + POINTS["a"] + RNG.normal(0, 0.5, 120)).round(2))
REGRESSION = {"task": "regression"}


def said(frame, folder, **options):
    return " ".join(read_frame(frame, folder, **options)[1].warnings)


def read_text(text, folder, name="t.csv", **options):
    (folder / name).write_text(text, encoding="utf-8")
    return read(folder / name, **options)


def test_copied_rows_are_counted_and_together_they_teach_nothing(tmp_path):
    frame = pd.concat([LABELLED] * 3)

    def accuracy(dataset):
        memoriser = ALGORITHMS["KNeighborsClassifier"].but(space={"n_neighbors": [1]})
        settings = settings_for(memoriser, trials=1)
        return np.mean(
            [run_replicate(dataset, settings, n).metrics["accuracy"].test for n in range(5)]
        )

    unset, together, kept, dropped = (
        read_frame(frame, tmp_path, **({"duplicates": way} if way else {}))
        for way in ("", "together", "keep", "drop")
    )
    assert "240 rows are copies" in unset[1].describe_split()
    assert together[1].warnings == kept[1].warnings == dropped[1].warnings == []
    assert accuracy(kept[0]) > 0.9
    assert accuracy(unset[0]) == accuracy(together[0]) == pytest.approx(0.5, abs=0.1)
    assert (len(dropped[0].y), dropped[1].rows_left_out) == (120, {"repeating an earlier row": 240})


def test_accepting_copies_moves_no_record(tmp_path):
    entry = {"path": str(tmp_path / "t.csv"), "target": "Churned", "task": "classification"}
    assert plan_entry(entry).identity == plan_entry(entry | {"duplicates": "keep"}).identity


def test_copies_join_the_groups_that_they_lie_in(tmp_path):
    frame = pd.concat([LABELLED, LABELLED.head(10)]).assign(site=np.arange(130) // 2)
    dataset, _ = read_frame(frame, tmp_path, group="site", duplicates="together")
    assert (dataset.split_by[:10] == dataset.split_by[120:]).all()
    assert (dataset.split_by[::2] == dataset.split_by[1::2]).all() and len(
        set(dataset.split_by)
    ) == 60


@pytest.mark.parametrize(
    "shares", [[0.3, 0.3, 0.4], [0.97, 0.02, 0.01], [0.1] * 10], ids=["even", "skewed", "many"]
)
@pytest.mark.parametrize("rows", [60, 2000])
def test_rows_that_repeat_by_chance_are_split_at_random(tmp_path, shares, rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice(len(shares), (rows, 3), p=shares), columns=[*"abc"])
    frame["Churned"] = (
        frame.sum(axis=1) + rng.normal(0, 0.5, rows) > frame.sum(axis=1).mean()
    ).astype(int)
    assert read_frame(frame, tmp_path)[0].splitter == "random"


@needs_pmlb
def test_the_white_wines_copies_are_found_in_a_file_and_left_alone_in_pmlb():
    path = PMLB / "wine_quality_white/wine_quality_white.tsv.gz"
    copies = pd.read_csv(path, sep="\t").duplicated().sum()
    assert read(path, target="target")[1].copies == copies
    dataset, notes = prepare(
        plan_entry({"source": "pmlb/wine_quality_white"}, pmlb_cache=str(PMLB))
    )
    assert (len(dataset.y), dataset.splitter, notes.warnings) == (4898, "random", [])


@pytest.mark.parametrize("rows", [20, 100, 5000])
def test_a_copy_of_the_target_is_found_at_any_size(tmp_path, rows):
    rng = np.random.default_rng(0)
    y, rare = rng.lognormal(size=rows), np.arange(rows) < 2
    frame = pd.DataFrame({"near": y + rng.normal(0, 0.03 * y.std(), rows), "log": np.log(y)})
    frame = frame.assign(noise=rng.normal(size=rows), Churned=y)
    with pytest.raises(UserError, match=r"--drop near log\."):
        read_frame(frame, tmp_path, **REGRESSION)
    with pytest.raises(UserError, match=r"--drop flag\."):
        read_frame(frame.assign(flag=rare * 7, Churned=rare), tmp_path)


def test_a_tiny_target_is_named(tmp_path):
    assert said(MEASURED, tmp_path, **REGRESSION) == ""
    assert "scale is tiny" in said(
        MEASURED.assign(Churned=MEASURED["Churned"] / 1e5), tmp_path, **REGRESSION
    )


@pytest.mark.parametrize("target", ["p", "q", "y"])
def test_a_file_without_a_header_is_named_and_loses_no_row(tmp_path, target):
    text = LABELLED.assign(colour=["red", "blue"] * 60).to_csv(index=False, header=False)
    with pytest.raises(UserError, match=r"no header.*`header: false`"):
        read_text(text, tmp_path, target=target)
    dataset, _ = read_text(text, tmp_path, target=3, header=False)
    assert (len(dataset.y), [column.name for column in dataset.columns]) == (120, ["1", "2", "4"])


@pytest.mark.parametrize("names", [["0", "1", "2"], ["1", "2", "y"], ["a", "b", "p"]])
def test_a_header_may_resemble_the_data(tmp_path, names):
    assert len(read_frame(LABELLED.set_axis(names, axis=1), tmp_path, target=names[-1])[0].y) == 120


@pytest.mark.parametrize("column", [0, 1, 3])
@pytest.mark.parametrize("second", [31, 70])
def test_ditto_marks_are_named_with_their_row(tmp_path, column, second):
    rows = LABELLED.astype(str).to_numpy().tolist()
    for number, row in enumerate(rows):
        row.insert(column, '"' if number in (30, second) else "x")
    header = [*"ab", "Churned"]
    header.insert(column, "note")
    with pytest.raises(UserError, match="row 32 opens a quote"):
        read_text("\n".join(map(",".join, [header, *rows])), tmp_path)


def test_cells_may_hold_line_breaks(tmp_path):
    notes = ["one,\ntwo, three, four", "one\ntwo", "none"] * 40
    assert len(read_frame(LABELLED.assign(note=notes), tmp_path)[0].y) == 120


@pytest.mark.parametrize(
    ("label", "values", "rows"),
    [
        ("Average", MEASURED.iloc[0] + 0.5, 121),
        ("Total", MEASURED.iloc[0] + 0.5, 121),
        ("Average", MEASURED.mean().round(2), 120),
        ("Summe", MEASURED.sum().round(3), 120),
        ("", MEASURED.sum().round(1), 120),
    ],
)
def test_a_row_of_totals_is_one_whose_numbers_are_the_totals(tmp_path, label, values, rows):
    frame = pd.concat([MEASURED, values.to_frame().T])
    frame.insert(0, "grade", ["Good", "Poor"] * 60 + [label])
    dataset, notes = read_frame(frame, tmp_path, **REGRESSION)
    assert (len(dataset.y), sum(notes.rows_left_out.values())) == (rows, 121 - rows)


def test_one_value_has_one_spelling_and_utf_8_is_utf_8(tmp_path):
    frame = LABELLED.assign(
        word=["\u00e9", "e\u0301", "≤50K", "m²"] * 30, count=["１２", "12", "3", "４.５"] * 30
    )
    dataset, _ = read_frame(frame, tmp_path)
    assert dataset.columns[2].levels == ["m²", "é", "≤50K"]
    assert dataset.X[:4, 3].tolist() == [12, 12, 3, 4.5]
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(frame), dataset.X)


def test_codes_that_are_equal_as_numbers_stay_apart(tmp_path):
    codes = ["1.1", "1.10", "2.1"] * 40
    dataset, _ = read_frame(
        POINTS.assign(part=sorted(codes), Churned=codes), tmp_path, categorical=["part"]
    )
    assert dataset.labels == dataset.columns[2].levels == ["1.1", "1.10", "2.1"]


def test_a_class_called_na_is_named_and_can_be_kept(tmp_path):
    frame = POINTS.assign(Churned=["NA", "EU", "APAC", ""] * 30)
    assert re.search("'NA' in row 2.*`categorical`", said(frame, tmp_path))
    dataset, notes = read_frame(frame, tmp_path, categorical=["Churned"])
    assert (dataset.labels, sum(notes.rows_left_out.values())) == (["APAC", "EU", "NA"], 30)


@pytest.mark.parametrize(
    "rents", [range(1000, 2200, 10), [*range(5, 1190, 10), 7100]], ids=["large", "mixed"]
)
def test_points_between_thousands_reach_a_saved_model_by_any_way(tmp_path, rents):
    frame = LABELLED.assign(rent=[f"{rent:,}".replace(",", ".") for rent in rents])
    frame.to_csv(path := tmp_path / "t.csv", sep=";", decimal=",", index=False)
    dataset, _ = read(path)
    assert dataset.X[:, 2].tolist() == list(rents)
    for options in ({}, {"dtype": str}, {"decimal": ",", "thousands": "."}):
        raw = pd.read_csv(path, sep=";", **options)
        np.testing.assert_array_equal(raw_rows_step(dataset).transform(raw), dataset.X)


def test_times_of_day_and_years_are_features_and_vouchers_are_not(tmp_path):
    minutes = np.random.default_rng(0).permutation(1440)[:120]
    frame = LABELLED.assign(
        start=[f"{minute // 60}:{minute % 60:02}" for minute in minutes],
        year=range(1900, 2020),
        voucher=[f"{'KX ' * (row % 4 == 0)}{10_000 + 977 * row}" for row in range(120)],
    )
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    found = survey(path, DatasetOptions(target="Churned"))
    assert (list(found.identifiers), found.summary.warnings) == (["voucher"], [])
    dataset, _ = read(path, drop=["voucher"])
    assert dataset.X[:, 2] == pytest.approx(minutes / 1440)
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(frame), dataset.X)


def test_aligned_columns_and_arff_give_the_same_table(tmp_path):
    expected, _ = read_frame(LABELLED, tmp_path)
    arff = "% a remark\n@relation t\n@attribute a numeric\n@attribute b real\n"
    arff += "@attribute Churned {p,q}\n@data\n"
    for name, text in {
        "t.data": LABELLED.to_string(index=False),
        "t.arff": arff + LABELLED.to_csv(index=False, header=False),
    }.items():
        dataset, _ = read_text(text, tmp_path, name)
        np.testing.assert_equal((dataset.X, dataset.y), (expected.X, expected.y))
    with pytest.raises(UserError, match="row 122 has 2 cells between spaces"):
        read_text(LABELLED.to_string(index=False) + "\n 0.5   p", tmp_path)
