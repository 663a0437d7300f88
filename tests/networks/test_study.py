"""The network study's jobs, run as planned without Snakemake, and what is gathered from them."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

from decision_runs import customers
from network_runs import WORK, run, stored
from nn_samples import NETWORK, PARAMS, SETTINGS, save_cancer
from tuneworth.config.loading import read_config
from tuneworth.data.splits import holdout_split
from tuneworth.data.summary import PreparationNotes
from tuneworth.networks.analysis.gather import gather_networks
from tuneworth.networks.analysis.rates import auc_interval
from tuneworth.networks.analysis.results import load_results
from tuneworth.networks.records import ExportRecord, SearchRecord
from tuneworth.networks.sections.failures import list_failures
from tuneworth.networks.sections.findings import state_findings
from tuneworth.networks.sections.paper_tables import comparison_rows
from tuneworth.networks.train.cache import NetworkCache
from tuneworth.networks.train.network import keras, tf
from tuneworth.networks.train.split_data import load_split_data
from tuneworth.networks.train.training import Trainer
from tuneworth.pipeline.plan import make_plan
from tuneworth.report.writing import write_sections
from tuneworth.sources.arrays import load_dataset, save_dataset
from tuneworth.sources.preparation import prepare as prepare_table
from tuneworth.store.records import read_result
from workflow_runs import ROOT

pytestmark = pytest.mark.slow

SPACE = {name: [value] for name, value in PARAMS.items()} | {
    "loss": ["mse", "binary_crossentropy", "kl_divergence"],
    "activation": ["relu", "exponential"],
    "dropout": [0, 0.2],
    "learning_rate": [0.1, 1e30],
}
NN = {
    "budget": 14,
    "repeats": 3,
    "epochs": 2,
    "input_width": 16,
    "svm_max_rows": 400,
    "space": SPACE,
}
OTHERS = ["bayesian", "genetic", "random"]


def plan_in(folder, job_minutes=30, **nn):
    settings = {"output_dir": str(folder), "tuning": {"datasets": []}, "job_minutes": job_minutes}
    return make_plan(settings | {"nn": NN | nn}, [Path("unread.yaml")])


def prepare(plan):
    folder = plan.datasets["sklearn/breast_cancer"].folder
    save_cancer(folder)
    return folder


def write_tables(plan):
    write_sections(plan.networks, "write_nn_tables", load_results(plan.networks))


def findings(plan):
    return state_findings(load_results(plan.networks)).findings


def visits(plan, keys=("params", "validation", "brier", "test")):
    paths = [path for name in OTHERS for path in plan.networks.parts[0].exports[name].repeats()]
    assert len(paths) == 9
    return [
        (record.best_trial, [[getattr(trial, key) for key in keys] for trial in record.trials])
        for record in (read_result(path, SearchRecord) for path in paths)
    ]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    plan = plan_in(tmp_path_factory.mktemp("study"))
    prepare(plan)
    run(plan, *WORK)
    gather_networks(plan.networks)
    return plan


@pytest.fixture
def copied(finished, tmp_path):
    shutil.copytree(finished.out, tmp_path, dirs_exist_ok=True)
    return plan_in(tmp_path)


def test_training_on_demand_finds_what_looking_up_does(finished, tmp_path):
    plan = plan_in(tmp_path, searches=OTHERS)
    prepare(plan)
    run(plan, "train_networks", "search_networks")
    assert visits(plan) == visits(finished)
    assert len(stored(plan)) == len({str(trial[0]) for _, one in visits(plan) for trial in one})


def test_looking_up_imports_no_tensorflow(copied):
    (job,) = copied.jobs("search_networks")
    records = [path for one in copied.networks.parts[0].exports.values() for path in one.repeats()]
    for path in records:
        path.unlink()
    arguments = ["--job", job.argument, "--receipt", copied.out / "receipt.json"]
    command = [sys.executable, "-X", "importtime", ROOT / "scripts/search_networks.py", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert all(path.exists() for path in records)
    assert "| optuna" in " ".join(imports.split()) and "| tensorflow" not in " ".join(
        imports.split()
    )


def test_test_labels_change_no_choice(finished, tmp_path, monkeypatch):
    plan = plan_in(tmp_path, searches=OTHERS)
    folder = prepare(plan)
    dataset, settings = load_dataset(folder), plan.networks.parts[0].training.settings
    split = holdout_split(replace(dataset, stratify=True), 0.25, settings.split_seed)
    dataset.y[split[1]] ^= 1
    save_dataset(dataset, folder, PreparationNotes())
    # The split is stratified, so it would change with the labels.
    monkeypatch.setattr("tuneworth.networks.train.split_data.holdout_split", lambda *_: split)
    run(plan, "search_networks")
    seen = ("params", "validation", "brier")
    assert visits(plan, seen) == visits(finished, seen)
    assert visits(plan) != visits(finished)


def test_saved_models_give_the_reported_scores(finished):
    runs = pd.read_csv(finished.out / "nn/runs.csv").dropna(subset="model")
    assert sorted(runs["search"]) == sorted(["grid", *OTHERS])
    X, y = load_breast_cancer(return_X_y=True)
    for row in runs.itertuples():
        parts = train_test_split(X, y == 0, stratify=y, test_size=0.25, random_state=row.split_seed)
        X_test, truth = parts[1], parts[3]
        model = keras.saving.load_model(finished.out / row.model)
        probability = model.predict(X_test, verbose=0)[:, 0]
        answer = probability > 0.5
        assert [row.tn, row.fp, row.fn, row.tp] == list(
            metrics.confusion_matrix(truth, answer).flat
        )
        assert row.f1 == pytest.approx(metrics.f1_score(truth, answer))
        assert row.auc == pytest.approx(metrics.roc_auc_score(truth, probability))
        assert row.mse == pytest.approx(metrics.brier_score_loss(truth, probability), rel=1e-4)


def test_runs_follow_from_their_trials(finished):
    runs, trials = (pd.read_csv(finished.out / f"nn/{n}.csv") for n in ("runs", "trials"))
    assert trials["status"].str.startswith("diverged").any()
    order = {"by": ["validation", "brier"], "ascending": [False, True]}
    optimum = trials[trials["search"] == "grid"].sort_values(**order).iloc[0]
    for row in runs.itertuples():
        own = trials[(trials["search"] == row.search) & (trials["repeat"] == row.repeat)]
        assert own["params"].nunique() == len(own) == row.evaluations
        assert row.params == own.sort_values(**order)["params"].iloc[0]
        assert row.regret == pytest.approx(optimum["validation"] - row.validation_score)
        assert row.seconds == pytest.approx(own["elapsed_seconds"].iloc[-1], abs=0.05)
        met = own.loc[own["params"] == optimum["params"], "evaluation"]  # the top 1% of 24
        assert row.evaluations_to_top == pytest.approx(met.min(), nan_ok=True)
    for _, group in runs.groupby("search"):
        median = group.loc[group["is_median"], "validation_score"].item()
        assert median == group["validation_score"].median()


def test_baselines_resample_the_training_part_alone(finished):
    table = pd.read_csv(finished.out / "nn/baselines.csv")
    assert len(table) == 18 and set(table["status"]) == {"ok"}
    assert set(table["tp"] + table["fn"]) == {53} and set(table["tn"] + table["fp"]) == {90}
    assert table["rows"].value_counts().to_dict() == {2 * 159: 9, 2 * 267: 7, 400: 2}
    assert set(table.loc[table["capped"], "rows"]) == {400}
    assert table["auc"].min() > 0.85


def test_only_what_is_missing_is_trained(copied):
    assert set(run(copied, *WORK)) == {0}
    wider = plan_in(copied.out, space=SPACE | {"dropout": [0.2, 0.0, 0.1]})
    done, failed, remaining = wider.progress()["network trainings"]
    assert (done + failed, remaining) == (24, 12) and failed > 0
    assert run(wider, "train_networks") == [12]


@pytest.mark.parametrize(("objective", "name"), [("accuracy", "accuracy"), ("auc", "AUC")])
def test_the_first_finding_speaks_of_the_objective(copied, objective, name):
    plan = plan_in(copied.out, objective=objective)
    run(plan, "search_networks")
    gather_networks(plan.networks)
    scores = pd.read_csv(plan.out / "nn/runs.csv").query("is_median")[objective]
    finding = findings(plan)[0]
    assert f"a test {name} of {scores.min():.3f}" in finding
    assert f"majority class reaches {0.5 if objective == 'auc' else 90 / 143:.3f}" in finding


def test_diverged_networks_are_among_the_failures(copied):
    gather_networks(copied.networks)
    networks = pd.read_csv(copied.out / "nn/trials.csv").drop_duplicates("params")
    diverged = networks["status"].str.startswith("diverged").sum()
    section = list_failures(load_results(copied.networks))
    assert f"{diverged} of the {len(networks)} networks diverged" in section.findings[0]
    assert section.alerts == [f"{diverged} of {len(networks)} networks gave no score"]


def test_a_damaged_shard_is_named_and_trained_again(copied, capsys):
    shard = min(copied.networks.parts[0].training.folder.iterdir())
    shard.write_text(shard.read_text()[:100])
    assert run(copied, "train_networks") == [4]
    assert f"{shard.name} is damaged" in capsys.readouterr().err
    assert len(stored(copied)) == 24


def test_a_network_that_is_always_out_of_memory_fails_on_the_last_try_alone(tmp_path):
    plan = plan_in(tmp_path)
    prepare(plan)
    training, huge = plan.networks.parts[0].training, NETWORK.but(hidden_layers=[10**13])
    with pytest.raises((MemoryError, tf.errors.ResourceExhaustedError)):
        NetworkCache(training, last_try=False).result(huge)
    assert str(NetworkCache(training).result(huge).status) == "crash: out of memory on every try"


def test_a_longer_time_limit_makes_again_only_what_timed_out(tmp_path):
    space = {name: [value] for name, value in PARAMS.items()}
    short, long, longer = (
        plan_in(tmp_path, space=space, searches=["grid"], time_limit=limit)
        for limit in (1e-9, 600, 900)
    )
    prepare(short)
    run(short, *WORK)
    assert [one.status.kind for one in stored(short)] == ["timeout"]
    assert {kind: counts.done for kind, counts in short.progress().items()} == dict.fromkeys(
        short.progress(), 0
    )
    assert not any(run(short, *WORK)) and not any(
        job.receipt(long.out).exists() for job in long.jobs()
    )
    assert run(long, *WORK) == [1, 1, 1, 18]
    assert not any(counts.failed for counts in long.progress().values())
    assert all(job.receipt(longer.out).exists() for job in longer.jobs())


def test_a_saved_network_encodes_categories_and_fills_gaps_itself(tmp_path):
    frame = customers(400).rename(columns={"x0": "fee / month"}).drop(columns="customer_id")
    frame["shop"] = [f"s{n % 70}" for n in range(399)] + ["s-new"]
    frame.to_csv(tmp_path / "t.csv", index=False)
    nn = NN | {"datasets": ["t"], "searches": ["grid"], "baselines": False}
    nn["space"] = {name: [value] for name, value in PARAMS.items()}
    settings = {"output_dir": str(tmp_path / "results"), "tuning": {"datasets": []}, "nn": nn}
    entry = {"path": str(tmp_path / "t.csv"), "target": "y"}
    plan = make_plan(settings | {"datasets": {"t": entry}}, [Path("unread.yaml")])
    dataset, notes = prepare_table(plan.datasets["t"])
    save_dataset(dataset, plan.datasets["t"].folder, notes)
    run(plan, *WORK)
    gather_networks(plan.networks)
    record = read_result(plan.networks.parts[0].exports["grid"].find("000.json"), ExportRecord)
    rows = frame.drop(columns="y").iloc[record.test_rows]
    columns = {
        name.replace("/", "%2F"): tf.constant(
            cells.fillna("").tolist() if cells.dtype == "str" else cells.to_numpy()
        )
        for name, cells in rows.items()
    }
    model = keras.saving.load_model(plan.out / "nn/models/t/grid.raw.keras")
    assert model(columns).numpy()[:, 0] == pytest.approx(record.test_probabilities, abs=1e-5)


def test_results_reach_the_disk_while_a_job_runs(tmp_path, monkeypatch):
    plan = plan_in(tmp_path, engine="reference")
    prepare(plan)
    monkeypatch.setattr("tuneworth.networks.train.cache.FLUSH_SECONDS", 0)
    result = NetworkCache(plan.networks.parts[0].training).result(NETWORK)
    assert stored(plan) == [result]


def test_a_fault_of_the_machine_is_never_a_result(tmp_path, monkeypatch):
    save_cancer(tmp_path)
    trainer = Trainer(tmp_path, SETTINGS.but(engine="reference"))
    assert trainer.train(NETWORK.but(activation="unheard of")).status.kind == "error"
    for fault in (MemoryError(), tf.errors.ResourceExhaustedError(None, None, "OOM")):

        def fail(*_, fault=fault):
            raise fault

        monkeypatch.setattr(trainer.engine, "fit", fail)
        with pytest.raises(type(fault)):
            trainer.train(NETWORK)


def test_no_group_straddles_a_cut(tmp_path):
    groups = np.arange(569) % 40
    save_cancer(tmp_path, splitter="group", split_by=groups)
    split = load_split_data(tmp_path, SETTINGS)
    start = split.validation_split(0.3)[1][0]
    parts = [set(part) for part in np.split(groups[split.rows], [start, split.n_train])]
    assert sum(map(len, parts)) == 40
    assert start / split.n_train == pytest.approx(0.7, abs=0.03)


def test_intervals_allow_for_groups_of_copied_rows(tmp_path):
    """Ten copies of each row tell no more than one, and Wilson's interval would be a third."""
    plan = plan_in(tmp_path, searches=["grid"], space={k: [v] for k, v in PARAMS.items()})
    X, y = load_breast_cancer(return_X_y=True)
    groups = np.arange(2000) // 10
    folder = plan.datasets["sklearn/breast_cancer"].folder
    save_cancer(folder, X=X[groups], y=y[groups], splitter="group", split_by=groups)
    run(plan, "train_networks", "search_networks", "save_networks")
    grid, majority = comparison_rows(*load_results(plan.networks))
    for row in (grid, majority):
        error = np.sqrt(row["accuracy"] * (1 - row["accuracy"]) / (grid["n_test"] / 10))
        assert row["accuracy"] - row["accuracy_low"] == pytest.approx(2 * error, rel=0.15)
    (saved,) = load_results(plan.networks)[0].saved_models.values()
    assert grid["auc_low"] < auc_interval(saved.test_targets, saved.test_probabilities, 0.95)[0]


@pytest.mark.parametrize("lost", ["searches/genetic/*/001.json", "*"])
def test_a_snapshot_shows_what_is_missing(copied, lost):
    for path in list(copied.out.glob(f"nn/records/*/{lost}")):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    gather_networks(copied.networks)
    write_tables(copied)
    if lost == "*":
        write_sections(copied.networks, "plot_nn", load_results(copied.networks))
    statuses = pd.read_csv(copied.out / "nn/runs.csv")["status"]
    assert statuses.str.startswith("pending").sum() == (10 if lost == "*" else 1)
    assert "pending" in (copied.out / "tables/nn_comparison.md").read_text()
    assert "pending" in " ".join(list_failures(load_results(copied.networks)).findings)


def test_the_papers_grid_is_split_without_gap_or_overlap(tmp_path):
    paper = read_config(ROOT / "presets/paper.yaml")["nn"]["space"]
    jobs = plan_in(tmp_path, 0.5, space=paper, epochs=30).jobs("train_networks")
    shards = [json.dumps(shard) for job in jobs for shard in job.spec.shards]
    assert 25 * len(shards) == 25 * len(set(shards)) == 28_800
    assert len(jobs) > 24 and max(job.seconds for job in jobs) < 45
