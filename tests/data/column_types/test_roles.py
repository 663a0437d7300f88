"""The columns that give a row's group, time and weight are read and respected."""

import numpy as np
import pytest

from customer_tables import CUSTOMERS
from decision_runs import drifting
from sample_tables import read_frame
from split_tables import prepare_planned
from tuneworth.data.splits import holdout_split, k_fold_splits


@pytest.mark.parametrize("stratify", [False, True])
def test_a_patient_never_straddles_a_split(tmp_path, stratify):
    patients = np.random.default_rng(0).choice([f"P{n}" for n in range(30)], 200)
    frame = CUSTOMERS.assign(patient=patients)
    dataset, _ = read_frame(frame, tmp_path, group="Patient", stratify=stratify)
    assert "patient" not in [column.name for column in dataset.columns]
    train, test = holdout_split(dataset, 0.3, seed=1)
    folds = [
        (train[fit], train[held]) for fit, held in k_fold_splits(dataset, 3, seed=1, rows=train)
    ]
    for fold_train, fold_test in [(train, test), *folds]:
        assert not set(patients[fold_train]) & set(patients[fold_test])


def test_rows_with_no_weight_or_time_are_left_out(tmp_path):
    frame = drifting(60).assign(w=[0, 0, *[2.5] * 58])
    frame.loc[5, "date"] = None
    dataset, notes = prepare_planned(
        tmp_path, frame, time="date", weight="w", duplicates="together"
    )
    assert notes.rows_left_out == {"with a weight of 0": 2, "with no time": 1}
    assert dataset.y == pytest.approx(frame["y"].drop([0, 1, 5]).to_numpy())
    assert [c.name for c in dataset.columns] == ["x0", "x1", "date"] and len(notes.warnings) == 1
