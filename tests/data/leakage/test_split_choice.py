"""Every column that leaks is held out, so that scores are those of rows that are new in all."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import r2_score

from sample_tables import read_frame
from tuneworth.cli import main
from tuneworth.core.errors import UserError
from tuneworth.data.splits import k_fold_splits, split_replicate
from tuneworth.decisions.folds import draw_folds

ROWS = 900


def exams(names, seed=0, rows=ROWS):
    """Each named column has an effect that cannot be predicted, and a feature that betrays it."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"hours": rng.normal(size=rows)})
    y = frame["hours"] * 1.2
    for name in names:
        member = rng.integers(0, 30, rows)
        days = pd.Timestamp("2023-01-02") + pd.to_timedelta(member, "W")
        frame[name] = days if name == "date" else [f"{name[0]}{seed}-{number}" for number in member]
        frame[f"trait {len(frame.columns)}"] = rng.normal(size=30)[member]
        y = y + rng.normal(size=30)[member]
    return frame.assign(y=y)


def prepared(frame, folder, **options):
    return read_frame(frame, folder, target="y", task="regression", **options)


def splits_of_both_studies(dataset):
    train, test = split_replicate(dataset, 0.3, seed=1, number=0)
    inner = [(train[a], train[b]) for a, b in k_fold_splits(dataset, 3, seed=1, rows=train)]
    return [(train, test), *inner, *draw_folds(dataset, 5, seed=1).validation]


@pytest.mark.parametrize(
    "names",
    [["student_id", "session_id"], ["student_id", "date"], ["student_id", "user_id", "family_id"]],
    ids=str,
)
def test_no_split_shares_a_value_of_any_leaking_column(tmp_path, names):
    frame = exams(names, rows=2000 if len(names) > 2 else ROWS)
    dataset, notes = prepared(frame, tmp_path)
    assert all(f"“{name}”" in notes.describe_split() for name in names)
    for train, test in splits_of_both_studies(dataset):
        assert len(train) and len(test)
        assert not any(set(frame[name][train]) & set(frame[name][test]) for name in names)


def test_the_score_is_that_of_new_students_in_new_sessions(tmp_path):
    names, estimates, truths = ["student_id", "session_id"], [], []
    for seed in range(4):
        dataset, _ = prepared(exams(names, seed), tmp_path, group=names)
        model, actual, predicted = (
            ExtraTreesRegressor(10, min_samples_leaf=3, random_state=0),
            [],
            [],
        )
        for train, test in draw_folds(dataset, 5, seed).validation:
            predicted += list(
                model.fit(dataset.X[train], dataset.y[train]).predict(dataset.X[test])
            )
            actual += list(dataset.y[test])
        estimates.append(r2_score(actual, predicted))
        new = pd.concat([exams(names, 100 + number, 100) for number in range(20)]).drop(
            columns=names
        )
        truths.append(model.fit(dataset.X, dataset.y).score(new.to_numpy()[:, :-1], new["y"]))
    assert np.mean(estimates) == pytest.approx(np.mean(truths), abs=0.12)


def test_init_writes_every_column_and_its_config_gives_the_same_split(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chosen, _ = prepared(frame := exams(["student_id", "session_id"]), tmp_path)
    main(["init", "--data", "t.csv", "--target", "y"])
    group = yaml.safe_load((tmp_path / "config.yaml").read_text())["datasets"]["t"]["group"]
    assert sorted(group) == ["session_id", "student_id"]
    named, named_notes = prepared(frame, tmp_path, group=group)
    np.testing.assert_equal(named.arrays(), chosen.arrays())
    assert all(f"“{name}”" in named_notes.describe_split() for name in group)


def test_a_column_that_only_follows_the_leaking_one_is_not_held_out(tmp_path):
    frame = exams(["student_id"])
    frame["account_id"] = frame["student_id"] + " account"
    dataset, notes = prepared(frame, tmp_path)
    assert (len(notes.optimism), dataset.groups) == (1, None)


def test_a_test_file_may_share_no_group_of_any_column(tmp_path):
    names, path = ["student_id", "session_id"], tmp_path / "test.csv"
    frame, new = exams(names), exams(names, seed=1, rows=50)
    new.to_csv(path, index=False)
    assert prepared(frame, tmp_path, group=names, test_path=str(path))[0].test_rows == 50
    new.assign(session_id=frame["session_id"]).to_csv(path, index=False)
    with pytest.raises(UserError, match=r"in the training file too.*'session_id'"):
        prepared(frame, tmp_path, group=names, test_path=str(path))
