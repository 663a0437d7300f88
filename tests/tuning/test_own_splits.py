"""The tuning study follows a dataset's `time`, `test_path` and `weight`."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from decision_runs import features
from split_tables import plan_of
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare
from tuneworth.stats.intervals import over_test_file
from tuneworth.store.jobs import JobRun
from tuneworth.tuning.analysis.best_models import compare_best_models
from tuneworth.tuning.analysis.gather import gather_tuning
from tuneworth.tuning.analysis.models import rank_models
from tuneworth.tuning.analysis.results import TuningResults
from tuneworth.tuning.analysis.verdicts import dataset_verdicts
from tuneworth.tuning.train.job import run_tuning_job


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
    verdicts, best = dataset_verdicts(rows, 0.01, 0.95), compare_best_models(rows, 0.01, 0.95)
    assert 0 < rank_models(rows, verdicts, best, 0.01, 0.95)["p_holm"].iloc[1] < 1


def test_the_interval_on_a_test_file_covers_the_true_gain():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        blocks = 0.02 + rng.normal(0, 0.1, 20) + rng.normal(0, 0.02, (3, 1))  # 3 searches' winners
        jackknife = (blocks.sum(axis=1, keepdims=True) - blocks) / 19
        found = over_test_file(blocks.mean(axis=1), jackknife, 0.95, 0)
        covered += found.low < 0.02 < found.high
    assert 930 <= covered <= 975
