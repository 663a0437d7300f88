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

from nn_samples import PARAMS, SETTINGS, save_cancer
from tuneworth.core.errors import UserError
from tuneworth.core.records import read_result
from tuneworth.data.dataset import load_dataset, save_dataset
from tuneworth.nn import baselines, export, grid, problem, searches, store
from tuneworth.nn.network import keras, tf
from tuneworth.nn.training import Trainer
from tuneworth.plan.config import read_config
from tuneworth.plan.nn import nn_progress
from tuneworth.plan.study import Plan
from tuneworth.reporting.nn_figures import plot_networks
from tuneworth.reporting.nn_files import gather_networks
from tuneworth.reporting.nn_section import nn_section
from tuneworth.reporting.nn_tables import write_nn_tables
from workflow import ROOT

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
WORK = {
    "train_networks": grid.train_shards,
    "search_networks": searches.run_searches,
    "save_networks": export.save_winners,
    "fit_baselines": baselines.fit_baselines,
}
OTHERS = ["bayesian", "genetic", "random"]


def make_plan(folder, job_minutes=30, **nn):
    settings = {"output_dir": str(folder), "tuning": {"datasets": []}, "job_minutes": job_minutes}
    return Plan(settings | {"nn": NN | nn}, [Path("unread.yaml")])


def prepare(plan):
    folder = plan.datasets["sklearn/breast_cancer"].folder
    save_cancer(folder)
    return folder


def run(plan, *rules):
    return [WORK[rule](job.spec) for rule in rules for job in plan.jobs(rule)]


def visits(plan, keys=("params", "validation", "brier", "test")):
    series = {one["search"]: one for one in plan.description["nn"]["studies"][0]["searches"]}
    paths = [path for name in OTHERS for path in sorted(Path(series[name]["folder"]).iterdir())]
    assert len(paths) == 9
    return [
        (record["best_trial"], [[trial[key] for key in keys] for trial in record["trials"]])
        for record in map(read_result, paths)
    ]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    plan = make_plan(tmp_path_factory.mktemp("study"))
    prepare(plan)
    run(plan, *WORK)
    gather_networks(plan.description)
    return plan


@pytest.fixture
def copied(finished, tmp_path):
    shutil.copytree(finished.output_dir, tmp_path, dirs_exist_ok=True)
    return make_plan(tmp_path)


def test_training_on_demand_finds_what_looking_up_does(finished, tmp_path):
    plan = make_plan(tmp_path, searches=OTHERS)
    prepare(plan)
    (receipt,) = run(plan, "train_networks", "search_networks")
    assert visits(plan) == visits(finished)
    assert receipt["trained"] == len({str(trial[0]) for _, one in visits(plan) for trial in one})


