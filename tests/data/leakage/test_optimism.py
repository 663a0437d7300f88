"""With no option given, a table on which a random split is optimistic is split by group or time."""

import numpy as np
import pandas as pd
import pytest

from decision_runs import PlannedDecision
from leaky_tables import ROWS, START, forest_auc, noise, ordinary, patients, prepared, walk
from tuneworth.core.errors import UserError
from tuneworth.data.leakage import optimism
from tuneworth.data.splits import k_fold_splits
from tuneworth.store.changes import data_digest


@pytest.mark.parametrize(
    ("name", "spell", "entry"),
    [
        ("patient_id", int, {}),
        ("patient_id", int, {"drop": ["patient_id"]}),
        ("who", "P{}".format, {}),
        ("code", lambda n: 7919 * n % 1009, {}),
    ],
)
def test_repeated_patients_are_scored_as_new_ones(tmp_path, name, spell, entry):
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
def test_a_random_walk_is_scored_on_later_rows(tmp_path, time):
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
    for train, test in k_fold_splits(dataset, 3, seed=0):
        assert not set(day[train]) & set(day[test])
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
    monkeypatch.setattr(optimism, "_out_of_fold_predictions", None)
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


def test_records_count_under_an_override_only_where_it_changes_no_value(tmp_path):
    def decide(**entry):
        made = PlannedDecision(
            tmp_path, patients()[0], "classification", ["SVM"], None, entry, trials=1
        )
        return made, set(tmp_path.glob("results/decide/records/**/*.json"))

    cautious, first = decide()
    assert not cautious.decision.beats_constant and "--group none" in " ".join(cautious.answer)
    assert any(line.startswith("The rows are grouped by “patient_id”") for line in cautious.answer)
    assert decide(time="none", keep="a")[1] == first
    at_random, both = decide(group="none")
    assert both > first and at_random.decision.beats_constant
