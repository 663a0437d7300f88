"""Identical rows never lie on both sides of a split, unless chance explains them."""

import numpy as np
import pandas as pd
import pytest

from leaky_tables import forest_auc, noise, prepared
from point_tables import LABELLED
from sample_tables import plan_entry, read, read_frame
from samples import ALGORITHMS, settings_for
from tuneworth.sources.preparation import prepare
from tuneworth.tuning.train.replicate import run_replicate
from workflow_runs import PMLB, needs_pmlb


def test_duplicate_rows_are_counted_and_together_they_teach_nothing(tmp_path):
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
    assert "240 rows are duplicates" in unset[1].describe_split()
    assert together[1].warnings == kept[1].warnings == dropped[1].warnings == []
    assert accuracy(kept[0]) > 0.9
    assert accuracy(unset[0]) == accuracy(together[0]) == pytest.approx(0.5, abs=0.1)
    assert (len(dropped[0].y), dropped[1].rows_left_out) == (120, {"repeating an earlier row": 240})


def test_accepting_duplicates_moves_no_record(tmp_path):
    entry = {"path": str(tmp_path / "t.csv"), "target": "Churned", "task": "classification"}
    assert plan_entry(entry).identity == plan_entry(entry | {"duplicates": "keep"}).identity


def test_duplicates_join_the_groups_that_they_lie_in(tmp_path):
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
def test_the_white_wines_duplicates_are_found_in_a_file_and_left_alone_in_pmlb():
    path = PMLB / "wine_quality_white/wine_quality_white.tsv.gz"
    copies = pd.read_csv(path, sep="\t").duplicated().sum()
    assert read(path, target="target")[1].copies == copies
    dataset, notes = prepare(
        plan_entry({"source": "pmlb/wine_quality_white"}, pmlb_cache=str(PMLB))
    )
    assert (len(dataset.y), dataset.splitter, notes.warnings) == (4898, "random", [])


@pytest.mark.parametrize(
    ("columns", "share"), [("a", 1), ("ab", 1), ("ab", 0.3), ("abcdefgh", 1)], ids=str
)
def test_duplicates_teach_nothing_in_a_table_of_any_width(tmp_path, columns, share):
    rng = np.random.default_rng(0)
    frame = noise(rng, columns, 200).round({"a": 2, "b": 1}).assign(y=rng.choice([*"pq"], 200))
    frame = pd.concat([frame, frame.head(round(200 * share))])
    dataset, notes, _ = prepared(tmp_path, frame)
    assert notes.copies == frame.duplicated().sum()
    assert forest_auc(dataset) < 0.6 < forest_auc(prepared(tmp_path, frame, duplicates="keep")[0])
