"""The network study splits by time and takes a test file, as the other studies do."""

import numpy as np

from nn_samples import SETTINGS, save_task
from tuneworth.networks.train.split_data import load_split_data


def parts(folder):
    """Return the dataset's rows that a network is fitted, validated and tested on."""
    data = load_split_data(folder, SETTINGS)
    fitted, validation = data.validation_split(0.3)
    return data.rows[fitted], data.rows[validation], data.rows[data.n_train :]


def test_each_part_is_later_than_the_one_before_by_the_gap(tmp_path):
    times = np.random.default_rng(0).integers(0, 100, 442).astype(float)
    save_task(tmp_path, "regression", splitter="time", split_by=times, gap=5)
    fitted, validation, test = (times[rows] for rows in parts(tmp_path))
    assert validation.min() - fitted.max() == test.min() - validation.max() == 6
    assert abs(len(test) - 0.25 * 442) < 5


def test_a_split_by_time_also_holds_out_groups(tmp_path):
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 60, 442)
    save_task(tmp_path, "regression", splitter="time", split_by=rng.random(442), groups=groups)
    distinct = [set(groups[rows]) for rows in parts(tmp_path)]
    assert all(distinct) and sum(map(len, distinct)) == len(set.union(*distinct))


def test_a_test_file_is_tested_whole_and_a_sorted_training_file_is_shuffled(tmp_path):
    dataset = save_task(tmp_path, "multiclass", test_rows=20)
    fitted, validation, test = parts(tmp_path)
    assert test.tolist() == list(range(158, 178))
    assert sorted([*fitted, *validation]) == list(range(158))
    assert set(dataset.y[fitted]) == set(dataset.y[validation]) == {0, 1, 2}


def test_every_column_of_groups_is_held_out_of_the_validation_rows(tmp_path):
    rng = np.random.default_rng(0)
    patients, sites = rng.integers(0, 100, 442), rng.integers(0, 60, 442)
    save_task(tmp_path, "regression", splitter="group", split_by=patients, groups=sites)
    for groups in (patients, sites):
        distinct = [set(groups[rows]) for rows in parts(tmp_path)]
        assert all(distinct) and sum(map(len, distinct)) == len(set.union(*distinct))
