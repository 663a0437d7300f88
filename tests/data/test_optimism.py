"""With no option given, a table that would flatter a model is split with care, or refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from decision_runs import Decide
from sample_tables import plan_entry
from tuneworth.core.errors import UserError
from tuneworth.data import optimism
from tuneworth.data.checks import check_datasets
from tuneworth.data.dataset import save_dataset
from tuneworth.data.prepare import prepare
from tuneworth.data.settings import SplitNeeds
from tuneworth.data.splits import splitter_of
from tuneworth.store.changes import data_digest

ROWS = 480
START = pd.Timestamp("2021-03-01")


def noise(rng, columns, rows=ROWS):
    return pd.DataFrame(rng.normal(size=(rows, len(columns))).round(3), columns=list(columns))


def patients(name="patient_id", spell=int):
    """Six visits each. The features tell patients apart, and say nothing about the label."""
    rng = np.random.default_rng(0)
    who = rng.permutation(ROWS) % 80
    frame = noise(rng, "abc", 80).iloc[who].reset_index(drop=True) + noise(rng, "abc") / 20
    label = rng.choice(["ill", "well"], 80)[who]
    return frame.round(3).assign(**{name: list(map(spell, who))}, y=label), who


def walk(**time):
    rng = np.random.default_rng(1)
    frame = noise(rng, "a").assign(**time or {"when": pd.date_range(START, periods=ROWS)})
    return frame.assign(y=frame["a"] + rng.normal(size=ROWS).cumsum())


def ordinary(seed=0):
    rng = np.random.default_rng(seed)
    frame = noise(rng, "ab")
    return frame.assign(y=frame["a"] + rng.normal(size=ROWS)), rng


def prepared(folder, frame, test=None, **entry):
    """The dataset and its notes, which are saved too."""
    frame.to_csv(folder / "t.csv", index=False)
    if test is not None:
        test.to_csv(folder / "test.csv", index=False)
        entry["test_path"] = str(folder / "test.csv")
    task = "regression" if frame["y"].dtype.kind == "f" else "classification"
    entry |= {"path": str(folder / "t.csv"), "target": "y", "task": task}
    planned = plan_entry(entry, output_dir=str(folder / "results"))
    dataset, notes = prepare(planned)
    save_dataset(dataset, planned.folder, notes)
    return dataset, notes, planned


def forest_auc(dataset):
    folds = splitter_of(dataset).folds(np.arange(len(dataset.y)), 4, seed=0)
    forest = RandomForestClassifier(20, random_state=0)
    return cross_val_score(forest, dataset.X, dataset.y, cv=folds, scoring="roc_auc").mean()


@pytest.mark.parametrize(
    ("name", "spell", "entry"),
    [
        ("patient_id", int, {}),
        ("patient_id", int, {"drop": ["patient_id"]}),
        ("who", "P{}".format, {}),
        ("code", lambda n: 7919 * n % 1009, {}),
    ],
)
def test_repeated_patients_are_judged_as_new_ones(tmp_path, name, spell, entry):
    frame, who = patients(name, spell)
    dataset, notes, _ = prepared(tmp_path, frame, **entry)
    assert (dataset.split_by == pd.factorize(who)[0]).all()
    assert forest_auc(dataset) < 0.65
    (found,) = notes.optimism
    assert (found.column, found.at_random > 0.95, found.cautious < 0.65) == (name, True, True)
    assert notes.describe_split().endswith("use --group none.")


@pytest.mark.parametrize(
    "time",
    [
        {"when": pd.date_range(START, periods=ROWS, freq="h")},
        {"when": pd.date_range(START, periods=ROWS, freq="h").strftime("%Y-%m-%d-%H:%M:%S")},
        {"timestamp": 1_650_000_000 + 3600 * np.arange(ROWS)},
        {"logged": 1_650_000_000_000 + 60_000 * np.arange(ROWS)},
        {"day": np.arange(ROWS)},
    ],
    ids=["dates", "dashed", "seconds", "milliseconds", "counter"],
)
def test_a_random_walk_is_judged_on_later_rows(tmp_path, time):
    dataset, notes, _ = prepared(tmp_path, walk(**time))
    assert dataset.splitter == "time" and (np.diff(dataset.split_by) > 0).all()
    assert [column.name for column in dataset.columns] == ["a", *time]
    assert notes.describe_split().endswith("use --time none.")


def test_rows_of_one_timestamp_stay_together(tmp_path):
    frame, rng = ordinary()
    day = rng.integers(0, 60, ROWS)
    frame = frame.assign(
        day=START + pd.to_timedelta(day, "D"), y=frame["y"] + 1.5 * rng.normal(size=60)[day]
    )
    dataset, _, _ = prepared(tmp_path, frame)
    for fitted, scored in splitter_of(dataset).folds(np.arange(ROWS), 3, seed=0):
        assert not set(day[fitted]) & set(day[scored])
    assert "day" in [column.name for column in dataset.columns]
    assert prepared(tmp_path, frame, time="none")[0].splitter == "random"


@pytest.mark.parametrize("seed", range(3))
def test_an_ordinary_category_or_a_harmless_date_changes_nothing(tmp_path, seed):
    frame, rng = ordinary(seed)
    city, born = rng.integers(0, 40, ROWS), rng.integers(0, 20_000, ROWS)
    frame = frame.assign(
        city=[f"city {n}" for n in city],
        customer_id=rng.integers(0, 100, ROWS),
        joined=START + pd.to_timedelta(rng.integers(0, 700, ROWS), "D"),
        birth_date=START - pd.to_timedelta(born, "D"),
        y=frame["y"] + 2 * rng.normal(size=40)[city] + born / 4000,
    )
    dataset, notes, _ = prepared(tmp_path, frame)
    assert (dataset.splitter, len(dataset.columns), notes.describe_split()) == ("random", 6, "")


def test_a_harmless_unit_raises_no_alarm_on_few_rows(tmp_path):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        frame = noise(rng, "abcd", 120).assign(family=rng.integers(0, 40, 120))
        frame["y"] = 3 * frame["a"] + frame["b"] + rng.normal(size=120)
        assert prepared(tmp_path, frame)[0].splitter == "random"


def test_without_a_candidate_no_model_is_fitted(tmp_path, monkeypatch):
    monkeypatch.setattr(optimism, "_predictions", None)
    frame, rng = ordinary()
    frame = frame.assign(age=rng.integers(18, 80, ROWS), region=rng.choice([*"NESW"], ROWS))
    assert prepared(tmp_path, frame)[0].splitter == "random"


@pytest.mark.parametrize(
    ("frame", "key", "column"), [(patients()[0], "group", "patient_id"), (walk(), "time", "when")]
)
def test_a_choice_equals_its_key_and_none_undoes_it(tmp_path, frame, key, column):
    chosen, named, undone = (
        prepared(tmp_path, frame, **entry) for entry in ({}, {key: column}, {key: "none"})
    )
    assert data_digest(chosen[2].folder) == data_digest(named[2].folder)
    assert chosen[1].optimism == named[1].optimism
    assert (undone[0].splitter, undone[1].optimism) == ("random", [])
    assert undone[2].identity == chosen[2].identity and undone[2].reader != chosen[2].reader


def test_the_test_file_influences_no_choice(tmp_path):
    frame, who = patients()
    training, new = frame[who < 60], frame[who >= 60]
    alone, with_test = (prepared(tmp_path, training, test)[1] for test in (None, new))
    assert alone.optimism == with_test.optimism != []
    once_each = frame.drop_duplicates("patient_id").head(60).assign(patient_id=np.arange(60) + 100)
    assert prepared(tmp_path, once_each, new.assign(a=new["a"] + 1))[0].splitter == "random"
    with pytest.raises(UserError, match=r"groups are in the training file too.*--group none"):
        prepared(tmp_path, frame[:400], frame[400:])


def test_the_network_study_refuses_a_table_that_needs_a_split_by_time(tmp_path):
    frame = walk()
    frame["y"] = np.where(np.sin(np.arange(ROWS) / 9) > frame["a"] / 4, "up", "down")
    summaries = [prepared(tmp_path, frame)[2].folder / "summary.json"]
    needs = SplitNeeds(study="nn", test_size=0.2, two_classes=True, takes_time=False)
    with pytest.raises(UserError, match=r"cannot split by time.*`time: none`"):
        check_datasets(summaries, needs)


@pytest.mark.parametrize(
    ("columns", "share"), [("a", 1), ("ab", 1), ("ab", 0.3), ("abcdefgh", 1)], ids=str
)
def test_copies_teach_nothing_in_a_table_of_any_width(tmp_path, columns, share):
    rng = np.random.default_rng(0)
    frame = noise(rng, columns, 200).round({"a": 2, "b": 1}).assign(y=rng.choice([*"pq"], 200))
    frame = pd.concat([frame, frame.head(round(200 * share))])
    dataset, notes, _ = prepared(tmp_path, frame)
    assert notes.copies == frame.duplicated().sum()
    assert forest_auc(dataset) < 0.6 < forest_auc(prepared(tmp_path, frame, duplicates="keep")[0])


def test_test_rows_that_are_training_rows_are_refused_unless_chance_explains_them(tmp_path):
    frame, rng = ordinary()
    overlapping = frame[360:]
    with pytest.raises(UserError, match="40 of its 120 rows are in the training file too"):
        prepared(tmp_path, frame[:400], overlapping)
    assert prepared(tmp_path, frame[:400], overlapping, duplicates="keep")[0].test_rows == 120
    coarse = pd.DataFrame(rng.integers(0, 3, (ROWS, 3)), columns=[*"aby"])
    assert prepared(tmp_path, coarse[:400], coarse[400:])[0].test_rows == 80


def test_a_column_that_gives_the_target_away_stops_until_it_is_dropped_or_kept(tmp_path):
    frame, rng = ordinary()
    left = frame["y"] > 0
    frame = frame.assign(**{"paid back": left * rng.uniform(5, 50, ROWS)}, y=left)
    with pytest.raises(UserError, match=r"--drop 'paid back'.*--keep 'paid back'"):
        prepared(tmp_path, frame)
    assert len(prepared(tmp_path, frame, drop="paid back")[0].columns) == 2
    assert len(prepared(tmp_path, frame, keep="Paid Back")[0].columns) == 3
    with pytest.raises(UserError, match="both `drop` and `keep`"):
        prepared(tmp_path, frame, drop="paid back", keep="paid back")


def test_identifiers_are_left_out_by_name_and_few_distinct_numbers_are_none(tmp_path):
    rng = np.random.default_rng(0)
    height = 160 + rng.permutation(27)[:25]
    frame = pd.DataFrame({"line": range(25), "age": range(31, 56), "height": height})
    frame = frame.assign(name=[f"n{n}" for n in range(25)], y=height + rng.normal(size=25))
    dataset, notes, found = prepared(tmp_path, frame)
    assert [column.name for column in dataset.columns] == ["age", "height"]
    assert all(f"“{name}”" in notes.describe_columns_left_out() for name in ("line", "name"))
    dropped = prepared(tmp_path, frame, drop=["line", "name"])[2]
    assert data_digest(found.folder) == data_digest(dropped.folder)
    assert prepared(tmp_path, frame, keep="line")[0].columns[0].name == "line"


def test_records_count_under_an_override_only_where_it_changes_no_value(tmp_path):
    def decide(**entry):
        made = Decide(tmp_path, patients()[0], "classification", ["SVM"], None, entry, trials=1)
        return made, set(tmp_path.glob("results/decide/records/**/*.json"))

    cautious, first = decide()
    assert not cautious.decision.beats_constant and "--group none" in " ".join(cautious.answer)
    assert any(line.startswith("Columns left out: “patient_id”") for line in cautious.answer)
    assert decide(time="none", keep="a")[1] == first
    flattered, both = decide(group="none")
    assert both > first and flattered.decision.beats_constant
