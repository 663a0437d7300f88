"""`time`, `test_path` and `weight`: as they are read and refused, and in the tuning study."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from decision_runs import customers, drifting, features
from tuneworth.core.errors import UserError
from tuneworth.data.dataset import save_dataset
from tuneworth.data.prepare import prepare
from tuneworth.pipeline.plan import make_plan
from tuneworth.stats.intervals import over_test_file
from tuneworth.store.jobs import JobRun
from tuneworth.tuning.analysis.gather import gather_tuning
from tuneworth.tuning.analysis.models import rank_models
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.analysis.verdicts import dataset_verdicts
from tuneworth.tuning.train.job import run_tuning_job

RIDGE = {"class": "sklearn.linear_model.Ridge", "task": "regression", "space": {"alpha": [0.01, 9]}}
NEAR = {
    "class": "sklearn.neighbors.KNeighborsRegressor",
    "task": "regression",
    "space": {"n_neighbors": [20]},
}


def plan_of(folder, frame, test=None, task="regression", replicates=2, nn=(), **entry):
    frame.to_csv(folder / "t.csv", index=False)
    entry |= {"path": str(folder / "t.csv"), "target": "y", "task": task}
    if test is not None:
        test.to_csv(folder / "test.csv", index=False)
        entry["test_path"] = str(folder / "test.csv")
    tuning = {
        "datasets": ["t"],
        "searches": ["grid"],
        "replicates": replicates,
        "default_trials": 1,
    }
    tuning |= {"algorithms": ["Mine", "Near", "LinearSVC"], "metrics": {"regression": ["r2"]}}
    config = {"output_dir": str(folder / "results"), "datasets": {"t": entry}, "tuning": tuning}
    config |= {"algorithms": {"Mine": RIDGE, "Near": NEAR}, "nn": {"datasets": list(nn)}}
    return make_plan(config, [Path(__file__)])


def prepared(*arguments, **options):
    return prepare(plan_of(*arguments, **options).datasets["t"])


def tuned(*arguments, **options):
    plan = plan_of(*arguments, **options)
    dataset, notes = prepare(plan.datasets["t"])
    save_dataset(dataset, plan.datasets["t"].folder, notes)
    for job in plan.jobs():
        run_tuning_job(job.spec, JobRun(job.receipt(plan.out)), 600)
    gather_tuning(plan.tuning)
    return TuningResults(plan.tuning).replicates


def plain_score(train, test, weight=None):
    model, columns = (
        make_pipeline(MinMaxScaler(), Ridge()),
        train.columns.difference(["y", weight or ""]),
    )
    weights = {"ridge__sample_weight": train[weight] / train[weight].mean()} if weight else {}
    predicted = model.fit(train[columns], train["y"], **weights).predict(test[columns])
    return r2_score(test["y"], predicted, sample_weight=test[weight] if weight else None)


def test_replicates_roll_back_through_time_and_a_window_counts_once(tmp_path):
    X, rng = features(500, 2)
    frame = X.assign(t=rng.permutation(500), y=X["x0"] + rng.normal(size=500))
    rows = tuned(tmp_path, frame, time="t", gap=10, replicates=10)
    for row in rows[rows["algorithm"] == "Mine"].itertuples():
        start = 470 - 30 * (row.replicate % 5)
        parts = frame[frame["t"] < start - 10], frame[frame["t"].between(start, start + 29)]
        assert row.default == pytest.approx(plain_score(*parts))
    ten, five = (
        dataset_verdicts(own, 0.01, 0.95)[["low", "high"]]
        for own in (rows, rows[rows["replicate"] < 5])
    )
    assert ten.to_numpy() == pytest.approx(five.to_numpy()) and (ten["low"] < ten["high"]).all()


def test_a_weighted_test_file_is_scored_as_plain_code_does_and_its_rows_give_the_interval(tmp_path):
    X, rng = features(500, 2)
    frame = X.assign(y=X["x0"] + rng.normal(size=500), w=rng.integers(1, 90, 500))
    rows = tuned(tmp_path, frame[:300], frame[300:], weight="w")
    mine, near = (rows[rows["algorithm"] == name] for name in ("Mine", "Near"))
    assert mine["default"].tolist() == pytest.approx(
        [plain_score(frame[:300], frame[300:], "w")] * 2
    )
    assert set(map(str, near["status"])) == {"skipped: its fit takes no sample weights"}

    rows = tuned(tmp_path, frame[:300], frame[300:], drop=["w"])
    verdict = dataset_verdicts(rows, 0.01, 0.95).set_index("algorithm").loc["Near"]
    assert rows.query("algorithm == 'Near'")["gain"].nunique() == 1  # so replicates show no noise
    assert 0.05 < verdict["high"] - verdict["low"] < 0.3
    assert (
        0 < rank_models(rows, dataset_verdicts(rows, 0.01, 0.95), 0.01, 0.95)["p_holm"].iloc[1] < 1
    )


def test_the_interval_on_a_test_file_covers_the_true_gain():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        blocks = 0.02 + rng.normal(0, 0.1, 20) + rng.normal(0, 0.02, (3, 1))  # 3 searches' winners
        jackknife = (blocks.sum(axis=1, keepdims=True) - blocks) / 19
        found = over_test_file(blocks.mean(axis=1), jackknife, 0.95, 0)
        covered += found.low < 0.02 < found.high
    assert 930 <= covered <= 975


def test_a_test_file_takes_the_training_files_conventions(tmp_path):
    """Alone, its 1.100 would be 1.1, its dates ambiguous, and its only city no column at all."""
    frame = pd.DataFrame({"fee": [f"{n},5" for n in range(30)], "city": ["Bern", "Oslo"] * 15})
    frame = frame.assign(day=[f"{n + 1}/01/2024" for n in range(30)], y=["no", "yes", "no"] * 10)
    test = pd.DataFrame(
        {"Y": ["YES", "No"] * 10, "day": "01/02/2024", "fee": "1.100", "city": "oslo"}
    )
    dataset, _ = prepared(tmp_path, frame, test, "classification", time="day")
    day = (pd.Timestamp("2024-02-01") - pd.Timestamp(0)).days
    assert (
        dataset.X[30:].tolist() == [[1100, 1, day]] * 20 and dataset.y[30:].tolist() == [1, 0] * 10
    )
    assert dataset.split_by[-1] == day and dataset.test_rows == 20


def test_rows_with_no_weight_or_time_are_left_out(tmp_path):
    frame = drifting(60).assign(w=[0, 0, *[2.5] * 58])
    frame.loc[5, "date"] = None
    dataset, notes = prepared(tmp_path, frame, time="date", weight="w", duplicates="together")
    assert notes.rows_left_out == {"with a weight of 0": 2, "with no time": 1}
    assert dataset.y == pytest.approx(frame["y"].drop([0, 1, 5]).to_numpy())
    assert [c.name for c in dataset.columns] == ["x0", "x1", "date"] and len(notes.warnings) == 1


TABLE = customers(120).assign(n=range(120), shop=np.arange(120) // 4, w=1)
EARLY, LATE = TABLE[:90], TABLE[90:]


@pytest.mark.parametrize(
    ("test", "entry", "message"),
    [
        (LATE, {"time": "n", "group": "shop"}, "1 of its groups are in the training file too"),
        (None, {"time": "n", "stratify": True}, "`stratify` cannot"),
        (None, {"gap": 3}, "`gap` needs `time`"),
        (None, {"time": "city"}, "needs dates or numbers"),
        (None, {"weight": "x0"}, "0 or above, but column 'x0' has '-0"),
        (None, {"weight": "y"}, "cannot be the `weight`"),
        (None, {"weight": "w", "nn": ["t"]}, "network study .* takes no `weight`"),
        (EARLY, {}, "is the training file, or a copy"),
        (LATE, {"time": "n", "gap": 5}, "5 are not, first row 2"),
        (LATE, {"group": "shop"}, "1 of its groups are in the training file too, such as '22'"),
        (LATE.drop(columns="x0"), {}, "lacks the column.*'x0'"),
        (LATE.assign(y="moved"), {}, "class 'moved' is not in the training file"),
        (LATE.assign(x0="high"), {}, "'x0' must hold numbers"),
    ],
)
def test_what_makes_no_sense_is_refused(tmp_path, test, entry, message):
    with pytest.raises(UserError, match=message):
        prepared(tmp_path, EARLY, test, "classification", **entry)


def test_an_edit_to_the_test_file_changes_the_fingerprint_and_a_move_does_not(tmp_path):
    (other := tmp_path / "other").mkdir()
    cases = [(tmp_path, LATE), (other, LATE), (other, LATE[1:])]
    first, moved, edited = (
        plan_of(f, EARLY, test, "classification").datasets["t"] for f, test in cases
    )
    assert first.identity == moved.identity != edited.identity