def test_looking_up_imports_no_tensorflow(copied):
    (job,) = copied.jobs("search_networks")
    for path in job.records:
        path.unlink()
    arguments = ["--job", job.argument, "--receipt", copied.output_dir / "receipt.json"]
    command = [sys.executable, "-X", "importtime", ROOT / "scripts/search_networks.py", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert all(path.exists() for path in job.records)
    assert "| optuna" in " ".join(imports.split()) and "| tensorflow" not in " ".join(
        imports.split()
    )


def test_test_labels_change_no_choice(finished, tmp_path, monkeypatch):
    plan = make_plan(tmp_path, searches=OTHERS)
    folder = prepare(plan)
    dataset, settings = load_dataset(folder), plan.jobs()[0].spec["networks"]["settings"]
    split = problem.split_off_test(replace(dataset, stratify=True), 0.25, settings["split_seed"])
    dataset.y[split[1]] ^= 1
    save_dataset(dataset, folder, {})
    monkeypatch.setattr(problem, "split_off_test", lambda *_: split)  # it is stratified by label
    run(plan, "search_networks")
    seen = ("params", "validation", "brier")
    assert visits(plan, seen) == visits(finished, seen)
    assert visits(plan) != visits(finished)


def test_saved_models_give_the_reported_scores(finished):
    runs = pd.read_csv(finished.output_dir / "nn/runs.csv").dropna(subset="model")
    assert sorted(runs["search"]) == sorted(["grid", *OTHERS])
    X, y = load_breast_cancer(return_X_y=True)
    for row in runs.itertuples():
        parts = train_test_split(X, y == 0, stratify=y, test_size=0.25, random_state=row.split_seed)
        X_test, truth = parts[1], parts[3]
        model = keras.saving.load_model(finished.output_dir / row.model)
        probability = model.predict(X_test, verbose=0)[:, 0]
        answer = probability > 0.5
        assert [row.tn, row.fp, row.fn, row.tp] == list(
            metrics.confusion_matrix(truth, answer).flat
        )
        assert row.f1 == pytest.approx(metrics.f1_score(truth, answer))
        assert row.auc == pytest.approx(metrics.roc_auc_score(truth, probability))
        assert row.mse == pytest.approx(metrics.brier_score_loss(truth, probability), rel=1e-4)


def test_runs_follow_from_their_trials(finished):
    runs, trials = (pd.read_csv(finished.output_dir / f"nn/{n}.csv") for n in ("runs", "trials"))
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
    table = pd.read_csv(finished.output_dir / "nn/baselines.csv")
    assert len(table) == 18 and set(table["status"]) == {"ok"}
    assert set(table["tp"] + table["fn"]) == {53} and set(table["tn"] + table["fp"]) == {90}
    assert table["rows"].value_counts().to_dict() == {2 * 159: 9, 2 * 267: 7, 400: 2}
    assert set(table.loc[table["capped"], "rows"]) == {400}
    assert table["auc"].min() > 0.85


def test_only_what_is_missing_is_trained(copied):
    assert {count for receipt in run(copied, *WORK) for count in receipt.values()} == {0}
    wider = make_plan(copied.output_dir, space=SPACE | {"dropout": [0.2, 0.0, 0.1]})
    done, failed, remaining = nn_progress(wider.description["nn"])["network trainings"]
    assert (done + failed, remaining) == (24, 12) and failed > 0
    assert run(wider, "train_networks") == [{"trained": 12}]


@pytest.mark.parametrize(("objective", "name"), [("accuracy", "accuracy"), ("auc", "AUC")])
def test_the_first_finding_speaks_of_the_objective(copied, objective, name):
    plan = make_plan(copied.output_dir, objective=objective)
    run(plan, "search_networks")
    gather_networks(plan.description)
    scores = pd.read_csv(plan.output_dir / "nn/runs.csv").query("is_median")[objective]
    finding = nn_section(plan.description).findings[0]
    assert f"a test {name} of {scores.min():.3f}" in finding
    assert f"commoner class reaches {0.5 if objective == 'auc' else 90 / 143:.3f}" in finding


def test_a_damaged_shard_is_named(copied):
    shard = copied.jobs("train_networks")[0].records[0]
    shard.write_text(shard.read_text()[:100])
    with pytest.raises(UserError, match=f"{shard.name} is damaged"):
        run(copied, "train_networks")


def test_results_reach_the_disk_while_a_job_runs(tmp_path, monkeypatch):
    plan = make_plan(tmp_path, engine="reference")
    data, job = prepare(plan), plan.jobs("train_networks")[0]
    monkeypatch.setattr(store, "FLUSH_SECONDS", 0)
    result = store.Store(data, job.spec["networks"]).result(PARAMS)
    (shard,) = Path(job.spec["networks"]["folder"]).iterdir()
    assert read_result(shard)["results"] == [result]


def test_a_fault_of_the_machine_is_never_a_result(tmp_path, monkeypatch):
    save_cancer(tmp_path)
    trainer = Trainer(tmp_path, SETTINGS | {"engine": "reference"})
    assert trainer.train(PARAMS | {"activation": "unheard of"})["status"].startswith("error: ")
    for fault in (MemoryError(), tf.errors.ResourceExhaustedError(None, None, "OOM")):

        def fail(*_, fault=fault):
            raise fault

        monkeypatch.setattr(trainer.engine, "fit", fail)
        with pytest.raises(type(fault)):
            trainer.train(PARAMS)


def test_no_group_straddles_a_cut(tmp_path):
    groups = np.arange(569) % 40
    save_cancer(tmp_path, groups=groups)
    split = problem.load_problem(tmp_path, SETTINGS)
    start = split.validation_start(0.3)
    parts = [set(part) for part in np.split(groups[split.rows], [start, split.n_train])]
    assert sum(map(len, parts)) == 40
    assert start / split.n_train == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize("lost", ["searches/genetic/*/001.json", "*"])
def test_a_snapshot_shows_what_is_missing(copied, lost):
    for path in list(copied.output_dir.glob(f"nn/records/*/{lost}")):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for step in (gather_networks, write_nn_tables, *[plot_networks] * (lost == "*")):
        step(copied.description)
    statuses = pd.read_csv(copied.output_dir / "nn/runs.csv")["status"]
    assert statuses.str.startswith("pending").sum() == (10 if lost == "*" else 1)
    assert "pending" in (copied.output_dir / "tables/nn_comparison.md").read_text()
    assert "pending" in " ".join(nn_section(copied.description).findings)


def test_the_papers_grid_is_split_without_gap_or_overlap(tmp_path):
    paper = read_config(ROOT / "presets/paper.yaml")["nn"]["space"]
    jobs = make_plan(tmp_path, 0.5, space=paper, epochs=30).jobs("train_networks")
    shards = [json.dumps(shard) for job in jobs for shard in job.spec["shards"]]
    assert 25 * len(shards) == 25 * len(set(shards)) == 28_800
    assert len(jobs) > 24 and max(job.seconds for job in jobs) < 45
