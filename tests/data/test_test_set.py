"""A fixed test file is read as the training file was."""

import pandas as pd
import pytest

from leaky_tables import ROWS, ordinary, prepared
from split_tables import EARLY, LATE, plan_of, prepare_planned
from tuneworth.core.errors import UserError


def test_test_rows_that_are_training_rows_are_refused_unless_chance_explains_them(tmp_path):
    frame, rng = ordinary()
    overlapping = frame[360:]
    with pytest.raises(UserError, match="40 of its 120 rows are in the training file too"):
        prepared(tmp_path, frame[:400], overlapping)
    assert prepared(tmp_path, frame[:400], overlapping, duplicates="keep")[0].test_rows == 120
    coarse = pd.DataFrame(rng.integers(0, 3, (ROWS, 3)), columns=[*"aby"])
    assert prepared(tmp_path, coarse[:400], coarse[400:])[0].test_rows == 80


def test_a_test_file_takes_the_training_files_conventions(tmp_path):
    """Alone, its 1.100 would be 1.1, its dates ambiguous, and its only city no column at all."""
    frame = pd.DataFrame({"fee": [f"{n},5" for n in range(30)], "city": ["Bern", "Oslo"] * 15})
    frame = frame.assign(day=[f"{n + 1}/01/2024" for n in range(30)], y=["no", "yes", "no"] * 10)
    test = pd.DataFrame(
        {"Y": ["YES", "No"] * 10, "day": "01/02/2024", "fee": "1.100", "city": "oslo"}
    )
    dataset, _ = prepare_planned(tmp_path, frame, test, "classification", time="day")
    day = (pd.Timestamp("2024-02-01") - pd.Timestamp(0)).days
    assert (
        dataset.X[30:].tolist() == [[1100, 1, day]] * 20 and dataset.y[30:].tolist() == [1, 0] * 10
    )
    assert dataset.split_by[-1] == day and dataset.test_rows == 20


def test_an_edit_to_the_test_file_changes_the_fingerprint_and_a_move_does_not(tmp_path):
    (other := tmp_path / "other").mkdir()
    cases = [(tmp_path, LATE), (other, LATE), (other, LATE[1:])]
    first, moved, edited = (
        plan_of(f, EARLY, test, "classification").datasets["t"] for f, test in cases
    )
    assert first.identity == moved.identity != edited.identity
