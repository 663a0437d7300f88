"""A sample of a large dataset keeps its training and test rows apart."""

from dataclasses import replace

import numpy as np

from samples import ALGORITHMS, as_dataset, settings_for
from tuneworth.tuning.train.problem import prepare_problem


def test_a_sample_keeps_both_parts_within_their_split_and_leaves_small_datasets_alone():
    dataset = as_dataset(np.arange(1000.0)[:, None], np.arange(1000.0), "regression")
    settings = settings_for(ALGORITHMS["LinearSVR"], scaler="none")
    whole, cut, uncut = (
        prepare_problem(dataset, settings.but(sample_rows=rows), 0).final
        for rows in (None, 200, 1000)
    )
    assert (len(set(cut.y)), len(set(cut.y_new))) == (140, 60)
    assert set(cut.y) < set(whole.y) and set(cut.y_new) < set(whole.y_new)
    assert list(cut.X[:, 0]) == list(cut.y) and list(uncut.y) == list(whole.y)


def test_a_stratified_sample_keeps_a_rare_class_in_both_parts():
    y = (np.arange(10_000) < 100).astype(int)
    dataset = replace(as_dataset(np.arange(10_000.0)[:, None], y, "classification"), stratify=True)
    settings = settings_for(ALGORITHMS["LinearSVC"], sample_rows=500)
    parts = [prepare_problem(dataset, settings, replicate).final for replicate in range(20)]
    assert {(part.y.sum(), part.y_new.sum()) for part in parts} == {(4, 2)}
