"""A search with a pruner replays stored curves, and trains only the epochs that are missing."""

import json
import shutil

import pandas as pd
import pytest
from scipy import stats

from network_runs import prepared_plan, report, run, stored
from nn_samples import PARAMS
from tuneworth.core.status import OK
from tuneworth.networks.analysis.equal_cost import differences_at_equal_cost, means_at_equal_cost
from tuneworth.networks.records import BinaryScores, Curve, NetworkResult
from tuneworth.networks.train.training import Trainer

pytestmark = pytest.mark.slow

SPACE = {name: [value] for name, value in PARAMS.items()} | {
    "activation": ["relu", "exponential", "tanh"],
    "dropout": [0, 0.2, 0.5],
    "learning_rate": [0.001, 0.01, 0.1, 1e30],
}
SCORES = BinaryScores(accuracy=0.5, auc=0.5, tp=1, fp=1, fn=1, tn=1)
NN = {"budget": 6, "repeats": 6, "epochs": 9, "input_width": 8, "baselines": False, "space": SPACE}


@pytest.fixture(scope="module", autouse=True)
def one_trainer():
    """Let all jobs share a trainer, so that the graph is compiled once."""
    trainers = {}

    def shared(folder, settings):
        return trainers.get("only") or trainers.setdefault("only", Trainer(folder, settings))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tuneworth.networks.train.training.Trainer", shared)
        yield


def plan_in(folder, *searches):
    return prepared_plan(folder, NN | {"searches": list(searches)})


def trials_of(plan, search):
    (results,) = report(plan, rules=())
    return results.trials_of(search).drop(columns="elapsed_seconds").reset_index(drop=True)


@pytest.fixture(scope="module")
def replayed(tmp_path_factory, one_trainer):
    plan = plan_in(tmp_path_factory.mktemp("pruned"), "grid", "random", "hyperband")
    run(plan, "train_networks")
    grid = stored(plan)
    run(plan, "search_networks")
    assert stored(plan) == grid  # A network that was trained again would have another time.
    return plan


def test_a_pruned_trial_has_the_score_and_the_cost_of_its_last_epoch(replayed):
    curves = {
        json.dumps(result.params, sort_keys=True): result.curve for result in stored(replayed)
    }
    (results,) = report(replayed, rules=())
    for record in results.records["hyperband"]:
        pruned = [trial for trial in record.trials if trial.pruned_at]
        assert pruned and not record.best.pruned_at
        for trial in pruned:
            curve = curves[json.dumps(trial.params, sort_keys=True)]
            assert trial.validation == curve.scores["accuracy"][trial.pruned_at - 1]
            assert trial.seconds == pytest.approx(sum(curve.seconds[: trial.pruned_at]), abs=1e-5)
            assert (trial.test, trial.status.kind) == (None, "ok")
    runs = results.runs.set_index("search")
    assert set(runs.loc["random", "epochs"]) == {54}
    assert runs.loc["hyperband", "epochs"].between(46, 54).all()
    assert (runs.loc["hyperband", "evaluations"] > 6).all()


def test_without_the_grid_training_really_stops_and_the_search_is_the_same(replayed, tmp_path):
    plan = plan_in(tmp_path, "hyperband")
    run(plan, "search_networks")
    trials = trials_of(plan, "hyperband")
    pd.testing.assert_frame_equal(trials, trials_of(replayed, "hyperband"))
    lengths = sorted(result.curve.epochs for result in stored(plan))
    assert lengths == sorted(trials.groupby("params")["epochs"].max()) and lengths[0] == 1
    assert plan.progress()["network trainings"].remaining == 0

    with_grid = plan_in(tmp_path, "grid", "hyperband")
    assert sum(run(with_grid, "train_networks")) == 36 - lengths.count(9)
    run(with_grid, "search_networks")
    pd.testing.assert_frame_equal(trials_of(with_grid, "grid"), trials_of(replayed, "grid"))


def test_a_network_without_a_curve_is_trained_again_only_for_a_pruner(replayed, tmp_path):
    shutil.copytree(
        replayed.out / "nn/records",
        tmp_path / "nn/records",
        ignore=shutil.ignore_patterns("searches"),
    )
    for path in tmp_path.glob("nn/records/*/networks/*/*.json"):
        record = json.loads(path.read_text())
        for result in record["results"]:
            del result["curve"]
            result["seconds"] = 900  # A far slower machine took 100 s for each epoch.
        path.write_text(json.dumps(record | {"format": 3}))
    plain = plan_in(tmp_path, "grid", "random")
    before = stored(plain)
    run(plain, "train_networks", "search_networks")
    assert stored(plain) == before and not plain.notes_on_earlier_records()

    plan = plan_in(tmp_path, "grid", "hyperband")
    (note,) = plan.notes_on_earlier_records()
    assert "not stored for 36 networks" in note
    run(plan, "search_networks")
    trials = trials_of(plan, "hyperband")
    pd.testing.assert_frame_equal(trials, trials_of(replayed, "hyperband"))
    after = stored(plan)
    assert sum(result.curve is not None for result in after) == trials["params"].nunique()
    assert sorted(str(result.but(curve=None)) for result in after) == sorted(map(str, before))
    assert not plan.notes_on_earlier_records()
    curves = [result.curve for result in after if result.curve and result.validation]
    assert min(sum(curve.seconds) / curve.epochs for curve in curves) > 90


def test_a_curve_that_is_added_to_a_shipped_network_does_not_make_its_scores_a_record():
    network = {"params": PARAMS, "seed": 0, "status": OK, "validation": SCORES, "test": SCORES}
    shipped = NetworkResult(**network, seconds=4)
    curve = Curve(scores={"accuracy": [0.5, 0.6]}, seconds=[0.6, 0.6])
    added = NetworkResult(**network, seconds=1, curve=curve).only_curve()
    assert added.is_unfinished and added.test is None
    assert shipped.updated_by(added, epochs=2) == shipped.but(curve=curve.but(seconds=[2.4, 2.4]))


def test_scores_at_equal_cost_follow_from_the_trials(replayed):
    (results,) = report(replayed, rules=())
    means = means_at_equal_cost(results).query("share == 1").set_index(["cost", "search"])
    trials = pd.read_csv(replayed.out / "nn/trials.csv")
    totals = trials.groupby(["search", "repeat"])[["elapsed_epochs", "elapsed_seconds"]].max()
    assert means.loc[("seconds", "random"), "limit"] == totals["elapsed_seconds"].min()
    finished = trials[
        ~trials["pruned"] & (trials["elapsed_epochs"] <= totals["elapsed_epochs"].min())
    ]
    ranked = finished.sort_values(["validation", "brier"], ascending=[False, True])
    chosen = ranked.groupby(["search", "repeat"]).head(1).set_index("search")
    optimum = trials.query("search == 'grid'")["validation"].max()
    for search in ("hyperband", "random"):
        mean = chosen.loc[search, ["validation", "test"]].mean()
        assert means.loc[("epochs", search), "test"] == pytest.approx(mean["test"])
        assert means.loc[("epochs", search), "regret"] == pytest.approx(
            optimum - mean["validation"]
        )
    samples = (chosen.loc[search, "test"] for search in ("hyperband", "random"))
    welch = stats.ttest_ind(*samples, equal_var=False)
    differences = differences_at_equal_cost(results)
    row = differences.query("cost == 'epochs' and share == 1 and part == 'test'").iloc[0]
    expected = [*welch.confidence_interval(), welch.pvalue]
    assert list(row[["low", "high", "p_value"]]) == pytest.approx(expected, abs=1e-6)
